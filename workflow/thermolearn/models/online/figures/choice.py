"""Which figures suit an online study, and their captions."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from thermolearn.learning.teacher import DRIFT
from thermolearn.study.fields import as_tuple
from thermolearn.study.records import Figure

if TYPE_CHECKING:
    from thermolearn.models.online.study import Online

_LISTED = 6  # eigenvalues that a caption names one by one
_HOME = "thermolearn.models.online.figures"
_TITLES = {
    "final_error": "The error in the long run",
    "final_efficiency": "The efficiency in the long run",
    "efficiency_map": "Map of the efficiency",
    "information_bound": "The paper's bound with structured inputs",
    "efficiency_against_error": "Efficiency against error",
    "information_ratios": "The two factors of the efficiency",
    "readout": "A neuron that fires at random",
    "tracking": "Tracking a drifting teacher",
    "exact_efficiency": "Efficiency with and without the Gaussian closure",
    "exact_map": "The exact efficiency, and the error of the Gaussian closure",
    "error_course": "The error over time",
    "learning_curves": "Learning curves and their power laws",
    "efficiency_course": "The efficiency over time",
    "second_law": "Cost and information over time",
    "exact_cost": "The second law with and without the Gaussian closure",
    "heat": "Total and excess heat",
    "finite_size": "Finite networks against the theory",
}


def online_figures(study: "Online") -> Iterator[Figure]:
    if study.settles:
        yield from _long_time(study)
    if study.t:
        yield from _over_time(study)
    if study.simulate:
        yield from _simulated(study)


def _figure(study: "Online", module: str, name: str, tables: tuple[str, ...], text: str) -> Figure:
    notes = [
        ", ".join(
            [
                f"{one.name}: F = {one.formula}",
                *(f"{k} = {v:g}" for k, v in one.parameters if k not in one.dimensions),
            ]
        )
        for one in study.algorithms
        if not one.builtin
    ]
    notes += ["The rate follows the study's table"] * bool(study.table)
    notes += [_inputs(study)] if study.structure else []
    caption = " ".join([text, *(f"{note}." for note in notes)])
    return Figure(name, f"{_HOME}.{module}:{name}", tables, caption, title=_TITLES[name])


def _inputs(study: "Online") -> str:
    counts = Counter(study.spectrum)
    if not counts:
        return "The theory takes the file's rows as Gaussian with the same spectrum, so it is only a guide"
    if len(counts) > _LISTED:
        return f"Gaussian inputs with eigenvalues from {min(counts):.3g} to {max(counts):.3g}"
    listed = ", ".join(f"{value:g}" + f" ({count} times)" * (count > 1) for value, count in counts.items())
    return f"Gaussian inputs with the eigenvalues {listed}"


def _long_time(study: "Online") -> Iterator[Figure]:
    table, lengths = ("efficiency",), study.lengths_shown("efficiency")
    text = "Long-time generalisation error. Dashed lines, if any, continue it where the weights run away."
    text += " Open symbols: simulations, with standard errors." * bool(study.simulate)
    yield _figure(study, "curves", "final_error", table + ("ensemble",) * bool(study.simulate), text)
    if not study.has_heat:
        return
    text = "Long-time efficiency (38). A curve ends where the weights run away, and the efficiency is 0."
    yield _figure(study, "curves", "final_efficiency", table, text)
    if study.suits_a_map("efficiency", "efficiency_map"):
        text = "Long-time efficiency (38), on one colour scale."
        figure = _figure(study, "maps", "efficiency_map", table, text)
        yield replace(figure, interactive=f"{_HOME}.interactive:efficiency_maps")
    if study.structure:
        text = (
            "(a) Information about the label over information in the weights. For the paper's inputs it "
            "is at most 1, but structured ones lie outside its assumptions. Dotted: the bound that holds "
            "for any spectrum. (b) The efficiency (38), which can then exceed 1 although the second law "
            "holds."
        )
        yield _figure(study, "structured", "information_bound", table, text)
    elif lengths:
        text = (
            "Efficiency against error, under the Gaussian closure's two ceilings: η* for any completed "
            "quench, and I/I_G for an infinitely slow ramp. Both are for a start in equilibrium."
        )
        yield _figure(study, "bounds", "efficiency_against_error", table, text)
        text = (
            "(a) The ratio (48) of label to weight information, and its limit 4/π². The other panels: the "
            "ratio (49) of weight information to cost."
        )
        yield _figure(study, "bounds", "information_ratios", table, text)
    if study.exact_heat:
        yield from _exact(study)
    if study.stochastic_readout:
        text = "Long-time error and efficiency of the stochastic read-out (3) beside the noise-free one."
        yield _figure(study, "curves", "readout", table, text)
    if any(study.values(DRIFT)) and not study.structure:
        text = (
            "Tracking efficiency: information flow over the weight's coarse-grained entropy production in "
            "the steady state. It is undefined without drift."
        )
        yield _figure(study, "curves", "tracking", table, text)


def _exact(study: "Online") -> Iterator[Figure]:
    table = ("efficiency",)
    text = (
        "Long-time efficiency (38) with the exact excess heat, and with that of the Gaussian closure (108)."
    )
    yield _figure(study, "exact", "exact_efficiency", table, text)
    if study.suits_a_map("efficiency", "exact_map"):
        text = (
            "First the long-time efficiency (38) with the exact excess heat, on one colour scale. Then the "
            "paper's efficiency over the exact one: the Gaussian closure is too high in red, and too low "
            "in blue."
        )
        yield _figure(study, "exact", "exact_map", table, text)


def _over_time(study: "Online") -> Iterator[Figure]:
    table = ("course",)
    text = "Generalisation error at finite times, from eq. (45)."
    text += " Thin lines, or open symbols with standard errors, are simulations." * bool(study.simulate)
    tables = table + ("ensemble", "simulation") * bool(study.simulate)
    yield _figure(study, "curves", "error_course", tables, text)
    if 0 in study.shown("k", study.k) and sum(time > 0 for time in study.shown("t", study.t)) > 1:
        text = "Learning curves on logarithmic axes."
        if not study.structure:
            text += " Grey bands: the late power laws known in closed form for k = 0, with their exponents."
        text += " Open symbols are simulations, with standard errors." * bool(study.simulate)
        yield _figure(study, "curves", "learning_curves", table + ("ensemble",) * bool(study.simulate), text)
    if not study.has_heat:
        return
    text = "Efficiency (38) at finite times. It is undefined if the rate ever exceeds the critical one."
    yield _figure(study, "curves", "efficiency_course", table, text)
    if len(study.t) > 1:
        text = (
            "(a) The cost Σ = ΔS + Q_ex against the information I_G that the second law demands of it. (b) "
            "The efficiency. In a shaded stretch Σ < I_G: the Gaussian closure of Appendix G has failed."
        )
        yield _figure(study, "bounds", "second_law", table, text)
    if len(study.t) > 1 and study.exact_heat:
        text = (
            "(a) The cost Σ = ΔS + Q_ex with the exact excess heat and with the Gaussian closure (108), "
            "against the information I_G that the second law demands. (b) The efficiencies, where that law "
            "is kept."
        )
        yield _figure(study, "exact", "exact_cost", table, text)


def _simulated(study: "Online") -> Iterator[Figure]:
    simulate = study.simulate
    assert simulate
    if study.has_heat and sum(time > 0 for time in study.shown("t", simulate.t or study.t)) > 1:
        text = (
            f"Both bounds, from {simulate.runs} runs. (a) Total heat per weight, which grows as N·t. Rings: "
            "the housekeeping heat at the largest N, which is that total less (b) the theory's excess heat. "
            "(c) The efficiency (18), with the total heat. (d) The efficiency (38), with the excess heat."
        )
        yield _figure(study, "runs", "heat", ("ensemble",), text)
    if len(as_tuple(simulate.n)) > 1 and simulate.runs > 1:
        text = (
            f"(a–c) Mean and (d–f) standard deviation of Q, R and the error over {simulate.runs} runs, with "
            "standard errors. Horizontal lines: N → ∞. Sloping lines: fitted powers of N, with their "
            "exponents; −½ is expected."
        )
        yield _figure(study, "runs", "finite_size", ("ensemble",), text)
