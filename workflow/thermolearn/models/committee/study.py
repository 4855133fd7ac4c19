"""The committee machine's studies and their stages. Their rules are in workflow/rules/committee.smk."""

from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from thermolearn.core.errors import InputError
from thermolearn.learning.parameters import BATCH_SIZE, RUNS, N, T
from thermolearn.models.committee import parameters
from thermolearn.models.committee.parameters import (
    ACTIVATION,
    ERROR,
    FINAL_PARAMETERS,
    FINAL_R0,
    MEASURE,
    NU,
    OUTPUT_NOISE,
    PAIR_SEED,
    PARAMETERS,
    Q0,
    R0,
    RUN_PARAMETERS,
    SECOND_LAYER,
    START,
    STUDENTS,
    TEACHER_WEIGHTS,
    TEACHERS,
    TEMPERATURE,
    TUNED_BY,
    V0,
    K,
    check_grid,
    check_measure,
    count_teachers,
    is_graded,
    is_regression,
    largest,
    networks,
    run_seconds,
)
from thermolearn.study.fields import as_tuple, axis, dimension, one, optional_axes
from thermolearn.study.records import Derived, Figure, Stage, Table
from thermolearn.study.scheduled import Scheduled
from thermolearn.study.section import Section

_SCIENCE = "thermolearn.models.committee.science"
# The module, the title and the caption of each figure.
_FIGURES = {
    "final_cost": (
        "ends",
        "Error and cost of a committee machine",
        "Where a soft committee machine ends, for N → ∞: its error and its specialisation, "
        "and where they are defined the cost per input site and the efficiency. With hidden units the true "
        "heat is not known, so the default is the path cost. The axes name the measure.",
    ),
    "phase_diagram": (
        "phases",
        "Phases of a committee machine",
        "The phase in which a soft committee machine ends, from the equations for N → ∞ alone. Where the "
        "path ends on a saddle, the colour is that of the phase to which the saddle leads. Colours are "
        "for the coldest bath, and any lines are the boundaries between the phases of a warmer one.",
    ),
    "cost_of_specialising": (
        "ends",
        "The cost of specialising",
        "The step from the plateau (R_0 = 0) to the end, for N → ∞. Top: the specialisation. Middle: the "
        "information that the weights gain; where the seeds disagree, two states are stable. Bottom: what "
        "the step costs beyond that gain, from a vanishing seed, in the measure that the axis names.",
    ),
    "cost_by_measure": (
        "comparisons",
        "Three costs of linear regression",
        "One linear unit, for N → ∞: what the way to its steady state costs per weight, and the efficiency. "
        "The true cost comes from a least action. The path cost and the Gaussian closure (108) of Goldt & "
        "Seifert agree with it at small rates, and neither is a bound on it.",
    ),
    "cost_of_students": (
        "comparisons",
        "Is a wider student cheaper?",
        "Each committee learns at a rate that gives it the required final error, for N → ∞. Top: the cost "
        "per input site, in the measure that the axis names. Bottom: that rate. Lines join the slowest rates "
        "that give the error. Open symbols are for a faster rate that is more efficient in the measure by "
        "which the rates were chosen. It may still cost more, since at equal error it can hold more "
        "information. The path cost can be far too low there. A trained second layer starts with the energy "
        "k·v0²/2 in each unit.",
    ),
    "cost_course": (
        "course",
        "A committee machine over time",
        "A soft committee machine over time: its error and, where they are defined, the information in its "
        "weights and the cost that the axis names, per input site. Lines are for N → ∞, where a seed "
        "R_0 of order 1/√N stands for the chance overlaps of N inputs. Any symbols are means over simulated "
        "runs, with standard errors; runs leave the plateau at different times, which smooths their mean.",
    ),
}


def _cell_seconds(activation: str, students: int, teachers: Any, start: str) -> float:
    """The time of one cell of the theory, from measured costs. Units that all differ take much longer."""
    M = count_teachers(students, teachers)
    units, slowness = students + M, 3 if activation == "relu" else 1
    seconds = 0.01 + 1e-4 * students * units * slowness
    if start == "graded":  # without a spare unit, only a few large cells need their units to differ
        share = 1 if is_graded(start, students, M) else 0.3
        seconds += share * (1.2e-5 * slowness * (students * units) ** 2 + 5e-8 * students**6)
    return seconds


def _true_heat_seconds(
    activation: str, students: int, teachers: Any, second_layer: str, ramp: float
) -> float:
    return (0.5 if ramp else 0.01) if is_regression(activation, students, teachers, second_layer) else 3e-4


def _run_megabytes(students: int, teachers: Any, n: int, batch_size: int) -> float:
    """Each student has float32 vectors for its weights and its noise, and one more for a batch's force."""
    vectors = (2 if batch_size == 1 else 3) * students + count_teachers(students, teachers) + 4
    return 0.1 + 4e-6 * n * vectors


STEADY_STATE = Stage(
    "committee_steady_state", f"{_SCIENCE}.stages:steady_states", FINAL_PARAMETERS, _cell_seconds
)
HEAT = Stage(
    "committee_heat", f"{_SCIENCE}.stages:costs", FINAL_PARAMETERS, _true_heat_seconds, upstream=STEADY_STATE
)
TIME_COURSE = Stage(
    "committee_time_course",
    f"{_SCIENCE}.stages:time_courses",
    PARAMETERS,
    lambda activation, students, teachers, start, second_layer, ramp: (
        _cell_seconds(activation, students, teachers, start)
        + 10 * _true_heat_seconds(activation, students, teachers, second_layer, ramp)
    ),
)
EQUAL_ERROR = Stage(
    "committee_equal_error",
    f"{_SCIENCE}.stages:tuned",
    TUNED_BY,
    lambda activation, students, teachers, start: 25 * _cell_seconds(activation, students, teachers, start),
)
SIMULATION = Stage(
    "committee_simulation",
    f"{_SCIENCE}.stages:simulations",
    RUN_PARAMETERS,
    run_seconds,
    _run_megabytes,
)


class SimulateCommittee(Section):
    n: Annotated[Any, axis(N)] = 1000
    runs: Annotated[int, one(RUNS)] = Field(1, description="Independent runs for each cell.")
    k: Annotated[Any, dimension(K)] = Field(None, description="Simulate at these in place of the study's k.")
    nu: Annotated[Any, dimension(NU)] = Field(
        None, description="Simulate at these in place of the study's nu."
    )
    R0: Annotated[Any, axis(parameters.R0)] = Field(
        None, description="Start from these in place of the study's R0."
    )
    t: Annotated[Any, dimension(T)] = Field(None, description="Record at these in place of the study's t.")


@optional_axes(
    TEMPERATURE, OUTPUT_NOISE, FINAL_R0, Q0, PAIR_SEED, BATCH_SIZE, SECOND_LAYER, V0, TEACHER_WEIGHTS, START
)
class _Network(Scheduled):
    """The keys that both kinds of study have."""

    activation: Annotated[Any, axis(ACTIVATION)] = "erf"
    students: Annotated[Any, axis(STUDENTS)] = 2
    teachers: Annotated[Any, axis(TEACHERS)] = 2
    k: Annotated[Any, dimension(K)]

    def _table(self, name: str, stage: Stage, axes: dict[str, Any], **settings: Any) -> Table:
        students, teachers = largest(self.values(STUDENTS), self.values(TEACHERS))
        settings |= {"table": self.table} if self.table else {}
        finish = (f"{_SCIENCE}.outputs:with_unit_numbers",)
        return Table(name, stage, axes, settings, finish, width=students * max(students, teachers))

    def _check_grids(self) -> None:
        for table in self.tables_of_cells:
            times = {"t": table.settings["t"]} if "t" in table.settings else {}
            check_grid({name: as_tuple(values) for name, values in table.axes.items()} | times)


class Committee(_Network):
    """Online learning with hidden units: [the soft committee machine](../docs/committee.md)."""

    name_of_kind = "committee"
    stages = (HEAT, TIME_COURSE, SIMULATION)

    nu: Annotated[Any, dimension(NU)]
    t: Annotated[Any, dimension(T)] = Field(None, description="The times of `course.nc`.")
    simulate: SimulateCommittee | None = Field(
        None, description="Simulate the Langevin equation too. Needs `t`."
    )

    @model_validator(mode="after")
    def _can_be_computed(self) -> Self:
        if self.simulate and not (self.simulate.t or self.t):
            raise InputError(
                "simulate needs t, the times to record. Add, say, t: {from: 0, to: 10, points: 11}."
            )
        self._check_grids()
        return self

    @property
    def grid(self) -> dict[str, Any]:
        """The axes of courses and runs, which cannot start from a vanishing seed."""
        axes = self.axes(*PARAMETERS)
        return axes | {"R0": R0.default} if FINAL_R0.default in self.values(R0) else axes

    @property
    def settles(self) -> bool:
        """Whether it has long-time values. A study that anneals and has no times is refused for asking."""
        return not (self.anneals and (self.t or self.simulate))

    @property
    def compares_with_plateau(self) -> bool:
        """Whether the study has both the path that stays on the plateau and one that may leave it."""
        return self.settles and 0 in self.values(R0) and len(self.values(R0)) > 1

    @cached_property
    def tables(self) -> list[Table | Derived]:
        table = self._table
        tables: list[Table | Derived] = [table("efficiency", HEAT, self.axes(*PARAMETERS))] * self.settles
        if self.compares_with_plateau:
            tables.append(table("vanishing_seed", HEAT, self.grid | {"R0": FINAL_R0.default}))
            both = "efficiency", "vanishing_seed"
            tables.append(Derived("specialising", f"{_SCIENCE}.summaries:specialising", both))
        if self.t:
            tables.append(table("course", TIME_COURSE, self.grid, t=self.t))
        if simulate := self.simulate:
            own = {
                name: value for name in ("k", "nu", "R0") if (value := getattr(simulate, name)) is not None
            }
            axes, t, theory = self.grid | own, simulate.t or self.t, ["course"]
            if "R0" in own and self.t:  # the study's seeds stand for the runs' sizes, and match no cell
                theory = []
            elif own or simulate.t:
                theory = ["simulation_theory"]
                tables.append(table("simulation_theory", TIME_COURSE, axes, t=t))
            runs = {"n": simulate.n, "run": tuple(range(simulate.runs))}
            tables.append(table("simulation", SIMULATION, axes | runs, t=t, seed=self.seed))
            tables.append(Derived("ensemble", f"{_SCIENCE}.summaries:ensemble", ("simulation", *theory)))
        return tables

    def fitting_figures(self) -> list[Figure]:
        figures = self._figures_of_ends() if self.settles else []
        if self.t or self.simulate:
            theory = "course" if self.t else "simulation_theory"
            figures.append(_figure("cost_course", theory, *["ensemble"] * bool(self.simulate)))
        return figures

    def _figures_of_ends(self) -> list[Figure]:
        figures = [_figure("final_cost", "efficiency")]
        if self.suits_a_map("efficiency", "phase_diagram"):
            figures.append(_figure("phase_diagram", "efficiency"))
        if not (max(self.values(K)) and max(self.values(TEMPERATURE))):
            return figures
        seeds = self.shown("R0", self.values(R0))
        if 0 in seeds and len(seeds) > 1:
            figures.append(_figure("cost_of_specialising", "efficiency", "specialising", "vanishing_seed"))
        drawn = {one.name: tuple(self.shown(one.name, self.values(one))) for one in PARAMETERS}
        if any(is_regression(*network) for network in networks(drawn)):
            figures.append(_figure("cost_by_measure", "efficiency"))
        return figures


class CommitteeEqualError(_Network):
    """Committees, each at the rate that gives it a [required final error](../docs/committee.md)."""

    name_of_kind = "committee_equal_error"
    stages = (EQUAL_ERROR,)

    error: Annotated[Any, dimension(ERROR)]
    measure: Annotated[str, one(MEASURE)] = Field(
        MEASURE.default, description="The cost that chooses among several rates with that error."
    )

    @model_validator(mode="after")
    def _can_be_computed(self) -> Self:
        self._check_grids()
        check_measure(self.measure, {one.name: self.values(one) for one in TUNED_BY}, self.table)
        return self

    @cached_property
    def tables(self) -> list[Table]:
        return [self._table("tuned", EQUAL_ERROR, self.axes(*TUNED_BY), measure=self.measure)]

    def fitting_figures(self) -> list[Figure]:
        figure = _figure("cost_of_students", "tuned")
        is_chosen = self.view and self.view.measure
        return [figure if is_chosen else replace(figure, options={"measure": self.measure})]


def _figure(name: str, *tables: str) -> Figure:
    module, title, caption = _FIGURES[name]
    function = f"thermolearn.models.committee.figures.{module}:{name}"
    return Figure(name, function, tables, caption, title=title)


KINDS = (Committee, CommitteeEqualError)
