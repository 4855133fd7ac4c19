"""Kinouchi and Caticha's modulation, which raises the overlap ρ fastest. It needs ρ, which no student knows.

With B samples a step, νF = B·√Q·K/(P·ρ), where P(u) is the density of u = z/√Q and K(u) the kernel by which F
moves ρ. Here ρ is frozen at one value, which makes F an ordinary formula in z and Q.
"""

import math
from dataclasses import replace

import numpy as np

from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.roots import roots
from thermolearn.learning.teacher import Teacher
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory.averages import averages, compile_algorithm

NAME = "kinouchi_caticha"
_LOG_SIGNALS = np.arange(-16.0, 16.0, 4.0)  # ⟨F²⟩ falls steadily with u, so a coarse grid is enough


def modulation(u: float, teacher: Teacher) -> Algorithm:
    """The modulation for ρ = u/√(1 + u²), scaled so that its own rate is ν = B."""
    flip, noise = teacher.flip, teacher.field_noise
    sine, lam = 1 / math.hypot(1, u), 1 / math.hypot(1, noise)
    # The cosine and sine of the angle between the student's field and the teacher's noisy one.
    r, s = lam * u * sine, lam * math.hypot(noise, sine)
    height = lam * sine / (u * s) * math.sqrt(2 / math.pi)
    x = f"{r / (s * math.sqrt(2))!r} * z / sqrt(Q)"
    if not flip:
        return Algorithm(NAME, f"{height!r} * sqrt(Q) / erfcx(-{x})")
    density = f"{2 * flip!r} + {1 - 2 * flip!r} * erfc(-{x})"
    return Algorithm(NAME, f"{(1 - 2 * flip) * height!r} * sqrt(Q) * exp(-({x})**2) / ({density})")


def own_signal(setup: Setup) -> float:
    """The u at which the modulation settles at its own rate, or NaN.

    Since ⟨zF⟩ = 0, that is where kQ = 2θ and B·⟨F²⟩ = kQ. The setup's own algorithm and rate are not used.
    """

    def mismatch(log_u: float) -> float:
        u = math.exp(log_u)
        sine = 1 / math.hypot(1, u)
        compiled = compile_algorithm(replace(setup, algorithm=modulation(u, setup.teacher)))
        _, _, mean_square = averages(compiled, 1.0, u * sine, sine)  # at Q = 1, since ⟨F²⟩ ∝ Q
        return setup.batch_size * mean_square / setup.k - 1

    found = roots(mismatch, _LOG_SIGNALS)
    return math.exp(found[0]) if found else math.nan
