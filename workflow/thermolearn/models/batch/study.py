"""The studies of learning from a stored set of samples, and of the mean learning force."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from thermolearn.core.errors import InputError
from thermolearn.learning.algorithm import ALGORITHM, Algorithm
from thermolearn.learning.parameters import NU, RUN, RUNS, K, N, T
from thermolearn.learning.schedule import RAMP, SCHEDULE
from thermolearn.learning.steps import DT, check_steps
from thermolearn.learning.teacher import FLIP
from thermolearn.models.batch import parameters
from thermolearn.models.batch.force_parameters import SAMPLES, TEACHERS, check_memory, megabytes
from thermolearn.models.batch.parameters import ALPHA, CONDITIONS
from thermolearn.study.fields import ALL_NAMED, Algorithms, as_tuple, axis, dimension, one, optional_axes
from thermolearn.study.records import Derived, Figure, Stage, Table
from thermolearn.study.scheduled import Scheduled
from thermolearn.study.study import Section, Study

_FIGURES = "thermolearn.models.batch.figures.learning"
_TITLES = {
    "load": "Batch learning against the samples per weight",
    "course": "Batch learning over time",
    "time_step": "Convergence with the time step",
    "equilibrium": "The equilibrium of batch learning",
    "equilibrium_map": "Efficiency of batch learning",
}
_CURVE_POINTS = 20  # the equilibrium under runs has at least this many loads, so that its curve is smooth
_SUMMARY = "thermolearn.models.batch.science.summary"
SUMMARISE = f"{_SUMMARY}:summarise"

BATCH = Stage(
    "batch",
    "thermolearn.models.batch.science.calls:batch_runs",
    (ALGORITHM, K, NU, ALPHA, N, DT, *SCHEDULE, *CONDITIONS, RUN),
    seconds=lambda n, alpha, dt, t: parameters.seconds(n, alpha, max(t) / dt + 3 * len(t)),
    megabytes=parameters.megabytes,
)
EQUILIBRIUM = Stage(
    "batch_equilibrium",
    "thermolearn.models.batch.science.theory:equilibria",
    (ALGORITHM, K, NU, ALPHA, *CONDITIONS),
    seconds=lambda: 0.012,
)
FORCE = Stage(
    "mean_force",
    "thermolearn.models.batch.science.force:measure",
    (N,),
    seconds=lambda n, teachers, samples: teachers * (1e-4 + 1.5e-7 * n + samples * (1e-8 + 3e-10 * n)),
    megabytes=megabytes,
)


def with_potential(algorithms: Iterable[Algorithm]) -> tuple[Algorithm, ...]:
    """The algorithms that have an equilibrium, which are those that do not read Q."""
    return tuple(one for one in algorithms if not ALGORITHM.axis(one).values[0].reads_Q)


class Convergence(Section):
    dt: Annotated[Any, dimension(DT)] = Field(description="The time steps to compare.")
    alpha: Annotated[float, one(ALPHA)] = Field(2.0, description="The one load at which to compare them.")
    n: Annotated[int, one(N)] = 200
    runs: Annotated[int, one(RUNS)] = Field(50, description="Runs for each time step.")


@optional_axes(*CONDITIONS)
class Batch(Scheduled):
    """Learning from a stored set of samples (Goldt & Seifert, Appendix D)."""

    name_of_kind = "batch"
    stages = (BATCH, EQUILIBRIUM)

    algorithms: Algorithms = ALL_NAMED
    k: Annotated[Any, dimension(K)]
    nu: Annotated[Any, dimension(NU)]
    alpha: Annotated[Any, dimension(ALPHA)] = Field(description="Stored samples per weight, P/N.")
    t: Annotated[Any, dimension(T)] = Field(
        None,
        description="Times at which to record the runs; relaxation takes about 5/k. If left out, no runs.",
    )
    n: Annotated[Any, axis(N)] = 1000
    runs: Annotated[int, one(replace(RUNS, low=0))] = Field(
        5, description="Independent runs, each with its own samples; 0 for the equilibrium alone."
    )
    dt: Annotated[Any, axis(DT)] = 0.01
    convergence: Convergence | None = Field(
        None, description="Also compare several time steps at the last time, at a size that allows many runs."
    )

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if not self._has_runs:
            return self._suits_the_equilibrium_alone()
        parameters.check_run(as_tuple(self.n), self.alpha)
        check_steps(max(self.t), min(as_tuple(self.dt)))
        if self.convergence:
            parameters.check_run([self.convergence.n], [self.convergence.alpha])
            check_steps(max(self.t), min(self.convergence.dt))
        return self

    def _suits_the_equilibrium_alone(self) -> Self:
        if self.runs and (given := self.model_fields_set & {"n", "runs", "dt"}):
            raise InputError(
                f"{min(given)} is for runs, but the key 't' is missing. Give t, or remove {min(given)}."
            )
        if self.convergence:
            raise InputError("convergence compares runs, but there are none. Give t, and runs above 0.")
        if not self._has_quench:
            raise InputError(
                "ramp, anneal and table are for runs, but there are none. Give t, and runs above 0."
            )
        parameters.check_potential(ALGORITHM.axis(self.algorithms).values)
        return self

    @property
    def _has_runs(self) -> bool:
        return bool(self.runs and self.t)

    @property
    def _has_quench(self) -> bool:
        """Whether every cell is a quench, to which the heats of the theory belong."""
        return not (self.table or any(self.values(RAMP)) or self.anneals)

    @property
    def _has_equilibrium(self) -> bool:
        return self._has_quench and bool(with_potential(self.algorithms))

    @property
    def _has_closed_form(self) -> bool:
        """Whether there are runs to which the Hebbian closed form applies."""
        has_hebbian = any(algorithm.builtin == "hebbian" for algorithm in self.algorithms)
        return self._has_runs and self._has_quench and has_hebbian

    @property
    def _closed_form_axes(self) -> list[str]:
        """The axes along which the closed form gets a table of its own, fine enough for a smooth curve."""
        return [name for name in ("alpha", "t") if self._has_closed_form and len(getattr(self, name)) > 1]

    @property
    def outputs(self) -> list[str]:
        applies = {
            f"{_SUMMARY}:OUTPUTS": self._has_runs,
            f"{_SUMMARY}:OF_CLOSED_FORM": self._has_closed_form,
            "thermolearn.models.batch.science.theory:OUTPUTS": self._has_equilibrium,
        }
        return [declaration for declaration, wanted in applies.items() if wanted]

    @cached_property
    def tables(self) -> list[Table | Derived]:
        return [*(self._tables_of_runs() if self._has_runs else ()), *self._tables_of_theory()]

    def _tables_of_theory(self) -> list[Table]:
        if not self._has_equilibrium:
            return []
        axes = self.axes(K, NU, ALPHA, *CONDITIONS) | {"algorithm": with_potential(self.algorithms)}
        finish = ("thermolearn.models.batch.science.storage:with_storage",)
        tables = [Table("equilibrium", EQUILIBRIUM, axes, finish=finish)]
        if self._has_runs and len(self.alpha) > 1:
            steps = math.ceil((_CURVE_POINTS - 1) / (len(self.alpha) - 1))
            between = [np.geomspace(*ends, steps + 1) for ends in itertools.pairwise(self.alpha)]
            fine = axes | {"alpha": tuple(sorted(set(map(ALPHA.check, np.ravel(between)))))}
            tables.append(Table("equilibrium_by_alpha", EQUILIBRIUM, fine, finish=finish))
        return tables

    def _tables_of_runs(self) -> list[Table | Derived]:
        axes = self.axes(K, NU, ALPHA, N, DT, *SCHEDULE, *CONDITIONS)
        axes |= {"algorithm": self.algorithms, "run": tuple(range(self.runs))}
        settings = {"t": self.t, "seed": self.seed, "table": self.table}
        tables: list[Table | Derived] = [
            Table("simulation", BATCH, axes, settings),
            Derived("summary", SUMMARISE, ("simulation",), {"exact": self._has_closed_form}),
        ]
        tables += [
            Derived(f"closed_form_by_{along}", f"{_SUMMARY}:closed_form", ("summary",), {"along": along})
            for along in self._closed_form_axes
        ]
        if small := self.convergence:
            own = {"alpha": small.alpha, "n": small.n, "dt": small.dt, "run": tuple(range(small.runs))}
            tables += [
                Table("convergence_runs", BATCH, axes | own, settings | {"t": self.t[-1:]}),
                Derived("convergence", SUMMARISE, ("convergence_runs",), {"exact": self._has_closed_form}),
            ]
        return tables

    def fitting_figures(self) -> list[Figure]:
        figures = self._figures_of_runs() if self._has_runs else []
        captions = {}
        if not self._has_runs:
            captions["equilibrium"] = (
                "The equilibrium of batch learning (85) after a quench, for N → ∞: "
                f"{self._panels('total cost')}. Dashed: the cost of an infinitely slow ramp, which is what "
                "the weights know of their samples."
            )
        if self._has_equilibrium and self.suits_a_map("equilibrium", "equilibrium_map"):
            captions["equilibrium_map"] = (
                "The efficiency of a quench to the equilibrium of batch learning (85), for N → ∞."
            )
        module = "thermolearn.models.batch.figures.equilibrium"
        return figures + [
            Figure(name, f"{module}:{name}", ("equilibrium",), caption, title=_TITLES[name])
            for name, caption in captions.items()
        ]

    def _panels(self, third: str) -> str:
        text = f"(a) generalisation error, (b) training error, (c) {third} and (d) efficiency (18)"
        if FLIP.high in self.values(FLIP):
            text += "; for random labels, (a) information stored and (d) its efficiency"
        return text

    def _figures_of_runs(self) -> list[Figure]:
        present = {table.name for table in self.tables}

        def figure(name: str, table: str, subject: str, runs: int, along: str = "") -> Figure:
            caption = f"Batch learning (85) {subject}. Means of {runs:,} runs with standard errors."
            if self._has_closed_form:
                caption += " Black lines: the Hebbian closed form for N → ∞."
            theory = [f"closed_form_by_{along}"] if along in self._closed_form_axes else []
            if along and self._has_equilibrium:
                caption += " Dashed: the equilibrium for N → ∞, which runs approach within a few times 1/k."
                theory.insert(0, fine if (fine := f"equilibrium_by_{along}") in present else "equilibrium")
            return Figure(name, f"{_FIGURES}:{name}", (table, *theory), caption, title=_TITLES[name])

        shown = self._panels("heat")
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
    def _within_limits(self) -> Self:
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
