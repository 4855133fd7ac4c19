"""Solve a symmetric, positive definite band matrix by Cholesky's method, in compiled code and in place.

band[i, d] is the entry (i, i − d). A full matrix is a band as wide as it is long.
"""

import math

import numpy as np

from thermolearn.core.jit import inner


@inner
def factorise(band: np.ndarray) -> bool:
    """Replace the band by its factor, with reciprocals on the diagonal. False unless positive definite."""
    size, width = band.shape
    for i in range(size):
        first = min(i, width - 1)
        for d in range(first, -1, -1):
            entry = band[i, d]
            for e in range(d + 1, first + 1):
                entry -= band[i, e] * band[i - d, e - d]
            if d > 0:
                band[i, d] = entry * band[i - d, 0]
            elif 0 < entry < math.inf:
                band[i, 0] = 1 / math.sqrt(entry)
            else:
                return False
    return True


@inner
def solve(factor: np.ndarray, b: np.ndarray) -> float:
    """Replace b by A⁻¹b, given the factor of A. Returns bᵀA⁻¹b."""
    size, width = factor.shape
    form = 0.0
    for i in range(size):
        entry = b[i]
        for d in range(1, min(i + 1, width)):
            entry -= factor[i, d] * b[i - d]
        b[i] = entry * factor[i, 0]
        form += b[i] * b[i]
    for i in range(size - 1, -1, -1):
        entry = b[i]
        for d in range(1, min(size - i, width)):
            entry -= factor[i + d, d] * b[i + d]
        b[i] = entry * factor[i, 0]
    return form
