"""The most efficient algorithm, and the most efficient schedule, at a required error."""

from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from thermolearn.learning.algorithm import ALGORITHM, NAMED
from thermolearn.learning.formula import tidy
from thermolearn.learning.parameters import K
from thermolearn.learning.teacher import LABEL_NOISE
from thermolearn.models.optimal import parameters
from thermolearn.models.optimal.parameters import DURATION, ERROR, FIXED_NU, NU_MAX, SEGMENTS
from thermolearn.study.fields import ALL_NAMED, Algorithms, Checked, dimension, one, optional_axes
from thermolearn.study.records import Figure, Stage, Table
from thermolearn.study.study import Study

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
_HOME = "thermolearn.models.optimal.figures"


@optional_axes(*LABEL_NOISE)
class _Optimum(Study):
    k: Annotated[Any, dimension(K)]
    error: Annotated[Any, dimension(ERROR)] = Field(description="The generalisation error to reach.")

    @property
    def _grid(self) -> dict[str, Any]:
        teacher = self.axes(*LABEL_NOISE)
        return {"error": self.error, "k": self.k} | {name: value for name, value in teacher.items() if value}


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
            "needs the overlap ρ, which no student knows. (a) Efficiency (38) and the ceiling η* of any "
            "quench. (b) Their ratio. (c) The path efficiency, which is not the paper's and has no such "
            "ceiling. A point is missing where the error was not reached, or the Gaussian closure failed. "
            f"Parameters: {'; '.join(ranges)}."
        )
        return [Figure("best_algorithm", f"{_HOME}:best_algorithm", ("optimum",), caption)]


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
            Figure("best_schedule", f"{_HOME}:best_schedule", ("schedules", "optimum"), course),
            Figure("schedule_efficiency", f"{_HOME}:schedule_efficiency", ("optimum",), efficiency),
        ]


KINDS = (BestAlgorithm, BestSchedule)
