"""The kind `single_weight`: a neuron with one weight."""

from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from thermolearn.core.errors import InputError
from thermolearn.learning.algorithm import ALGORITHM
from thermolearn.learning.parameters import T
from thermolearn.learning.schedule import RAMP, SCHEDULE
from thermolearn.learning.steps import DT, check_steps
from thermolearn.models.single_weight.parameters import RATE, TRAJECTORIES
from thermolearn.study.fields import ALL_NAMED, Algorithms, dimension, one
from thermolearn.study.records import Figure, Stage, Table
from thermolearn.study.scheduled import Scheduled
from thermolearn.study.study import Section

_PARAMETERS = (ALGORITHM, RATE, *SCHEDULE)
_CALLS = "thermolearn.models.single_weight.science.calls"
_FIGURES = "thermolearn.models.single_weight.figures"
_TITLES = {
    "efficiency": "Efficiency and error of a single weight",
    "ramps": "A single weight under a slow ramp",
    "chain": "Information and cost of a single weight over time",
    "second_law": "The second law for a single weight",
    "fluctuations": "Trajectories and the fluctuation theorem",
}


def _fokker_planck_seconds(nu: float) -> float:
    return min(0.2 + 0.06 * nu, 15)


LONG_TIME = Stage(
    "single_weight",
    f"{_CALLS}:single_weight",
    _PARAMETERS,
    seconds=lambda nu, ramp, table: _fokker_planck_seconds(nu) if ramp or table else 0.01,
)
COURSE = Stage(
    "single_weight_course", f"{_CALLS}:single_weight", _PARAMETERS, lambda nu: _fokker_planck_seconds(nu)
)
ENSEMBLE = Stage(
    "single_weight_ensemble",
    f"{_CALLS}:simulate_single_weight",
    _PARAMETERS,
    seconds=lambda nu, t, dt, trajectories: (
        _fokker_planck_seconds(nu) + max(t) / dt * (2e-5 + 2.5e-8 * trajectories)
    ),
    megabytes=lambda t, trajectories: 1e-4 * trajectories + 0.2 * len(t),
)


class Ensemble(Section):
    trajectories: Annotated[int, one(TRAJECTORIES)] = Field(10_000, description="Trajectories for each cell.")
    dt: Annotated[float, one(DT)] = 0.001


class SingleWeight(Scheduled):
    """A neuron with one weight, at k = 1 (Goldt & Seifert, Sec. V)."""

    name_of_kind = "single_weight"
    stages = (LONG_TIME, COURSE, ENSEMBLE)

    algorithms: Algorithms = ALL_NAMED
    nu: Annotated[Any, dimension(RATE)] = Field(description="The learning rate, which a schedule multiplies.")
    t: Annotated[Any, dimension(T)] = Field(None, description="Times at which to record the course.")
    simulate: Ensemble | None = Field(None, description="Also run Langevin trajectories. Needs t.")

    @model_validator(mode="after")
    def _has_times(self) -> Self:
        if self.t is None and self.simulate:
            raise InputError("simulate needs times. Add, say, t: {from: 0, to: 5, points: 51}.")
        if self.t is None and self.anneals:
            raise InputError("anneal never settles, so it has no long-time values. Add times t.")
        if self.simulate:
            check_steps(max(self.t), self.simulate.dt)
        return self

    @property
    def outputs(self) -> list[str]:
        return [f"{_CALLS}:VARIABLES", *([f"{_CALLS}:ENSEMBLE_VARIABLES"] if self.simulate else [])]

    @cached_property
    def tables(self) -> list[Table]:
        axes = {"algorithm": self.algorithms, "nu": self.nu} | self.axes(*SCHEDULE)
        settings = {"table": self.table}
        tables = [Table("efficiency", LONG_TIME, axes, settings)] if not self.anneals else []
        if self.t:
            tables.append(Table("course", COURSE, axes, settings | {"t": self.t}))
        if self.simulate:
            own = {
                "t": self.t,
                "seed": self.seed,
                "trajectories": self.simulate.trajectories,
                "dt": self.simulate.dt,
            }
            tables.append(Table("ensemble", ENSEMBLE, axes, settings | own))
        return tables

    def fitting_figures(self) -> list[Figure]:
        def figure(name: str, tables: tuple[str, ...], caption: str) -> Figure:
            caption += " One weight, k = β = D = 1."
            return Figure(name, f"{_FIGURES}:{name}", tables, caption, title=_TITLES[name])

        figures = []
        ramps = sum(ramp > 0 for ramp in self.values(RAMP))
        if not self.anneals and (len(self.nu) > 1 or ramps < 2):
            caption = "(a) Efficiency (18) and (b) generalisation error (15) after complete relaxation."
            figures.append(figure("efficiency", ("efficiency",), caption))
        if not self.anneals and ramps > 1:
            caption = (
                "A linear ramp (21) followed by complete relaxation: (a) efficiency and (b) heat against the "
                "ramp's length. The efficiency tends to its bound of 1 if the ramp is both slow and strong."
            )
            figures.append(figure("ramps", ("efficiency",), caption))
        if self.t:
            caption = (
                "The chain of inequalities (70) and (71) over time: the information about the label is at "
                "most that about the teacher, which is at most the entropy change plus the heat."
            )
            figures.append(figure("chain", ("course",), caption))
            caption = (
                "The second law (56) over time: the information flow (55) is at most the rate of entropy "
                "change plus that of heat. The shaded gap is the rate of entropy production."
            )
            figures.append(figure("second_law", ("course",), caption))
        if self.simulate:
            caption = (
                f"{self.simulate.trajectories:,} Langevin trajectories with steps of {self.simulate.dt:g} "
                "(points, with standard errors) and the Fokker–Planck equation (lines): Stratonovich "
                "heat (104), entropy production, and the average that the integral fluctuation "
                "theorem sets to 1. The points of a curve share their trajectories, so they err together."
            )
            figures.append(figure("fluctuations", ("ensemble", "course"), caption))
        return figures


KINDS = (SingleWeight,)
