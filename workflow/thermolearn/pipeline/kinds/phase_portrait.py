"""The flow of the order parameters, and its bifurcation."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from thermolearn.model.algorithm import ALGORITHM, NAMED
from thermolearn.model.errors import InputError
from thermolearn.model.online import NU, K
from thermolearn.model.parameter import Parameter, rounded
from thermolearn.pipeline.fields import Algorithms, dimension, one, read_algorithm
from thermolearn.pipeline.records import Figure, Stage, Table
from thermolearn.pipeline.study import Study
from thermolearn.pipeline.view import setting, spaced

_PARAMETERS = (ALGORITHM, K, NU)
_BRANCH_POINTS = 241
FLOW = Stage("flow", "thermolearn.theory.flow:flow", _PARAMETERS, lambda: 0.2)
BIFURCATION = Stage(
    "bifurcation",
    "thermolearn.theory.flow:bifurcation",
    _PARAMETERS,
    lambda algorithm: 5e-4 if algorithm in NAMED else 0.02,
)


class PhasePortrait(Study):
    """Stream plots of Q and ρ, and the bifurcation diagram (Goldt & Seifert, Appendix F)."""

    name_of_kind = "phase_portrait"
    stages = (FLOW, BIFURCATION)

    algorithms: Algorithms = Field((read_algorithm("adatron"),), description="One learning algorithm.")
    k: Annotated[float, one(K)] = Field(description="The stiffness of the potential.")
    nu: Annotated[Any, dimension(NU)] = Field(
        description="The rates of the stream plots; up to five are drawn. "
        "The diagram runs to twice the highest."
    )
    decades: Annotated[float, one(Parameter("decades", "decades of Q", low=0.1, high=30))] = Field(
        3.0, description="How far the plots reach above Q = 1/k; they start one decade below."
    )

    @model_validator(mode="after")
    def _one_algorithm(self) -> Self:
        if (count := len(ALGORITHM.axis(self.algorithms).values)) != 1 or self.algorithms[0].dimensions:
            raise InputError(
                f"algorithms has {count} entries or a list of parameters. Give one plain algorithm."
            )
        return self

    def tables(self, seed: int) -> list[Table]:
        axes = {"algorithm": self.algorithms[0], "k": self.k}
        Q_range = [rounded(0.1 / self.k), rounded(10**self.decades / self.k)]
        top = min(2 * self.nu[-1] or 1.0, NU.high)
        rates = tuple(top * (i / (_BRANCH_POINTS - 1)) for i in range(1, _BRANCH_POINTS))
        return [
            Table("flow", FLOW, axes | {"nu": self.nu}, {"Q_range": Q_range}),
            Table("bifurcation", BIFURCATION, axes | {"nu": rates}),
        ]

    def fitting_figures(self) -> list[Figure]:
        rates = spaced(self.nu, 5)
        caption = (
            "The flow (101) of Q and the overlap ρ = R/√Q, with the path from equilibrium and its end. Last "
            "panel: the fixed points of the closed equation for ρ that holds at large Q, and the long-time "
            f"overlap of the full system. Parameters: {self.algorithms[0].name}; k = {self.k:g}; "
            f"{setting('nu', rates)}."
        )
        function = "thermolearn.figures.online.flow:phase_portrait"
        return [Figure("phase_portrait", function, ("flow", "bifurcation"), caption, {"rates": rates})]
