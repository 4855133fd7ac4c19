"""Information measures in nats, in forms that keep their precision where they vanish."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike


def binary_entropy(p: ArrayLike) -> np.ndarray:
    """S(p) = −p ln p − (1 − p) ln(1 − p)."""
    p = np.asarray(p, float)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where((p == 0) | (p == 1), 0.0, -p * np.log(p) - (1 - p) * np.log1p(-p))[()]


def label_information(margin: ArrayLike) -> np.ndarray:
    """I(σ_T:σ) = ln 2 − S(ε), eq. (16), from margin = 1 − 2ε. It falls as margin²/2 near chance."""
    m = np.abs(np.asarray(margin, float))
    with np.errstate(divide="ignore", invalid="ignore"):
        near_chance = m * np.arctanh(m) + 0.5 * np.log1p(-m * m)
    return np.where(m < 0.5, near_chance, np.log(2) - binary_entropy((1 - m) / 2))


def generalisation_error(rho: ArrayLike) -> np.ndarray:
    """ε = arccos(ρ)/π, eq. (44)."""
    return np.arccos(rho) / np.pi


def overlap_of_error(error: Any) -> Any:
    """ρ = cos(πε), the inverse of eq. (44)."""
    return np.cos(np.pi * error)


def error_of_signal(u: ArrayLike) -> np.ndarray:
    """The same from u = ρ/√(1 − ρ²), the cotangent of that angle, which stays precise as ρ → 1."""
    return np.arctan2(1, u) / np.pi


def information_of_signal(u: ArrayLike) -> np.ndarray:
    """I(σ_T:σ) from u."""
    return label_information(2 / np.pi * np.arctan(u))


def information(rho: ArrayLike) -> np.ndarray:
    """I(σ_T:σ) of a student whose overlap with the teacher is ρ."""
    return label_information(2 / np.pi * np.arcsin(rho))


def weight_information(rho: ArrayLike) -> np.ndarray:
    """I_G = −½ ln(1 − ρ²), between a weight and its teacher's if the two are jointly Gaussian."""
    with np.errstate(divide="ignore"):
        return -0.5 * np.log1p(-np.square(rho))


def quench_ceiling(rho: ArrayLike) -> np.ndarray:
    """η*(ρ), the Gaussian closure's highest efficiency for a completed quench to the overlap ρ > 0."""
    square = np.square(rho)
    return information(rho) / (weight_information(rho) + square / (2 * (1 - square)))


def slow_ceiling(rho: ArrayLike) -> np.ndarray:
    """I/I_G, eq. (48): the efficiency of an infinitely slow ramp that ends at overlap ρ > 0."""
    return information(rho) / weight_information(rho)
