"""The study of many classes and its stages. Their rules are in workflow/rules/classes.smk."""

from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from thermolearn.core.errors import InputError
from thermolearn.learning.parameters import NU, RUNS, K, N, T
from thermolearn.models.classes.parameters import (
    ALGORITHM,
    CLASSES,
    FLIP,
    PARAMETERS,
    RUN_PARAMETERS,
    SNR,
    TEMPERATURE,
    check_grid,
    run_megabytes,
    run_seconds,
)
from thermolearn.study.fields import as_tuple, axis, dimension, one, optional_axes
from thermolearn.study.records import Derived, Figure, Stage, Table
from thermolearn.study.section import Section
from thermolearn.study.study import Study

_SCIENCE = "thermolearn.models.classes.science"
# The title and the caption of each figure.
_FIGURES = {
    "class_efficiency": (
        "Efficiency against error, for many classes",
        "The efficiency of a completed quench against the error that it reaches, for N → ∞. Here "
        "the true heat is not known, so the default is the path cost; the axis names the measure. The dotted "
        "ceiling is the most that any algorithm can have at that error: I/I_G for the path cost, and "
        "I/[I_G + (C − 1)ρ²/(2 − 2ρ²)] for the closure.",
    ),
    "class_course": (
        "Many classes over time",
        "The error, the information in the weights and the cost that the axis names, per input site, after a "
        "quench. Lines are for N → ∞. Any symbols are means over simulated runs, with standard errors. Runs "
        "measure the total heat, which is mostly housekeeping, and so have no point for the cost.",
    ),
}


def _solver_seconds(algorithm: str) -> float:
    """One integration of the equations of motion, from measured costs."""
    return 0.1 if algorithm == "softmax" else 0.007


STEADY_STATE = Stage(
    "classes_steady_state",
    f"{_SCIENCE}.theory:ends",
    PARAMETERS,
    lambda algorithm: _solver_seconds(algorithm) / 4,
)
HEAT = Stage("classes_heat", f"{_SCIENCE}.theory:costs", PARAMETERS, _solver_seconds, upstream=STEADY_STATE)
TIME_COURSE = Stage("classes_time_course", f"{_SCIENCE}.theory:time_courses", PARAMETERS, _solver_seconds)
SIMULATION = Stage(
    "classes_simulation", f"{_SCIENCE}.simulation:simulations", RUN_PARAMETERS, run_seconds, run_megabytes
)


class SimulateClasses(Section):
    n: Annotated[Any, axis(N)] = 1000
    runs: Annotated[int, one(RUNS)] = Field(1, description="Independent runs for each cell.")
    k: Annotated[Any, dimension(K)] = Field(None, description="Simulate at these in place of the study's k.")
    nu: Annotated[Any, dimension(NU)] = Field(
        None, description="Simulate at these in place of the study's nu."
    )
    t: Annotated[Any, dimension(T)] = Field(None, description="Record at these in place of the study's t.")


@optional_axes(TEMPERATURE, FLIP, SNR)
class Classes(Study):
    """Online learning of [many classes](../docs/classes.md), from a teacher or from labelled clusters."""

    name_of_kind = "classes"
    stages = (HEAT, TIME_COURSE, SIMULATION)

    algorithms: Annotated[Any, dimension(ALGORITHM)] = Field(
        ALGORITHM.choices, description="The learning algorithms."
    )
    classes: Annotated[Any, dimension(CLASSES)]
    k: Annotated[Any, dimension(K)]
    nu: Annotated[Any, dimension(NU)]
    t: Annotated[Any, dimension(T)] = Field(None, description="The times of `course.nc`.")
    simulate: SimulateClasses | None = Field(
        None, description="Simulate the Langevin equation too. Needs `t`."
    )

    @model_validator(mode="after")
    def _can_be_computed(self) -> Self:
        if self.simulate and not (self.simulate.t or self.t):
            raise InputError(
                "simulate needs t, the times to record. Add, say, t: {from: 0, to: 10, points: 11}."
            )
        for table in self.tables_of_cells:
            check_grid({name: as_tuple(values) for name, values in {**table.axes, **table.settings}.items()})
        return self

    @cached_property
    def tables(self) -> list[Table | Derived]:
        grid = {ALGORITHM.name: self.algorithms} | self.axes(*(p for p in PARAMETERS if p is not ALGORITHM))
        tables: list[Table | Derived] = [Table("efficiency", HEAT, grid)]
        if self.t:
            tables.append(Table("course", TIME_COURSE, grid, {"t": self.t}))
        if simulate := self.simulate:
            own = {name: value for name in ("k", "nu") if (value := getattr(simulate, name))}
            t, theory = simulate.t or self.t, "course"
            if own or simulate.t:
                tables.append(Table(theory := "simulation_theory", TIME_COURSE, grid | own, {"t": t}))
            runs = {"n": simulate.n, "run": tuple(range(simulate.runs))}
            tables.append(Table("simulation", SIMULATION, grid | own | runs, {"t": t, "seed": self.seed}))
            tables.append(Derived("ensemble", f"{_SCIENCE}.simulation:ensemble", ("simulation", theory)))
        return tables

    def fitting_figures(self) -> list[Figure]:
        figures = [_figure("class_efficiency", "efficiency")]
        if self.t or self.simulate:
            theory = "course" if self.t else "simulation_theory"
            figures.append(_figure("class_course", theory, *["ensemble"] * bool(self.simulate)))
        return figures


def _figure(name: str, *tables: str) -> Figure:
    title, caption = _FIGURES[name]
    return Figure(name, f"thermolearn.models.classes.figures:{name}", tables, caption, title=title)


KINDS = (Classes,)
