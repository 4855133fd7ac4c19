"""A learning algorithm: its modulation F as a function of z = σ·y, the student's field times the label."""

import ast
import inspect
import itertools
import json
import keyword
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, TypeAlias
from uuid import UUID, uuid4

import numpy as np

from thermolearn.core.errors import InputError, shown, suggestion
from thermolearn.core.keys import digest
from thermolearn.core.parameter import Axis, Parameter, check_names, check_size, is_sequence
from thermolearn.core.signature import Numbers
from thermolearn.learning import formula as formulas
from thermolearn.learning.parameters import NU, RUN, K, N, T

# Table 1 of Goldt & Seifert, with |y| for AdaTron.
NAMED = {"hebbian": "1", "perceptron": "z < 0", "adatron": "max(-z, 0)"}
_ALIASES = {"hebb": "hebbian"}
_KEY_PREFIX = "F = "  # starts the key of a formula, which no name can be taken for
# The keys that only say how figures show an algorithm.
LOOKS = ("label", "colour", "parameter_labels")


@dataclass(frozen=True)
class Algorithm:
    """One definition of F for theory and simulation alike. The name is only a label.

    Make one with `from_formula` or `from_function`; it is accepted wherever a name is.

    Examples
    --------
    >>> import thermolearn as tl
    >>> margin = tl.Algorithm.from_formula("z < kappa", name="margin", kappa=1)
    >>> tl.steady_state(["perceptron", margin], k=1, nu=1).algorithm.values.tolist()
    ['perceptron', 'margin']
    """

    name: str
    formula: str | None = None
    parameters: tuple[tuple[str, float | tuple[float, ...]], ...] = ()
    function: Callable[..., float] | None = field(default=None, repr=False)
    builtin: str | None = field(default=None, repr=False)
    # A function may read globals that change, so no two algorithms made from one share a cache.
    token: UUID | None = field(default=None, repr=False)
    # How figures show it. These change no result.
    label: str | None = field(default=None, repr=False, compare=False)
    colour: str | None = field(default=None, repr=False, compare=False)
    parameter_labels: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.formula is None and self.function is None:
            maker = "from_function(F)" if callable(self.name) else f"from_formula({shown(self.name)})"
            raise InputError(
                f"Algorithm({shown(self.name)}) has a name and no F. Write Algorithm.{maker}, or pass one of "
                f"the names {', '.join(NAMED)} as it is."
            )

    @classmethod
    def from_formula(
        cls, /, formula: str, name: str | None = None, **parameters: Numbers | str | Mapping[str, str]
    ) -> "Algorithm":
        """F as a formula in z, the student's field times the label, in Q and in named parameters.

        Parameters
        ----------
        formula : text
            It may use pi, + - * / **, comparisons, and exp, log, sqrt, abs, sign, tanh, min, max, erf, erfc
            and erfcx.
        name : text, or None
            The name in tables; the formula itself if left out.
        **parameters : numbers
            A value for each parameter of the formula. A sequence becomes a dimension. `label`, `colour` and
            `parameter_labels` are those of `shown_as`, unless the formula has a parameter of that name.

        Returns
        -------
        Algorithm

        Examples
        --------
        >>> import thermolearn as tl
        >>> margin = tl.Algorithm.from_formula("z < kappa", name="margin", kappa=[0, 1])
        >>> tl.steady_state(margin, k=1, nu=1).error.values.round(3)
        array([0.405, 0.353])
        """
        text = formulas.tidy(formula)
        looks: dict[str, Any] = {
            key: parameters.pop(key)
            for key in LOOKS
            if key in parameters and key not in re.findall(r"\w+", text)
        }
        checked = tuple((key, _check_parameter(key, value)) for key, value in parameters.items())
        used = formulas.names_in(formulas.parse(text, parameters))
        if unused := [key for key in parameters if key not in used]:
            raise InputError(f"parameter {unused[0]!r} is not in the formula {shown(text)}. Remove it.")
        algorithm = cls(_check_name(text if name is None else name), text, checked)
        for variant in _variants(algorithm, algorithm.dimensions):
            formulas.check_finite(text, variant.tree)
        return algorithm.shown_as(**looks)

    @classmethod
    def from_function(cls, function: Callable[..., float], name: str | None = None) -> "Algorithm":
        """F as a Python function of the number z, or of z and Q. It is compiled if Numba can.

        Make a new algorithm after changing a global that the function reads.

        Parameters
        ----------
        function : F(z) or F(z, Q)
            It takes numbers, and is finite for every z. A study cannot store it, and needs a formula.
        name : text, or None
            The name in tables; the function's own if left out.

        Returns
        -------
        Algorithm

        Examples
        --------
        >>> import thermolearn as tl
        >>> def hinge(z):
        ...     return max(1 - z, 0)
        >>> tl.Algorithm.from_function(hinge).name
        'hinge'
        """
        if not callable(function):
            raise InputError(f"function = {shown(function)} cannot be called. Pass F(z) or F(z, Q).")
        label = getattr(function, "__name__", "function") if name is None else name
        algorithm = cls(_check_name(label), function=function, token=uuid4())
        try:
            bad = formulas.PROBE[~np.isfinite(algorithm.F(formulas.PROBE, 1.0))]
        except (ArithmeticError, TypeError, ValueError) as error:
            raise InputError(f"function {label!r} fails ({error}). Pass F(z) or F(z, Q).") from error
        if bad.size:
            raise InputError(f"function {label!r} is not finite at z = {bad[0]:g}. F must be, for every z.")
        return algorithm

    def shown_as(
        self,
        label: str | None = None,
        colour: str | None = None,
        parameter_labels: Mapping[str, str] | None = None,
    ) -> "Algorithm":
        """The same algorithm with a label and a colour for figures. Labels may hold mathtext between $.

        Parameters
        ----------
        label : text, or None
            The name in legends.
        colour : a Matplotlib colour, or None
            The colour of its curves.
        parameter_labels : a dict of text by name, or None
            The labels of the formula's parameters.

        Returns
        -------
        Algorithm

        Examples
        --------
        >>> import thermolearn as tl
        >>> margin = tl.Algorithm.from_formula("z < b", name="margin", b=1)
        >>> margin.shown_as("wide margin", "tab:red", {"b": "margin $b$"}).label
        'wide margin'
        """
        labels, own = {} if parameter_labels is None else parameter_labels, dict(self.parameters)
        if not isinstance(labels, Mapping) or not set(labels) <= set(own):
            raise InputError(
                f"parameter_labels = {shown(labels)} cannot be used. Give a label by name for some of the "
                f"formula's parameters: {', '.join(own) or 'it has none'}."
            )
        for key, text in {"label": label, "colour": colour, **labels}.items():
            if text is not None and not isinstance(text, str):
                raise InputError(f"{key} = {shown(text)} is not text. Put it in quotes.")
        return replace(self, label=label, colour=colour, parameter_labels=dict(labels))

    def __getstate__(self) -> dict[str, Any]:
        """Only the definition is pickled: compiled code belongs to one process."""
        return {one.name: getattr(self, one.name) for one in fields(self)}

    @property
    def dimensions(self) -> dict[str, tuple[float, ...]]:
        """The parameters that have a list of values."""
        return {key: value for key, value in self.parameters if isinstance(value, tuple)}

    def at(self, /, **values: float) -> "Algorithm":
        """The same formula with these values for those of its parameters that they name."""
        return replace(self, parameters=tuple((key, values.get(key, old)) for key, old in self.parameters))

    @cached_property
    def tree(self) -> ast.expr:
        """The formula with numbers for its parameters, none of which may be a dimension."""
        assert self.formula is not None
        values: dict[str, Any] = dict(self.parameters)
        return formulas.bind(formulas.parse(self.formula, values), values)

    @cached_property
    def reads_Q(self) -> bool:
        if self.function is None:
            return "Q" in formulas.names_in(self.tree)
        try:
            inspect.signature(self.function).bind(0.0)
        except TypeError:
            return True
        except ValueError:  # a built-in function without a signature
            pass
        return False

    @cached_property
    def F(self) -> Callable[[Any, Any], np.ndarray]:
        """F(z, Q) on arrays."""
        if (function := self.function) is None:
            return formulas.vectorised(self.tree)
        return np.vectorize(function if self.reads_Q else lambda z, Q: function(z), otypes=[float])

    @cached_property
    def key(self) -> str:
        """What identifies the algorithm in cells and seeds: its name if it is built in, or its formula.

        A Python function is never stored. Its values at some test points give its runs their seeds.
        """
        if self.function is not None:
            with np.errstate(all="ignore"):
                values = self.F(formulas.PROBE[:, None], [0.5, 1.0, 2.0])
            return f"function {digest([f'{value:.9g}' for value in values.flat])}"
        return self.builtin or _KEY_PREFIX + ast.unparse(self.tree)


AlgorithmLike: TypeAlias = str | Algorithm | Callable[..., float]  # a name, or F(z) or F(z, Q)
AlgorithmsLike: TypeAlias = AlgorithmLike | Iterable[AlgorithmLike]


def _check_name(name: Any) -> str:
    if not isinstance(name, str) or not name.strip() or not name.isprintable():
        raise InputError(f"name = {shown(name)} cannot label an algorithm. Use one line of text.")
    return name


def _check_parameter(name: str, given: Any) -> float | tuple[float, ...]:
    """One value, or a tuple of them. The name must not be a symbol that means the same in every model."""
    symbols = (*formulas.NAMES, *(shared.name for shared in (ALGORITHM, K, NU, T, N, RUN)))
    if name in (*symbols, *formulas.FUNCTIONS) or keyword.iskeyword(name):
        raise InputError(f"parameter {name!r} has the name of a dimension, symbol or function. Rename it.")
    axis = Parameter(name, name, low=-1e12).axis(given)
    return axis.values[0] if axis.scalar else axis.values


def _variants(algorithm: Algorithm, dimensions: Mapping[str, tuple[float, ...]]) -> list[Algorithm]:
    """The algorithm at each point of the grid of `dimensions`. It does not vary along those that it lacks."""
    check_size({name: len(values) for name, values in dimensions.items()})
    own, variants = algorithm.dimensions, {}
    points = [
        tuple((name, value) for name, value in zip(dimensions, point, strict=True) if name in own)
        for point in itertools.product(*dimensions.values())
    ]
    for point in set(points):
        variants[point] = algorithm.at(**dict(point)) if point else algorithm
    return [variants[point] for point in points]


def resolve(given: AlgorithmLike) -> Algorithm:
    """The algorithm for a name, a key or a function."""
    if isinstance(given, Algorithm):
        return given
    if callable(given):
        return Algorithm.from_function(given)
    if isinstance(given, str) and given.startswith(_KEY_PREFIX):
        return Algorithm(given, given.removeprefix(_KEY_PREFIX))
    name = str(given).strip().lower()
    name = _ALIASES.get(name, name)
    if name not in NAMED:
        remedy = suggestion(given, NAMED)
        if isinstance(given, str) and re.search(r"\b[zQ]\b", given):
            remedy = "Give a formula through Algorithm.from_formula, or in a config under the key `formula`."
        raise InputError(f"algorithm = {shown(given)} is unknown. {remedy}")
    return Algorithm(name, NAMED[name], builtin=name)


@dataclass(frozen=True)
class AlgorithmParameter(Parameter):
    """The axis of algorithms, followed by the dimensions of their own parameters."""

    def check(self, value: Any) -> Algorithm:
        return resolve(value.item() if getattr(value, "ndim", None) == 0 else value)

    def allowed(self) -> str:
        return f"{', '.join(NAMED)}, an Algorithm or a function"

    def check_names(self, given: Any, *outputs: Iterable[str]) -> None:
        """`check_names` for a call whose result has outputs besides those of its sweep."""
        check_names({self: self.axis(given)}, *outputs)

    def axis(self, given: Any) -> Axis:
        algorithms = [self.check(item) for item in self.listed(given)]
        dimensions: dict[str, tuple[float, ...]] = {}
        named: dict[str, Algorithm] = {}
        for algorithm in algorithms:
            if named.setdefault(algorithm.name, algorithm) != algorithm:
                raise InputError(f"two algorithms are named {algorithm.name!r}. Give each its own name.")
            for name, values in algorithm.dimensions.items():
                if dimensions.setdefault(name, values) != values:
                    raise InputError(f"parameter {name!r} has two lists of values. Use one, or rename one.")
        variants = tuple(variant for one in algorithms for variant in _variants(one, dimensions))
        names = tuple(algorithm.name for algorithm in algorithms)
        own = {algorithm.name: list(algorithm.dimensions) for algorithm in algorithms}
        return Axis(
            variants, {self.name: names, **dimensions}, not is_sequence(given), _figure_attrs(algorithms), own
        )


def _figure_attrs(algorithms: list[Algorithm]) -> dict[str, dict[str, str]]:
    """Labels and colours as attributes of the coordinates, so that any table can be drawn by itself."""
    given = {
        "labels": {one.name: one.label for one in algorithms if one.label is not None},
        "colours": {one.name: one.colour for one in algorithms if one.colour is not None},
    }
    attrs = {name: {"label": text} for one in algorithms for name, text in one.parameter_labels.items()}
    return attrs | {"algorithm": {key: json.dumps(by_name) for key, by_name in given.items() if by_name}}


ALGORITHM = AlgorithmParameter("algorithm", "learning algorithm")
