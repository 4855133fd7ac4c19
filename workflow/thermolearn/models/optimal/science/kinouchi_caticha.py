"""Kinouchi and Caticha's modulation, which raises the overlap ρ fastest. It needs ρ, which no student knows.

νF = √Q·K/(P·ρ), where P(u) is the density of u = z/√Q and K(u) the kernel by which F moves ρ. Here ρ is
frozen at one value, which makes F an ordinary formula in z and Q.
"""

import math

import numpy as np

from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.teacher import Teacher
from thermolearn.models.online.theory.averages import averages, lesson_of
from thermolearn.models.optimal.science.roots import roots

NAME = "kinouchi_caticha"


def modulation(u: float, teacher: Teacher) -> Algorithm:
    """For ρ = u/√(1 + u²). Their own rate is ν = 1."""
    flip, noise = teacher.flip, teacher.field_noise
    sine, clarity = 1 / math.hypot(1, u), 1 / math.hypot(1, noise)
    r, s = clarity * u * sine, clarity * math.hypot(noise, sine)
    height = clarity * sine / (u * s) * math.sqrt(2 / math.pi)
    x = f"{r / (s * math.sqrt(2))!r} * z / sqrt(Q)"
    if not flip:
        return Algorithm(NAME, f"{height!r} * sqrt(Q) / erfcx(-{x})")
    density = f"{2 * flip!r} + {1 - 2 * flip!r} * erfc(-{x})"
    return Algorithm(NAME, f"{(1 - 2 * flip) * height!r} * sqrt(Q) * exp(-({x})**2) / ({density})")


def own_overlap(teacher: Teacher, k: float) -> float:
    """The u at which it settles with ν = 1. Since ⟨zF⟩ = 0, that is where kQ = 2 and ⟨F²⟩ = kQ."""

    def mismatch(log_u: float) -> float:
        u = math.exp(log_u)
        sine = 1 / math.hypot(1, u)
        _, _, c = averages(lesson_of(modulation(u, teacher), teacher), 1.0, u * sine, sine)
        return c / k - 1

    found = roots(mismatch, np.arange(-16.0, 16.0, 4.0))
    return math.exp(found[0]) if found else math.nan
