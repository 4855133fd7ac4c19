"""Small arrangements with the outlines of their domains, for Fig. 2."""

import numpy as np
import xarray as xr

from thermolearn.core.sweep import Variable
from thermolearn.models.dual_perceptron.science.arrangement import domains
from thermolearn.models.dual_perceptron.science.exact_volumes import exact_volume
from thermolearn.models.dual_perceptron.science.geometry import unit
from thermolearn.models.dual_perceptron.science.results import as_dataset

# The patterns are chosen so that every domain is large enough to hold its label in the figure.
_ANGLES = np.radians([10, 135, 250])
PLANE = 2.9 * np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
SPACE = unit(np.array([[9, 2, 3], [-3, 9, 4], [5, -7, 5], [7, 7, -4], [-1, 5, -9]]))
_CORNERS = 10  # more than any outline has: a square's four, and one for each of five lines


def _outline(rows: np.ndarray, reach: float) -> np.ndarray:
    """The part of a square where rows·(x, y, 1) > 0, padded by NaN (Sutherland and Hodgman's clipping)."""
    corners = [np.array([x * reach, y * reach, 1]) for x, y in ((1, 1), (-1, 1), (-1, -1), (1, -1))]
    for row in rows:
        kept = []
        for a, b in zip(corners, corners[1:] + corners[:1], strict=True):
            if row @ a > 0:
                kept.append(a)
            if (row @ a > 0) != (row @ b > 0):
                kept.append(a + (b - a) * (row @ a) / (row @ (a - b)))
        corners = kept
    outline = np.full((_CORNERS, 2), np.nan)
    outline[: len(corners)] = np.reshape(corners, (-1, 3))[:, :2]
    return outline


def examples() -> xr.Dataset:
    """Three patterns at N = 2 with zero and fixed threshold, and five at N = 3 on the plane J₃ = 1."""
    # Each case has its patterns, its threshold, its lines as rows·(x, y, 1) = 0, and the square's half width.
    cases = {
        "zero": (PLANE, "zero", np.column_stack([PLANE, np.zeros(3)]), 1.5),
        "fixed": (PLANE, "fixed", np.column_stack([PLANE, -np.ones(3)]), 1.5),
        "sphere": (SPACE, "zero", SPACE, 1e4),
    }
    values, variables = {}, {}
    for case, (patterns, threshold, rows, reach) in cases.items():
        outputs = domains(patterns, threshold)
        domain, pattern = f"{case}_domain", f"{case}_pattern"
        found = {
            "patterns": (patterns, Variable("patterns", dims=(pattern, f"{case}_input"))),
            "outputs": (outputs, Variable("outputs σ of each domain", dims=(domain, pattern))),
            "outline": (
                np.array([_outline(rows * s[:, None], reach) for s in outputs]),
                Variable("corners of each domain", dims=(domain, "corner", "axis")),
            ),
        }
        if case == "sphere":
            volumes = np.array([exact_volume(patterns * s[:, None]) for s in outputs])
            found["volume"] = (volumes, Variable("volume P of each domain", dims=(domain,)))
        for name, (value, variable) in found.items():
            values[f"{case}_{name}"], variables[f"{case}_{name}"] = value, variable
    return as_dataset(values, variables)
