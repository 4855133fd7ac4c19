"""The kind `batch`: learning from a stored set of samples."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from thermolearn.batch import parameters
from thermolearn.batch.parameters import ALPHA
from thermolearn.model.algorithm import ALGORITHM
from thermolearn.model.online import NU, RUN, RUNS, K, N, T
from thermolearn.model.schedule import SCHEDULE
from thermolearn.model.steps import DT, check_steps
from thermolearn.pipeline.fields import ALL_NAMED, Algorithms, as_tuple, axis, dimension, one
from thermolearn.pipeline.records import Derived, Figure, Stage, Table
from thermolearn.pipeline.scheduled import Scheduled
from thermolearn.pipeline.study import Section

_FIGURES = "thermolearn.figures.batch"
SUMMARISE = "thermolearn.batch.summary:summarise"

BATCH = Stage(
    "batch",
    "thermolearn.batch.calls:batch_runs",
    (ALGORITHM, K, NU, ALPHA, N, DT, *SCHEDULE, RUN),
    seconds=lambda n, alpha, dt, t: parameters.seconds(n, alpha, max(t) / dt + 3 * len(t)),
    megabytes=parameters.megabytes,
)


class Convergence(Section):
    dt: Annotated[Any, dimension(DT)] = Field(description="The time steps to compare.")
    alpha: Annotated[float, one(ALPHA)] = Field(2.0, description="The one load at which to compare them.")
    n: Annotated[int, one(N)] = Field(200, description="The number of weights.")
    runs: Annotated[int, one(RUNS)] = Field(50, description="Runs for each time step.")


class Batch(Scheduled):
    """Learning from a stored set of samples (Goldt & Seifert, Appendix D)."""

    name_of_kind = "batch"
    stages = (BATCH,)

    algorithms: Algorithms = Field(ALL_NAMED, description="The learning algorithms.")
    k: Annotated[Any, dimension(K)] = Field(description="The stiffness of the potential.")
    nu: Annotated[Any, dimension(NU)] = Field(description="The normalised learning rate.")
    alpha: Annotated[Any, dimension(ALPHA)] = Field(description="Stored samples per weight, P/N.")
    t: Annotated[Any, dimension(T)] = Field(
        description="Times at which to record; relaxation takes about 5/k."
    )
    n: Annotated[Any, axis(N)] = Field(1000, description="The number of weights.")
    runs: Annotated[int, one(RUNS)] = Field(5, description="Independent runs, each with its own samples.")
    dt: Annotated[Any, axis(DT)] = Field(0.01, description="The longest time step.")
    convergence: Convergence | None = Field(
        None, description="Also compare several time steps at the last time, at a size that allows many runs."
    )

    @model_validator(mode="after")
    def _fits(self) -> Self:
        parameters.check_run(as_tuple(self.n), self.alpha)
        check_steps(max(self.t), min(as_tuple(self.dt)))
        if self.convergence:
            parameters.check_run([self.convergence.n], [self.convergence.alpha])
            check_steps(max(self.t), min(self.convergence.dt))
        return self

    @property
    def _exact(self) -> bool:
        """Whether the Hebbian closed form applies."""
        quench = not (self.table or any(as_tuple(self.ramp)) or self.anneals)
        return quench and any(algorithm.builtin == "hebbian" for algorithm in self.algorithms)

    def tables(self, seed: int) -> list[Table | Derived]:
        axes = {p.name: getattr(self, p.name) for p in (K, NU, ALPHA, N, DT, *SCHEDULE)}
        axes |= {"algorithm": self.algorithms, "run": tuple(range(self.runs))}
        settings = {"t": self.t, "seed": seed, "table": self.table}
        tables: list[Table | Derived] = [
            Table("simulation", BATCH, axes, settings),
            Derived("summary", SUMMARISE, ("simulation",), {"exact": self._exact}),
        ]
        if small := self.convergence:
            own = {"alpha": small.alpha, "n": small.n, "dt": small.dt, "run": tuple(range(small.runs))}
            tables += [
                Table("convergence_runs", BATCH, axes | own, settings | {"t": self.t[-1:]}),
                Derived("convergence", SUMMARISE, ("convergence_runs",), {"exact": self._exact}),
            ]
        return tables

    def fitting_figures(self) -> list[Figure]:
        def figure(name: str, table: str, subject: str, runs: int) -> Figure:
            exact = " Black lines: the Hebbian closed form for N → ∞." if self._exact else ""
            caption = f"Batch learning (85) {subject}. Means of {runs:,} runs with standard errors.{exact}"
            return Figure(name, f"{_FIGURES}:{name}", (table,), caption)

        shown = "(a) generalisation error, (b) training error, (c) heat and (d) efficiency (18)"
        figures = []
        if len(self.alpha) > 1 or len(self.t) == 1:
            figures.append(figure("load", "summary", f"against the samples per weight: {shown}", self.runs))
        if len(self.t) > 1:
            figures.append(figure("course", "summary", f"over time: {shown}", self.runs))
        subject = (
            "against the time step: (a) mean square weight, (b) training error, (c) heat and (d) efficiency"
        )
        subject += ", each over its value at the shortest step"
        if self.convergence:
            figures.append(figure("time_step", "convergence", subject, self.convergence.runs))
        elif len(as_tuple(self.dt)) > 1:
            figures.append(figure("time_step", "summary", subject, self.runs))
        return figures
