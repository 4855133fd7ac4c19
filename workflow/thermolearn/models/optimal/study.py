"""At a required error: algorithms side by side, the most efficient one, and the most efficient schedule."""

from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from thermolearn.learning.algorithm import ALGORITHM, NAMED
from thermolearn.learning.formula import tidy
from thermolearn.learning.parameters import RUN, RUNS, K, N, T
from thermolearn.learning.teacher import LABEL_NOISE
from thermolearn.models.online import cost
from thermolearn.models.optimal import parameters
from thermolearn.models.optimal.parameters import DURATION, ERROR, FIXED_NU, NU_MAX, SEGMENTS, TUNED_BY
from thermolearn.study.fields import (
    ALL_NAMED,
    Algorithms,
    Checked,
    as_tuple,
    axis,
    dimension,
    one,
    optional_axes,
)
from thermolearn.study.records import Figure, Stage, Table
from thermolearn.study.study import Section, Study

EQUAL_ERROR = Stage(
    "equal_error",
    "thermolearn.models.optimal.science.equal_error:tuned",
    TUNED_BY,
    lambda algorithm: 0.01 if algorithm in NAMED else 0.1 if "Q" in algorithm else 0.04,
)
EQUAL_ERROR_RUNS = Stage(
    "equal_error_runs",
    "thermolearn.models.optimal.science.equal_error:tuned_runs",
    (*TUNED_BY, N, RUN),
    lambda algorithm, n, t, inputs: 0.01 + cost.seconds(algorithm, n, t, inputs=inputs),
    lambda n, inputs: cost.megabytes(n, inputs),
)
BEST_ALGORITHM = Stage(
    "best_algorithm",
    "thermolearn.models.optimal.science.algorithm:best_algorithm",
    (K, ERROR, *LABEL_NOISE),
    lambda search: 0.3 + 0.2 * len(search) ** 2,
)
BEST_SCHEDULE = Stage(
    "best_schedule",
    "thermolearn.models.optimal.science.schedule:best_schedule",
    (ALGORITHM, K, DURATION, ERROR, *LABEL_NOISE),
    lambda algorithm, k, duration, segments: (
        (1 if algorithm in NAMED else 25 if "Q" in algorithm else 8)
        * (0.6 + 0.01 * k * duration)
        * max(1, segments / 20) ** 2
    ),
)

_NUMBER = {"type": ["number", "string"]}
_RANGES = {
    "type": "object",
    "additionalProperties": {"type": "array", "items": _NUMBER, "minItems": 2, "maxItems": 2},
}
_HOME = "thermolearn.models.optimal.figures.optima"


@optional_axes(*LABEL_NOISE)
class _Optimum(Study):
    k: Annotated[Any, dimension(K)]
    error: Annotated[Any, dimension(ERROR)] = Field(description="The generalisation error to reach.")

    @property
    def _grid(self) -> dict[str, Any]:
        teacher = self.axes(*LABEL_NOISE)
        return {"error": self.error, "k": self.k} | {name: value for name, value in teacher.items() if value}


class SimulateTuned(Section):
    t: Annotated[Any, dimension(T)] = Field(description="The times to record. The figure shows the last.")
    n: Annotated[Any, axis(N)] = 10_000
    runs: Annotated[int, one(RUNS)] = Field(1, description="Independent runs for each cell.")
    inputs: Annotated[str, one(cost.INPUTS)] = Field(
        "binary", description="The paper's ±1 inputs, or the much faster chain for Gaussian ones."
    )
    error: Annotated[Any, dimension(ERROR)] = Field(
        None, description="Simulate at these in place of the study's errors."
    )


class EqualError(_Optimum):
    """Algorithms side by side, each with its rate tuned to the same long-time error."""

    name_of_kind = "equal_error"
    stages = (EQUAL_ERROR, EQUAL_ERROR_RUNS)

    algorithms: Algorithms = ALL_NAMED
    simulate: SimulateTuned | None = Field(None, description="Simulate each algorithm at its tuned rate.")

    @model_validator(mode="after")
    def _can_be_computed(self) -> Self:
        parameters.check_own_names(ALGORITHM.axis(self.algorithms).coords, parameters.OF_EQUAL_ERROR)
        if simulate := self.simulate:
            cost.check_length(max(as_tuple(simulate.n)), simulate.t, simulate.inputs)
        return self

    @cached_property
    def tables(self) -> list[Table]:
        axes = self._grid | {"algorithm": self.algorithms}
        tables = [Table("tuned", EQUAL_ERROR, axes)]
        if simulate := self.simulate:
            runs = {
                "error": simulate.error or self.error,
                "n": simulate.n,
                "run": tuple(range(simulate.runs)),
            }
            settings = {"t": simulate.t, "seed": self.seed, "inputs": simulate.inputs}
            tables.append(Table("runs", EQUAL_ERROR_RUNS, axes | runs, settings))
        return tables

    def fitting_figures(self) -> list[Figure]:
        caption = (
            "Each algorithm with its rate tuned to the same long-time error. (a) Efficiency (38), under the "
            "ceiling η* of any quench, in the Gaussian closure. (b) The cost ΔS + Q_ex. (c) The tuned rate. "
            "Where several rates give the error, the most efficient is shown, and the next is dotted in (c)."
        )
        if self.simulate:
            caption += (
                " Symbols are runs at the tuned rates, at their measured error and with standard errors. "
                "Their cost follows from their measured state by the theory's Gaussian closure, so they test "
                "the state and not the closure."
            )
        tables = tuple(table.name for table in self.tables)
        function = "thermolearn.models.optimal.figures.equal_error:equal_error"
        return [Figure("equal_error", function, tables, caption, title="Algorithms at equal error")]


class BestAlgorithm(_Optimum):
    """The most efficient parameters found for a formula, at a required long-time error."""

    name_of_kind = "best_algorithm"
    stages = (BEST_ALGORITHM,)

    formula: Annotated[str, Checked(tidy, "a formula", _NUMBER)] = Field(
        description="F as a formula in z, Q and the parameters in `search`."
    )
    search: Annotated[Any, Checked(parameters.check_search, "name: [low, high], for each", _RANGES)] = Field(
        description="The range of each parameter, and of `nu` if the rate is searched too."
    )
    nu: Annotated[Any, one(FIXED_NU)] = Field(
        None, description="The formula's rate if it is not searched; 1 if left out."
    )

    @model_validator(mode="after")
    def _is_a_family(self) -> Self:
        parameters.check_family(self.formula, self.search, self.nu)
        return self

    @cached_property
    def tables(self) -> list[Table]:
        search = {name: list(ends) for name, ends in self.search.items()}
        rate = {} if self.nu in (None, 1) else {"nu": self.nu}
        return [
            Table("optimum", BEST_ALGORITHM, self._grid, {"formula": self.formula, "search": search} | rate)
        ]

    def fitting_figures(self) -> list[Figure]:
        ranges = [f"{name} searched from {low:g} to {high:g}" for name, (low, high) in self.search.items()]
        ranges += [f"its rate ν̃ = {self.nu or 1:g}"] * ("nu" not in self.search)
        caption = (
            f"The best parameters found for F = {self.formula}, beside the named algorithms and Kinouchi and "
            "Caticha's modulation, each with its rate tuned to the same long-time error. That modulation "
            "needs the overlap ρ, which no student knows. (a) Efficiency (38) and the closure's ceiling "
            "η* of any quench. (b) Their ratio. (c) The path efficiency, which is not the paper's and has no "
            "such ceiling. A point is missing where the error was not reached, or the closure failed. "
            f"Parameters: {'; '.join(ranges)}."
        )
        title = "The most efficient parameters of a formula"
        return [Figure("best_algorithm", f"{_HOME}:best_algorithm", ("optimum",), caption, title=title)]


class BestSchedule(_Optimum):
    """The most efficient schedule found for a given time and final error."""

    name_of_kind = "best_schedule"
    stages = (BEST_SCHEDULE,)

    algorithms: Algorithms = ALL_NAMED
    duration: Annotated[Any, dimension(DURATION)] = Field(
        description="The time at which the error and the efficiency are read."
    )
    segments: Annotated[int, one(SEGMENTS)] = Field(
        parameters.DEFAULT_SEGMENTS, description="The schedule is linear on this many equal pieces."
    )
    nu_max: Annotated[float, one(NU_MAX)] = parameters.DEFAULT_NU_MAX

    @model_validator(mode="after")
    def _can_be_searched(self) -> Self:
        parameters.check_duration(self.k[-1], self.duration[-1])
        parameters.check_own_names(ALGORITHM.axis(self.algorithms).coords)
        return self

    @cached_property
    def tables(self) -> list[Table]:
        axes = self._grid | {"algorithm": self.algorithms, "duration": self.duration}
        settings = {"segments": self.segments, "nu_max": self.nu_max}
        return [
            Table(name, BEST_SCHEDULE, axes, settings, (f"thermolearn.models.optimal.science.views:{name}",))
            for name in ("optimum", "schedules")
        ]

    def fitting_figures(self) -> list[Figure]:
        notes = [f"{self.segments} segments", f"ν̃ ≤ {self.nu_max:g}"]
        notes += [f"{one.name}: F = {one.formula}" for one in self.algorithms if not one.builtin]
        notes += [
            f"{k} = {v:g}" for one in self.algorithms for k, v in one.parameters if k not in one.dimensions
        ]
        rivals = "beside a quench, a linear ramp and ν̃ ∝ 1 + kt, each tuned to the same final error"
        efficiency = (
            f"Efficiency (38) and path efficiency of the best schedule found, {rivals}. The "
            "two agree for Hebbian learning. Thin lines: the ceiling I/I_G of an infinitely "
            "slow ramp, and the closed form (4/π²)/(1 + 2/kτ) of weak Hebbian learning. A point is missing "
            "where the error was not reached, or the closure failed. "
            f"Parameters: {'; '.join(notes)}."
        )
        course = (
            f"The best schedule found, {rivals}: the rate, the error and the non-adiabatic "
            "entropy production Σ − I_G. "
            f"Parameters: {'; '.join(notes)}."
        )
        return [
            Figure(
                "best_schedule",
                f"{_HOME}:best_schedule",
                ("schedules", "optimum"),
                course,
                title="The most efficient schedule",
            ),
            Figure(
                "schedule_efficiency",
                f"{_HOME}:schedule_efficiency",
                ("optimum",),
                efficiency,
                title="Efficiency of schedules",
            ),
        ]


KINDS = (EqualError, BestAlgorithm, BestSchedule)
