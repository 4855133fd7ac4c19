"""Where a formula jumps, kinks or turns sharply, from its syntax tree.

A break is a zero of the argument of a switch: a comparison, min, max, abs or sign, but also a root, power,
divisor, logarithm or sigmoid. Interval arithmetic bounds each step of the formula's tape, and its slope, on a
stretch of z. A stretch is cut until no such argument can change its sign within it, so no break is passed
over, however close to the next it lies. The bounds hold up to the rounding of the formula itself.
"""

import math

import numpy as np

from thermolearn.core.jit import jit
from thermolearn.learning import formula, tape
from thermolearn.learning.algorithm import Algorithm
from thermolearn.learning.compiled import erfcx, with_tape

Q_IS_Z_SQUARED = -1.0  # in place of Q, for a single weight

# What is known of a step on a stretch: its values at three points, its bounds, and those of its slope.
_START, _INSIDE, _END, _LOW, _HIGH, _LEAST_SLOPE, _MOST_SLOPE = range(7)
_GOLDEN = (3 - math.sqrt(5)) / 2
_CLEAR = -1
_ROUNDING = 4e-16
_SMALLEST = 1e-40  # a break closer to z = 0 is at 0
_MOST_BREAKS = 500  # on one side
_MOST_STRETCHES = 50_000
_DEEPEST = 600
_TWO_BY_ROOT_PI = 2 / math.sqrt(math.pi)

Bounds = tuple[float, float]


@jit
def _product(a: float, b: float, c: float, d: float) -> Bounds:
    """[a, b]·[c, d], in either order of the ends, and with 0·∞ = 0."""
    low, high = math.inf, -math.inf
    for x in (a, b):
        for y in (c, d):
            corner = 0.0 if x == 0 or y == 0 else x * y
            if math.isnan(corner):
                return -math.inf, math.inf
            low, high = min(low, corner), max(high, corner)
    return low, high


@jit
def _function(operation: int, x: float, power: float) -> tuple[float, float]:
    """A smooth function's value and slope."""
    if operation == tape.POWER:
        return x**power, (power * x ** (power - 1) if power else 0.0)
    if operation == tape.EXP:
        return math.exp(x), math.exp(x)
    if operation == tape.LOG:
        return math.log(x), 1 / x
    if operation == tape.TANH:
        return math.tanh(x), 1 / math.cosh(x) ** 2
    if operation == tape.ERFCX:
        value = erfcx(x)
        return value, (2 * x * value - _TWO_BY_ROOT_PI if x < 1e4 else -value / x)
    bell = _TWO_BY_ROOT_PI * math.exp(-x * x)
    return (math.erf(x), bell) if operation == tape.ERF else (math.erfc(x), -bell)


@jit
def _set_constant(row: np.ndarray, value: float) -> None:
    for column in range(_LEAST_SLOPE):
        row[column] = value
    row[_LEAST_SLOPE] = row[_MOST_SLOPE] = 0.0


@jit
def _arithmetic(operation: int, x: np.ndarray, y: np.ndarray, row: np.ndarray) -> None:
    if operation == tape.MULTIPLY:
        for point in range(_LOW):
            row[point] = x[point] * y[point]
        row[_LOW], row[_HIGH] = _product(x[_LOW], x[_HIGH], y[_LOW], y[_HIGH])
        first = _product(x[_LEAST_SLOPE], x[_MOST_SLOPE], y[_LOW], y[_HIGH])
        second = _product(x[_LOW], x[_HIGH], y[_LEAST_SLOPE], y[_MOST_SLOPE])
        row[_LEAST_SLOPE], row[_MOST_SLOPE] = first[0] + second[0], first[1] + second[1]
    elif operation == tape.ADD:
        for column in range(row.size):
            row[column] = x[column] + y[column]
    else:
        same = True
        for point in range(_LOW):
            row[point] = x[point] - y[point]
            same &= abs(row[point]) < 2 * _ROUNDING * abs(x[point]) or x[point] == y[point]
        for low in (_LOW, _LEAST_SLOPE):
            row[low], row[low + 1] = x[low] - y[low + 1], x[low + 1] - y[low]
        # Two ways to write one function, as z and √(z²): no bounds would ever tell them apart.
        level = not (row[_LEAST_SLOPE] > 0 or row[_MOST_SLOPE] < 0)
        if same and level and x[_INSIDE] != 0 and row[_LOW] < 0 < row[_HIGH]:
            _set_constant(row, 0.0)


@jit
def _smooth(operation: int, x: np.ndarray, power: float, row: np.ndarray) -> None:
    for point in range(_LOW):
        row[point] = _function(operation, x[point], power)[0]
    # A zero takes the sign of the stretch's values, which matters to 1/x.
    at_low, slope_at_low = _function(operation, x[_LOW] if x[_LOW] else 0.0, power)
    at_high, slope_at_high = _function(operation, x[_HIGH] if x[_HIGH] or not x[_LOW] else -0.0, power)
    row[_LOW], row[_HIGH] = _product(at_low, at_high, 1.0, 1.0)
    row[_LEAST_SLOPE], row[_MOST_SLOPE] = _product(
        slope_at_low, slope_at_high, x[_LEAST_SLOPE], x[_MOST_SLOPE]
    )


@jit
def _tighten(row: np.ndarray, length: float) -> None:
    """Narrow the bounds by the mean value theorem. A step that is nowhere defined gets NaN."""
    start, end, least, most = row[_START], row[_END], row[_LEAST_SLOPE], row[_MOST_SLOPE]
    if math.isnan(start) and math.isnan(row[_INSIDE]) and math.isnan(end):
        _set_constant(row, math.nan)
        return
    low = -math.inf if math.isnan(row[_LOW]) else row[_LOW]
    high = math.inf if math.isnan(row[_HIGH]) else row[_HIGH]
    if math.isfinite(start - end) and not math.isnan(least + most):
        overshoot = max(0.0, min(-least, most)) * length
        low, high = max(low, min(start, end) - overshoot), min(high, max(start, end) + overshoot)
    row[_LOW], row[_HIGH] = low, high


@jit
def _examine(
    steps: np.ndarray, Q: float, side: float, a: float, b: float, known: np.ndarray, signs: np.ndarray
) -> int:
    """Fill `known` and the switches' `signs` for a ≤ side·z ≤ b.

    The result is the place of the first argument that may change its sign there, or _CLEAR.
    """
    for i in range(known.shape[0]):
        at = tape.STEP_SIZE * i
        operation, first, row = int(steps[at]), int(steps[at + 1]), known[i]
        x, y = known[first], known[int(steps[at + 2])]
        if operation >= tape.FIRST_SWITCH:
            if x[_LOW] < 0 < x[_HIGH]:
                return first
            signs[i] = 1 if x[_HIGH] > 0 else -1 if x[_LOW] < 0 else 0
        if operation == tape.NUMBER or (operation == tape.NORM and Q != Q_IS_Z_SQUARED):
            _set_constant(row, steps[at + 3] if operation == tape.NUMBER else Q)
        elif operation <= tape.NORM:
            for point in range(_LOW):
                distance = b if point == _END else a + point * _GOLDEN * (b - a)
                row[point] = side * distance if operation == tape.FIELD else distance * distance
            row[_LOW], row[_HIGH] = min(row[_START], row[_END]), max(row[_START], row[_END])
            row[_LEAST_SLOPE], row[_MOST_SLOPE] = (side, side) if operation == tape.FIELD else (2 * a, 2 * b)
        elif operation <= tape.MULTIPLY:
            _arithmetic(operation, x, y, row)
        elif operation < tape.SIGN:
            _smooth(operation, x, y[_INSIDE], row)
        elif operation == tape.SIGN:
            _set_constant(row, math.nan if math.isnan(x[_LOW]) else signs[i])
        elif operation <= tape.NOT_BELOW:
            _set_constant(row, 1.0 if x[_HIGH] > 0 or (operation == tape.NOT_BELOW and x[_LOW] >= 0) else 0.0)
        else:  # x is the difference of the two candidates
            wins = 1 if (signs[i] > 0) == (operation == tape.LARGER) else 2
            chosen = int(steps[tape.STEP_SIZE * first + wins])
            for column in range(row.size):
                row[column] = known[chosen, column]
        _tighten(row, b - a)
    return _CLEAR


@jit
def _cut(argument: np.ndarray, a: float, b: float) -> float:
    """Where to cut a stretch: just beside the zero of a nearly straight argument, or else in the middle."""
    start, end = argument[_START], argument[_END]
    bend = abs(argument[_MOST_SLOPE] / argument[_LEAST_SLOPE] - 1)
    if bend < 0.3 and (start < 0) != (end < 0):
        zero = a + (b - a) * (start / (start - end))
        margin = 2 * bend * min(zero - a, b - zero) + _ROUNDING / 2 * zero
        cut = zero + margin if zero - a < b - zero else zero - margin
        if a < cut < b:
            return cut
    return (a + b) / 2 if b < 4 * a else math.sqrt(max(a, b / 256) * b)


@jit
def breaks_on_side(constants: np.ndarray, Q: float, side: float, reach: float) -> np.ndarray:
    """The rising distances from 0 of the breaks on one `side` (±1), followed by the distance examined.

    That is `reach`, unless the breaks are too many or cannot be told apart. `constants` are those of
    `compiled`. A Python function has no tape, and so no breaks.
    """
    size = int(constants[-1])
    steps, length = constants[constants.size - 1 - size : constants.size - 1], size // tape.STEP_SIZE
    known, signs, before = np.empty((length, _MOST_SLOPE + 1)), np.empty(length), np.empty(length)
    found, ends = np.empty(_MOST_BREAKS + 1), np.empty(_DEEPEST)
    a, cleared, count, depth, ends[0] = 0.0, 0.0, 0, 0, reach
    for _ in range(_MOST_STRETCHES):
        b = ends[depth]
        doubtful = _examine(steps, Q, side, a, b, known, signs)
        if doubtful != _CLEAR and b - a > 2 * _ROUNDING * b + _SMALLEST:
            depth += 1
            ends[depth] = _cut(known[doubtful], a, b)
        else:
            if doubtful == _CLEAR:
                switched = False
                for i in range(length):
                    switched |= steps[tape.STEP_SIZE * i] >= tape.FIRST_SWITCH and signs[i] != before[i]
                    before[i] = signs[i]
                if switched and cleared and (not count or a > found[count - 1] * (1 + 8 * _ROUNDING)):
                    found[count] = (cleared + a) / 2
                    count += 1
                cleared = b
            a, depth = b, depth - 1
        if depth < 0 or depth == _DEEPEST - 1 or count == _MOST_BREAKS:
            break
    found[count] = a
    return found[: count + 1]


@jit
def both_sides(below: np.ndarray, above: np.ndarray) -> np.ndarray:
    """Distances on the two sides as rising values of z, with 0 between them."""
    z = np.empty(below.size + 1 + above.size)
    for i in range(below.size):
        z[below.size - 1 - i] = -below[i]
    z[below.size] = 0.0
    for i in range(above.size):
        z[below.size + 1 + i] = above[i]
    return z


@jit
def find_breaks(constants: np.ndarray, Q: float, reach: float) -> np.ndarray:
    """Rising values of z, with 0, between which a formula is analytic. The ends bound the search."""
    return both_sides(breaks_on_side(constants, Q, -1.0, reach), breaks_on_side(constants, Q, 1.0, reach))


def breaks_in_Q(algorithm: Algorithm, reach: float) -> np.ndarray:
    """The rising values of Q at which a formula switches for all z at once, so that its averages do too."""
    parts = [] if algorithm.function else formula.parts_in_Q(algorithm.tree)
    tapes = (with_tape(np.zeros(0), tape.record(part, "Q")) for part in parts)
    return np.unique([Q for one in tapes for Q in breaks_on_side(one, 1.0, 1.0, reach)[:-1]])
