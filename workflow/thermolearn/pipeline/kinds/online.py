"""Online learning in large networks: theory, and simulation beside it."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from thermolearn.model.algorithm import ALGORITHM, NAMED
from thermolearn.model.errors import InputError
from thermolearn.model.online import DRIFT, FIELD_NOISE, FLIP, NU, RUN, RUNS, TEACHER, K, N, T
from thermolearn.model.schedule import SCHEDULE
from thermolearn.pipeline.fields import ALL_NAMED, Algorithms, as_tuple, axis, dimension, one
from thermolearn.pipeline.kinds.online_figures import online_figures
from thermolearn.pipeline.records import Derived, Figure, Stage, Table
from thermolearn.pipeline.scheduled import Scheduled
from thermolearn.pipeline.study import Section
from thermolearn.simulation import cost

_PARAMETERS = (ALGORITHM, K, NU, *SCHEDULE, *TEACHER)


def _slowness(algorithm: str) -> float:
    """A formula's averages need quadrature, and one that reads Q a search for its kinks at every step."""
    return 1 if algorithm in NAMED else 25 if "Q" in algorithm else 8


def _integration_seconds(algorithm: str, ramp: float, anneal: float, table: Any) -> float:
    return 6e-4 * _slowness(algorithm) * (1 + 5 * bool(ramp or anneal) + 3 * len(table or ()))


STEADY_STATE = Stage(
    "steady_state",
    "thermolearn.theory.fixed_points:fixed_points",
    _PARAMETERS,
    lambda algorithm: 3e-4 * _slowness(algorithm),
)
EXCESS_HEAT = Stage(
    "excess_heat",
    "thermolearn.theory.heat:excess_heat",
    _PARAMETERS,
    _integration_seconds,
    upstream=STEADY_STATE,
)
TIME_COURSE = Stage(
    "time_course",
    "thermolearn.theory.heat:time_courses",
    _PARAMETERS,
    lambda algorithm, ramp, anneal, table: 2.5 * _integration_seconds(algorithm, ramp, anneal, table),
)
SIMULATION = Stage(
    "simulation",
    "thermolearn.simulation.online:simulate_runs",
    (*_PARAMETERS, N, RUN),
    cost.seconds,
    cost.megabytes,
)


class Simulate(Section):
    n: Annotated[Any, axis(N)] = Field(10_000, description="The number of weights.")
    runs: Annotated[int, one(RUNS)] = Field(1, description="Independent runs for each cell.")
    inputs: Annotated[str, one(cost.INPUTS)] = Field(
        "binary", description="The paper's ±1 inputs, or the much faster chain for Gaussian ones."
    )
    k: Annotated[Any, dimension(K)] = Field(None, description="Simulate at these in place of the study's k.")
    nu: Annotated[Any, dimension(NU)] = Field(
        None, description="Simulate at these in place of the study's nu."
    )
    t: Annotated[Any, dimension(T)] = Field(None, description="Record at these in place of the study's t.")


class Online(Scheduled):
    """Online learning in large networks (Goldt & Seifert, Sec. VII)."""

    name_of_kind = "online"
    stages = (EXCESS_HEAT, TIME_COURSE, SIMULATION)

    algorithms: Algorithms = Field(ALL_NAMED, description="The learning algorithms.")
    k: Annotated[Any, dimension(K)] = Field(description="The stiffness of the potential.")
    nu: Annotated[Any, dimension(NU)] = Field(description="The normalised learning rate ν̃.")
    t: Annotated[Any, dimension(T)] = Field(None, description="The times of `course.nc`.")
    flip: Annotated[Any, axis(FLIP)] = Field(0.0, description="The probability that a label is flipped.")
    field_noise: Annotated[Any, axis(FIELD_NOISE)] = Field(
        0.0, description="The standard deviation of Gaussian noise on the teacher's field."
    )
    drift: Annotated[Any, axis(DRIFT)] = Field(
        0.0, description="The rate at which the teacher forgets itself."
    )
    stochastic_readout: bool = Field(False, description="Add the error and efficiency of the read-out (3).")
    simulate: Simulate | None = Field(None, description="Simulate the Langevin equation too. Needs `t`.")

    @model_validator(mode="after")
    def _has_times(self) -> Self:
        if self.anneals and not self.t:
            raise InputError(
                "anneal needs t: the rate falls to 0, so read it at finite times, such as t: [1, 10]."
            )
        if self.simulate:
            if not (t := self.simulate.t or self.t):
                raise InputError(
                    "simulate needs t, the times to record. Add, say, t: {from: 0, to: 10, points: 11}."
                )
            cost.check_length(max(as_tuple(self.simulate.n)), t, self.simulate.inputs)
        return self

    def tables(self, seed: int) -> list[Table | Derived]:
        axes = {p.name: getattr(self, p.name) for p in _PARAMETERS[1:]} | {"algorithm": self.algorithms}
        shared = {"table": self.table} if self.table else {}
        finish: tuple[str, ...] = ("thermolearn.theory.outputs:described",)
        finish += ("thermolearn.theory.outputs:with_stochastic_readout",) * self.stochastic_readout
        tables: list[Table | Derived] = []
        if not self.anneals:
            tables.append(Table("efficiency", EXCESS_HEAT, axes, shared, finish))
        if self.t:
            tables.append(Table("course", TIME_COURSE, axes, shared | {"t": self.t}, finish))
        if simulate := self.simulate:
            axes = axes | {"k": simulate.k or self.k, "nu": simulate.nu or self.nu}
            timed, theory = shared | {"t": simulate.t or self.t}, "course"
            if simulate.k or simulate.nu or simulate.t:
                theory = "simulation_theory"
                tables.append(Table(theory, TIME_COURSE, axes, timed, finish))
            runs = {"n": simulate.n, "run": tuple(range(simulate.runs))}
            tables += [
                Table(
                    "simulation", SIMULATION, axes | runs, timed | {"seed": seed, "inputs": simulate.inputs}
                ),
                Derived("ensemble", "thermolearn.theory.ensemble:summarise", ("simulation", theory)),
            ]
        return tables

    def fitting_figures(self) -> list[Figure]:
        return list(online_figures(self))
