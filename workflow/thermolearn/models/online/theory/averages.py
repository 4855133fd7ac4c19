"""The averages of F over the inputs, which close the equations of motion (45).

By Stein's lemma the paper's averages are ⟨σxF⟩ = R·d + m and ⟨σyF⟩ = V·d + R·⟨σxF⟩, with V = Q − R² and

    m = (1 − 2·flip)·λ·√(2/π)·⟨F⟩ on the teacher's decision boundary,   d = ⟨∂F/∂z⟩,   c = ⟨F²⟩,

where λ = 1/√(1 + field_noise²). These three cancel neither as ρ → 0 nor as ρ → 1.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from thermolearn.core.jit import jit
from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.compiled import compiled, modulation
from thermolearn.learning.teacher import PERFECT, Teacher
from thermolearn.models.online.theory.knots import FINE_STOPS, coarse_stops, find_knots

QUADRATURE, HEBBIAN, PERCEPTRON, ADATRON = range(4)
_CLOSED_FORMS = {"hebbian": HEBBIAN, "perceptron": PERCEPTRON, "adatron": ADATRON}
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(16)
_REACH = 9.0  # standard deviations
_ROOT_2PI = math.sqrt(2 * math.pi)
_NOTHING = np.zeros(0)


class Lesson(NamedTuple):
    """An algorithm and its teacher, for compiled code. `knots` is empty if F reads Q."""

    method: int
    address: int
    constants: np.ndarray
    knots: np.ndarray
    teacher: Teacher


@lru_cache(maxsize=256)
def _method(algorithm: Algorithm) -> tuple[int, int, np.ndarray, np.ndarray]:
    if algorithm.builtin:
        return _CLOSED_FORMS[algorithm.builtin], 0, _NOTHING, _NOTHING
    address, constants = compiled(algorithm)
    knots = _NOTHING if algorithm.reads_Q else find_knots(address, constants, 1.0, FINE_STOPS)
    return QUADRATURE, address, constants, knots


def lesson_of(algorithm: Algorithm, teacher: Teacher = PERFECT) -> Lesson:
    return Lesson(*_method(algorithm), Teacher._make(map(float, teacher)))


def paper_averages(lesson: Lesson, Q: float, R: float) -> tuple[float, float, float]:
    """⟨σxF⟩, ⟨σyF⟩ and ⟨F²⟩, as they stand in eq. (45)."""
    V = Q - R**2
    m, d, c = averages(lesson, Q, R / math.sqrt(Q), math.sqrt(V / Q))
    xF = R * d + m
    return xF, V * d + R * xF, c


@jit
def averages(lesson: Lesson, Q: float, rho: float, sine: float) -> tuple[float, float, float]:
    """(m, d, c) at overlap ρ; `sine` is √(1 − ρ²). Eqs. (92)–(99), with √(2/π) in (92) and (93)."""
    flip, noise = lesson.teacher.flip, lesson.teacher.field_noise
    clarity = 1 / math.sqrt(1 + noise**2)
    r, s = clarity * rho, clarity * math.sqrt(noise**2 + sine**2)
    signal = (1 - 2 * flip) * clarity * 2 / _ROOT_2PI
    if lesson.method == HEBBIAN:
        return signal, 0.0, 1.0
    if lesson.method == QUADRATURE:
        boundary, moment, square = _integrals(lesson, Q, r, s)
        return signal * boundary, (moment - signal * rho * boundary) / math.sqrt(Q), square
    angle = math.atan2(s, r)
    wrong = flip + (1 - 2 * flip) * angle / math.pi
    if lesson.method == PERCEPTRON:
        return signal / 2, -1 / (_ROOT_2PI * math.sqrt(Q)), wrong
    x = angle * angle
    segment = (
        angle - r * s if angle > 0.03 else angle * x * (2 / 3 - x * (2 / 15 - x * (4 / 315 - x * 2 / 2835)))
    )
    return signal * math.sqrt(Q) * s / _ROOT_2PI, -wrong, Q * (flip + (1 - 2 * flip) * segment / math.pi)


@jit
def _density(u: float, r: float, s: float, flip: float) -> float:
    """P(u) of u = z/√Q, where r is the student's correlation with the noisy teacher and s = √(1 − r²)."""
    agrees = math.erfc(-r * u / (s * math.sqrt(2.0))) / 2
    return 2 * math.exp(-u * u / 2) / _ROOT_2PI * (flip + (1 - 2 * flip) * agrees)


@jit
def _integrals(lesson: Lesson, Q: float, r: float, s: float) -> tuple[float, float, float]:
    """⟨F⟩ on the boundary, ⟨uF⟩ and ⟨F²⟩, on panels that follow F and the widths 1 and s of the densities.

    They are NaN if F is not resolved, or grows too fast to be negligible at the ends.
    """
    width, address, constants = math.sqrt(Q), lesson.address, lesson.constants
    if not 0 < width < math.inf:
        return math.nan, math.nan, math.nan
    knots = lesson.knots if lesson.knots.size else find_knots(address, constants, Q, coarse_stops(Q, _REACH))
    if min(-knots[0], knots[-1]) < _REACH * width:
        return math.nan, math.nan, math.nan
    narrow = s if s < 0.8 else 1.0
    marks = (-1.0, -0.5, -narrow, -narrow / 2, 0.0, narrow / 2, narrow, 0.5, 1.0)
    boundary = moment = square = 0.0
    left, i = -_REACH, 0
    while left < _REACH:
        while knots[i] / width <= left and i < knots.size - 1:
            i += 1
        right = knots[i] / width if knots[i] / width > left else _REACH
        for mark in marks:
            if left < mark * _REACH < right:
                right = mark * _REACH
        for j in range(_NODES.size):
            u, weight = left + (right - left) * (1 + _NODES[j]) / 2, (right - left) * _WEIGHTS[j] / 2
            F = modulation(address, constants, width * u, Q)
            if F != 0:
                share = weight * _density(u, r, s, lesson.teacher.flip) * F
                moment, square = moment + share * u, square + share * F
                boundary += weight * math.exp(-((u / s) ** 2) / 2) * F
        left = right
    for u in (-_REACH, _REACH):
        if (
            _density(u, r, s, lesson.teacher.flip) * modulation(address, constants, width * u, Q) ** 2
            > 1e-9 * square
        ):
            return math.nan, math.nan, math.nan
    return boundary / (s * _ROOT_2PI), moment, square
