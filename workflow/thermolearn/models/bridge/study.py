"""The kind `bridge`: the least cost of learning, and what online and batch students learn and pay."""

from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from thermolearn.learning.parameters import NU, RUNS, K, N, T
from thermolearn.learning.steps import DT, check_steps
from thermolearn.models.batch.parameters import ALPHA, check_run
from thermolearn.models.batch.study import BATCH, EQUILIBRIUM, SUMMARISE, with_potential
from thermolearn.models.online.simulation.estimates import check_length
from thermolearn.models.online.stages import EXACT_HEAT, SIMULATION, TIME_COURSE
from thermolearn.plotting.view import evenly_spaced
from thermolearn.study.fields import ALL_NAMED, Algorithms, dimension, one
from thermolearn.study.records import Derived, Figure, Table
from thermolearn.study.study import Study

_SCIENCE = "thermolearn.models.bridge.science"
_LOADS = 3  # the figure shows this many, and only these get ramped runs and an equilibrium
_RATE_FACTORS = tuple(2 ** (0.75 * step) for step in range(-6, 9))  # from `nu`/23 to 64·`nu`


class Bridge(Study):
    """The least cost of learning from a number of samples in a given time, and real learners above it."""

    name_of_kind = "bridge"
    stages = (TIME_COURSE, EXACT_HEAT, SIMULATION, BATCH, EQUILIBRIUM)

    algorithms: Algorithms = ALL_NAMED
    k: Annotated[float, one(K)]
    nu: Annotated[float, one(NU)]
    alpha: Annotated[Any, dimension(ALPHA)] = Field(
        description="Samples per weight: stored in batch learning, and seen so far in online learning."
    )
    t: Annotated[Any, dimension(T)] = Field(
        description="Times of the batch runs, as in a batch study; the student is read at the last."
    )
    n: Annotated[int, one(N)] = 1000
    runs: Annotated[int, one(RUNS)] = Field(5, description="Independent runs of each student.")
    dt: Annotated[float, one(DT)] = Field(0.01, description="The batch student's longest time step.")

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        check_run([self.n], self.alpha)
        check_steps(max(self.t), self.dt)
        check_length(self.n, self.alpha)
        return self

    @property
    def outputs(self) -> list[str]:
        return [
            f"{_SCIENCE}.chain:OUTPUTS",
            f"{_SCIENCE}.bound:OUTPUTS",
            "thermolearn.models.online.theory.outputs:OF_EVERY_RESULT",
            "thermolearn.models.online.theory.outputs:OF_EXACT_HEAT",
            "thermolearn.models.online.simulation.calls:OUTPUTS",
            "thermolearn.models.batch.science.summary:OUTPUTS",
            "thermolearn.models.batch.science.theory:VARIABLES",
        ]

    @cached_property
    def tables(self) -> list[Table | Derived]:
        axes = {"algorithm": self.algorithms, "k": self.k, "nu": self.nu}
        runs = axes | {"n": self.n, "run": tuple(range(self.runs))}
        stored = runs | {"alpha": self.alpha, "dt": self.dt}
        described = ("thermolearn.models.online.theory.outputs:with_attrs",)
        end, loads = max(self.t), self._loads
        ramped = stored | {"alpha": loads, "ramp": end, "run": tuple(range(self._ramped_runs))}
        curves = {"alpha": self.alpha, "k": self.k, "duration": end or 1 / self.k}
        tables: list[Table | Derived] = [
            Table("exact_online_theory", EXACT_HEAT, axes, {"t": self.alpha}, described),
            Table("online_theory", TIME_COURSE, axes, {"t": self.alpha}, described, ("exact_online_theory",)),
            Table("online_runs", SIMULATION, runs, {"t": self.alpha, "seed": self.seed, "inputs": "binary"}),
            Table("batch_runs", BATCH, stored, {"t": self.t, "seed": self.seed, "table": ()}),
            Derived("bridge", f"{_SCIENCE}.chain:bridge", ("online_theory", "online_runs", "batch_runs")),
            Derived(
                "bound_plane",
                f"{_SCIENCE}.bound:plane",
                (),
                {"lowest": self.alpha[0], "highest": self.alpha[-1]},
            ),
            Derived("bound", f"{_SCIENCE}.bound:curves", (), curves),
            Table("ramped_runs", BATCH, ramped, {"t": (end,), "seed": self.seed, "table": ()}),
            Derived("ramped", SUMMARISE, ("ramped_runs",), {"exact": False}),
        ]
        if algorithms := with_potential(self.algorithms):
            rates = {self.nu, *(min((self.nu or 1) * factor, NU.high) for factor in _RATE_FACTORS)}
            grid = {"algorithm": algorithms, "k": self.k, "nu": tuple(sorted(rates)), "alpha": loads}
            tables.append(Table("equilibrium", EQUILIBRIUM, grid))
        return tables

    @property
    def _ramped_runs(self) -> int:
        """Half as many as after a quench, since no other study shares them; but enough for an error bar."""
        return max(self.runs // 2, min(self.runs, 3))

    @property
    def _loads(self) -> tuple[float, ...]:
        """The loads that the figure shows: those that the view selects, or else a few."""
        chosen = self.view and "alpha" in self.view.select
        return tuple(self.shown("alpha", self.alpha) if chosen else evenly_spaced(self.alpha, _LOADS))

    def fitting_figures(self) -> list[Figure]:
        has_theory = bool(with_potential(self.algorithms))
        shares = (
            "(c) Where the cost of a quench goes: into what a weight knows of the teacher, into the rest of "
            "what it knows of the samples, and into haste, which a slow ramp would save. "
        )
        lines = "Coloured lines: the equilibrium for N → ∞ over a range of rates, reached by a quench and by "
        lines += "an infinitely slow ramp. "
        caption = (
            "The least total cost per weight at which any learner reaches an error; this bound is the "
            "project's own, and is not peer reviewed. (a, b) With unlimited time. It diverges at the Bayes "
            f"error (black). {shares * has_theory}The other panels: batch learners, and the bound for three "
            f"durations τ; each learner must lie above that for its own. {lines * has_theory}Points: means "
            f"with standard errors at t = {max(self.t):g}, of {self.runs:,} runs after a quench and "
            f"{self._ramped_runs:,} after a ramp of that length."
        )
        tables = ("bridge", "bound_plane", "bound", "ramped", *["equilibrium"] * has_theory)
        function = "thermolearn.models.bridge.figures:bridge"
        return [Figure("bridge", function, tables, caption, title="The least that learning can cost")]


KINDS = (Bridge,)
