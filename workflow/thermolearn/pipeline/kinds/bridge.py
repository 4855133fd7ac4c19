"""The kind `bridge`: what online and batch students learn, under the ceilings of both papers."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from thermolearn.batch.parameters import ALPHA, check_run
from thermolearn.model.online import NU, RUNS, K, N, T
from thermolearn.model.steps import DT, check_steps
from thermolearn.pipeline.fields import ALL_NAMED, Algorithms, dimension, one
from thermolearn.pipeline.kinds.batch import BATCH
from thermolearn.pipeline.kinds.online import SIMULATION, TIME_COURSE
from thermolearn.pipeline.records import Derived, Figure, Table
from thermolearn.pipeline.study import Study
from thermolearn.simulation.cost import check_length


class Bridge(Study):
    """Information learnt per weight, beside that in the data (Nadal & Parga) and the dissipation."""

    name_of_kind = "bridge"
    stages = (TIME_COURSE, SIMULATION, BATCH)

    algorithms: Algorithms = Field(ALL_NAMED, description="The learning algorithms.")
    k: Annotated[float, one(K)] = Field(description="The stiffness of the potential.")
    nu: Annotated[float, one(NU)] = Field(description="The normalised learning rate.")
    alpha: Annotated[Any, dimension(ALPHA)] = Field(
        description="Samples per weight: stored in batch learning, and seen so far in online learning."
    )
    t: Annotated[Any, dimension(T)] = Field(
        description="Times of the batch runs, as in a batch study; the student is read at the last."
    )
    n: Annotated[int, one(N)] = Field(1000, description="The number of weights.")
    runs: Annotated[int, one(RUNS)] = Field(5, description="Independent runs of each student.")
    dt: Annotated[float, one(DT)] = Field(0.01, description="The batch student's longest time step.")

    @model_validator(mode="after")
    def _fits(self) -> Self:
        check_run([self.n], self.alpha)
        check_steps(max(self.t), self.dt)
        check_length(self.n, self.alpha)
        return self

    def tables(self, seed: int) -> list[Table | Derived]:
        axes = {"algorithm": self.algorithms, "k": self.k, "nu": self.nu}
        runs = axes | {"n": self.n, "run": tuple(range(self.runs))}
        stored = runs | {"alpha": self.alpha, "dt": self.dt}
        described = ("thermolearn.theory.outputs:described",)
        return [
            Table("online_theory", TIME_COURSE, axes, {"t": self.alpha}, described),
            Table("online_runs", SIMULATION, runs, {"t": self.alpha, "seed": seed, "inputs": "binary"}),
            Table("batch_runs", BATCH, stored, {"t": self.t, "seed": seed, "table": ()}),
            Derived(
                "bridge", "thermolearn.batch.bridge:bridge", ("online_theory", "online_runs", "batch_runs")
            ),
        ]

    def fitting_figures(self) -> list[Figure]:
        caption = (
            "Information learnt per weight, −½ ln(1 − ρ²), against the samples per weight, for online "
            f"learning (top) and batch learning up to t = {max(self.t):g} (bottom). It lies under two "
            "separate ceilings: the information i(α) in the labels, which is below the capacity c(α), and "
            "the entropy change plus heat. The region above the lowest ceiling is shaded. Online, the total "
            "heat grows with N, and the excess heat gives the useful bound. Points: means of "
            f"{self.runs:,} runs with standard errors; k = {self.k:g}, ν = {self.nu:g}, N = {self.n:,}."
        )
        return [Figure("bridge", "thermolearn.figures.bridge:bridge", ("bridge",), caption)]
