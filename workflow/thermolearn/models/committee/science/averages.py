"""Averages of the activation g over two Gaussian fields, for g = erf(x/√2), the ReLU and g = x.

All have closed forms. `c` is the covariance of all fields, the students' first; a and b number fields.
"""

import math

import numpy as np

from thermolearn.core.simd import kernel

ERF, RELU, LINEAR = range(3)
CODES = {"erf": ERF, "relu": RELU, "linear": LINEAR}  # compiled code takes an activation by its number
_TWO_PI = 2 * math.pi


@kernel
def pair_averages(activation: int, c: np.ndarray, a: int, b: int) -> tuple[float, float, float]:
    """⟨g_a g_b⟩, ⟨g′_a g′_b⟩ and ⟨g″_a g_b⟩."""
    aa, ab, bb = c[a, a], c[a, b], c[b, b]
    if activation == LINEAR:
        return ab, 1.0, 0.0
    determinant = max(aa * bb - ab * ab, 0.0)
    if activation == RELU:
        r = math.sqrt(determinant)
        slopes = 0.25 + math.atan2(ab, r) / _TWO_PI
        return r / _TWO_PI + ab * slopes, slopes, r / (_TWO_PI * aa)
    r = math.sqrt(determinant + aa + bb + 1)
    slopes = 2 / (math.pi * r)
    return 2 / math.pi * math.atan2(ab, r), slopes, -slopes * ab / (aa + 1)
