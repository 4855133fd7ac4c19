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
from thermolearn.learning.compiled import compiled
from thermolearn.learning.knots import FINE_STOPS, find_knots
from thermolearn.learning.teacher import PERFECT, Teacher
from thermolearn.models.online.theory.quadrature import integrals, link

QUADRATURE, HEBBIAN, PERCEPTRON, ADATRON = range(4)
_CLOSED_FORMS = {"hebbian": HEBBIAN, "perceptron": PERCEPTRON, "adatron": ADATRON}
_ROOT_2PI = math.sqrt(2 * math.pi)
_NOTHING = np.zeros(0)


class Lesson(NamedTuple):
    """An algorithm and its teacher for compiled code, from `lesson_of`. `knots` is empty if F reads Q."""

    method: int
    address: int
    constants: np.ndarray
    knots: np.ndarray
    teacher: Teacher


@lru_cache(maxsize=256)
def _method(algorithm: Algorithm, brief: bool) -> tuple[int, int, np.ndarray, np.ndarray]:
    if algorithm.builtin:
        return _CLOSED_FORMS[algorithm.builtin], 0, _NOTHING, _NOTHING
    link()
    address, constants = compiled(algorithm)
    knots = _NOTHING if brief or algorithm.reads_Q else find_knots(address, constants, 1.0, FINE_STOPS)
    return QUADRATURE, address, constants, knots


def lesson_of(algorithm: Algorithm, teacher: Teacher = PERFECT, brief: bool = False) -> Lesson:
    """A `brief` lesson is for a few averages only: each finds its own knots, which spares the fine fit."""
    return Lesson(*_method(algorithm, brief), Teacher._make(map(float, teacher)))


def paper_averages(lesson: Lesson, Q: float, R: float) -> tuple[float, float, float]:
    """⟨σxF⟩, ⟨σyF⟩ and ⟨F²⟩, as they stand in eq. (45)."""
    V = Q - R**2
    m, d, c = averages(lesson, Q, R / math.sqrt(Q), math.sqrt(V / Q))
    xF = R * d + m
    return xF, V * d + R * xF, c


@jit
def averages(lesson: Lesson, Q: float, rho: float, sine: float) -> tuple[float, float, float]:
    """(m, d, c) at overlap ρ; `sine` is √(1 − ρ²)."""
    flip, noise = lesson.teacher.flip, lesson.teacher.field_noise
    clarity = 1 / math.sqrt(1 + noise**2)  # λ
    # The cosine and sine of the angle between the student's field and the teacher's noisy one.
    r, s = clarity * rho, clarity * math.sqrt(noise**2 + sine**2)
    signal = (1 - 2 * flip) * clarity * 2 / _ROOT_2PI  # m where F is 1 on the whole boundary
    if lesson.method == HEBBIAN:  # eqs. (92) and (93), with √(2/π) for the printed 2/π
        return signal, 0.0, 1.0
    if lesson.method == QUADRATURE:
        boundary, moment, square = integrals((lesson.address, lesson.constants, lesson.knots, Q, r, s, flip))
        return signal * boundary, (moment - signal * rho * boundary) / math.sqrt(Q), square
    angle = math.atan2(s, r)
    wrong = flip + (1 - 2 * flip) * angle / math.pi  # the share of labels that the student disputes
    if lesson.method == PERCEPTRON:  # eqs. (94) to (96)
        return signal / 2, -1 / (_ROOT_2PI * math.sqrt(Q)), wrong
    # AdaTron, eqs. (97) to (99). At a small angle, angle − cos·sin cancels and its series takes over.
    x = angle * angle
    segment = (
        angle - r * s if angle > 0.03 else angle * x * (2 / 3 - x * (2 / 15 - x * (4 / 315 - x * 2 / 2835)))
    )
    return signal * math.sqrt(Q) * s / _ROOT_2PI, -wrong, Q * (flip + (1 - 2 * flip) * segment / math.pi)
