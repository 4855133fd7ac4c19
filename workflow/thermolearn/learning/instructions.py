"""Translate a formula's syntax tree into a list of elementary instructions, which compiled code can read.

`breaks` evaluates that list in interval arithmetic. An instruction is four numbers: its operation, the
indices of the two earlier instructions that are its operands, and a constant. Equal subexpressions share one
instruction.
"""

import ast
import itertools
import math
from functools import reduce

import numpy as np

# The operations. FIELD stands for the variable z, and NORM for Q. `breaks` relies on their order.
NUMBER, FIELD, NORM, ADD, SUBTRACT, MULTIPLY, EXP, ERFCX = range(8)
# The switches. Each is smooth and monotonic, with a monotonic slope, while its first operand keeps its sign.
POWER, LOG, TANH, ERF, ERFC, SIGN, ABOVE, NOT_BELOW, LARGER, SMALLER = range(8, 18)
FIRST_SWITCH = POWER
INSTRUCTION_SIZE = 4

_ARITHMETIC = {ast.Add: ADD, ast.Sub: SUBTRACT, ast.Mult: MULTIPLY}
_FUNCTIONS = {"log": LOG, "tanh": TANH, "erf": ERF, "erfc": ERFC, "erfcx": ERFCX, "sign": SIGN}
# exp(x) gets a break where x passes this value, so that a quadrature cannot step over a narrow peak.
_EXP_NEGLIGIBLE = -10.0
# So do tanh, erf and erfc where their argument passes these, if it could turn back before it reaches 0.
_SIGMOID_FLANKS = (-5.0, 5.0)


def to_instructions(tree: ast.expr, variable: str = "z") -> np.ndarray:
    """The instructions of a formula whose parameters have their values. `variable` becomes FIELD."""
    indices: dict[tuple[int, int, int, float], int] = {}

    def emit(operation: int, first: int = 0, second: int = 0, constant: float = 0.0) -> int:
        """Add an instruction, unless it is there already, and return its index."""
        return indices.setdefault((operation, first, second, constant), len(indices))

    def number(value: float) -> int:
        return emit(NUMBER, constant=value)

    def exp(x: int) -> int:
        emit(SIGN, emit(SUBTRACT, x, number(_EXP_NEGLIGIBLE)))
        return emit(EXP, x)

    def compare(comparison: ast.cmpop, left: int, right: int) -> int:
        larger, smaller = (left, right) if isinstance(comparison, ast.Gt | ast.GtE) else (right, left)
        strict = isinstance(comparison, ast.Gt | ast.Lt)
        return emit(ABOVE if strict else NOT_BELOW, emit(SUBTRACT, larger, smaller))

    def translate(node: ast.expr) -> int:
        match node:
            case ast.Constant(value=float(value)):
                return number(value)
            case ast.Name(id=name):
                return number(math.pi) if name == "pi" else emit(FIELD if name == variable else NORM)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return emit(MULTIPLY, number(-1.0), translate(operand))
            case ast.UnaryOp(operand=operand):
                return translate(operand)
            case ast.BinOp(left=left, op=ast.Div(), right=right):
                return emit(MULTIPLY, translate(left), emit(POWER, translate(right), number(-1.0)))
            case ast.BinOp(left=left, op=ast.Pow(), right=right) if _varies_continuously(right):
                return exp(emit(MULTIPLY, translate(right), emit(LOG, translate(left))))
            case ast.BinOp(left=left, op=ast.Pow(), right=right):
                return emit(POWER, translate(left), translate(right))
            case ast.BinOp(left=left, op=op, right=right):
                return emit(_ARITHMETIC[type(op)], translate(left), translate(right))
            case ast.Compare(left=left, ops=ops, comparators=rest):
                pairs = itertools.pairwise(map(translate, [left, *rest]))
                factors = [compare(op, *pair) for op, pair in zip(ops, pairs, strict=True)]
                return reduce(lambda a, b: emit(MULTIPLY, a, b), factors)
            case ast.Call(func=ast.Name(id="min" | "max" as name), args=args):
                pick = LARGER if name == "max" else SMALLER
                return reduce(lambda a, b: emit(pick, emit(SUBTRACT, a, b)), map(translate, args))
            case ast.Call(func=ast.Name(id="abs"), args=[x]):
                argument = translate(x)
                return emit(MULTIPLY, argument, emit(SIGN, argument))
            case ast.Call(func=ast.Name(id="sqrt"), args=[x]):
                return emit(POWER, translate(x), number(0.5))
            case ast.Call(func=ast.Name(id="exp"), args=[x]):
                return exp(translate(x))
            case ast.Call(func=ast.Name(id=name), args=[x]):
                if name in ("tanh", "erf", "erfc") and variable == "z" and _may_turn(x):
                    for flank in _SIGMOID_FLANKS:
                        emit(SIGN, emit(SUBTRACT, translate(x), number(flank)))
                return emit(_FUNCTIONS[name], translate(x))
        raise TypeError(f"unchecked node {ast.dump(node)}")

    translate(tree)
    return np.array(list(indices), float).ravel()


def _may_turn(node: ast.expr) -> bool:
    """An expression in which z stands only once is monotonic between its own breaks."""
    return sum(isinstance(one, ast.Name) and one.id == "z" for one in ast.walk(node)) > 1


def _varies_continuously(node: ast.AST) -> bool:
    """Whether an expression can change with z other than in jumps. Q can: a single weight has Q = z²."""
    match node:
        case ast.Compare() | ast.Call(func=ast.Name(id="sign")):
            return False
        case ast.Name(id=name):
            return name in ("z", "Q")
    return any(map(_varies_continuously, ast.iter_child_nodes(node)))
