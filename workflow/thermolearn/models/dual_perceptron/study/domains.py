"""Studies of Nadal & Parga's domains and capacity (Sec. 2 and the Appendix)."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from thermolearn.models.dual_perceptron.parameters import (
    ALPHA,
    DRAWS,
    ENTRIES,
    MACHINE,
    MACHINE_P,
    STEPS,
    THRESHOLD,
    N,
    P,
    check_drawn,
)
from thermolearn.models.dual_perceptron.science.counting import count_domains
from thermolearn.models.dual_perceptron.science.geometry import check_enumeration
from thermolearn.study.fields import dimension, one
from thermolearn.study.records import Derived, Figure, Stage, Table
from thermolearn.study.study import Study

_SCIENCE = "thermolearn.models.dual_perceptron.science"
_FIGURES = "thermolearn.models.dual_perceptron.figures"


def _enumeration_seconds(n: int, p: int, threshold: str, entries: str, draws: int) -> float:
    return draws * (1e-3 + (2e-6 if entries == "gaussian" else 1e-5) * count_domains(n, p, threshold))


COUNTS = Stage(
    "domain_counts",
    f"{_SCIENCE}.random_patterns:counts",
    (N, P, THRESHOLD, ENTRIES),
    seconds=_enumeration_seconds,
    megabytes=lambda n, p: 8e-6 * p * count_domains(n, p, "learnable"),
)
SEPARABILITY = Stage(
    "separability",
    f"{_SCIENCE}.random_patterns:separability",
    (N, ALPHA),
    seconds=lambda n, alpha, draws: draws * (4e-5 + 2e-9 * n**3 * min(alpha, 1) * alpha),
    megabytes=lambda n, alpha: 4e-5 * n * n * alpha,
)
MACHINES = Stage(
    "machines",
    f"{_SCIENCE}.vapnik:measure",
    (MACHINE, MACHINE_P),
    seconds=lambda p, draws, steps: draws * (2e-4 + 2e-9 * p**4) + 1e-5 * steps,
)


class Diagrams(Study):
    """Nadal & Parga's drawings: the dual perceptrons, their domains, and a general machine with its dual."""

    name_of_kind = "dual_diagrams"

    @cached_property
    def tables(self) -> Sequence[Derived]:
        return [Derived("arrangements", f"{_SCIENCE}.partition:examples", ())]

    def fitting_figures(self) -> Sequence[Figure]:
        return [
            Figure(
                "perceptrons",
                f"{_FIGURES}.diagrams:perceptrons",
                (),
                "One formula, two networks. (a) The perceptron with couplings J classifies p patterns, one "
                "at a time. (b) Its dual has the patterns as couplings, and encodes the input J in p bits.",
                title="A perceptron and its dual",
            ),
            Figure(
                "partition",
                f"{_FIGURES}.partition:partition",
                ("arrangements",),
                "Enumerated domains, marked with their outputs. Three patterns at N = 2 with (a) zero "
                "threshold and (b) a fixed one, the case that equation (5) counts; arrows point to each "
                "line's positive side. (c) Five patterns at N = 3, shaded by exact volume; the far side of "
                "the sphere holds the opposite domains.",
                title="The couplings' partition into domains",
            ),
            Figure(
                "machines",
                f"{_FIGURES}.diagrams:machines",
                (),
                "(a) A learning machine with N couplings classifies a pattern of M entries. (b) Its dual "
                "is p copies of it, each with one pattern built in, that all receive the couplings as input.",
                title="A learning machine and its dual",
            ),
        ]


class Domains(Study):
    """The domains of random patterns, enumerated and compared with the formulas."""

    name_of_kind = "domains"
    stages = (COUNTS,)

    n: Annotated[Any, dimension(N)]
    p: Annotated[Any, dimension(P)]
    threshold: Annotated[Any, dimension(THRESHOLD)] = Field(
        THRESHOLD.choices, description="The threshold conventions."
    )
    entries: Annotated[Any, dimension(ENTRIES)] = Field(
        ENTRIES.choices, description="Gaussian entries are in general position, and binary ones (±1) are not."
    )
    draws: Annotated[int, one(DRAWS)] = Field(5, description="Sets of patterns in each cell.")

    @model_validator(mode="after")
    def _small_enough(self) -> Self:
        n, p = max(self.n), max(self.p)
        check_drawn(n, p / n)
        remedy = "Lower n or p; kind: capacity has the formulas, and kind: information an estimator."
        check_enumeration(count_domains(n, p, self.threshold[-1]), p, remedy)
        return self

    @cached_property
    def tables(self) -> Sequence[Table]:
        axes = {"n": self.n, "p": self.p, "threshold": self.threshold, "entries": self.entries}
        return [Table("counts", COUNTS, axes, {"draws": self.draws, "seed": self.seed})]

    def fitting_figures(self) -> Sequence[Figure]:
        caption = (
            f"Domains enumerated for {self.draws} random sets of patterns (points, with bars from the fewest "
            "to the most) and the counts for general position (lines). Equation (5) is the count for a fixed "
            "threshold. Patterns of ±1 are not in general position, and have fewer domains."
        )
        return [
            Figure(
                "counts", f"{_FIGURES}.domains:counts", ("counts",), caption, title="The number of domains"
            )
        ]


class Capacity(Study):
    """The information capacity c(α), and the measured separability of random labels."""

    name_of_kind = "capacity"
    stages = (SEPARABILITY,)

    n: Annotated[Any, dimension(N)]
    alpha: Annotated[Any, dimension(ALPHA)] = Field(description="The loads p/N at which to measure.")
    alpha_max: Annotated[float, one(ALPHA)] = Field(
        10.0, description="The theory's curves reach this load, and at least 4 and every measured one."
    )
    draws: Annotated[int, one(DRAWS)] = Field(200, description="Random labellings in each cell.")

    @model_validator(mode="after")
    def _small_enough(self) -> Self:
        check_drawn(max(self.n), max(self.alpha))
        return self

    @cached_property
    def tables(self) -> Sequence[Table | Derived]:
        axes, settings = {"n": self.n, "alpha": self.alpha}, {"draws": self.draws, "seed": self.seed}
        options = {"top": max(4, self.alpha_max, *self.alpha), "n": self.n}
        return [
            Table(
                "separability", SEPARABILITY, axes, settings, (f"{_SCIENCE}.random_patterns:add_crossing",)
            ),
            Derived("capacity", f"{_SCIENCE}.curves:capacity", (), options),
        ]

    def fitting_figures(self) -> Sequence[Figure]:
        return [
            Figure(
                "capacity",
                f"{_FIGURES}.domains:capacity",
                ("capacity",),
                "(a) The capacity c(α) of equation (11), and the exact C/N at finite N and zero threshold. "
                "(b) The least share of errors on random labels that this capacity allows, and the "
                "replica-symmetric estimate of the errors, which is not exact.",
                title="The information capacity",
            ),
            Figure(
                "separability",
                f"{_FIGURES}.domains:separability",
                ("separability", "capacity"),
                f"(a) The share of {self.draws} random labellings that are separable, with standard errors, "
                "and Cover's exact probability (lines). "
                "(b) The largest margin of those that are, and Gardner's for large N.",
                title="Separability of random labels",
            ),
        ]


class Machines(Study):
    """Growth function, typical capacity and VC dimensions of general machines, against Sauer's bound."""

    name_of_kind = "machines"
    stages = (MACHINES,)

    machine: Annotated[Any, dimension(MACHINE)] = Field(MACHINE.choices, description="The machines.")
    p: Annotated[Any, dimension(MACHINE_P)] = Field(
        description="The number of patterns; the VC dimensions need every value up to about 10."
    )
    draws: Annotated[int, one(DRAWS)] = Field(20, description="Random sets of patterns in each cell.")
    steps: Annotated[int, one(STEPS)] = Field(
        2000, description="Steps of the search for the most domains; fewer are taken above p = 8."
    )

    @cached_property
    def tables(self) -> Sequence[Table | Derived]:
        axes, settings = {"machine": self.machine, "p": self.p}, {"draws": self.draws, "steps": self.steps}
        finish = (f"{_SCIENCE}.vapnik:add_dimensions",)
        return [
            Table("machines", MACHINES, axes, settings | {"seed": self.seed}, finish),
            Derived("capacity", f"{_SCIENCE}.curves:capacity", (), {"top": max(4, max(self.p) / 2)}),
        ]

    def fitting_figures(self) -> Sequence[Figure]:
        caption = (
            f"(a) The typical capacity of each machine over {self.draws} random sets of patterns, scaled "
            "by its VC dimension d, and the universal curve (37). A d marked ≥ is a lower bound. "
            "(b) The most domains found, as a share of Sauer's bound: filled where that is the exact growth "
            "function, open where it is a lower bound. (c) The capacity per pattern, which criterion (31) "
            "needs to vanish."
        )
        return [
            Figure(
                "universal",
                f"{_FIGURES}.domains:universal",
                ("machines", "capacity"),
                caption,
                title="Other machines under the perceptron's curve",
            )
        ]
