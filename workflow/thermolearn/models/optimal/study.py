"""The optimisers' kinds of study: algorithms at equal error, the best algorithm and the best schedule."""

from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from thermolearn.learning.algorithm import ALGORITHM, NAMED
from thermolearn.learning.formula import tidy
from thermolearn.learning.measures import CLOSURE, EXACT, MEASURE, MEASURES, PATH, Measure
from thermolearn.learning.parameters import BATCH_SIZE, RUN, RUNS, K, N, T
from thermolearn.models.online.simulation import estimates
from thermolearn.models.optimal import parameters
from thermolearn.models.optimal.parameters import (
    DURATION,
    ERROR,
    FIXED_NU,
    NU_MAX,
    OPTIONAL,
    SEGMENTS,
    TUNED_BY,
)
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
from thermolearn.study.records import Figure, Stage, Table, output_names
from thermolearn.study.study import Section, Study


def _seconds_to_tune(algorithm: str) -> float:
    return 0.02 if algorithm in NAMED else 0.3 if "Q" in algorithm else 0.07


EQUAL_ERROR = Stage(
    "equal_error",
    "thermolearn.models.optimal.science.equal_error:tuned",
    TUNED_BY,
    _seconds_to_tune,
)
EQUAL_ERROR_RUNS = Stage(
    "equal_error_runs",
    "thermolearn.models.optimal.science.equal_error:tuned_runs",
    (*TUNED_BY, N, RUN),
    lambda algorithm, n, t, inputs, batch_size: (
        _seconds_to_tune(algorithm) + estimates.seconds(algorithm, n, t, inputs=inputs, batch_size=batch_size)
    ),
    lambda n, inputs, batch_size: estimates.megabytes(n, inputs, batch_size),
)
BEST_ALGORITHM = Stage(
    "best_algorithm",
    "thermolearn.models.optimal.science.algorithm:best_algorithm",
    (K, ERROR, *OPTIONAL),
    lambda search: 0.6 + 0.6 * len(search) ** 2,
)
BEST_SCHEDULE = Stage(
    "best_schedule",
    "thermolearn.models.optimal.science.schedule:best_schedule",
    (ALGORITHM, K, DURATION, ERROR, *OPTIONAL),
    lambda algorithm, k, duration, segments: (
        (2 if algorithm == "hebbian" else 10 if algorithm in NAMED else 300 if "Q" in algorithm else 40)
        * (1 + 0.002 * k * duration)
        * max(1, segments / 20) ** 2
    ),
)

_NUMBER = {"type": ["number", "string"]}
_RANGES = {
    "type": "object",
    "additionalProperties": {"type": "array", "items": _NUMBER, "minItems": 2, "maxItems": 2},
}
_FIGURES = "thermolearn.models.optimal.figures.optima"


@optional_axes(*OPTIONAL)
class _Optimum(Study):
    k: Annotated[Any, dimension(K)]
    error: Annotated[Any, dimension(ERROR)] = Field(description="The generalisation error to reach.")
    measure: Annotated[str, one(MEASURE)] = Field(
        EXACT.name, description="The efficiency that is ranked or optimised. The tables have all three."
    )

    @model_validator(mode="after")
    def _is_implemented(self) -> Self:
        parameters.check_implemented({one: self.values(one) for one in OPTIONAL})
        return self

    @property
    def _grid(self) -> dict[str, Any]:
        """The axes that all three kinds share. An optional parameter that is at its default is left out."""
        chosen = [one for one in OPTIONAL if getattr(self, one.name) != one.default]
        return {"error": self.error, "k": self.k} | self.axes(*chosen)

    @property
    def _ranking(self) -> dict[str, Any]:
        """The setting `measure`, unless it is the default."""
        return {} if self.measure == EXACT.name else {"measure": self.measure}

    @property
    def _shown(self) -> Measure:
        """The measure that the figures draw."""
        return MEASURES[(self.view and self.view.measure) or self.measure]

    @property
    def _of_search(self) -> str:
        """The sentences that the captions of both searches share."""
        return (
            f"The search maximised the {MEASURES[self.measure].adjective} efficiency. A point is missing "
            "where the error was not reached, or the cost has no value."
        )

    @property
    def _second_panel(self) -> str:
        other = EXACT if self._shown is PATH else PATH
        return f"with {other.phrase}"


class SimulateTuned(Section):
    t: Annotated[Any, dimension(T)] = Field(description="The times to record. The figure shows the last.")
    n: Annotated[Any, axis(N)] = 10_000
    runs: Annotated[int, one(RUNS)] = Field(1, description="Independent runs for each cell.")
    inputs: Annotated[str, one(estimates.INPUTS)] = Field(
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
        if simulate := self.simulate:
            n, batch_size = max(as_tuple(simulate.n)), max(self.values(BATCH_SIZE))
            estimates.check_length(n, simulate.t, simulate.inputs, batch_size=batch_size)
        return self

    @property
    def outputs(self) -> list[str]:
        return ["thermolearn.models.optimal.science.equal_error:OUTPUTS"]

    @cached_property
    def tables(self) -> list[Table]:
        axes = self._grid | {"algorithm": self.algorithms}
        tables = [Table("tuned", EQUAL_ERROR, axes, self._ranking)]
        if simulate := self.simulate:
            runs = {
                "error": simulate.error or self.error,
                "n": simulate.n,
                "run": tuple(range(simulate.runs)),
            }
            settings = {"t": simulate.t, "seed": self.seed, "inputs": simulate.inputs} | self._ranking
            tables.append(Table("runs", EQUAL_ERROR_RUNS, axes | runs, settings))
        return tables

    def fitting_figures(self) -> list[Figure]:
        caption = (
            "Each algorithm with its rate tuned to the same long-time error. (a) Efficiency (38) with "
            f"{self._shown.phrase}. (b) Its cost. (c) The tuned rate. Where several rates give the error, "
            "the most efficient is shown, and the next is dotted in (c). A line is broken where the two "
            "change places."
        )
        if self._shown is CLOSURE:
            caption += " Dashed: the limit of any quench, which holds in the closure only."
        if self.simulate:
            caption += (
                " Symbols in (c) are runs at the tuned rates, at their measured error and with its standard "
                "error. A run cannot measure the excess heat."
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
        outputs = [*output_names("thermolearn.models.optimal.science.algorithm:OUTPUTS"), *self._grid]
        parameters.check_family(self.formula, self.search, self.nu, outputs)
        return self

    @cached_property
    def tables(self) -> list[Table]:
        search = {name: list(ends) for name, ends in self.search.items()}
        settings = {"formula": self.formula, "search": search} | self._ranking
        rate = {} if self.nu in (None, 1) else {"nu": self.nu}
        return [Table("optimum", BEST_ALGORITHM, self._grid, settings | rate)]

    def fitting_figures(self) -> list[Figure]:
        ranges = [f"{name} searched from {low:g} to {high:g}" for name, (low, high) in self.search.items()]
        ranges += [f"its rate ν̃ = {self.nu or 1:g}"] * ("nu" not in self.search)
        unit = (
            "the closure's ceiling η* of any quench" if self._shown is CLOSURE else "the best that needs no ρ"
        )
        caption = (
            f"The best parameters found for F = {self.formula}, beside the named algorithms and Kinouchi and "
            "Caticha's modulation, each with its rate tuned to the same long-time error. That modulation "
            f"needs the overlap ρ, which no student knows. (a) Efficiency (38) with {self._shown.phrase}. "
            f"(b) Its ratio to {unit}. (c) The efficiency {self._second_panel}. (d) The total heat that the "
            f"steady state goes on dissipating. {self._of_search} "
            f"Parameters: {'; '.join(ranges)}."
        )
        title = "The most efficient parameters of a formula"
        return [Figure("best_algorithm", f"{_FIGURES}:best_algorithm", ("optimum",), caption, title=title)]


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
        return self

    @property
    def outputs(self) -> list[str]:
        return ["thermolearn.models.optimal.science.schedule:OUTPUTS"]

    @cached_property
    def tables(self) -> list[Table]:
        axes = self._grid | {"algorithm": self.algorithms, "duration": self.duration}
        settings = {"segments": self.segments, "nu_max": self.nu_max} | self._ranking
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
            f"Efficiency (38) of the best schedule found, {rivals}. Top: with {self._shown.phrase}. Bottom: "
            f"{self._second_panel}. Thin lines: the ceiling I/I_G of an infinitely slow ramp, and the closed "
            f"form (4/π²)/(1 + 2/kτ) of weak Hebbian learning, which is no bound. {self._of_search} "
            f"Parameters: {'; '.join(notes)}."
        )
        course = (
            f"The best schedule found, {rivals}: the rate, the error and the non-adiabatic "
            f"entropy production Σ − I_G, with {self._shown.phrase}. {self._of_search} "
            f"Parameters: {'; '.join(notes)}."
        )
        return [
            Figure(
                "best_schedule",
                f"{_FIGURES}:best_schedule",
                ("schedules", "optimum"),
                course,
                title="The most efficient schedule",
            ),
            Figure(
                "schedule_efficiency",
                f"{_FIGURES}:schedule_efficiency",
                ("optimum",),
                efficiency,
                title="Efficiency of schedules",
            ),
        ]


KINDS = (EqualError, BestAlgorithm, BestSchedule)
