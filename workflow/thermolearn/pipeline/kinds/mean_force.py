"""The kind `mean_force`: how the mean learning force falls with the network's size."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from thermolearn.model.online import N
from thermolearn.pipeline.fields import dimension, one
from thermolearn.pipeline.records import Figure, Stage, Table
from thermolearn.pipeline.study import Study
from thermolearn.simulation.force_parameters import SAMPLES, TEACHERS, check_memory, megabytes

FORCE = Stage(
    "mean_force",
    "thermolearn.simulation.force:measure",
    (N,),
    seconds=lambda n, teachers, samples: teachers * (1e-4 + 1.5e-7 * n + samples * (1e-8 + 3e-10 * n)),
    megabytes=megabytes,
)


class MeanForce(Study):
    """The Hebbian force on one weight, averaged over inputs (Goldt & Seifert, Sec. VII.1)."""

    name_of_kind = "mean_force"
    stages = (FORCE,)

    n: Annotated[Any, dimension(N)] = Field(description="The number of weights.")
    teachers: Annotated[int, one(TEACHERS)] = Field(200, description="Random teachers for each size.")
    samples: Annotated[int, one(SAMPLES)] = Field(500, description="Random inputs for each teacher.")

    @model_validator(mode="after")
    def _fits(self) -> Self:
        check_memory(max(self.n), self.samples)
        return self

    def tables(self, seed: int) -> list[Table]:
        settings = {"teachers": self.teachers, "samples": self.samples, "seed": seed}
        return [
            Table("force", FORCE, {"n": self.n}, settings, ("thermolearn.simulation.force:with_exponent",))
        ]

    def fitting_figures(self) -> list[Figure]:
        caption = (
            "The mean Hebbian force (42) per unit of unnormalised rate, from "
            f"{self.teachers:,} teachers with {self.samples:,} inputs each; bars are standard errors. "
            "(a) Its part along the sign of the teacher's weight, against the number of weights. "
            "(b) The force against the teacher's weight itself, which it follows in a large network. "
            "Lines are exact."
        )
        return [Figure("force", "thermolearn.figures.mean_force:force", ("force",), caption)]
