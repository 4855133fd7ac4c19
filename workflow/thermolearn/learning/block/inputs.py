"""The passes over all N weights: they draw a block's ±1 inputs, take projections and overlaps, and update w.

Inputs are stored as bits. bits[BLOCK·i + t] holds input t at the 32 weights from 32·i on, and a set bit
stands for −1. Vectors are float32, and zeros pad them to the size that `padded_size` gives.
"""

from typing import Any

import numpy as np

from thermolearn.core.generator import NORMALS_AT_ONCE, fill_bits, fill_normals
from thermolearn.core.simd import (
    add_signed,
    inlined,
    join,
    kernel,
    load,
    popcount,
    store,
    to_double,
    total,
    view,
    zero,
    zeros,
)

BLOCK = 16  # samples in a block; another number would give a seed another trajectory
WORD = 32  # bits
CHUNK = 1024  # weights that are treated at once, within the first-level cache
_WORDS = CHUNK // WORD
_TWO_WORDS = 2 * WORD
_HALF = BLOCK // 2
# Without noise, float32 would round a decay below WEAK_DECAY in the same direction at every step. Normals of
# the relative size DITHER, about one unit in the last place, make that rounding unbiased.
WEAK_DECAY, DITHER = 1e-5, 1.2e-7

SIGNS = 1 - 2 * np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little").astype("f4")

INPUTS = np.dtype(
    [
        ("signs", "f4", SIGNS.shape),  # the eight ±1 of each byte
        ("twice", "u4", _WORDS * 2 * BLOCK),  # each row of BLOCK words twice over, to load it rotated
        # [r, t]: the number of weights at which the inputs t and t + r + 1 (mod BLOCK) differ
        ("differences", "u4", (_HALF, BLOCK)),
    ],
    align=True,
)


def padded_size(n: int) -> int:
    """The length of an array for n weights, which the generator of normals can fill."""
    return -(-n // NORMALS_AT_ONCE) * NORMALS_AT_ONCE


def workspace(size: int) -> tuple[Any, np.ndarray]:
    """An INPUTS record, and room for the bits of a block's inputs, for vectors of this padded size."""
    inputs = zeros(1, INPUTS)[0]
    inputs["signs"] = SIGNS
    return inputs, zeros(size // WORD * BLOCK, np.uint32)


def steps_in_block(n: int, batch_size: int) -> int:
    """The number of whole batches that fit into a block, which may be 0.

    A block has at most n/2 samples, since as many inputs as weights would have ill-conditioned overlaps.
    """
    return max(1, min(BLOCK, n // 2)) // batch_size


@inlined
def clear_padding(vector: np.ndarray, n: int) -> None:
    for i in range(n, vector.size):
        vector[i] = 0


@kernel(forceinline=True)
def draw_noise(stream: Any, vector: np.ndarray, n: int) -> None:
    """Fill the first n elements with normals, and any others with zeros."""
    fill_normals(stream, vector)
    clear_padding(vector, n)


@inlined
def draw_inputs(stream: Any, bits: np.ndarray, n: int) -> None:
    """Draw a block's inputs at the first n weights. At any others all are +1, so that they never differ."""
    fill_bits(stream, bits)
    for word in range(n // WORD, bits.size // BLOCK):
        store(bits, BLOCK * word, load(bits, BLOCK * word, BLOCK) & ((1 << max(0, n - WORD * word)) - 1))


@kernel
def project(inputs: Any, bits: np.ndarray, u: np.ndarray, v: np.ndarray, w: np.ndarray, out: Any) -> None:
    """Add ξ_t·u, ξ_t·v and ξ_t·w over one chunk to out[0:3, t].

    Four inputs at a time make twelve independent sums, which keep the processor's adders busy.
    """
    signs, octets = inputs.signs, bits.view(np.uint8)
    for t in range(0, BLOCK, 4):
        u0 = u1 = u2 = u3 = v0 = v1 = v2 = v3 = w0 = w1 = w2 = w3 = zero(np.float32, 8)
        for word in range(u.size // WORD):
            for octet in range(4):
                i, at = WORD * word + 8 * octet, np.uint64(4 * (BLOCK * word + t) + octet)
                ui, vi, wi = load(u, i, 8), load(v, i, 8), load(w, i, 8)
                xi = load(signs, octets[at], 8)
                u0, v0, w0 = add_signed(xi, ui, u0), add_signed(xi, vi, v0), add_signed(xi, wi, w0)
                xi = load(signs, octets[at + np.uint64(4)], 8)
                u1, v1, w1 = add_signed(xi, ui, u1), add_signed(xi, vi, v1), add_signed(xi, wi, w1)
                xi = load(signs, octets[at + np.uint64(8)], 8)
                u2, v2, w2 = add_signed(xi, ui, u2), add_signed(xi, vi, v2), add_signed(xi, wi, w2)
                xi = load(signs, octets[at + np.uint64(12)], 8)
                u3, v3, w3 = add_signed(xi, ui, u3), add_signed(xi, vi, v3), add_signed(xi, wi, w3)
        sums = (
            (total(u0), total(u1), total(u2), total(u3)),
            (total(v0), total(v1), total(v2), total(v3)),
            (total(w0), total(w1), total(w2), total(w3)),
        )
        for row in range(3):
            for j in range(4):
                out[row, t + j] += sums[row][j]


@kernel
def compare(inputs: Any, bits: np.ndarray) -> None:
    """Count the weights of one chunk at which two inputs differ, and add them to `inputs.differences`."""
    twice, words = inputs.twice, bits.size // BLOCK
    for word in range(words):
        row = load(bits, BLOCK * word, BLOCK)
        store(twice, 2 * BLOCK * word, row)
        store(twice, 2 * BLOCK * word + BLOCK, row)
    for r in range(_HALF):
        # Even and odd words are counted apart, since one byte could not count a whole chunk's 256 bits.
        even = odd = view(zero(np.uint32, BLOCK), np.uint8)
        for i in range(0, 2 * BLOCK * words, 4 * BLOCK):
            even += popcount(view(load(twice, i, BLOCK) ^ load(twice, i + r + 1, BLOCK), np.uint8))
            odd += popcount(
                view(load(twice, i + 2 * BLOCK, BLOCK) ^ load(twice, i + 2 * BLOCK + r + 1, BLOCK), np.uint8)
            )
        first, second, low = view(even, np.uint32), view(odd, np.uint32), 0x00FF00FF
        pairs = (first & low) + ((first >> 8) & low) + (second & low) + ((second >> 8) & low)
        store(inputs.differences, r, load(inputs.differences, r, BLOCK) + (pairs & 0xFFFF) + (pairs >> 16))


@inlined
def _unpack(signs: Any, word: int) -> Any:
    """The 32 signs of a word."""
    low = join(load(signs, word & 0xFF, 8), load(signs, (word >> 8) & 0xFF, 8))
    return join(low, join(load(signs, (word >> 16) & 0xFF, 8), load(signs, word >> 24, 8)))


@kernel
def update(
    inputs: Any, bits: Any, w: Any, decay: float, spread: float, Z: Any, which: Any, amounts: Any, count: int
) -> None:
    """w += spread·Z − decay·w + Σ amounts[j]·ξ_which[j], over j < count.

    The change is summed before it is added, because in float32 the factor 1 − decay would lose a small decay.
    """
    for word in range(0, w.size // WORD, 2):
        i = WORD * word
        change = spread * load(Z, i, _TWO_WORDS) - decay * load(w, i, _TWO_WORDS)
        if 0 < decay < WEAK_DECAY:
            change = change + DITHER * load(Z, i, _TWO_WORDS) * load(w, i, _TWO_WORDS)
        for j in range(count):
            index = np.uint64(BLOCK * word + which[j])
            xi = join(
                _unpack(inputs.signs, bits[index]), _unpack(inputs.signs, bits[index + np.uint64(BLOCK)])
            )
            change = add_signed(xi, amounts[j], change)
        store(w, i, load(w, i, _TWO_WORDS) + change)


@kernel
def products(u: np.ndarray, v: np.ndarray) -> tuple[float, float, float]:
    """u·u, u·v and v·v in float64."""
    uu = uv = vv = zero(np.float64, 8)
    for i in range(0, u.size, 8):
        ui, vi = to_double(load(u, i, 8)), to_double(load(v, i, 8))
        uu, uv, vv = uu + ui * ui, uv + ui * vi, vv + vi * vi
    return total(uu), total(uv), total(vv)
