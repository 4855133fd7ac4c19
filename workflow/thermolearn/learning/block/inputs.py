"""The passes over all N weights: a block's ±1 inputs, their projections and overlaps, and the update.

Inputs are bits. bits[B·i + t] holds input t at the 32 weights from 32·i on, a set bit being −1.
Vectors are float32, padded with zeros to a multiple of the generator's BATCH.
"""

from typing import Any

import numpy as np

from thermolearn.core.lanes import (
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
)

B = 16  # steps in a block; it shapes the random stream
WORD = 32
CHUNK = 1024  # weights that are treated at once, within the first-level cache
_WORDS = CHUNK // WORD
_TWO_WORDS = 2 * WORD
_HALF = B // 2

SIGNS = 1 - 2 * np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little").astype("f4")

INPUTS = np.dtype(
    [
        ("signs", "f4", SIGNS.shape),  # the eight ±1 of each byte
        ("twice", "u4", _WORDS * 2 * B),  # each row of B words twice over, to load it rotated
        ("differences", "u4", (_HALF, B)),  # [r, t]: weights at which inputs t and t + r + 1 (mod B) differ
    ],
    align=True,
)


@kernel
def project(inputs: Any, bits: np.ndarray, u: np.ndarray, v: np.ndarray, w: np.ndarray, out: Any) -> None:
    """Add ξ_t·u, ξ_t·v and ξ_t·w over one chunk to out[0:3, t].

    Four inputs at a time make twelve independent sums, which keep the processor's adders busy.
    """
    signs, octets = inputs.signs, bits.view(np.uint8)
    for t in range(0, B, 4):
        u0 = u1 = u2 = u3 = v0 = v1 = v2 = v3 = w0 = w1 = w2 = w3 = zero(np.float32, 8)
        for word in range(u.size // WORD):
            for octet in range(4):
                i, at = WORD * word + 8 * octet, np.uint64(4 * (B * word + t) + octet)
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
    """Add one chunk's share to `inputs.differences`."""
    twice, words = inputs.twice, bits.size // B
    for word in range(words):
        row = load(bits, B * word, B)
        store(twice, 2 * B * word, row)
        store(twice, 2 * B * word + B, row)
    for r in range(_HALF):
        even = odd = view(zero(np.uint32, B), np.uint8)  # one byte could not count a whole chunk's 256 bits
        for i in range(0, 2 * B * words, 4 * B):
            even += popcount(view(load(twice, i, B) ^ load(twice, i + r + 1, B), np.uint8))
            odd += popcount(view(load(twice, i + 2 * B, B) ^ load(twice, i + 2 * B + r + 1, B), np.uint8))
        first, second, low = view(even, np.uint32), view(odd, np.uint32), 0x00FF00FF
        pairs = (first & low) + ((first >> 8) & low) + (second & low) + ((second >> 8) & low)
        store(inputs.differences, r, load(inputs.differences, r, B) + (pairs & 0xFFFF) + (pairs >> 16))


@inlined
def _unpack(signs: Any, word: int) -> Any:
    """The 32 signs of a word."""
    low = join(load(signs, word & 0xFF, 8), load(signs, (word >> 8) & 0xFF, 8))
    return join(low, join(load(signs, (word >> 16) & 0xFF, 8), load(signs, word >> 24, 8)))


@kernel
def update(
    inputs: Any, bits: Any, w: Any, loss: float, spread: float, Z: Any, which: Any, amounts: Any, count: int
) -> None:
    """w += spread·Z − loss·w + Σ amounts[j]·ξ_which[j], over j < count.

    The change is summed first: in float32, 1 − loss would misstate a small loss.
    """
    for word in range(0, w.size // WORD, 2):
        i = WORD * word
        change = spread * load(Z, i, _TWO_WORDS) - loss * load(w, i, _TWO_WORDS)
        for j in range(count):
            index = np.uint64(B * word + which[j])
            xi = join(_unpack(inputs.signs, bits[index]), _unpack(inputs.signs, bits[index + np.uint64(B)]))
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
