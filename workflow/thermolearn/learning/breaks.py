"""Find the values of z at which a formula jumps, kinks or turns sharply, by interval arithmetic.

A break is a zero of the argument of a switch: a comparison, min, max, abs or sign, but also a root, power,
divisor, logarithm or sigmoid. On an interval of z, each of the formula's instructions gets bounds on its
value and on its slope. An interval is split until no switch's argument can change its sign within it. So no
break is passed over, however close to the next it lies. The bounds hold up to the formula's own rounding.
"""

import ast
import math

import numpy as np

from thermolearn.core.jit import inner, jit
from thermolearn.learning import formula
from thermolearn.learning import instructions as op
from thermolearn.learning.compiled import erfcx, pack_constants

Q_IS_Z_SQUARED = -1.0  # passed in place of Q for a single weight, whose Q is z²

# The columns of a `row`, which encloses one instruction on an interval: its values at the start, at a point
# inside and at the end, the bounds on its value, and the bounds on its slope.
_START, _INSIDE, _END, _LOW, _HIGH, _LOW_SLOPE, _HIGH_SLOPE = range(7)
# The point inside lies at the golden section, where a formula with round numbers is unlikely to have a zero.
_GOLDEN = (3 - math.sqrt(5)) / 2
_NO_SIGN_CHANGE = -1
_ROUNDING = 4e-16  # the relative error of a few operations in double precision
_SMALLEST_Z = 1e-40  # a break closer than this to z = 0 counts as lying at 0
# These limits, for each side of 0, end the search on a formula whose breaks cannot be told apart.
_MAX_BREAKS = 500
_MAX_INTERVALS = 50_000
_MAX_DEPTH = 600
# If an argument's slope varies by less than this share, the secant finds its zero faster than bisection.
_NEARLY_LINEAR = 0.3
# Above this x the two terms in the slope of erfcx cancel to eight digits, and its asymptote is more precise.
_ERFCX_ASYMPTOTE = 1e4
_TWO_BY_ROOT_PI = 2 / math.sqrt(math.pi)

Bounds = tuple[float, float]


@inner
def _product(a: float, b: float, c: float, d: float) -> Bounds:
    """The product of the intervals [a, b] and [c, d], in either order of the ends, and with 0·∞ = 0."""
    low, high = math.inf, -math.inf
    for x in (a, b):
        for y in (c, d):
            corner = 0.0 if x == 0 or y == 0 else x * y
            if math.isnan(corner):
                return -math.inf, math.inf
            low, high = min(low, corner), max(high, corner)
    return low, high


@inner
def _value_and_slope(operation: int, x: float, power: float) -> tuple[float, float]:
    """A smooth function's value and slope."""
    if operation == op.POWER:
        if power == 2:  # squares and divisions are most of all powers, and pow takes ten times as long
            return x * x, 2 * x
        if power == -1:
            return 1 / x, -1 / (x * x)
        return x**power, (power * x ** (power - 1) if power else 0.0)
    if operation == op.EXP:
        return math.exp(x), math.exp(x)
    if operation == op.LOG:
        return math.log(x), 1 / x
    if operation == op.TANH:
        return math.tanh(x), 1 / math.cosh(x) ** 2
    if operation == op.ERFCX:
        value = erfcx(x)
        return value, (2 * x * value - _TWO_BY_ROOT_PI if x < _ERFCX_ASYMPTOTE else -value / x)
    erf_slope = _TWO_BY_ROOT_PI * math.exp(-x * x)
    return (math.erf(x), erf_slope) if operation == op.ERF else (math.erfc(x), -erf_slope)


@inner
def _set_constant(row: np.ndarray, value: float) -> None:
    for column in range(_LOW_SLOPE):
        row[column] = value
    row[_LOW_SLOPE] = row[_HIGH_SLOPE] = 0.0


@inner
def _enclose_arithmetic(operation: int, x: np.ndarray, y: np.ndarray, row: np.ndarray) -> None:
    """Fill `row` for the product, sum or difference of the rows x and y."""
    if operation == op.MULTIPLY:
        for point in range(_LOW):
            row[point] = x[point] * y[point]
        row[_LOW], row[_HIGH] = _product(x[_LOW], x[_HIGH], y[_LOW], y[_HIGH])
        first = _product(x[_LOW_SLOPE], x[_HIGH_SLOPE], y[_LOW], y[_HIGH])
        second = _product(x[_LOW], x[_HIGH], y[_LOW_SLOPE], y[_HIGH_SLOPE])
        row[_LOW_SLOPE], row[_HIGH_SLOPE] = first[0] + second[0], first[1] + second[1]
    elif operation == op.ADD:
        for column in range(row.size):
            row[column] = x[column] + y[column]
    else:
        same = True
        for point in range(_LOW):
            row[point] = x[point] - y[point]
            same &= abs(row[point]) < 2 * _ROUNDING * abs(x[point]) or x[point] == y[point]
        for low in (_LOW, _LOW_SLOPE):
            row[low], row[low + 1] = x[low] - y[low + 1], x[low + 1] - y[low]
        # x and y may be one function written in two ways, such as z and √(z²). The bounds on their
        # difference would then enclose 0 on every interval, however short, so it is taken to be 0.
        may_be_flat = not (row[_LOW_SLOPE] > 0 or row[_HIGH_SLOPE] < 0)
        if same and may_be_flat and x[_INSIDE] != 0 and row[_LOW] < 0 < row[_HIGH]:
            _set_constant(row, 0.0)


@inner
def _enclose_function(operation: int, x: np.ndarray, power: float, row: np.ndarray) -> None:
    """Fill `row` for a function of x. It and its slope are monotonic, so x's bounds give their bounds."""
    for point in range(_LOW):
        row[point] = _value_and_slope(operation, x[point], power)[0]
    # A bound of zero takes the sign of x's other values, which matters to 1/x.
    at_low, slope_at_low = _value_and_slope(operation, x[_LOW] if x[_LOW] else 0.0, power)
    at_high, slope_at_high = _value_and_slope(operation, x[_HIGH] if x[_HIGH] or not x[_LOW] else -0.0, power)
    row[_LOW], row[_HIGH] = _product(at_low, at_high, 1.0, 1.0)
    row[_LOW_SLOPE], row[_HIGH_SLOPE] = _product(slope_at_low, slope_at_high, x[_LOW_SLOPE], x[_HIGH_SLOPE])


@inner
def _tighten(row: np.ndarray, length: float) -> None:
    """Narrow the bounds by the mean value theorem. An instruction that is nowhere defined gets NaN."""
    start, end, least, most = row[_START], row[_END], row[_LOW_SLOPE], row[_HIGH_SLOPE]
    if math.isnan(start) and math.isnan(row[_INSIDE]) and math.isnan(end):
        _set_constant(row, math.nan)
        return
    low = -math.inf if math.isnan(row[_LOW]) else row[_LOW]
    high = math.inf if math.isnan(row[_HIGH]) else row[_HIGH]
    if math.isfinite(start - end) and not math.isnan(least + most):
        overshoot = max(0.0, min(-least, most)) * length
        low, high = max(low, min(start, end) - overshoot), min(high, max(start, end) + overshoot)
    row[_LOW], row[_HIGH] = low, high


@inner
def _enclose(
    instructions: np.ndarray,
    Q: float,
    side: float,
    a: float,
    b: float,
    enclosures: np.ndarray,
    signs: np.ndarray,
) -> int:
    """Fill `enclosures` and the switches' `signs` for a ≤ side·z ≤ b.

    The result is the index of the first switch's argument that may change its sign, or _NO_SIGN_CHANGE.
    """
    for i in range(enclosures.shape[0]):
        at = op.INSTRUCTION_SIZE * i
        operation, first, row = int(instructions[at]), int(instructions[at + 1]), enclosures[i]
        x, y = enclosures[first], enclosures[int(instructions[at + 2])]
        if operation >= op.FIRST_SWITCH:
            if x[_LOW] < 0 < x[_HIGH]:
                return first
            signs[i] = 1 if x[_HIGH] > 0 else -1 if x[_LOW] < 0 else 0
        if operation == op.NUMBER or (operation == op.NORM and Q != Q_IS_Z_SQUARED):
            _set_constant(row, instructions[at + 3] if operation == op.NUMBER else Q)
        elif operation <= op.NORM:
            for point in range(_LOW):
                distance = b if point == _END else a + point * _GOLDEN * (b - a)
                row[point] = side * distance if operation == op.FIELD else distance * distance
            row[_LOW], row[_HIGH] = min(row[_START], row[_END]), max(row[_START], row[_END])
            row[_LOW_SLOPE], row[_HIGH_SLOPE] = (side, side) if operation == op.FIELD else (2 * a, 2 * b)
        elif operation <= op.MULTIPLY:
            _enclose_arithmetic(operation, x, y, row)
        elif operation < op.SIGN:
            _enclose_function(operation, x, y[_INSIDE], row)
        elif operation == op.SIGN:
            _set_constant(row, math.nan if math.isnan(x[_LOW]) else signs[i])
        elif operation <= op.NOT_BELOW:
            _set_constant(row, 1.0 if x[_HIGH] > 0 or (operation == op.NOT_BELOW and x[_LOW] >= 0) else 0.0)
        else:  # for min and max, x is the difference of the two candidates
            operand = 1 if (signs[i] > 0) == (operation == op.LARGER) else 2
            chosen = int(instructions[op.INSTRUCTION_SIZE * first + operand])
            for column in range(row.size):
                row[column] = enclosures[chosen, column]
        _tighten(row, b - a)
    return _NO_SIGN_CHANGE


@inner
def _split_point(argument: np.ndarray, a: float, b: float) -> float:
    """Where to split [a, b]: just beside the zero of a nearly linear argument, or else in the middle."""
    start, end = argument[_START], argument[_END]
    slope_variation = abs(argument[_HIGH_SLOPE] / argument[_LOW_SLOPE] - 1)
    if slope_variation < _NEARLY_LINEAR and (start < 0) != (end < 0):
        zero = a + (b - a) * (start / (start - end))
        margin = 2 * slope_variation * min(zero - a, b - zero) + _ROUNDING / 2 * zero
        cut = zero + margin if zero - a < b - zero else zero - margin
        if a < cut < b:
            return cut
    # An interval that spans decades is halved in ln z. One that starts at 0 is split at a sixteenth.
    return (a + b) / 2 if b < 4 * a else math.sqrt(max(a, b / 256) * b)


@jit
def breaks_on_side(constants: np.ndarray, Q: float, side: float, reach: float) -> np.ndarray:
    """The rising distances from 0 of the breaks on one `side` (±1), followed by the distance examined.

    That is `reach`, unless the breaks are too many or cannot be told apart. `constants` are those of
    `compiled`. A Python function has no instructions, and so no breaks.
    """
    size = int(constants[-1])
    instructions = constants[constants.size - 1 - size : constants.size - 1]
    length = size // op.INSTRUCTION_SIZE
    enclosures, signs, signs_before = np.empty((length, _HIGH_SLOPE + 1)), np.empty(length), np.empty(length)
    found, count = np.empty(_MAX_BREAKS + 1), 0
    # The search moves outwards. The current interval is [a, ends[depth]], and `ends` stacks the right
    # ends that are still to come. The last interval on which all signs were certain ended at `certain_to`.
    ends = np.empty(_MAX_DEPTH)
    a, certain_to, depth, ends[0] = 0.0, 0.0, 0, reach
    for _ in range(_MAX_INTERVALS):
        b = ends[depth]
        uncertain = _enclose(instructions, Q, side, a, b, enclosures, signs)
        can_split = b - a > 2 * _ROUNDING * b + _SMALLEST_Z
        if uncertain != _NO_SIGN_CHANGE and can_split:
            depth += 1
            ends[depth] = _split_point(enclosures[uncertain], a, b)
        else:
            if uncertain == _NO_SIGN_CHANGE:
                switched = False
                for i in range(length):
                    is_switch = instructions[op.INSTRUCTION_SIZE * i] >= op.FIRST_SWITCH
                    switched |= is_switch and signs[i] != signs_before[i]
                    signs_before[i] = signs[i]
                distinct = not count or a > found[count - 1] * (1 + 8 * _ROUNDING)
                if switched and certain_to and distinct:
                    found[count] = (certain_to + a) / 2
                    count += 1
                certain_to = b
            a, depth = b, depth - 1
        if depth < 0 or depth == _MAX_DEPTH - 1 or count == _MAX_BREAKS:
            break
    found[count] = a
    return found[: count + 1]


@inner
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


def breaks_in_Q(tree: ast.expr, reach: float) -> np.ndarray:
    """The rising values of Q at which a formula switches for all z at once, so that its averages do too."""
    parts = formula.parts_in_Q(tree)
    packed = (pack_constants(np.zeros(0), op.to_instructions(part, "Q")) for part in parts)
    return np.unique([Q for one in packed for Q in breaks_on_side(one, 1.0, 1.0, reach)[:-1]])
