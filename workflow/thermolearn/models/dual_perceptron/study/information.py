"""Studies of the information that Nadal & Parga's dual perceptron transmits (Sec. 3)."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from thermolearn.models.dual_perceptron.parameters import (
    ALPHA,
    ANNEALED_UP_TO,
    BIAS,
    BITS,
    CORRELATION,
    DECODER,
    DRAWS,
    ENSEMBLE,
    EXPONENT,
    INFOMAX_N,
    INFOMAX_P,
    MAX_AUDIT_P,
    MAX_DEFAULT_SAMPLED_RANK,
    MAX_PROPAGATED_DRAWS,
    NOISES,
    STARTS,
    N,
    check_drawn,
    check_source,
)
from thermolearn.study.fields import dimension, one, optional_axes
from thermolearn.study.records import Derived, Figure, Stage, Table
from thermolearn.study.study import Section, Study

_SCIENCE = "thermolearn.models.dual_perceptron.science"
_FIGURES = "thermolearn.models.dual_perceptron.figures"
_AUDIT_OVER_MEAN = 6  # the time of an audit's 24 populations of Monte Carlo over that of a mean's two


def _propagation_seconds(n: int, alpha: float, draws: int) -> float:
    return draws * (1.5e-3 + 3e-9 * n**3 * alpha * min(alpha, 1) ** 2)


def _monte_carlo_seconds(n: int, alpha: float, draws: int) -> float:
    """What sampling adds to propagation. Its moves meet about six walls a dimension at most."""
    rank = n * min(alpha, 1)
    return draws * (1e-3 + 1.5e-4 * rank + 3.5e-8 * rank**2 * min(n * alpha, 6 * rank))


def _volume_seconds(n: int, alpha: float, draws: int) -> float:
    is_sampled = draws > MAX_PROPAGATED_DRAWS and round(n * min(alpha, 1)) <= MAX_DEFAULT_SAMPLED_RANK
    return _propagation_seconds(n, alpha, draws) + is_sampled * _monte_carlo_seconds(n, alpha, draws)


def _audit_seconds(n: int, alpha: float, draws: int) -> float:
    return _propagation_seconds(n, alpha, draws) + _AUDIT_OVER_MEAN * _monte_carlo_seconds(n, alpha, draws)


def _megabytes(n: int, alpha: float) -> float:
    return 8e-5 * n * n * (1 + alpha)


def _code_seconds(n: int, alpha: float, draws: int, flip: float, field_noise: float) -> float:
    if not (flip or field_noise):  # up to α = 2, random labels have a volume too
        return (2 if alpha <= 2 else 1) * _volume_seconds(n, alpha, draws)
    if n <= ANNEALED_UP_TO:
        return draws * n * (4e-3 + 6e-4 * n * alpha)
    return _propagation_seconds(n, alpha, draws)


INFORMATION = Stage(
    "code_information",
    f"{_SCIENCE}.transmission:information",
    (N, ALPHA, *NOISES),
    _code_seconds,
    _megabytes,
)
AUDIT = Stage("volume_audit", f"{_SCIENCE}.transmission:audit", (N, ALPHA), _audit_seconds)
DECODING = Stage(
    "decoding", f"{_SCIENCE}.transmission:decoding", (DECODER, N, ALPHA), _propagation_seconds, _megabytes
)
INFOMAX = Stage(
    "infomax",
    f"{_SCIENCE}.best_couplings:search",
    (INFOMAX_N, INFOMAX_P),
    seconds=lambda n, p, starts: starts * (1e-3 + 2e-4 * (n - 2) * p * p),
)
CORRELATED = Stage(
    "correlated_inputs",
    f"{_SCIENCE}.ensembles:information",
    (ENSEMBLE, CORRELATION, EXPONENT, N, ALPHA),
    _volume_seconds,
    _megabytes,
)
RESOURCES = Stage(
    "finite_resources",
    f"{_SCIENCE}.resources:information",
    (BITS, BIAS, N, ALPHA),
    seconds=lambda bits, n, alpha, draws: draws * (3e-4 + 2 ** (n * bits) * (2e-8 + 2e-9 * n * alpha)),
    megabytes=lambda bits, n, alpha: 8e-5 * 2 ** (n * bits) + 4e-5 * 2 ** (n * bits / 2) * n * alpha,
)


class Drawn(Study):
    """The keys of a study that draws p = αN random patterns."""

    n: Annotated[Any, dimension(N)] = Field(description="The number of couplings, or of the dual's inputs.")
    alpha: Annotated[Any, dimension(ALPHA)] = Field(
        description="The load p/N; p is rounded to a whole number."
    )
    draws: Annotated[int, one(DRAWS)] = Field(20, description="Independent draws in each cell.")

    @model_validator(mode="after")
    def _small_enough(self) -> Self:
        check_drawn(max(self.n), max(self.alpha))
        return self

    def _table(self, name: str, stage: Stage) -> Table:
        axes = self.axes(*stage.parameters)
        return Table(name, stage, axes, {"draws": self.draws, "seed": self.seed})

    @property
    def _top(self) -> float:
        return 1.05 * max(2, *self.alpha)


class Audit(Section):
    """Domains whose volume is found by both expectation propagation and sequential Monte Carlo."""

    n: Annotated[Any, dimension(N)]
    alpha: Annotated[Any, dimension(ALPHA)] = Field(description="The load p/N.")
    draws: Annotated[int, one(DRAWS)] = Field(8, description="Domains in each cell.")

    @model_validator(mode="after")
    def _small_enough(self) -> Self:
        check_drawn(max(self.n), max(self.alpha), MAX_AUDIT_P)
        return self


@optional_axes(*NOISES)
class Information(Drawn):
    """The typical information i(α), the redundancy and the random-label entropy ℓ(α)."""

    name_of_kind = "information"
    stages = (INFORMATION, AUDIT)

    audit: Audit | None = Field(None, description="Measure the bias of the estimator of volumes.")

    @cached_property
    def tables(self) -> Sequence[Table | Derived]:
        tables: list[Table | Derived] = [
            self._table("information", INFORMATION),
            Derived("theory", f"{_SCIENCE}.curves:information", (), {"top": self._top} | self.axes(*NOISES)),
        ]
        if audit := self.audit:
            axes = {"n": audit.n, "alpha": audit.alpha}
            tables.append(Table("audit", AUDIT, axes, {"draws": audit.draws, "seed": self.seed}))
        return tables

    def fitting_figures(self) -> Sequence[Figure]:
        caption = (
            f"Random Gaussian couplings: means of {self.draws} draws with standard errors, and theory for "
            "large N. (a) The information under the capacity. (b) The redundancy, each N against its own "
            "capacity."
        )
        if all(0 in self.values(noise) for noise in NOISES):
            caption += " (c) The log-volume for random labels without noise, over those that are separable."
        figures = [
            Figure(
                "information",
                f"{_FIGURES}.codes:information",
                ("information", "theory"),
                caption,
                title="Information that random couplings transmit",
            )
        ]
        if self.audit:
            caption = (
                "How far expectation propagation overstates −log₂ P of a whole domain (not per coupling), by "
                f"sequential Monte Carlo: means of {self.audit.draws} domains with standard errors."
            )
            figures.append(
                Figure(
                    "audit",
                    f"{_FIGURES}.codes:audit",
                    ("audit",),
                    caption,
                    title="Accuracy of the estimated volumes",
                )
            )
        return figures


class Decoding(Drawn):
    """The error with which four decoders recover an input from its code."""

    name_of_kind = "decoding"
    stages = (DECODING,)

    decoder: Annotated[Any, dimension(DECODER)] = Field(DECODER.choices, description="The decoders.")

    @cached_property
    def tables(self) -> Sequence[Table | Derived]:
        theory = Derived("theory", f"{_SCIENCE}.curves:information", (), {"top": self._top})
        return [self._table("decoding", DECODING), theory]

    def fitting_figures(self) -> Sequence[Figure]:
        caption = (
            f"(a) The angle between an input and its decoding, over π, at N = {max(self.n)}: means of "
            f"{self.draws} draws with standard errors, and theory for large N. (b) The same over the Bayes "
            "error, which is a floor for large N only."
        )
        return [
            Figure(
                "decoding",
                f"{_FIGURES}.codes:decoding",
                ("decoding", "theory"),
                caption,
                title="Decoding an input from its code",
            )
        ]


class Infomax(Study):
    """The couplings that transmit most, equation (21), by optimising the exact information."""

    name_of_kind = "infomax"
    stages = (INFOMAX,)

    n: Annotated[Any, dimension(INFOMAX_N)] = Field((2, 3), description="The number of inputs.")
    p: Annotated[Any, dimension(INFOMAX_P)] = Field(description="The number of outputs.")
    starts: Annotated[int, one(STARTS)] = Field(30, description="Random starts of the search in each cell.")

    @cached_property
    def tables(self) -> Sequence[Table]:
        axes, finish = {"n": self.n, "p": self.p}, (f"{_SCIENCE}.best_couplings:trimmed",)
        return [Table("infomax", INFOMAX, axes, {"starts": self.starts, "seed": self.seed}, finish)]

    def fitting_figures(self) -> Sequence[Figure]:
        caption = (
            f"(a) The best information found from {self.starts} starts, between the capacity and the mean of "
            "random couplings. (b) The hyperplanes of the best couplings."
        )
        return [
            Figure(
                "infomax",
                f"{_FIGURES}.codes:infomax",
                ("infomax",),
                caption,
                title="Couplings that transmit most",
            )
        ]


class Correlated(Drawn):
    """Ensembles of couplings with covariance Γ = G^(−β), for inputs of covariance G on a ring."""

    name_of_kind = "correlated"
    stages = (CORRELATED,)

    ensemble: Annotated[Any, dimension(ENSEMBLE)] = Field(
        ENSEMBLE.choices,
        description="Independent, orthogonal, or translation-invariant with random or flat filters.",
    )
    correlation: Annotated[Any, dimension(CORRELATION)] = Field(
        (0.8,), description="The correlation of neighbouring inputs."
    )
    exponent: Annotated[Any, dimension(EXPONENT)] = Field(
        (0.0, 0.5, 1.0, 1.5, 2.0), description="β: 0 ignores the inputs' correlations, and 1 is Γ = G⁻¹."
    )

    @property
    def _shown(self) -> dict[str, float]:
        """Where the figure cuts the grid."""
        return {
            "correlation": max(self.correlation),
            "alpha": min(self.alpha, key=lambda alpha: abs(alpha - 2)),
            "exponent": min(self.exponent, key=lambda exponent: abs(exponent - 1)),
        }

    @cached_property
    def tables(self) -> Sequence[Table | Derived]:
        function, cut = f"{_SCIENCE}.ensembles:theory", {"ensemble": self.ensemble, **self._shown}
        exponents = np.union1d(np.linspace(min(0, *self.exponent), max(2, *self.exponent), 21).round(6), 1)
        loads = np.union1d(np.linspace(0, self._top, 41)[1:].round(6), np.arange(1, min(self._top, 40)))
        return [
            self._table("correlated", CORRELATED),
            Derived("theory_by_exponent", function, (), cut | {"exponent": exponents.tolist()}),
            Derived("theory_by_alpha", function, (), cut | {"alpha": loads.tolist()}),
        ]

    def fitting_figures(self) -> Sequence[Figure]:
        cut = self._shown
        caption = (
            f"Inputs on a ring of N = {max(self.n)} with neighbour correlation {cut['correlation']:g}: "
            f"means of {self.draws} draws with standard errors, and theory for large N. "
            "First the information against the exponent, then that per output against α. The theory of "
            "translation-invariant couplings is for whole α (rings)."
        )
        tables = ("correlated", "theory_by_exponent", "theory_by_alpha")
        return [
            Figure(
                "ensembles",
                f"{_FIGURES}.limits:ensembles",
                tables,
                caption,
                title="Couplings for correlated inputs",
            )
        ]


class Resources(Drawn):
    """Information and capacity of couplings with K bits, by enumeration, under their ceilings."""

    name_of_kind = "resources"
    stages = (RESOURCES,)

    bits: Annotated[Any, dimension(BITS)] = Field((1,), description="K, the bits of a coupling.")
    bias: Annotated[Any, dimension(BIAS)] = Field(
        (0.0,), description="The mean of each ±1 bit of the source; 0 is uniform."
    )

    @model_validator(mode="after")
    def _enumerable(self) -> Self:
        check_source(max(self.n), max(self.bits))
        return self

    @property
    def _binary(self) -> bool:
        return 1 in self.bits and 0 in self.bias

    @cached_property
    def tables(self) -> Sequence[Table | Derived]:
        theory = Derived("binary_theory", f"{_SCIENCE}.curves:binary_couplings", (), {"top": self._top})
        table = self._table("resources", RESOURCES)
        return [table, theory] if self._binary else [table]

    def fitting_figures(self) -> Sequence[Figure]:
        bounds = Figure(
            "bounds",
            f"{_FIGURES}.limits:bounds",
            ("resources",),
            f"All K-bit couplings at N = {max(self.n)}: means of {self.draws} sets of patterns with standard "
            "errors. The capacity C_K lies under that of continuous couplings and under K bits per coupling. "
            "The information lies under C_K, and under the entropy I₀ of a biased source.",
            title="Capacity with couplings of a few bits",
        )
        binary = Figure(
            "binary",
            f"{_FIGURES}.limits:binary",
            ("resources", "binary_theory"),
            f"Binary couplings by enumeration (means of {self.draws} sets of patterns) and for large N. "
            "(a) The capacity leaves α at the first threshold; between the two it is a conjecture. "
            "(b) The information stays below α, and reaches one bit at the second. "
            "(c) The share of random labels that can be stored.",
            title="Binary couplings",
        )
        return [bounds, binary] if self._binary else [bounds]
