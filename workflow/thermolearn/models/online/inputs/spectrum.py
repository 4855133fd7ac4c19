"""The eigenvalues of the inputs' covariance, checked and grouped into modes of equal eigenvalue.

The planner loads this module at every start, so it must stay quick to import.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from thermolearn.core.errors import InputError, shown
from thermolearn.core.parameter import Parameter, flag

SPECTRUM = Parameter(
    "spectrum",
    "eigenvalues of the inputs' covariance",
    low=-1e12,
    description="Gaussian inputs whose covariance has these eigenvalues, in equal shares. Never an axis.",
)
_ROUNDING = 1e-6  # how far below 0 a computed eigenvalue may lie, in units of the largest; enough for float32
_SMALLEST_EIGENVALUE = 1e-12  # some eigenvalue must reach this, since inputs of 0 have no label
_MOMENT_TOLERANCE = 0.05  # n weights that miss ⟨λ⟩ or ⟨λ²⟩ by a larger share would simulate another spectrum

Spectrum = tuple[float, ...]  # checked and sorted; empty for the paper's isotropic inputs


def check_spectrum(given: Any) -> Spectrum:
    """The sorted eigenvalues, or () for None. One that is negative by rounding alone counts as 0."""
    if given is None:
        return ()
    if isinstance(given, dict) or getattr(given, "ndim", 0) > 1:
        raise InputError(f"spectrum = {shown(given)} is no list of eigenvalues. Write, say, [0.2, 1.8].")
    values = sorted(map(SPECTRUM.check, SPECTRUM.listed(given)))
    if values[0] < -_ROUNDING * values[-1]:
        raise InputError(f"spectrum has the eigenvalue {values[0]:g}. A variance is 0 or more.")
    if values[-1] < _SMALLEST_EIGENVALUE:
        raise InputError(
            f"spectrum has no eigenvalue above {values[-1]:g}. Give one of {_SMALLEST_EIGENVALUE:g} or more."
        )
    return tuple(max(0.0, value) for value in values)


def refuse_with_spectrum(**options: bool) -> None:
    """Refuse any of these options that is on. They exist for isotropic inputs only."""
    for name, wanted in options.items():
        if flag(name, wanted):
            raise InputError(
                f"{name} is for isotropic inputs, and not for a spectrum or a file of them. Remove it."
            )


class Modes(NamedTuple):
    """The distinct eigenvalues λ, rising, and the share of the weights that each of them has."""

    eigenvalues: np.ndarray
    shares: np.ndarray

    @classmethod
    def of(cls, spectrum: Spectrum) -> Self:
        eigenvalues, counts = np.unique(spectrum, return_counts=True)
        return cls(eigenvalues, counts / len(spectrum))

    def moment(self, power: int) -> float:
        """⟨λ^power⟩. The first is L, the variance of the teacher's field."""
        return float(self.shares @ self.eigenvalues**power)

    @property
    def participation(self) -> float:
        """d = ⟨λ⟩²/⟨λ²⟩, the share of the directions over which the inputs spread."""
        return self.moment(1) ** 2 / self.moment(2)

    def sizes(self, n: int) -> np.ndarray:
        """How many of n weights each mode gets. An n too small to represent the spectrum is refused."""
        sizes = np.diff(np.rint(n * np.cumsum(self.shares)), prepend=0).astype(np.int64)
        rounded = Modes(self.eigenvalues, sizes / n)
        if (gap := max(abs(rounded.moment(p) / self.moment(p) - 1) for p in (1, 2))) > _MOMENT_TOLERANCE:
            raise InputError(
                f"n = {n:,} weights cannot be shared evenly among the eigenvalues of spectrum: a moment "
                f"would be off by {gap:.0%}. Use a multiple of their number."
            )
        return sizes
