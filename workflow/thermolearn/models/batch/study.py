"""The studies of learning from a stored set of samples, and of the mean learning force."""

from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from thermolearn.learning.algorithm import ALGORITHM
from thermolearn.learning.parameters import NU, RUN, RUNS, K, N, T
from thermolearn.learning.schedule import RAMP, SCHEDULE
from thermolearn.learning.steps import DT, check_steps
from thermolearn.models.batch import parameters
from thermolearn.models.batch.force_parameters import SAMPLES, TEACHERS, check_memory, megabytes
from thermolearn.models.batch.parameters import ALPHA
from thermolearn.study.fields import ALL_NAMED, Algorithms, as_tuple, axis, dimension, one
from thermolearn.study.records import Derived, Figure, Stage, Table
from thermolearn.study.scheduled import Scheduled
from thermolearn.study.study import Section, Study

_FIGURES = "thermolearn.models.batch.figures.learning"
_TITLES = {
    "load": "Batch learning against the samples per weight",
    "course": "Batch learning over time",
    "time_step": "Convergence with the time step",
}
_SUMMARY = "thermolearn.models.batch.science.summary"
SUMMARISE = f"{_SUMMARY}:summarise"

BATCH = Stage(
    "batch",
    "thermolearn.models.batch.science.calls:batch_runs",
    (ALGORITHM, K, NU, ALPHA, N, DT, *SCHEDULE, RUN),
    seconds=lambda n, alpha, dt, t: parameters.seconds(n, alpha, max(t) / dt + 3 * len(t)),
    megabytes=parameters.megabytes,
)
FORCE = Stage(
    "mean_force",
    "thermolearn.models.batch.science.force:measure",
    (N,),
    seconds=lambda n, teachers, samples: teachers * (1e-4 + 1.5e-7 * n + samples * (1e-8 + 3e-10 * n)),
    megabytes=megabytes,
)


class Convergence(Section):
    dt: Annotated[Any, dimension(DT)] = Field(description="The time steps to compare.")
    alpha: Annotated[float, one(ALPHA)] = Field(2.0, description="The one load at which to compare them.")
    n: Annotated[int, one(N)] = 200
    runs: Annotated[int, one(RUNS)] = Field(50, description="Runs for each time step.")


class Batch(Scheduled):
    """Learning from a stored set of samples (Goldt & Seifert, Appendix D)."""

    name_of_kind = "batch"
    stages = (BATCH,)

    algorithms: Algorithms = ALL_NAMED
    k: Annotated[Any, dimension(K)]
    nu: Annotated[Any, dimension(NU)]
    alpha: Annotated[Any, dimension(ALPHA)] = Field(description="Stored samples per weight, P/N.")
    t: Annotated[Any, dimension(T)] = Field(
        description="Times at which to record; relaxation takes about 5/k."
    )
    n: Annotated[Any, axis(N)] = 1000
    runs: Annotated[int, one(RUNS)] = Field(5, description="Independent runs, each with its own samples.")
    dt: Annotated[Any, axis(DT)] = 0.01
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
        quench = not (self.table or any(self.values(RAMP)) or self.anneals)
        return quench and any(algorithm.builtin == "hebbian" for algorithm in self.algorithms)

    @property
    def _solved_along(self) -> list[str]:
        """The axes along which the closed form gets a table of its own, fine enough for a smooth curve."""
        return [name for name in ("alpha", "t") if self._exact and len(getattr(self, name)) > 1]

    @cached_property
    def tables(self) -> list[Table | Derived]:
        axes = self.axes(K, NU, ALPHA, N, DT, *SCHEDULE)
        axes |= {"algorithm": self.algorithms, "run": tuple(range(self.runs))}
        settings = {"t": self.t, "seed": self.seed, "table": self.table}
        tables: list[Table | Derived] = [
            Table("simulation", BATCH, axes, settings),
            Derived("summary", SUMMARISE, ("simulation",), {"exact": self._exact}),
        ]
        tables += [
            Derived(f"closed_form_by_{along}", f"{_SUMMARY}:closed_form", ("summary",), {"along": along})
            for along in self._solved_along
        ]
        if small := self.convergence:
            own = {"alpha": small.alpha, "n": small.n, "dt": small.dt, "run": tuple(range(small.runs))}
            tables += [
                Table("convergence_runs", BATCH, axes | own, settings | {"t": self.t[-1:]}),
                Derived("convergence", SUMMARISE, ("convergence_runs",), {"exact": self._exact}),
            ]
        return tables

    def fitting_figures(self) -> list[Figure]:
        def figure(name: str, table: str, subject: str, runs: int, along: str = "") -> Figure:
            exact = " Black lines: the Hebbian closed form for N → ∞." if self._exact else ""
            caption = f"Batch learning (85) {subject}. Means of {runs:,} runs with standard errors.{exact}"
            fine = (f"closed_form_by_{along}",) * (along in self._solved_along)
            return Figure(name, f"{_FIGURES}:{name}", (table, *fine), caption, title=_TITLES[name])

        shown = "(a) generalisation error, (b) training error, (c) heat and (d) efficiency (18)"
        figures = []
        if len(self.alpha) > 1 or len(self.t) == 1:
            figures.append(
                figure("load", "summary", f"against the samples per weight: {shown}", self.runs, "alpha")
            )
        if len(self.t) > 1:
            figures.append(figure("course", "summary", f"over time: {shown}", self.runs, "t"))
        subject = (
            "against the time step: (a) mean square weight, (b) training error, (c) heat and (d) efficiency"
        )
        subject += ", each over its value at the shortest step"
        if self.convergence:
            figures.append(figure("time_step", "convergence", subject, self.convergence.runs))
        elif len(as_tuple(self.dt)) > 1:
            figures.append(figure("time_step", "summary", subject, self.runs))
        return figures


class MeanForce(Study):
    """The Hebbian force on one weight, averaged over inputs (Goldt & Seifert, Sec. VII.1)."""

    name_of_kind = "mean_force"
    stages = (FORCE,)

    n: Annotated[Any, dimension(N)]
    teachers: Annotated[int, one(TEACHERS)] = Field(200, description="Random teachers for each size.")
    samples: Annotated[int, one(SAMPLES)] = Field(500, description="Random inputs for each teacher.")

    @model_validator(mode="after")
    def _fits(self) -> Self:
        check_memory(max(self.n), self.samples)
        return self

    @cached_property
    def tables(self) -> list[Table]:
        settings = {"teachers": self.teachers, "samples": self.samples, "seed": self.seed}
        return [
            Table(
                "force",
                FORCE,
                {"n": self.n},
                settings,
                ("thermolearn.models.batch.science.force:with_exponent",),
            )
        ]

    def fitting_figures(self) -> list[Figure]:
        caption = (
            "The mean Hebbian force (42) per unit of unnormalised rate, from "
            f"{self.teachers:,} teachers with {self.samples:,} inputs each; bars are standard errors. "
            "(a) Its part along the sign of the teacher's weight, against the number of weights. "
            "(b) The force against the teacher's weight itself, which it follows in a large network. "
            "Lines are exact."
        )
        return [
            Figure(
                "force",
                "thermolearn.models.batch.figures.mean_force:force",
                ("force",),
                caption,
                title="Mean force on a weight",
            )
        ]


KINDS = (Batch, MeanForce)
