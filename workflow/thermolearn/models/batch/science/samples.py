"""Store labelled ±1 inputs at one bit an entry, and multiply that matrix, or its transpose, by a vector.

Bit b of `codes[j, μ]` is 1 where σ_T·ξ of sample μ is +1 at weight 8j + b. Eight entries are then one
look-up in a table of 256 signed sums. The order of every sum is fixed, whatever the machine or thread count.
"""

import math

import numpy as np

from thermolearn.core.jit import jit


def draw(
    teacher: np.ndarray, count: int, random: np.random.Generator, flip: float = 0, field_noise: float = 0
) -> np.ndarray:
    """The codes of `count` random inputs (1), each multiplied by its label (4). Its noise is drawn once."""
    codes = random.integers(0, 256, ((teacher.size + 7) // 8, count), np.uint8)
    is_positive = fields(codes, teacher) > (field_noise * random.standard_normal(count) if field_noise else 0)
    if flip:
        is_positive ^= random.random(count) < flip
    codes ^= np.where(is_positive, np.uint8(0), np.uint8(255))
    return codes


@jit
def fields(codes: np.ndarray, w: np.ndarray) -> np.ndarray:
    """z_μ = σ_T·ξ·w/√N."""
    z, table = np.zeros(codes.shape[1]), np.empty(256)
    for j in range(codes.shape[0]):
        table[0] = 0.0  # each bit doubles the table, with its weight subtracted and added
        for b in range(8):
            weight = w[8 * j + b] / math.sqrt(w.size) if 8 * j + b < w.size else 0.0
            low, high = table[: 1 << b], table[1 << b : 2 << b]
            for i in range(1 << b):
                high[i] = low[i] + weight
                low[i] -= weight
        row = codes[j]
        for mu in range(row.size):
            z[mu] += table[row[mu]]
    return z


@jit
def mean_input(codes: np.ndarray, F: np.ndarray, n: int) -> np.ndarray:
    """⟨σ_T·ξ_n·F⟩ over the samples, as in (85), for each of the n weights."""
    mean, bins = np.empty(n), np.empty(256)
    for j in range(codes.shape[0]):
        bins[:] = 0.0
        row = codes[j]
        for mu in range(row.size):
            bins[row[mu]] += F[mu]
        # `bins` holds the sum of F for each byte. Each bit in turn is read from it and then summed out.
        for b in range(7, -1, -1):
            low, high, total = bins[: 1 << b], bins[1 << b : 2 << b], 0.0
            for i in range(1 << b):
                total += high[i] - low[i]
                low[i] += high[i]
            if 8 * j + b < n:
                mean[8 * j + b] = total / F.size
    return mean
