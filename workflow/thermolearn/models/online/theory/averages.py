"""The averages of F over the inputs, which close the equations of motion (45).

They are in closed form for the three named algorithms, and by Gauss–Legendre quadrature for any other.
By Stein's lemma the paper's averages are ⟨σxF⟩ = R·d + m and ⟨σyF⟩ = V·d + R·⟨σxF⟩, with V = Q − R² and

    m = (1 − 2·flip)·λ·√(2/π)·⟨F⟩ on the teacher's decision boundary,   d = ⟨∂F/∂z⟩,   c = ⟨F²⟩,

where λ = 1/√(1 + field_noise²). These three keep their digits both as ρ → 0 and as ρ → 1.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numba
import numpy as np

from thermolearn.core.jit import direct, entry
from thermolearn.learning import formula
from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.compiled import compiled, modulation
from thermolearn.learning.knots import FINE_STOPS, find_knots, knots_at
from thermolearn.learning.teacher import PERFECT, Teacher
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory.quadrature import MAX_RANGE, NO_SERIES, integrals, link, tabulated

# SUPPLIED averages are another model's: the function at `address` takes u = R/√V and Q, and writes m, d and c
# into `constants`. Such a model must have a single fixed point.
QUADRATURE, HEBBIAN, PERCEPTRON, ADATRON, SUPPLIED = range(5)
_CLOSED_FORMS = {"hebbian": HEBBIAN, "perceptron": PERCEPTRON, "adatron": ADATRON}
_ROOT_2PI = math.sqrt(2 * math.pi)
_EMPTY = np.zeros(0)
# Below this angle, angle − cos·sin loses three digits, and four terms of its series are exact to rounding.
_SMALL_ANGLE = 0.03


class CompiledAlgorithm(NamedTuple):
    """An algorithm with the teacher and the batches that it learns from, in the form that Numba takes."""

    method: int  # which closed form, QUADRATURE or SUPPLIED
    address: int  # of a formula's compiled F
    constants: np.ndarray  # of that formula
    knots: np.ndarray  # the z between which F is smooth; if empty, each average finds them for its own Q
    # If F reads Q and F(az, a²Q) = aᵖ·F(z, Q), this is p, and all integrals and knots are those of Q = 1.
    degree: float  # NaN for any other F
    series: np.ndarray  # which interpolate those integrals; empty for any other F
    teacher: Teacher
    batch_size: float


COMPILED_ALGORITHM = numba.typeof(
    CompiledAlgorithm(0, 0, _EMPTY, _EMPTY, 0.0, NO_SERIES, Teacher._make(map(float, PERFECT)), 1.0)
)


def compile_algorithm(setup: Setup, *, reuse_knots: bool = True) -> CompiledAlgorithm:
    """Finding knots that hold for every Q is slow. For a few averages only, pass reuse_knots=False."""
    teacher = Teacher._make(map(float, setup.teacher))
    of_F = _compiled_modulation(setup.algorithm, reuse_knots)
    is_scaled = reuse_knots and not math.isnan(of_F[-1])
    series = _series(setup.algorithm, teacher.flip) if is_scaled else NO_SERIES
    return CompiledAlgorithm(*of_F, series, teacher, float(setup.batch_size))


@lru_cache(maxsize=256)
def _series(algorithm: Algorithm, flip: float) -> np.ndarray:
    _, address, constants, knots, _ = _compiled_modulation(algorithm, True)
    return tabulated(address, constants, knots, flip)


@lru_cache(maxsize=256)
def _compiled_modulation(
    algorithm: Algorithm, reuse_knots: bool
) -> tuple[int, int, np.ndarray, np.ndarray, float]:
    if algorithm.builtin:
        return _CLOSED_FORMS[algorithm.builtin], 0, _EMPTY, _EMPTY, math.nan
    link()
    address, constants = compiled(algorithm)
    degree = formula.degree(algorithm.tree) if algorithm.reads_Q and not algorithm.function else None
    has_fixed_knots = reuse_knots and (degree is not None or not algorithm.reads_Q)
    knots = find_knots(address, constants, 1.0, FINE_STOPS) if has_fixed_knots else _EMPTY
    return QUADRATURE, address, constants, knots, math.nan if degree is None else degree


def averages_at(algorithm: CompiledAlgorithm, Q: Any, rho: Any, sine: Any) -> np.ndarray:
    """`averages` on arrays, with m, d and c along a new first axis. A run of equal Q shares its knots."""
    at, points = direct(averages, algorithm, 1.0, 0.0, 1.0), np.broadcast(Q, rho, sine)
    knots_move = algorithm.method == QUADRATURE and not algorithm.knots.size and math.isnan(algorithm.degree)
    found, here, last_Q = [], algorithm, math.nan
    for point in points:
        if knots_move and point[0] != last_Q and 0 < point[0] < math.inf:
            last_Q = point[0]
            here = algorithm._replace(
                knots=knots_at(algorithm.address, algorithm.constants, last_Q, MAX_RANGE)
            )
        found.append(at(here, *point))
    return np.array(found).T.reshape(3, *points.shape)


def paper_averages(algorithm: CompiledAlgorithm, Q: float, R: float) -> tuple[float, float, float]:
    """⟨σxF⟩, ⟨σyF⟩ and ⟨F²⟩, as they stand in eq. (45)."""
    V = Q - R**2
    m, d, c = averages(algorithm, Q, R / math.sqrt(Q), math.sqrt(V / Q))
    xF = R * d + m
    return xF, V * d + R * xF, c


@entry
def averages(algorithm: CompiledAlgorithm, Q: float, rho: float, sine: float) -> tuple[float, float, float]:
    """(m, d, c) at the overlap ρ; `sine` is √(1 − ρ²)."""
    if algorithm.method == SUPPLIED:
        modulation(algorithm.address, algorithm.constants, rho / sine, Q)
        return algorithm.constants[0], algorithm.constants[1], algorithm.constants[2]
    flip, noise = algorithm.teacher.flip, algorithm.teacher.field_noise
    lam = 1 / math.sqrt(1 + noise**2)
    # The cosine and sine of the angle between the student's field and the teacher's noisy one.
    r, s = lam * rho, lam * math.sqrt(noise**2 + sine**2)
    m_hebbian = (1 - 2 * flip) * lam * 2 / _ROOT_2PI
    if algorithm.method == HEBBIAN:  # eqs. (92) and (93), with √(2/π) for the printed 2/π
        return m_hebbian, 0.0, 1.0
    if algorithm.method == QUADRATURE:
        at_Q, size = (Q, 1.0) if math.isnan(algorithm.degree) else (1.0, Q ** (algorithm.degree / 2))
        arguments = (
            algorithm.address,
            algorithm.constants,
            algorithm.knots,
            algorithm.series,
            at_Q,
            r,
            s,
            flip,
        )
        boundary, moment, square = integrals(arguments)
        boundary, moment, square = size * boundary, size * moment, size * size * square
        return m_hebbian * boundary, (moment - m_hebbian * rho * boundary) / math.sqrt(Q), square
    angle = math.atan2(s, r)
    mistakes = flip + (1 - 2 * flip) * angle / math.pi  # the share of labels that the student gets wrong
    if algorithm.method == PERCEPTRON:  # eqs. (94) to (96)
        return m_hebbian / 2, -1 / (_ROOT_2PI * math.sqrt(Q)), mistakes
    # AdaTron, eqs. (97) to (99).
    x = angle * angle
    series = angle * x * (2 / 3 - x * (2 / 15 - x * (4 / 315 - x * 2 / 2835)))
    difference = angle - r * s if angle > _SMALL_ANGLE else series
    m = m_hebbian * math.sqrt(Q) * s / _ROOT_2PI
    return m, -mistakes, Q * (flip + (1 - 2 * flip) * difference / math.pi)
