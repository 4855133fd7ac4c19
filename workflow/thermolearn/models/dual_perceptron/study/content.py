"""Studies of how much of the capacity is reached: by learning (Sec. 2.4), and by filters (Sec. 3.2)."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from thermolearn.core.errors import InputError
from thermolearn.models.dual_perceptron.parameters import (
    ALPHA,
    DRAWS,
    FILTER,
    FILTERS,
    MAX_LABELS,
    N,
    check_drawn,
    patterns_at,
)
from thermolearn.models.dual_perceptron.science.counting import count_domains
from thermolearn.models.dual_perceptron.science.geometry import check_enumeration
from thermolearn.study.fields import dimension, one
from thermolearn.study.records import Figure, Stage, Table
from thermolearn.study.study import Study

_SCIENCE = "thermolearn.models.dual_perceptron.science"
_FIGURES = "thermolearn.models.dual_perceptron.figures.content"


def _storage_seconds(n: int, alpha: float, draws: int) -> float:
    p = patterns_at(n, alpha)
    return draws * (1e-3 + 2e-6 * count_domains(n, p) + 3e-9 * p * 2**p)


STORAGE = Stage(
    "storage",
    f"{_SCIENCE}.storage:information",
    (N, ALPHA),
    seconds=_storage_seconds,
    megabytes=lambda n, alpha: 4e-5 * 2 ** patterns_at(n, alpha),
)
FILTER_COUNTS = Stage(
    "filter_counts",
    f"{_SCIENCE}.filters:counts",
    (FILTER, N, FILTERS),
    seconds=lambda n, alpha, draws: draws * (1e-3 + 2e-5 * count_domains(n, alpha * n)),
    megabytes=lambda n, alpha: 2e-5 * alpha * n * count_domains(n, alpha * n),
)


class Storage(Study):
    """The information that learning stores about random labels, also where it must make errors."""

    name_of_kind = "storage"
    stages = (STORAGE,)

    n: Annotated[Any, dimension(N)]
    alpha: Annotated[Any, dimension(ALPHA)] = Field(description=f"The loads p/N, with p up to {MAX_LABELS}.")
    draws: Annotated[int, one(DRAWS)] = Field(4, description="Sets of patterns in each cell.")

    @model_validator(mode="after")
    def _enumerable(self) -> Self:
        n, alpha = max(self.n), max(self.alpha)
        check_drawn(n, alpha)
        if (p := patterns_at(n, alpha)) > MAX_LABELS:
            raise InputError(
                f"n = {n:,} with alpha = {alpha:g} makes 2^{p} labellings to enumerate; the limit is "
                f"2^{MAX_LABELS}. Lower n or alpha."
            )
        check_enumeration(count_domains(n, p), p, "Lower n or alpha.")
        return self

    @cached_property
    def tables(self) -> Sequence[Table]:
        return [Table("storage", STORAGE, self.axes(N, ALPHA), {"draws": self.draws, "seed": self.seed})]

    def fitting_figures(self) -> Sequence[Figure]:
        caption = (
            "Every labelling is given its domain of fewest errors. The information that this domain holds "
            "about the labels as a whole (filled), and that in the labels recalled one by one (open), as "
            f"shares of the capacity. Means over {self.draws} sets of patterns, with standard errors."
        )
        return [
            Figure(
                "stored",
                f"{_FIGURES}:stored",
                ("storage",),
                caption,
                title="Information stored above the critical load",
            )
        ]


class Filters(Study):
    """The domains of translation-invariant couplings, counted and compared with unrestricted ones."""

    name_of_kind = "filters"
    stages = (FILTER_COUNTS,)

    n: Annotated[Any, dimension(N)]
    alpha: Annotated[Any, dimension(FILTERS)] = Field(description="The number of filters, which is the load.")
    filter: Annotated[Any, dimension(FILTER)] = Field(
        FILTER.choices, description="Filters are unrestricted, mirror-symmetric, or two inputs wide."
    )
    draws: Annotated[int, one(DRAWS)] = Field(2, description="Sets of filters in each cell.")

    @model_validator(mode="after")
    def _enumerable(self) -> Self:
        n, alpha = max(self.n), max(self.alpha)
        check_drawn(n, alpha)
        check_enumeration(count_domains(n, alpha * n), alpha * n, "Lower n or alpha.")
        return self

    @cached_property
    def tables(self) -> Sequence[Table]:
        settings = {"draws": self.draws, "seed": self.seed}
        return [Table("filters", FILTER_COUNTS, self.axes(FILTER, N, FILTERS), settings)]

    def fitting_figures(self) -> Sequence[Figure]:
        caption = (
            "The domains of α filters shifted round a ring of N inputs, as a share of those of αN "
            f"unrestricted patterns. Points are the most in {self.draws} draws, and bars reach to the fewest."
        )
        return [
            Figure(
                "filters",
                f"{_FIGURES}:filters",
                ("filters",),
                caption,
                title="Domains of translation-invariant couplings",
            )
        ]
