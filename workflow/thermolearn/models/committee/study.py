"""The committee machine's study and its stages. Their rules are in workflow/rules/committee.smk."""

from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from thermolearn.core.errors import InputError
from thermolearn.learning.parameters import RUNS, N, T
from thermolearn.models.committee import parameters
from thermolearn.models.committee.parameters import (
    ACTIVATION,
    NU,
    OUTPUT_NOISE,
    PAIR_SEED,
    PARAMETERS,
    Q0,
    R0,
    RUN_PARAMETERS,
    STUDENTS,
    TEACHERS,
    TEMPERATURE,
    K,
    check_grid,
    count_teachers,
    largest,
    run_seconds,
)
from thermolearn.study.fields import as_tuple, axis, dimension, one, optional_axes
from thermolearn.study.records import Derived, Figure, Stage, Table
from thermolearn.study.section import Section
from thermolearn.study.study import Study

_SCIENCE = "thermolearn.models.committee.science"
# The module, the title and the caption of each figure.
_FIGURES = {
    "final_cost": (
        "ends",
        "Error and cost of a committee machine",
        "Where a soft committee machine ends after a quench, for N → ∞: its error and its specialisation, "
        "and where they are defined the cost per input site and the efficiency. The path cost is the one to "
        "trust; the closure's is the entropy change plus the excess heat of Goldt & Seifert's (108).",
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
        "the step costs beyond that gain, from the smallest seed, along the path and in the closure.",
    ),
    "cost_course": (
        "course",
        "A committee machine over time",
        "A soft committee machine over time: its error and, where they are defined, the information in its "
        "weights, the path cost and the closure's cost, per input site. Lines are for N → ∞, where a seed "
        "R_0 of order 1/√N stands for the chance overlaps of N inputs. Any symbols are means over simulated "
        "runs, with standard errors; runs leave the plateau at different times, which smooths their mean.",
    ),
}


def _solver_seconds(activation: str, students: int, teachers: Any) -> float:
    """One integration of the equations of motion."""
    units = students + count_teachers(students, teachers)
    return 2e-3 + 1e-4 * students * units * (4 if activation == "relu" else 1)


STEADY_STATE = Stage(
    "committee_steady_state",
    f"{_SCIENCE}.stages:steady_states",
    PARAMETERS,
    lambda activation, students, teachers: 2 * _solver_seconds(activation, students, teachers),
)
HEAT = Stage("committee_heat", f"{_SCIENCE}.stages:costs", PARAMETERS, _solver_seconds, upstream=STEADY_STATE)
TIME_COURSE = Stage(
    "committee_time_course",
    f"{_SCIENCE}.stages:time_courses",
    PARAMETERS,
    lambda activation, students, teachers: 3 * _solver_seconds(activation, students, teachers),
)
SIMULATION = Stage(
    "committee_simulation",
    f"{_SCIENCE}.stages:simulations",
    RUN_PARAMETERS,
    run_seconds,
    lambda students, teachers, n: 0.1 + 4e-6 * n * (2 * students + count_teachers(students, teachers) + 4),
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


@optional_axes(TEMPERATURE, OUTPUT_NOISE, R0, Q0, PAIR_SEED)
class Committee(Study):
    """Online learning with hidden units: [the soft committee machine](../docs/committee.md)."""

    name_of_kind = "committee"
    stages = (HEAT, TIME_COURSE, SIMULATION)

    activation: Annotated[Any, axis(ACTIVATION)] = "erf"
    students: Annotated[Any, axis(STUDENTS)] = 2
    teachers: Annotated[Any, axis(TEACHERS)] = 2
    k: Annotated[Any, dimension(K)]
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
        for table in self.tables_of_cells:
            times = {"t": table.settings["t"]} if "t" in table.settings else {}
            check_grid({name: as_tuple(values) for name, values in table.axes.items()} | times)
        return self

    @property
    def grid(self) -> dict[str, Any]:
        return self.axes(*PARAMETERS)

    @property
    def compares_with_plateau(self) -> bool:
        """Whether the study has both the path that stays on the plateau and one that may leave it."""
        return 0 in self.values(R0) and len(self.values(R0)) > 1

    @cached_property
    def tables(self) -> list[Table | Derived]:
        students, teachers = largest(self.values(STUDENTS), self.values(TEACHERS))

        def table(name: str, stage: Stage, axes: dict[str, Any], **settings: Any) -> Table:
            finish = (f"{_SCIENCE}.outputs:numbered",)
            return Table(name, stage, axes, settings, finish, width=students * max(students, teachers))

        tables: list[Table | Derived] = [table("efficiency", HEAT, self.grid)]
        if self.compares_with_plateau:
            tables.append(Derived("specialising", f"{_SCIENCE}.summaries:specialising", ("efficiency",)))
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
        figures = [_figure("final_cost", "efficiency")]
        if self.suits_a_map("efficiency", "phase_diagram"):
            figures.append(_figure("phase_diagram", "efficiency"))
        seeds = self.shown("R0", self.values(R0))
        if 0 in seeds and len(seeds) > 1 and max(self.values(K)) and max(self.values(TEMPERATURE)):
            figures.append(_figure("cost_of_specialising", "efficiency", "specialising"))
        if self.t or self.simulate:
            theory = "course" if self.t else "simulation_theory"
            figures.append(_figure("cost_course", theory, *["ensemble"] * bool(self.simulate)))
        return figures


def _figure(name: str, *tables: str) -> Figure:
    module, title, caption = _FIGURES[name]
    function = f"thermolearn.models.committee.figures.{module}:{name}"
    return Figure(name, function, tables, caption, title=title)


KINDS = (Committee,)
