"""The thermal noise inside a block, drawn as a Gaussian bridge given the noise Z that the whole block adds.

A vector is called free if it decays and feels the noise, but no force. After j of the block's steps it is
a^j·w + m[j]·Z + b[j]. The bridge b is Gaussian, is independent of Z and vanishes at both ends. The fields see
only its coordinates in the span of the block's inputs. In those coordinates the inputs are the rows of the
Cholesky factor L of their overlaps.
"""

import decimal
import math
from functools import lru_cache
from typing import Any

import numpy as np

from thermolearn.core.generator import chi_square, fill_normals, normal
from thermolearn.core.simd import inner_kernel, kernel, load, signed_to_float, sqrt, store, total, zero
from thermolearn.learning.block.inputs import BLOCK

# A smaller pivot is float32's rounding error, and means that the input depends linearly on earlier ones.
_SMALLEST_PIVOT = np.float32(1e-4)
_LOWER = np.tri(BLOCK, dtype=np.float32)

TABLES = np.dtype(
    [
        ("power", "f8", BLOCK + 1),  # a^j
        ("decay", "f8", BLOCK + 1),  # 1 − a^j
        ("m", "f8", (BLOCK + 1, BLOCK + 1)),  # [steps in the block, j]
        ("keep", "f8", BLOCK + 1),  # b ← keep·b + kick·normals, by the number of steps left
        ("kick", "f8", BLOCK + 1),
    ],
    align=True,
)
SPAN = np.dtype(
    [
        ("G", "f4", (BLOCK, BLOCK)),  # e_s·e_t
        ("L", "f4", (BLOCK, BLOCK)),
        ("diagonals", "f4", (BLOCK // 2, BLOCK)),
        ("inverse_pivots", "f4", BLOCK),
        ("normals", "f4", BLOCK * BLOCK),
        ("b", "f4", (BLOCK + 1, BLOCK)),
        ("inside", "f8", (BLOCK, BLOCK)),  # [j]: the coordinates of the free vector in the span
        ("outside", "f8", BLOCK),  # [j]: the squared norm of the rest of it
        ("w", "f8", BLOCK),  # the coordinates of w and Z
        ("Z", "f8", BLOCK),
    ],
    align=True,
)


@lru_cache(maxsize=256)
def decay_factors(rate: float, n: int) -> tuple[float, float]:
    """a = exp(−rate/N) and 1 − a, in decimal arithmetic, which unlike C's exp rounds alike everywhere."""
    context = decimal.Context(prec=60, traps=[])
    a = context.exp(context.divide(decimal.Decimal.from_float(-rate), n))
    return float(a), float(context.subtract(1, a))


@lru_cache(maxsize=256)
def tables(a: float, decay: float, s: float) -> Any:
    """The TABLES of the step w ← a·w + s·normals, where decay = 1 − a."""
    table = np.zeros(1, TABLES)[0]
    power, v = table["power"], np.zeros(BLOCK + 1)  # s²·v[t] is the variance that t steps add
    power[0] = 1
    for t in range(BLOCK):
        power[t + 1], v[t + 1] = a * power[t], a * a * v[t] + 1
        table["m"][t + 1, : t + 2] = s * power[t + 1 :: -1] * v[: t + 2] / math.sqrt(v[t + 1])
        table["decay"][t + 1] = table["decay"][t] + power[t] * decay
    table["keep"][1:] = a * v[:-1] / v[1:]
    table["kick"][1:] = s * np.sqrt(v[:-1] / v[1:])
    return table


@kernel
def factorise(span: Any, differences: Any, n: int) -> None:
    """G from the inputs' differences, and L with G = L·Lᵀ. A dependent input gets a zero column."""
    G, L, inverse = span.G, span.L, span.inverse_pivots
    for r in range(BLOCK // 2):
        store(span.diagonals, r, 1 - signed_to_float(load(differences, r, BLOCK)) * (2 / n))
    for r in range(BLOCK // 2):
        for t in range(BLOCK):
            s = (t + r + 1) & (BLOCK - 1)
            G[s, t] = G[t, s] = span.diagonals[r, t]
    for t in range(BLOCK):
        G[t, t] = 1
    for t in range(BLOCK):
        store(L, t, load(G, t, BLOCK))
    # Gaussian elimination, which leaves in each column that of L times the square root of its pivot.
    for j in range(BLOCK):
        pivot = L[j, j]
        inverse[j] = factor = np.float32(1) / pivot if pivot > _SMALLEST_PIVOT else np.float32(0)
        row = load(L, j, BLOCK) * (1 - load(_LOWER, j, BLOCK)) * factor
        for t in range(j + 1, BLOCK):
            store(L, t, load(L, t, BLOCK) - L[t, j] * row)
    scale = sqrt(load(inverse, 0, BLOCK))
    for t in range(BLOCK):
        store(L, t, load(L, t, BLOCK) * load(_LOWER, t, BLOCK) * scale)


@inner_kernel
def free_fields(span: Any, table: Any, stream: Any, length: int, B: int, d: Any, p: Any, out: Any) -> None:
    """Draw the bridge over `length` steps of B samples each, given d[t] = e_t·w and p[t] = e_t·Z.

    out[0, t] and out[1, t] become e_t·(the free vector) before and after the step of sample t.
    """
    fill_normals(stream, span.normals[:])
    before = after = zero(np.float32, BLOCK)
    step, next_step_at = -1, 0
    for t in range(B * length):
        if t == next_step_at:
            step, next_step_at = step + 1, next_step_at + B
            kick = table.kick[length - step] * load(span.normals, BLOCK * step, BLOCK)
            before, after = after, table.keep[length - step] * after + kick
            store(span.b, step + 1, after)
        e = load(span.L, t, BLOCK)
        out[0, t] = table.power[step] * d[t] + table.m[length, step] * p[t] + total(e * before)
        out[1, t] = table.power[step + 1] * d[t] + table.m[length, step + 1] * p[t] + total(e * after)


@inner_kernel
def free_norms(
    span: Any, table: Any, stream: Any, length: int, B: int, n: int, d: Any, p: Any, norms: Any
) -> None:
    """Fill `span.inside` and `span.outside` for each step, for an F that reads Q. `norms` is (w·w, w·Z, Z·Z).

    Outside the span, w and Z lie in a plane. There the bridge has two more coordinates, and of the
    remaining ones only the norm matters, which is a Markov chain of its own.
    """
    ww, wZ, ZZ = norms
    rest, L = n, span.L
    for t in range(BLOCK):
        w = Z = share = 0.0
        if t < B * length and L[t, t] > 0:
            w, Z, share = d[t], p[t], 1.0
            for i in range(t):
                w, Z = w - L[t, i] * span.w[i], Z - L[t, i] * span.Z[i]
            w, Z = w / L[t, t], Z / L[t, t]
            ww, wZ, ZZ, rest = ww - w * w, wZ - w * Z, ZZ - Z * Z, rest - 1
        span.w[t], span.Z[t] = w, Z
        for step in range(length):
            span.inside[step, t] = table.power[step] * w + table.m[length, step] * Z + share * span.b[step, t]

    w1 = math.sqrt(ww) if ww > 0 else 0.0
    Z1 = wZ / w1 if w1 > 0 else 0.0
    Z2 = math.sqrt(ZZ - Z1 * Z1) if ZZ > Z1 * Z1 else 0.0
    b1 = b2 = others = 0.0
    for step in range(length):
        m, keep, kick = table.m[length, step], table.keep[length - step], table.kick[length - step]
        first, second = table.power[step] * w1 + m * Z1 + b1, m * Z2 + b2
        span.outside[step] = first * first + second * second + others
        b1 = keep * b1 + kick * normal(stream)
        if rest > 1:
            b2 = keep * b2 + kick * normal(stream)
        if rest > 2:
            radial = keep * math.sqrt(others) + kick * normal(stream)
            others = radial * radial + kick * kick * chi_square(stream, rest - 3)
