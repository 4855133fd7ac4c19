"""The thermal noise inside a block, given the noise Z that the whole block adds.

After t of the block's steps a free vector is a^t·w + m[t]·Z + b[t]. The bridge b is Gaussian, is
independent of Z and vanishes at both ends. The fields see only its coordinates in the span of the
block's inputs, where the rows of the Cholesky factor L of their overlaps are the inputs themselves.
"""

import decimal
import math
from functools import lru_cache
from typing import Any

import numpy as np

from thermolearn.core.generator import chi_square, fill_normals, normal
from thermolearn.core.lanes import kernel, load, signed_to_float, sqrt, store, total, zero
from thermolearn.learning.block.inputs import B

_DEPENDENT = np.float32(1e-4)  # a smaller pivot is the rounding error of an input that earlier ones span
_LOWER = np.tri(B, dtype=np.float32)

TABLES = np.dtype(
    [
        ("power", "f8", B + 1),  # a^t
        ("loss", "f8", B + 1),  # 1 − a^t
        ("m", "f8", (B + 1, B + 1)),  # [length, t]
        ("keep", "f8", B + 1),  # b ← keep·b + kick·normals, by the number of steps left
        ("kick", "f8", B + 1),
    ],
    align=True,
)
SPAN = np.dtype(
    [
        ("G", "f4", (B, B)),  # e_s·e_t
        ("L", "f4", (B, B)),
        ("diagonals", "f4", (B // 2, B)),
        ("inverse_pivots", "f4", B),
        ("normals", "f4", B * B),
        ("b", "f4", (B + 1, B)),
        ("inside", "f8", (B, B)),  # [t]: the coordinates of the free vector in the span
        ("outside", "f8", B),  # [t]: the squared norm of the rest of it
        ("w", "f8", B),  # the coordinates of w and Z
        ("Z", "f8", B),
    ],
    align=True,
)


@lru_cache(maxsize=256)
def relaxation(rate: float, n: int) -> tuple[float, float]:
    """a = exp(−rate/N) and 1 − a. Decimal arithmetic rounds alike everywhere; C libraries do not."""
    context = decimal.Context(prec=60, traps=[])
    a = context.exp(context.divide(decimal.Decimal.from_float(-rate), n))
    return float(a), float(context.subtract(1, a))


@lru_cache(maxsize=256)
def tables(a: float, loss: float, s: float) -> Any:
    """The TABLES of the step w ← a·w + s·normals, where loss = 1 − a."""
    table = np.zeros(1, TABLES)[0]
    power, v = table["power"], np.zeros(B + 1)  # s²·v[t] is the variance that t steps add
    power[0] = 1
    for t in range(B):
        power[t + 1], v[t + 1] = a * power[t], a * a * v[t] + 1
        table["m"][t + 1, : t + 2] = s * power[t + 1 :: -1] * v[: t + 2] / math.sqrt(v[t + 1])
        table["loss"][t + 1] = table["loss"][t] + power[t] * loss
    table["keep"][1:] = a * v[:-1] / v[1:]
    table["kick"][1:] = s * np.sqrt(v[:-1] / v[1:])
    return table


@kernel
def factorise(span: Any, differences: Any, n: int) -> None:
    """G from the inputs' differences, and L with G = L·Lᵀ. A dependent input gets a zero column."""
    G, L, inverse = span.G, span.L, span.inverse_pivots
    for r in range(B // 2):
        store(span.diagonals, r, 1 - signed_to_float(load(differences, r, B)) * (2 / n))
    for r in range(B // 2):
        for t in range(B):
            s = (t + r + 1) & (B - 1)
            G[s, t] = G[t, s] = span.diagonals[r, t]
    for t in range(B):
        G[t, t] = 1
    for t in range(B):
        store(L, t, load(G, t, B))
    # Gaussian elimination that leaves each column as it found it at its pivot: L times the pivot's root.
    for j in range(B):
        pivot = L[j, j]
        inverse[j] = factor = np.float32(1) / pivot if pivot > _DEPENDENT else np.float32(0)
        row = load(L, j, B) * (1 - load(_LOWER, j, B)) * factor
        for t in range(j + 1, B):
            store(L, t, load(L, t, B) - L[t, j] * row)
    scale = sqrt(load(inverse, 0, B))
    for t in range(B):
        store(L, t, load(L, t, B) * load(_LOWER, t, B) * scale)


@kernel
def free_fields(span: Any, table: Any, stream: Any, length: int, d: Any, p: Any, out: Any) -> None:
    """Draw the bridge. out[0, t] and out[1, t] are e_t·(free vector) before and after step t.

    d[t] = e_t·w and p[t] = e_t·Z.
    """
    fill_normals(stream, span.normals[:])
    b = zero(np.float32, B)
    for t in range(length):
        e = load(span.L, t, B)
        out[0, t] = table.power[t] * d[t] + table.m[length, t] * p[t] + total(e * b)
        b = table.keep[length - t] * b + table.kick[length - t] * load(span.normals, B * t, B)
        out[1, t] = table.power[t + 1] * d[t] + table.m[length, t + 1] * p[t] + total(e * b)
        store(span.b, t + 1, b)


@kernel
def free_norms(span: Any, table: Any, stream: Any, length: int, n: int, d: Any, p: Any, norms: Any) -> None:
    """Fill `span.inside` and `span.outside`, for an F that reads Q. norms is (w·w, w·Z, Z·Z).

    Outside the span, w and Z lie in a plane. There the bridge has two more coordinates, and of the
    remaining ones only the norm matters, which is a Markov chain of its own.
    """
    ww, wZ, ZZ = norms
    rest, L = n, span.L
    for j in range(B):
        w = Z = share = 0.0
        if j < length and L[j, j] > 0:
            w, Z, share = d[j], p[j], 1.0
            for i in range(j):
                w, Z = w - L[j, i] * span.w[i], Z - L[j, i] * span.Z[i]
            w, Z = w / L[j, j], Z / L[j, j]
            ww, wZ, ZZ, rest = ww - w * w, wZ - w * Z, ZZ - Z * Z, rest - 1
        span.w[j], span.Z[j] = w, Z
        for t in range(length):
            span.inside[t, j] = table.power[t] * w + table.m[length, t] * Z + share * span.b[t, j]

    w1 = math.sqrt(ww) if ww > 0 else 0.0
    Z1 = wZ / w1 if w1 > 0 else 0.0
    Z2 = math.sqrt(ZZ - Z1 * Z1) if ZZ > Z1 * Z1 else 0.0
    b1 = b2 = others = 0.0
    for t in range(length):
        m, keep, kick = table.m[length, t], table.keep[length - t], table.kick[length - t]
        first, second = table.power[t] * w1 + m * Z1 + b1, m * Z2 + b2
        span.outside[t] = first * first + second * second + others
        b1 = keep * b1 + kick * normal(stream)
        if rest > 1:
            b2 = keep * b2 + kick * normal(stream)
        if rest > 2:
            radial = keep * math.sqrt(others) + kick * normal(stream)
            others = radial * radial + kick * kick * chi_square(stream, rest - 3)
