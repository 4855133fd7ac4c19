"""Random bits, normal numbers and χ² numbers for compiled code.

The bits come from eight SFC64 generators, which advance together as one SIMD vector. A Box–Muller transform
in float32 turns them into normals. It uses + − × ÷ and √ alone, which every processor rounds alike.
"""

import math
from typing import Any

import numpy as np

from thermolearn.core.simd import (
    kernel,
    load,
    signed_to_float,
    sqrt,
    store,
    view,
    zeros,
)

GENERATORS = 8
NORMALS_AT_ONCE = 128  # an array of normals must hold a multiple of this
_PAIRS = NORMALS_AT_ONCE // 2
_POOL = 256  # normals that are made ahead for those who need one at a time
_WARM_UP = 12  # rounds that SFC64 discards after seeding
_SQRT_HALF = 0x3F3504F3  # as the bits of a float32
_LN_2 = 0.6931471805599453
# The best polynomial of degree 7 for the sine up to π/4, as in the Cephes library, times √2.
_SINE = tuple(math.sqrt(2) * term for term in (1, -1.6666654611e-1, 8.3321608736e-3, -1.9515295891e-4))

STREAM = np.dtype([("state", "u8", (4, GENERATORS)), ("pool", "f4", _POOL), ("left", "i8")], align=True)


def seeded(seed: np.random.SeedSequence) -> Any:
    """A STREAM record whose generators are each seeded as NumPy seeds its SFC64."""
    stream = zeros(1, STREAM)[0]
    stream["state"][:3] = seed.generate_state(3 * GENERATORS, np.uint64).reshape(GENERATORS, 3).T
    stream["state"][3] = 1
    fill_bits(stream, np.empty(2 * GENERATORS * _WARM_UP, np.uint32))
    return stream


@kernel
def fill_bits(stream: Any, out: np.ndarray) -> None:
    """Fill an array of uint32 whose size is a multiple of 16."""
    state = stream.state
    a, b, c, count = (
        load(state, 0, GENERATORS),
        load(state, 1, GENERATORS),
        load(state, 2, GENERATORS),
        load(state, 3, GENERATORS),
    )
    for i in range(0, out.size, 2 * GENERATORS):
        result = a + b + count
        a, b, c, count = b ^ (b >> 11), c + (c << 3), ((c << 24) | (c >> 40)) + result, count + 1
        store(out, i, result)
    store(state, 0, a)
    store(state, 1, b)
    store(state, 2, c)
    store(state, 3, count)


@kernel
def box_muller(words: np.ndarray) -> None:
    """Replace random uint32 by the bits of normal float32, in pairs.

    One word of a pair gives a sign and the radius, which reaches 6.66; the other gives the angle.
    The radii and the angles have a loop each, since two short loops run faster than one long one.
    """
    for i in range(0, words.size, NORMALS_AT_ONCE):
        # The radius is √(−2 ln u), with u = 2^exponent · m and m between √½ and √2.
        word = load(words, i, _PAIRS)
        u = signed_to_float(word & 0x7FFFFFFF) + 0.5  # in units of 2^−31
        shifted = view(u, np.uint32) + ((128 << 23) - _SQRT_HALF)
        minus_exponent = signed_to_float(128 + 31 - (shifted >> 23))
        m = view((shifted & 0x7FFFFF) + _SQRT_HALF, np.float32)
        q = (m - 1) / (m + 1)
        q2 = q * q
        twice_log_m = q * (4 + q2 * (4 / 3 + q2 * (4 / 5 + q2 * (4 / 7))))
        radius = sqrt(minus_exponent * (2 * _LN_2) - twice_log_m)
        store(words, i, view(radius, np.uint32) | (word & 0x80000000))
    for i in range(0, words.size, NORMALS_AT_ONCE):
        # The angle is 2φ with |φ| ≤ π/4. The radius's sign covers the other half of the circle.
        radius = view(load(words, i, _PAIRS), np.float32)
        phi = signed_to_float(load(words, i + _PAIRS, _PAIRS)) * (math.pi / 4 / 0x80000000)
        phi2 = phi * phi
        s = phi * (_SINE[0] + phi2 * (_SINE[1] + phi2 * (_SINE[2] + phi2 * _SINE[3])))  # √2·sin φ
        cosine = 1 - s * s
        store(words, i, radius * cosine)
        store(words, i + _PAIRS, radius * s * sqrt(1 + cosine))


@kernel
def fill_normals(stream: Any, out: np.ndarray) -> None:
    """Fill an array of float32 whose size is a multiple of NORMALS_AT_ONCE."""
    words = out.view(np.uint32)
    fill_bits(stream, words)
    box_muller(words)


@kernel(forceinline=True)
def normal(stream: Any) -> float:
    """One standard normal number."""
    if stream.left == 0:
        fill_normals(stream, stream.pool[:])
        stream.left = _POOL
    stream.left -= 1
    return np.float64(stream.pool[stream.left])


@kernel
def chi_square(stream: Any, degrees: int) -> float:
    """The sum of so many squared normals (0 for none), by Marsaglia and Tsang's method for Γ variates."""
    if degrees < 2:
        x = normal(stream)
        return x * x if degrees == 1 else 0.0
    d = degrees / 2 - 1 / 3
    slope = 1 / math.sqrt(9 * d)
    while True:
        x, first, second = normal(stream), normal(stream), normal(stream)
        log_uniform = -(first * first + second * second) / 2  # χ² with two degrees is −2·ln(uniform)
        y = slope * x
        v = (1 + y) * (1 + y) * (1 + y)
        # For y > −½ the threshold below exceeds −1.5·d·y⁴, so nearly all draws pass without a logarithm.
        if y > -0.5 and log_uniform < -1.5 * d * (y * y) * (y * y):
            return 2 * d * v
        if v > 0 and log_uniform < x * x / 2 + d * (1 - v + math.log(v)):
            return 2 * d * v
