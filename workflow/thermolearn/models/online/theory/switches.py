"""Find the breaks in Q: the values at which an algorithm's averages jump, kink or step steeply.

A formula's text gives those of its parts that read Q alone. A Python function has no text, and a part in both
z and Q need not show in the averages at all. For these two, polynomials of degree 16 are fitted to the
averages over ln Q, on panels that are halved until they fit. A break lies where the panels become narrow.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from thermolearn.core.jit import jit
from thermolearn.learning import formula
from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.breaks import breaks_in_Q
from thermolearn.learning.compiled import compiled, modulation
from thermolearn.learning.knots import NODES, TAIL
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory.averages import averages_at, compile_algorithm
from thermolearn.models.online.theory.nullcline import Q_INFINITE

PAST_BREAK = 1e-13  # in ln Q: beyond a break by more than rounding

# The first panels, in ln Q. Their ends avoid round values of Q, at which a break is likely.
_EDGES = np.r_[np.arange(-47, -11, 4), np.arange(-11, 18), np.arange(18, 71, 4)] + 0.0137
_TOLERANCE = 1e-8  # of a fit, a hundred times that of the quadrature
_NEARBY = 4.0  # in ln Q: a fit's error is weighed against the largest averages within this distance
_NARROW = 0.3  # averages that no panel this wide fits are steep
_SAME_BREAK = 1e-9  # this close to a root singularity, rounding alone makes fits fail
_END_OF_DOMAIN = 1e-3  # the place where F ceases to be finite is found to within this
_MAX_PANELS = 64  # that fail in one round; each break makes one or two
_RHO, _SINE = 0.6, 0.8  # any overlap would show a break
# A window in Q could lie between a panel's nodes. So F is first followed along lines of constant z/√Q, and
# panels end wherever it turns on one: by the text of a formula, or on a fine grid for a Python function.
_FIELDS = (-2.1, -0.9, -0.2, 0.3, 1.1, 1.9)
_FINE_LOG_Q = np.arange(-14, 18, 5e-4)
_MAX_TURNS = 40  # on one line; an F with more is rough enough for the panels to notice


class Switches(NamedTuple):
    log_Q: np.ndarray  # rising
    are_all: bool  # false if the averages are so rough that the search was given up


class _Narrow(NamedTuple):
    """A narrow panel that did not fit, and the place and size of its steepest slope."""

    low: float
    high: float
    place: float
    slope: float


def log_breaks(algorithm: Algorithm) -> np.ndarray:
    """The rising values of ln Q at which the algorithm switches."""
    return switches(algorithm).log_Q


@lru_cache(maxsize=256)
def switches(algorithm: Algorithm) -> Switches:
    if not algorithm.reads_Q:
        return Switches(np.zeros(0), True)
    if algorithm.function is not None:
        lines = [_turns_of_function(algorithm, u) for u in _FIELDS]
        return _by_fitting(algorithm, np.zeros(0), np.concatenate(lines))
    written = np.log(breaks_in_Q(algorithm.tree, Q_INFINITE))
    if not formula.mixes_z_and_Q(algorithm.tree) or formula.degree(algorithm.tree) is not None:
        return Switches(written, True)
    lines = [breaks_in_Q(formula.at_field(algorithm.tree, u), Q_INFINITE) for u in _FIELDS]
    turns = np.log(np.concatenate(lines))
    return _by_fitting(algorithm, written, np.setdiff1d(turns, written))


@jit
def _along_line(address: int, constants: np.ndarray, u: float, Q: np.ndarray, F: np.ndarray) -> None:
    for i in range(Q.size):
        F[i] = modulation(address, constants, u * math.sqrt(Q[i]), Q[i])


def _turns_of_function(algorithm: Algorithm, u: float) -> np.ndarray:
    """The points of the fine grid at which F(u√Q, Q) jumps or has an extremum."""
    F = np.empty(_FINE_LOG_Q.size)
    _along_line(*compiled(algorithm), u, np.exp(_FINE_LOG_Q), F)
    with np.errstate(invalid="ignore", over="ignore"):
        rise = np.diff(F)
        turn = np.abs(np.diff(rise)) - (np.abs(rise[:-1]) + np.abs(rise[1:])) / 2
        return _FINE_LOG_Q[1:-1][turn > _TOLERANCE * np.abs(F[1:-1])][:_MAX_TURNS]


def _by_fitting(algorithm: Algorithm, known: np.ndarray, turns: np.ndarray) -> Switches:
    """The `known` breaks, and any others. The first panels end at the `turns`, and just beside the known."""
    model = compile_algorithm(Setup(algorithm, 1.0, 1.0))

    def sizes_of_F(log_Q: np.ndarray) -> np.ndarray:
        """The three averages along a new first axis, each in the units of F."""
        m, d, c = averages_at(model, np.exp(log_Q), _RHO, _SINE)
        return np.array([m, d * np.exp(log_Q / 2), np.sqrt(c)])

    edges = np.unique(np.r_[_EDGES, turns, known - PAST_BREAK, known + PAST_BREAK])
    is_beside = np.searchsorted(known, edges[:-1]) == np.searchsorted(known, edges[1:])
    low, high = edges[:-1][is_beside], edges[1:][is_beside]
    is_nearby = np.abs(edges - (low + high)[:, None] / 2) <= _NEARBY + (high - low)[:, None] / 2
    size = np.where(is_nearby, np.nan_to_num(sizes_of_F(edges)[2]), 0.0).max(axis=1)
    narrow: list[_Narrow] = []
    while low.size:
        nodes, width = low[:, None] + (high - low)[:, None] * NODES, high - low
        values = sizes_of_F(nodes)
        size, is_finite = np.fmax(size, values[2].max(axis=1)), np.isfinite(values[2])
        fails = np.abs(values @ TAIL.T).sum(axis=(0, 2)) > _TOLERANCE * size
        for i in np.flatnonzero(fails & (width < _NARROW)):
            slopes = np.abs(np.diff(values[:, i])).sum(axis=0) / np.diff(NODES) / width[i]
            steepest = slopes.argmax()
            narrow.append(_Narrow(low[i], high[i], nodes[i, steepest : steepest + 2].mean(), slopes.max()))
        if fails.sum() > _MAX_PANELS:
            return Switches(np.union1d(known, _places(narrow, known)), False)
        ends_within = is_finite.any(axis=1) & ~is_finite.all(axis=1) & (width > _END_OF_DOMAIN)
        halved = (fails & (width > PAST_BREAK / 2)) | ends_within
        low, middle, high = low[halved], (low + high)[halved] / 2, high[halved]
        low, high, size = np.r_[low, middle], np.r_[middle, high], np.tile(size[halved], 2)
    return Switches(np.union1d(known, _places(narrow, known)), True)


def _places(narrow: list[_Narrow], known: np.ndarray) -> list[float]:
    """The breaks that the panels mark, beyond the `known` ones.

    The narrowest panels come first, since they locate a break best. Wider ones beside it mark the same break.
    """
    places: list[float] = []
    for panel in sorted(narrow, key=lambda one: one.high - one.low):
        reach = 2 * (panel.high - panel.low) + _SAME_BREAK
        if not any(panel.low - reach <= place <= panel.high + reach for place in (*known, *places)):
            beside = [one for one in narrow if panel.low - reach <= one.place <= panel.high + reach]
            places.append(max(beside, key=lambda one: one.slope).place)
    return places
