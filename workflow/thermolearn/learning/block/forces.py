"""What the forces of a block's samples do to the later fields and to the weights, and the work they do.

The step is w ← a·w + c·Σ g_t·e_t + noise, summed over its batch. It is linear in w, so a field e_t·w is its
value without any force, which `bridge` draws, plus a part h_t that follows from the overlaps G of the inputs:

    h ← a·h + c·Σ g_t·G[t].

The work of a step is Σ g_t·(the change of the field e_t·w during the step).
"""

import math
from typing import Any

import numpy as np

from thermolearn.core.simd import inlined, kernel, load, store, to_double, total, zero
from thermolearn.learning.block.inputs import BLOCK, DITHER, WEAK_DECAY, clear_padding, draw_noise, update

# What one weight vector needs during a block.
NEURON = np.dtype(
    [
        ("free", "f8", (2, BLOCK)),  # each sample's field before and after its step, had no force acted
        ("h", "f8", (BLOCK + 1, BLOCK)),  # [step, t]: h at the start of that step; the first row stays 0
        ("g", "f8", BLOCK),  # each sample's force, with the factor 1/B of the mean
        ("which", "i8", BLOCK),  # the samples that exert a force
        ("amounts", "f4", BLOCK),  # the multiple of each such input that is to be added
    ],
    align=True,
)


@inlined
def begin_step(neuron: Any, step: int, a: float) -> None:
    """Let the effect of the earlier forces decay over this step."""
    store(neuron.h, step + 1, a * load(neuron.h, step, BLOCK))


@inlined
def field(neuron: Any, step: int, t: int) -> float:
    """e_t·w at the start of the step, which is where all samples of its batch are evaluated."""
    return neuron.free[0, t] + neuron.h[step, t]


@inlined
def exert(neuron: Any, span: Any, step: int, t: int, g: float, c: float) -> None:
    """Let sample t of this step act with the force g."""
    neuron.g[t] = g
    store(neuron.h, step + 1, load(neuron.h, step + 1, BLOCK) + c * g * to_double(load(span.G, t, BLOCK)))


@inlined
def finish_block(
    neuron: Any, table: Any, inputs: Any, bits: Any, w: Any, Z: Any, n: int, c: float, length: int, B: int
) -> float:
    """Add to w the decay, the noise Z and the forces of the block's `length` steps. Returns their work."""
    count, work, unit = 0, 0.0, c / math.sqrt(n)
    step, next_step_at = 0, B
    for t in range(B * length):
        if t == next_step_at:
            step, next_step_at = step + 1, next_step_at + B
        g = neuron.g[t]
        work += g * (neuron.free[1, t] + neuron.h[step + 1, t] - field(neuron, step, t))
        neuron.which[count], neuron.amounts[count] = t, table.power[length - 1 - step] * g * unit
        count += g != 0
    decay, spread = table.decay[length], table.m[length, length]
    update(inputs, bits, w, decay, spread, Z, neuron.which, neuron.amounts, count)
    clear_padding(w, n)
    return work


@inlined
def add_to_force(neuron: Any, inputs: Any, bits: Any, force: Any, n: int, samples: int) -> None:
    """For a batch larger than a block: add Σ g_t·e_t over the first `samples` to the vector `force`."""
    count, unit = 0, 1 / math.sqrt(n)
    for t in range(samples):
        neuron.which[count], neuron.amounts[count] = t, neuron.g[t] * unit
        count += neuron.g[t] != 0
    update(inputs, bits, force, 0.0, 0.0, force, neuron.which, neuron.amounts, count)
    clear_padding(force, n)


@kernel
def step_with_force(table: Any, stream: Any, w: Any, force: Any, Z: Any, n: int, c: float) -> float:
    """Take one step under that `force`, with fresh noise in Z, and set the force to 0. Returns its work."""
    draw_noise(stream, Z, n)
    decay, s, work = table.decay[1], table.m[1, 1], zero(np.float64, 8)
    for i in range(0, w.size, 8):
        change = c * load(force, i, 8) + s * load(Z, i, 8) - decay * load(w, i, 8)
        work += to_double(load(force, i, 8)) * to_double(change)
        if 0 < decay < WEAK_DECAY:
            change = change + DITHER * load(Z, i, 8) * load(w, i, 8)
        store(w, i, load(w, i, 8) + change)
        store(force, i, zero(np.float32, 8))
    return total(work)
