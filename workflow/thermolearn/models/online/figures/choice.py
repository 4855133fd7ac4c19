"""Choose the figures that suit an online study's axes, and write their captions.

The study imports this module at every start, so it names the figures' functions without importing them.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Protocol

from thermolearn.core.parameter import Parameter
from thermolearn.learning.measures import CLOSURE, EXACT, MEASURES, PATH
from thermolearn.learning.teacher import DRIFT
from thermolearn.study.fields import as_tuple
from thermolearn.study.records import Figure

_MAX_LISTED_EIGENVALUES = 6  # a caption gives only the range of a longer spectrum
_PACKAGE = "thermolearn.models.online.figures"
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
    "exact_map": "The true efficiency, and the error of the Gaussian closure",
    "error_course": "The error over time",
    "learning_curves": "Learning curves and their power laws",
    "efficiency_course": "The efficiency over time",
    "second_law": "Cost and information over time",
    "exact_cost": "The second law with and without the Gaussian closure",
    "heat": "Total and excess heat",
    "finite_size": "Finite networks against the theory",
}

# For a figure in another measure than the true one: the figure that has the true values.
_COMPARISONS = {
    "final_efficiency": "exact_efficiency",
    "efficiency_map": "exact_map",
    "efficiency_course": "exact_cost",
    "second_law": "exact_cost",
}


class OnlineStudy(Protocol):
    """What the choice of figures reads of a study: its keys, and what follows from them."""

    algorithms: Any
    k: Any
    t: Any
    table: Any
    spectrum: Any
    simulate: Any
    exact_heat: bool
    stochastic_readout: bool
    reproduces: dict[str, str]
    view: Any

    @property
    def settles(self) -> bool: ...
    @property
    def has_heat(self) -> bool: ...
    @property
    def structure(self) -> dict[str, Any]: ...
    def values(self, parameter: Parameter) -> tuple[Any, ...]: ...
    def compares_measures_in(self, figure: str) -> bool: ...
    def shown(self, name: str, values: Sequence[Any]) -> list[Any]: ...
    def lengths_shown(self, name: str) -> list[int]: ...
    def suits_a_map(self, name: str, figure: str) -> bool: ...


def online_figures(study: OnlineStudy) -> Iterator[Figure]:
    if study.settles:
        yield from _long_time_figures(study)
    if study.t:
        yield from _time_course_figures(study)
    if study.simulate:
        yield from _simulation_figures(study)


def _figure(study: OnlineStudy, module: str, name: str, tables: tuple[str, ...], text: str) -> Figure:
    """A figure whose caption also gives the study's formulas, its schedule and its inputs."""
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
    if study.table:
        notes.append("The rate follows the study's table")
    if study.structure:
        notes.append(_describe_inputs(study))
    caption = " ".join([text, *(f"{note}." for note in notes)])
    return Figure(name, f"{_PACKAGE}.{module}:{name}", tables, caption, title=_TITLES[name])


def _figure_of_cost(study: OnlineStudy, module: str, name: str, table: str, text: str) -> Figure:
    """A figure in one measure of the cost, which its caption names.

    One that reproduces a figure of the paper uses the paper's closure, unless the view chooses otherwise.
    """
    by_default = CLOSURE if name in study.reproduces else EXACT
    measure = MEASURES[(study.view and study.view.measure) or by_default.name]
    drifts = any(study.values(DRIFT))
    substitute = "the paper's Gaussian closure (108)" if drifts or table == "ensemble" else "the path cost"
    has_path_cost = not drifts and table != "ensemble"
    if has_path_cost and (measure == PATH or (measure == EXACT and not study.exact_heat)):
        text = _with_path_cost(text)
    if measure == EXACT and not study.exact_heat:
        text += f" The study leaves out the true heat, so the figure uses {substitute}."
    elif measure == PATH and (drifts or table == "ensemble"):
        text += f" Where it has no path cost, the figure uses {substitute}, and says so."
    else:
        text += f" The figure uses {measure.phrase}."
    may_jump = any("Q" in one.formula for one in study.algorithms)
    if measure == EXACT and study.exact_heat and (may_jump or (drifts and study.structure)):
        text += f" If no cell shown has one, it uses {substitute}, and says so."
    if measure != EXACT and study.exact_heat:
        text += " The table has the true efficiency too."
    figure = _figure(study, module, name, (table,), text)
    if measure == EXACT:
        return figure
    return replace(figure, options={"measure": measure.name}, true_result=_COMPARISONS.get(name, ""))


def _with_path_cost(text: str) -> str:
    """A caption for the path cost, which is not the paper's eq. (38)."""
    text = text.replace("The efficiency, with the path efficiency beside it", "The path efficiency")
    text = text.replace("efficiency (38)", "path efficiency").replace("Efficiency (38)", "Path efficiency")
    return text.replace("The cost Σ = ΔS + Q_ex", "The path cost")


def _describe_inputs(study: OnlineStudy) -> str:
    counts = Counter(study.spectrum)
    if not counts:
        return (
            "A random teacher labels the file's rows, whose own labels are not used, and a run's error is "
            "measured on those same rows. The theory takes them as Gaussian with the same spectrum, so it is "
            "only a guide"
        )
    if len(counts) > _MAX_LISTED_EIGENVALUES:
        return f"Gaussian inputs with eigenvalues from {min(counts):.3g} to {max(counts):.3g}"
    listed = ", ".join(f"{value:g}" + f" ({count} times)" * (count > 1) for value, count in counts.items())
    return f"Gaussian inputs with the eigenvalues {listed}"


def _long_time_figures(study: OnlineStudy) -> Iterator[Figure]:
    table, lengths = ("efficiency",), study.lengths_shown("efficiency")
    text = "Long-time generalisation error. Dashed lines, if any, continue it where the weights run away."
    if study.simulate:
        text += " Open symbols: simulations, with standard errors."
    yield _figure(study, "curves", "final_error", table + ("ensemble",) * bool(study.simulate), text)
    if not study.has_heat:
        return
    text = "Long-time efficiency (38). A curve ends where the weights run away."
    yield _figure_of_cost(study, "curves", "final_efficiency", "efficiency", text)
    if study.suits_a_map("efficiency", "efficiency_map"):
        text = "Long-time efficiency (38), on one colour scale."
        figure = _figure_of_cost(study, "maps", "efficiency_map", "efficiency", text)
        yield replace(figure, interactive=f"{_PACKAGE}.interactive:efficiency_maps")
    if study.structure:
        text = (
            "(a) Information about the label over information in the weights. For the paper's inputs it "
            "is at most 1, but structured ones lie outside its assumptions. Dotted: the bound that holds "
            "for any spectrum. (b) The efficiency (38), which can then exceed 1 although the second law "
            "holds."
        )
        yield _figure_of_cost(study, "structured", "information_bound", "efficiency", text)
    elif lengths:
        text = (
            "Efficiency against error, after a start in equilibrium. The second law allows at most I/I_G, "
            "which an infinitely slow ramp reaches. The ceiling η* of a completed quench binds only the "
            "Gaussian closure."
        )
        yield _figure_of_cost(study, "bounds", "efficiency_against_error", "efficiency", text)
        text = (
            "(a) The ratio (48) of label to weight information, and its limit 4/π². The other panels: the "
            "ratio (49) of weight information to cost."
        )
        yield _figure_of_cost(study, "bounds", "information_ratios", "efficiency", text)
    yield from _exact_heat_figures(study)
    if study.stochastic_readout:
        text = "Long-time error and efficiency of the stochastic read-out (3) beside the noise-free one."
        yield _figure_of_cost(study, "curves", "readout", "efficiency", text)
    if any(study.values(DRIFT)) and not study.structure:
        text = (
            "Tracking efficiency: information flow over the weight's coarse-grained entropy production in "
            "the steady state. It is undefined without drift."
        )
        yield _figure(study, "curves", "tracking", table, text)


def _exact_heat_figures(study: OnlineStudy) -> Iterator[Figure]:
    table = ("efficiency",)
    if study.compares_measures_in("exact_efficiency"):
        text = "Long-time efficiency (38) with the true excess heat, and with the Gaussian closure's (108)."
        yield _figure(study, "exact", "exact_efficiency", table, text)
    if study.compares_measures_in("exact_map") and study.suits_a_map("efficiency", "exact_map"):
        text = (
            "First the long-time efficiency (38) with the true excess heat, on one colour scale. Then the "
            "paper's efficiency over the true one: the Gaussian closure is too high in red, and too low "
            "in blue. The true heat is this project's own result, and is not peer reviewed."
        )
        yield _figure(study, "exact", "exact_map", table, text)


def _time_course_figures(study: OnlineStudy) -> Iterator[Figure]:
    table = ("course",)
    text = "Generalisation error at finite times, from eq. (45)."
    if study.simulate:
        text += " Simulations are single runs (thin lines), or means with their standard errors."
    tables = table + ("ensemble", "simulation") * bool(study.simulate)
    yield _figure(study, "curves", "error_course", tables, text)
    if 0 in study.shown("k", study.k) and sum(time > 0 for time in study.shown("t", study.t)) > 1:
        text = "Learning curves on logarithmic axes."
        if not study.structure:
            text += " Grey bands: the late power laws known in closed form for k = 0, with their exponents."
        if study.simulate:
            text += " Open symbols are simulations, with standard errors."
        yield _figure(study, "curves", "learning_curves", table + ("ensemble",) * bool(study.simulate), text)
    if not study.has_heat:
        return
    text = "Efficiency (38) at finite times. It is undefined if the rate ever exceeds the critical one."
    yield _figure_of_cost(study, "curves", "efficiency_course", "course", text)
    if len(study.t) > 1:
        text = (
            "(a) The cost Σ = ΔS + Q_ex against the information I_G that the second law demands of it. (b) "
            "The efficiency, with the path efficiency beside it."
        )
        yield _figure_of_cost(study, "bounds", "second_law", "course", text)
    if len(study.t) > 1 and study.compares_measures_in("exact_cost"):
        text = (
            "(a) The cost Σ = ΔS + Q_ex with the true excess heat and with the Gaussian closure (108), "
            "against the information I_G that the second law demands. (b) The efficiencies, where that law "
            "is kept."
        )
        yield _figure(study, "exact", "exact_cost", table, text)


def _simulation_figures(study: OnlineStudy) -> Iterator[Figure]:
    simulate = study.simulate
    assert simulate
    if study.has_heat and sum(time > 0 for time in study.shown("t", simulate.t or study.t)) > 1:
        text = (
            f"Both bounds, from {simulate.runs} runs. (a) Total heat per weight, which grows as N·t. Rings: "
            "the housekeeping heat at the largest N, which is that total less (b) the theory's excess heat. "
            "(c) The efficiency (18), with the total heat. (d) The efficiency (38), with the excess heat."
        )
        yield _figure_of_cost(study, "runs", "heat", "ensemble", text)
    if len(as_tuple(simulate.n)) > 1 and simulate.runs > 1:
        text = (
            f"(a–c) Mean and (d–f) standard deviation of Q, R and the error over {simulate.runs} runs, with "
            "standard errors. Horizontal lines: N → ∞. Sloping lines: fitted powers of N, with their "
            "exponents; −½ is expected."
        )
        yield _figure(study, "runs", "finite_size", ("ensemble",), text)
