"""Which figures suit an online study, and their captions."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from thermolearn.learning.algorithm import ALGORITHM
from thermolearn.learning.parameters import K, N, T
from thermolearn.learning.schedule import SCHEDULE
from thermolearn.learning.teacher import DRIFT, TEACHER
from thermolearn.study.fields import as_tuple
from thermolearn.study.records import Figure
from thermolearn.study.view import View, setting, spaced, view

if TYPE_CHECKING:
    from thermolearn.models.online.study import Online

_MAP_POINTS = 4
_HOME = "thermolearn.models.online.figures"


def online_figures(study: "Online") -> Iterator[Figure]:
    own = dict(ALGORITHM.axis(study.algorithms).coords)
    del own["algorithm"]
    given = {p.name: value for p in (*SCHEDULE, *TEACHER) if (value := getattr(study, p.name)) != p.default}
    axes = {"nu": study.nu, "k": study.k, **own, **given}
    if not study.anneals:
        yield from _long_time(study, axes)
    if study.t:
        yield from _over_time(study, axes)
    if study.simulate:
        yield from _simulated(study, axes)


def _figure(
    study: "Online", name: str, function: str, tables: tuple[str, ...], text: str, shown: View, **options: Any
) -> Figure:
    notes = [f"{one.name}: F = {one.formula}" for one in study.algorithms if not one.builtin]
    notes += [
        f"{k} = {v:g}" for one in study.algorithms for k, v in one.parameters if not isinstance(v, tuple)
    ]
    notes += ["the rate follows the study's table"] * bool(study.table)
    values = shown.words([T, *(p for stage in study.stages for p in stage.parameters)])
    caption = f"{text} Parameters: {'; '.join([values, *notes])}."
    return Figure(name, f"{_HOME}.{function}", tables, caption, shown.options | options)


def _runs(study: "Online") -> str:
    assert study.simulate
    inputs = ", Gaussian inputs" * (study.simulate.inputs == "gaussian")
    return f"{study.simulate.runs} simulated runs, {setting(N, as_tuple(study.simulate.n)[-1:])}{inputs}"


def _long_time(study: "Online", axes: dict[str, Any]) -> Iterator[Figure]:
    shown, table = view(axes), ("efficiency",)
    text = "Long-time generalisation error. Dashed lines, if any, continue it where the weights run away."
    if study.simulate:
        last = (study.simulate.t or study.t)[-1]
        text += f" Open symbols: mean and standard error of {_runs(study)}, at t = {last:g}."
    tables = table + ("ensemble",) * bool(study.simulate)
    yield _figure(study, "final_error", "curves:final", tables, text, shown, y="error")
    text = "Long-time efficiency (38); it is 0 where the weights run away."
    if shown.x == "ramp":
        text += " Dotted lines mark its limits: the quench's value below, and I/I_G above."
    yield _figure(study, "final_efficiency", "curves:final", table, text, shown, y="efficiency")
    plane = view(axes, curves=None)
    if plane.series and (len(axes[plane.series]) >= _MAP_POINTS or "efficiency_map" in (study.figures or ())):
        text = "Long-time efficiency (38), on one colour scale."
        cuts = []
        if {plane.x, plane.series} == {"k", "nu"} and any(
            one.builtin == "adatron" for one in study.algorithms
        ):
            plane = view(axes, "nu", curves=None)
            cuts = spaced([k for k in study.k if 0.01 <= k <= 1] or study.k, 5)
            text += f" The last panel cuts the AdaTron map at {setting(K, cuts)}."
        figure = _figure(study, "efficiency_map", "maps:efficiency_map", table, text, plane, cuts=cuts)
        yield replace(figure, interactive=f"{_HOME}.interactive:efficiency_maps")
    if shown.x:
        few = view(axes, curves=3)
        text = (
            "Efficiency against error, under the ceiling η* of any "
            "completed quench and the ceiling I/I_G of an "
            "infinitely slow ramp. Cells that run away or break the Gaussian closure are left out."
        )
        yield _figure(study, "efficiency_against_error", "bounds:against_error", table, text, few)
        text = (
            "(a) The ratio (48) of label to weight information, and its limit 4/π². (b) The ratio (49) of "
            "weight information to cost. Cells that run away or break the Gaussian closure are left out."
        )
        yield _figure(study, "information_ratios", "bounds:ratios", table, text, few)
    single = view(axes, with_series=False)
    if study.stochastic_readout:
        text = "Long-time error and efficiency of the stochastic read-out (3) beside the noise-free one."
        yield _figure(study, "readout", "curves:readout", table, text, single)
    if any(study.values(DRIFT)):
        text = (
            "Tracking efficiency: information flow over the weight's "
            "coarse-grained entropy production in the "
            "steady state. It is undefined without drift."
        )
        yield _figure(study, "tracking", "curves:final", table, text, shown, y="tracking_efficiency")


def _over_time(study: "Online", axes: dict[str, Any]) -> Iterator[Figure]:
    timed, table = axes | {"t": study.t}, ("course",)
    shown = view(timed, "t" if len(study.t) > 1 else None)
    text = "Generalisation error at finite times, from eq. (45)."
    if study.simulate:
        text += f" Thin lines or open symbols (mean and standard error): {_runs(study)}."
    tables = table + ("ensemble", "simulation") * bool(study.simulate)
    yield _figure(study, "error_course", "curves:course", tables, text, shown, y="error")
    text = "Efficiency (38) at finite times. It is undefined if the rate ever exceeds the critical one."
    yield _figure(study, "efficiency_course", "curves:course", table, text, shown, y="efficiency")
    if len(study.t) > 1:
        text = (
            "The cost Σ = ΔS + Q_ex against the information I_G that the second law demands of it, and the "
            "efficiency. In a shaded stretch Σ < I_G: the Gaussian closure of Appendix G has failed."
        )
        yield _figure(
            study, "second_law", "bounds:second_law", table, text, view(timed, "t", with_series=False)
        )


def _simulated(study: "Online", axes: dict[str, Any]) -> Iterator[Figure]:
    simulate = study.simulate
    assert simulate
    t, sizes = simulate.t or study.t, as_tuple(simulate.n)
    axes = axes | {"nu": simulate.nu or study.nu, "k": simulate.k or study.k}
    if sum(time > 0 for time in t) > 1:
        shown = view(axes | {"t": t}, "t", with_series=False)
        text = (
            f"Both bounds, from {simulate.runs} runs at "
            f"{setting(N, sizes)}. (a) Total heat per weight, which "
            "grows as N·t. (b) Its parts at the largest N: housekeeping heat is the measured total less the "
            "theory's excess heat. (c) The efficiencies (18), with the "
            "total heat, and (38), with the excess heat."
        )
        yield _figure(study, "heat", "runs:heat", ("ensemble",), text, shown)
    if len(sizes) > 1 and simulate.runs > 1:
        shown = view(axes | {"t": t[-1], "n": sizes}, "n", with_series=False)
        text = (
            "Mean (top) and standard deviation (bottom) of Q, R and the "
            f"error over {simulate.runs} runs, with "
            "standard errors. Horizontal lines: N → ∞. Sloping lines: fitted powers of N; −½ is expected."
        )
        yield _figure(study, "finite_size", "runs:finite_size", ("ensemble",), text, shown)
