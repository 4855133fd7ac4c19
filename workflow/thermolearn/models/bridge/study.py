"""The kind `bridge`: what online and batch students learn, under the ceilings of both papers."""

from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from thermolearn.learning.parameters import NU, RUNS, K, N, T
from thermolearn.learning.steps import DT, check_steps
from thermolearn.models.batch.parameters import ALPHA, check_run
from thermolearn.models.batch.study import BATCH
from thermolearn.models.online.cost import check_length
from thermolearn.models.online.stages import SIMULATION, TIME_COURSE
from thermolearn.study.fields import ALL_NAMED, Algorithms, dimension, one
from thermolearn.study.records import Derived, Figure, Table
from thermolearn.study.study import Study


class Bridge(Study):
    """Information learnt per weight, beside that in the data (Nadal & Parga) and the dissipation."""

    name_of_kind = "bridge"
    stages = (TIME_COURSE, SIMULATION, BATCH)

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
    def _fits(self) -> Self:
        check_run([self.n], self.alpha)
        check_steps(max(self.t), self.dt)
        check_length(self.n, self.alpha)
        return self

    @cached_property
    def tables(self) -> list[Table | Derived]:
        axes = {"algorithm": self.algorithms, "k": self.k, "nu": self.nu}
        runs = axes | {"n": self.n, "run": tuple(range(self.runs))}
        stored = runs | {"alpha": self.alpha, "dt": self.dt}
        described = ("thermolearn.models.online.theory.outputs:described",)
        return [
            Table("online_theory", TIME_COURSE, axes, {"t": self.alpha}, described),
            Table("online_runs", SIMULATION, runs, {"t": self.alpha, "seed": self.seed, "inputs": "binary"}),
            Table("batch_runs", BATCH, stored, {"t": self.t, "seed": self.seed, "table": ()}),
            Derived(
                "bridge",
                "thermolearn.models.bridge.science:bridge",
                ("online_theory", "online_runs", "batch_runs"),
            ),
        ]

    def fitting_figures(self) -> list[Figure]:
        caption = (
            "Information learnt per weight, −½ ln(1 − ρ²), against the samples per weight, for online "
            f"learning (middle) and batch learning up to t = {max(self.t):g} (bottom). It lies under two "
            "separate ceilings: the information i(α) in the labels, which is below the capacity c(α), and "
            "the entropy change plus heat. The region above the lowest ceiling is shaded. Online, the total "
            "heat (top) grows with N, and the excess heat gives the useful bound. Points: means of "
            f"{self.runs:,} runs with standard errors."
        )
        return [
            Figure(
                "bridge",
                "thermolearn.models.bridge.figures:bridge",
                ("bridge",),
                caption,
                title="What data and dissipation allow a student to learn",
            )
        ]


KINDS = (Bridge,)
