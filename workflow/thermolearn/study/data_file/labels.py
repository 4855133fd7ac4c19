"""Turn a file's classes, which are numbers or words, into labels ±1 or into positions in a sorted list."""

import math
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from thermolearn.core.errors import InputError, shown
from thermolearn.study.data_file.cells import number
from thermolearn.study.data_file.hints import listed

Class = float | str
_EXACT_INTEGERS = 2**53  # a float holds those below exactly


def signs(labels: Sequence[Any], positive: Sequence[str] | None) -> tuple[np.ndarray, str]:
    """The labels as ±1, and a remark on which class became which."""
    class_of = {label: _class(label) for label in set(labels)}
    sizes = Counter(class_of[label] for label in labels)
    classes = sorted(sizes, key=lambda own: (isinstance(own, str), own))
    chosen = _default_positive(classes) if positive is None else [_class(name) for name in positive]
    if absent := [own for own in chosen if own not in sizes]:
        raise InputError(f"positive = {_named(absent)} is no class. Choose from: {_named(classes)}.")
    sides = {"+1": [c for c in classes if c in chosen], "−1": [c for c in classes if c not in chosen]}
    remark = " and ".join(
        f"{sign} for {_named(side)} ({sum(sizes[own] for own in side):,})"
        for sign, side in sides.items()
        if side
    )
    return np.array([1 if class_of[label] in chosen else -1 for label in labels]), f"the label is {remark}"


def positions(labels: Sequence[Any]) -> tuple[np.ndarray, list[Any], str]:
    """Each label's position among the sorted classes, those classes, and a remark that counts them.

    The classes are numbers if all labels are. Words keep their spelling, since A and a may be two classes.
    """
    class_of: dict[Any, Any] = {label: _class(label) for label in set(labels)}
    if any(isinstance(own, str) for own in class_of.values()) or {"+", "-"} & set(class_of):
        class_of = {label: label for label in class_of}
    elif all(own.is_integer() and abs(own) < _EXACT_INTEGERS for own in class_of.values()):
        class_of = {label: int(own) for label, own in class_of.items()}
    classes, codes, sizes = np.unique(
        [class_of[one] for one in labels], return_inverse=True, return_counts=True
    )
    counted = listed(
        [f"{_named([own])} ({size:,})" for own, size in zip(classes.tolist(), sizes, strict=True)]
    )
    return codes, classes.tolist(), f"the classes are {counted}"


def _class(label: Any) -> Class:
    """1 and 1.0 are one class, and so are Rock and rock."""
    if not isinstance(label, str):
        if not math.isfinite(label):
            raise InputError(f"a label is {label}. Fill it in, or remove its pattern.")
        return float(label)
    value = {"+": 1.0, "-": -1.0}.get(label, number(label))
    return unicodedata.normalize("NFKC", label).casefold() if value is None else value


def _default_positive(classes: list[Class]) -> list[Class]:
    """The larger of two numbers, or the later of two words."""
    if set(classes) <= {0, 1} or set(classes) <= {-1, 1}:
        return [own for own in classes if own == 1]
    if len(classes) == 2 and type(classes[0]) is type(classes[1]):
        return classes[1:]
    raise InputError(
        f"the labels have the classes {_named(classes)}. Use 0 and 1, or name those that count as +1, "
        f"as in positive: {_named(classes[-1:])}."
    )


def _named(classes: Sequence[Class]) -> str:
    return listed([shown(own) if isinstance(own, str) else f"{own:.12g}" for own in classes])
