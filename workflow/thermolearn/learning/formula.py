"""Read a formula for F into a checked syntax tree, and write that tree as code.

The user's text is never executed. Only `source`, which knows each allowed node, produces code.
"""

import ast
import copy
import math
import re
import warnings
from collections.abc import Callable, Collection, Mapping
from functools import reduce
from typing import Any, NoReturn

import numpy as np

from thermolearn.core.errors import InputError, shown, suggestion

# These limits keep parsing and compiling quick, and within Python's limit on recursion.
MAX_LENGTH = 500
MAX_DEPTH = 50
_MAX_ARGUMENTS = 8  # of min and max
_LARGEST_NUMBER = 1e308  # just below the largest float
FUNCTIONS = ("exp", "log", "sqrt", "abs", "sign", "tanh", "min", "max", "erf", "erfc", "erfcx")
NAMES = ("z", "Q", "pi")
_ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
_COMPARISONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_LITERAL_POWERS = (2, 3, 4)  # written as whole numbers, so that they compile to multiplications
_ALLOWED = f"Use numbers, + - * / **, < <= > >= and {', '.join(FUNCTIONS)}."


def refuse(text: str, column: int, problem: str) -> NoReturn:
    """Raise an error that points at a character of the formula."""
    start = max(0, column - 50)
    excerpt = "".join(c if c.isprintable() else "?" for c in text[start : start + 90])
    raise InputError(f"formula, column {column + 1}: {problem}\n    {excerpt}\n    {' ' * (column - start)}^")


def _refuse_node(text: str, node: ast.expr, problem: str) -> NoReturn:
    refuse(text, len(text.encode()[: node.col_offset].decode()), problem)


def tidy(text: Any) -> str:
    """The formula on one line. A bare number, as YAML delivers `formula: 1`, is a formula too."""
    if isinstance(text, bool) or not isinstance(text, str | int | float):
        raise InputError(f"formula = {shown(text)} is not text. Write one such as 'z < 0.5'.")
    line = re.sub(r"\s", " ", str(text).replace("−", "-")).strip()
    if len(line) > MAX_LENGTH:
        refuse(line, MAX_LENGTH, f"it has {len(line):,} characters. Shorten it to {MAX_LENGTH}.")
    return line


def parse(text: str, parameters: Collection[str] = ()) -> ast.expr:
    """The syntax tree of a formula in z, Q, pi and these parameters, or an InputError."""
    for column, character in enumerate(text):
        if character == "#" or not character.isprintable():
            refuse(text, column, f"{character!r} is not allowed. {_ALLOWED}")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text, mode="eval").body
    except SyntaxError as error:
        column = error.offset - 1 if error.offset else len(text)
        refuse(text, min(column, len(text)), f"{error.msg}. Write an expression such as 2 * (z < 0.5).")
    except (MemoryError, RecursionError):
        refuse(text, 0, f"it is nested more than {MAX_DEPTH} deep. Simplify it.")
    _check(text, tree, (*NAMES, *parameters), 0)
    return tree


def _operands(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.Call):
        return node.args
    return [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]


def _check(text: str, node: ast.expr, names: Collection[str], depth: int) -> None:
    if depth > MAX_DEPTH:
        _refuse_node(text, node, f"it is nested more than {MAX_DEPTH} deep. Simplify it.")
    if problem := _problem(node, names):
        _refuse_node(text, node, problem)
    for operand in _operands(node):
        _check(text, operand, names, depth + 1)


def _problem(node: ast.expr, names: Collection[str]) -> str | None:
    """Why this node is not allowed in a formula; None if it is."""
    match node:
        case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
            return None if abs(value) < _LARGEST_NUMBER else "this number is not finite. Use a smaller one."
        case ast.Name(id=name) if name not in names:
            return f"unknown name {name!r}. {suggestion(name, names)} A parameter needs a value."
        case ast.Call(func=ast.Name(id=name)) if name not in FUNCTIONS:
            return f"unknown function {name!r}. {suggestion(name, FUNCTIONS)}"
        case ast.Call(func=ast.Name(id="min" | "max" as name), keywords=[]):
            return None if 2 <= len(node.args) <= _MAX_ARGUMENTS else f"{name} takes two to eight arguments."
        case ast.Call(func=ast.Name(id=name), keywords=[]):
            return None if len(node.args) == 1 else f"{name} takes one argument."
        case ast.BinOp(op=ast.BitXor()):
            return "^ is not a power here. Write **."
        case ast.Tuple():
            return "a comma separates arguments only. Write decimals with a point."
        case ast.BinOp(op=op) if type(op) in _ARITHMETIC:
            return None
        case ast.Compare(ops=ops) if all(type(op) in _COMPARISONS for op in ops):
            return None
        case ast.Name() | ast.UnaryOp(op=ast.USub() | ast.UAdd()):
            return None
    return f"this is not allowed. {_ALLOWED}"


def names_in(tree: ast.expr) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} - set(FUNCTIONS)


def parts_in_Q(tree: ast.expr) -> list[ast.expr]:
    """The largest parts that read Q and not z."""
    if "z" not in (names := names_in(tree)):
        return [tree] if "Q" in names else []
    return [part for operand in _operands(tree) for part in parts_in_Q(operand)]


def mixes_z_and_Q(tree: ast.expr) -> bool:
    """Whether z and Q meet within a function, a comparison, a power or a divisor."""
    match tree:
        case ast.BinOp(op=ast.Div(), left=left, right=right):
            return mixes_z_and_Q(left) or {"z", "Q"} <= names_in(right)
        case ast.BinOp(op=ast.Add() | ast.Sub() | ast.Mult()) | ast.UnaryOp():
            return any(map(mixes_z_and_Q, _operands(tree)))
    return {"z", "Q"} <= names_in(tree)


def at_field(tree: ast.expr, u: float) -> ast.expr:
    """A bound tree with u·√Q in the place of z."""
    return ast.parse(re.sub(r"\bz\b", f"({u!r} * sqrt(Q))", ast.unparse(tree)), mode="eval").body


def degree(tree: ast.expr) -> float | None:
    """The p for which a bound tree shows that F(az, a²Q) = aᵖ·F(z, Q), if there is one."""
    # The number 0 has every degree.
    operands = [one for one in _operands(tree) if not (isinstance(one, ast.Constant) and one.value == 0)]
    degrees = [p for one in operands if (p := degree(one)) is not None]
    if len(degrees) < len(operands):
        return None
    match tree:
        case ast.Name(id=name):
            return {"z": 1.0, "Q": 2.0}.get(name, 0.0)
        case _ if not any(degrees):
            return 0.0
        case ast.BinOp(op=ast.Mult()):
            return sum(degrees)
        case ast.BinOp(op=ast.Div()) if len(degrees) == 2:
            return degrees[0] - degrees[1]
        case ast.BinOp(op=ast.Pow(), right=power) if not names_in(power):
            return degrees[0] * float(vectorised(power)(0.0, 0.0))
        case ast.Call(func=ast.Name(id="sqrt")):
            return degrees[0] / 2
        case _ if len(set(degrees)) > 1:
            return None
        case ast.Compare() | ast.Call(func=ast.Name(id="sign")):
            return 0.0
        case (
            ast.BinOp(op=ast.Add() | ast.Sub())
            | ast.UnaryOp()
            | ast.Call(func=ast.Name(id="abs" | "min" | "max"))
        ):
            return degrees[0]
    return None


def bind(tree: ast.expr, values: Mapping[str, float]) -> ast.expr:
    """The tree with numbers for its parameters, and every number a float."""

    class Bind(ast.NodeTransformer):
        def visit_Constant(self, node: Any) -> ast.expr:
            return ast.copy_location(ast.Constant(float(node.value)), node)

        def visit_Name(self, node: ast.Name) -> ast.expr:
            if node.id not in values:
                return node
            size = ast.copy_location(ast.Constant(abs(float(values[node.id]))), node)
            return ast.copy_location(ast.UnaryOp(ast.USub(), size), node) if values[node.id] < 0 else size

    return Bind().visit(copy.deepcopy(tree))


def source(tree: ast.expr) -> tuple[str, np.ndarray]:
    """A bound tree as one line of statements in z, Q and an array c, and that array.

    Numbers move into c, so formulas that differ only in them share one compiled function.
    """
    constants: list[float] = []
    assignments: list[str] = []

    def constant(value: Any) -> str:
        constants.append(value)
        return f"c[{len(constants) - 1}]"

    def named(expression: str) -> str:
        """Assign it to a variable in a statement of its own, since Numba cannot compile every `:=`."""
        assignments.append(f"m{len(assignments)} = {expression}")
        return f"m{len(assignments) - 1}"

    def write(node: ast.expr) -> str:
        match node:
            case ast.Constant(value=value):
                return constant(value)
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=float(value))):
                return constant(-value)
            case ast.Name(id=name):
                return constant(math.pi) if name == "pi" else {"z": "z", "Q": "Q"}[name]
            case ast.UnaryOp(op=op, operand=operand):
                return f"(-{write(operand)})" if isinstance(op, ast.USub) else write(operand)
            case ast.BinOp(op=ast.Pow(), right=ast.Constant(value=float(power))) if power in _LITERAL_POWERS:
                return f"({write(node.left)} ** {int(power)})"
            case ast.BinOp(left=left, op=op, right=right):
                return f"({write(left)} {_ARITHMETIC[type(op)]} {write(right)})"
            case ast.Compare(left=left, ops=ops, comparators=rest):
                # A middle operand is named, not repeated: nested chains would double in length.
                text, factors = write(left), []
                for i, (comparison, right) in enumerate(zip(ops, rest, strict=True), 1):
                    other = write(right) if i == len(ops) else named(write(right))
                    factors.append(f"({text} {_COMPARISONS[type(comparison)]} {other})")
                    text = other
                return f"(1.0 * {' * '.join(factors)})"
            case ast.Call(func=ast.Name(id="min" | "max" as name), args=args):
                return reduce(lambda a, b: f"{name}({a}, {b})", map(write, args))
            case ast.Call(func=ast.Name(id=name), args=[argument]) if name in FUNCTIONS:
                return f"{name}({write(argument)})"
        raise TypeError(f"unchecked node {ast.dump(node)}")

    result = write(tree)
    return "; ".join([*assignments, f"return {result}"]), np.array(constants, float)


def define(body: str, functions: Mapping[str, Any]) -> Callable[..., Any]:
    """The function (z, Q, c) with a body that `source` wrote."""
    namespace = {"__builtins__": {}, "__name__": __name__, **functions}
    exec(f"def F(z, Q, c): {body}", namespace)
    return namespace["F"]


def _special(name: str) -> Callable[[Any], Any]:
    """A function of scipy.special, which is slow to import, and so is imported on the first call."""

    def call(x: Any) -> Any:
        import scipy.special

        return getattr(scipy.special, name)(x)

    return call


ELEMENTARY = {name: getattr(np, name) for name in ("exp", "log", "sqrt", "abs", "sign", "tanh")} | {
    "min": np.minimum,
    "max": np.maximum,
}
_VECTORISED = ELEMENTARY | {name: _special(name) for name in ("erf", "erfc", "erfcx")}


def vectorised(tree: ast.expr) -> Callable[[Any, Any], np.ndarray]:
    """A bound tree as a NumPy function of z and Q."""
    body, constants = source(tree)
    function = define(body, _VECTORISED)

    def F(z: Any, Q: Any) -> np.ndarray:
        z, Q = np.asarray(z, float), np.asarray(Q, float)
        with np.errstate(all="ignore"):
            value = function(z, Q, constants)
        return value if np.shape(value) == z.shape and not Q.ndim else value + np.zeros_like(z + Q)

    return F


PROBE = np.linspace(-6, 6, 97)  # the fields z at which F is tested; they include 0 and the whole numbers


def check_finite(text: str, tree: ast.expr) -> None:
    """Refuse a bound tree that is not finite at ordinary fields (Q = 1), and point at the part to blame."""
    bad = PROBE[~np.isfinite(vectorised(tree)(PROBE, 1.0))]
    if not bad.size:
        return
    z = bad[np.argmin(np.abs(bad))]
    while parts := [part for part in _operands(tree) if not np.isfinite(vectorised(part)(z, 1.0))]:
        tree = parts[0]
    _refuse_node(text, tree, f"this is not finite at z = {z:g}, Q = 1. F must be finite for every z.")
