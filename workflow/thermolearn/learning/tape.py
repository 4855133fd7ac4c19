"""A formula as a list of elementary steps, on which `breaks` does interval arithmetic.

A step is four numbers: its operation, the places of its two operands on the tape, and a constant.
"""

import ast
import itertools
import math
from functools import reduce

import numpy as np

NUMBER, FIELD, NORM, ADD, SUBTRACT, MULTIPLY, EXP, ERFCX = range(8)
# These are smooth, and monotonic with a monotonic slope, as long as their first operand keeps its sign.
POWER, LOG, TANH, ERF, ERFC, SIGN, ABOVE, NOT_BELOW, LARGER, SMALLER = range(8, 18)
FIRST_SWITCH = POWER
STEP_SIZE = 4

_ARITHMETIC = {ast.Add: ADD, ast.Sub: SUBTRACT, ast.Mult: MULTIPLY}
_FUNCTIONS = {"log": LOG, "tanh": TANH, "erf": ERF, "erfc": ERFC, "erfcx": ERFCX, "sign": SIGN}
_FOOT = -10.0  # a bump exp(x) is marked where x passes this


def record(tree: ast.expr, variable: str = "z") -> np.ndarray:
    """The steps of a bound tree, one after another. Breaks are sought along `variable`."""
    places: dict[tuple[int, int, int, float], int] = {}

    def step(operation: int, first: int = 0, second: int = 0, constant: float = 0.0) -> int:
        return places.setdefault((operation, first, second, constant), len(places))

    def number(value: float) -> int:
        return step(NUMBER, constant=value)

    def exp(x: int) -> int:
        step(SIGN, step(SUBTRACT, x, number(_FOOT)))
        return step(EXP, x)

    def compare(comparison: ast.cmpop, left: int, right: int) -> int:
        larger, smaller = (left, right) if isinstance(comparison, ast.Gt | ast.GtE) else (right, left)
        strict = isinstance(comparison, ast.Gt | ast.Lt)
        return step(ABOVE if strict else NOT_BELOW, step(SUBTRACT, larger, smaller))

    def write(node: ast.expr) -> int:
        match node:
            case ast.Constant(value=float(value)):
                return number(value)
            case ast.Name(id=name):
                return number(math.pi) if name == "pi" else step(FIELD if name == variable else NORM)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return step(MULTIPLY, number(-1.0), write(operand))
            case ast.UnaryOp(operand=operand):
                return write(operand)
            case ast.BinOp(left=left, op=ast.Div(), right=right):
                return step(MULTIPLY, write(left), step(POWER, write(right), number(-1.0)))
            case ast.BinOp(left=left, op=ast.Pow(), right=right) if _may_slope(right):
                return exp(step(MULTIPLY, write(right), step(LOG, write(left))))
            case ast.BinOp(left=left, op=ast.Pow(), right=right):
                return step(POWER, write(left), write(right))
            case ast.BinOp(left=left, op=op, right=right):
                return step(_ARITHMETIC[type(op)], write(left), write(right))
            case ast.Compare(left=left, ops=ops, comparators=rest):
                pairs = itertools.pairwise(map(write, [left, *rest]))
                factors = [compare(op, *pair) for op, pair in zip(ops, pairs, strict=True)]
                return reduce(lambda a, b: step(MULTIPLY, a, b), factors)
            case ast.Call(func=ast.Name(id="min" | "max" as name), args=args):
                pick = LARGER if name == "max" else SMALLER
                return reduce(lambda a, b: step(pick, step(SUBTRACT, a, b)), map(write, args))
            case ast.Call(func=ast.Name(id="abs"), args=[x]):
                place = write(x)
                return step(MULTIPLY, place, step(SIGN, place))
            case ast.Call(func=ast.Name(id="sqrt"), args=[x]):
                return step(POWER, write(x), number(0.5))
            case ast.Call(func=ast.Name(id="exp"), args=[x]):
                return exp(write(x))
            case ast.Call(func=ast.Name(id=name), args=[x]):
                return step(_FUNCTIONS[name], write(x))
        raise TypeError(f"unchecked node {ast.dump(node)}")

    write(tree)
    return np.array(list(places), float).ravel()


def _may_slope(node: ast.AST) -> bool:
    """Whether it can change with z other than in jumps. Q can: for a single weight it is z²."""
    match node:
        case ast.Compare() | ast.Call(func=ast.Name(id="sign")):
            return False
        case ast.Name(id=name):
            return name in ("z", "Q")
    return any(map(_may_slope, ast.iter_child_nodes(node)))
