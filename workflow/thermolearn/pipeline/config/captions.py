"""A study's settings in words, for the captions of our report and of Snakemake's."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from thermolearn.learning.algorithm import Algorithm
from thermolearn.study.fields import Checked
from thermolearn.study.study import Section, Study

_MOST_VALUES = 8  # a longer axis is given by its ends
_EVEN = 1e-6  # steps that agree this well are equal; an axis keeps 12 digits of each value


def parameters(section: Section, in_effect: Mapping[str, Any] | None = None) -> str:
    """Every key of the study that has a value, except switches that are off.

    A key whose value other keys have decided is given as it is `in_effect`.
    """
    in_effect = section.in_effect if isinstance(section, Study) else in_effect or {}
    words = []
    for name, field in type(section).model_fields.items():
        value = getattr(section, name)
        optional = any(isinstance(note, Checked) and note.optional for note in field.metadata)
        if name in Study.model_fields or (value == field.default and (not value or optional)):
            continue
        if isinstance(value, Section):
            words.append(f"{name}: ({parameters(value, in_effect.get(name))})")
        else:
            words.append(f"{name}: {value_in_words(in_effect.get(name, value))}")
    return "; ".join(words)


def value_in_words(value: Any) -> str:
    if isinstance(value, Section):
        return f"({parameters(value)})"
    if isinstance(value, Algorithm):
        own = "".join(f", {name} = {value_in_words(values)}" for name, values in value.parameters)
        return value.builtin or f"{value.name} (F = {value.formula}{own})"
    if isinstance(value, Mapping):
        return ", ".join(f"{name} = {_as_item(item)}" for name, item in value.items())
    if isinstance(value, tuple) and len(value) > _MOST_VALUES:
        if all(isinstance(item, int | float) for item in value):
            ends = f"from {value_in_words(min(value))} to {value_in_words(max(value))}"
            return f"{len(value)} values {ends}{_spacing(value)}"
        if isinstance(value[0], tuple):
            return f"{len(value)} rows from {_as_item(value[0])} to {_as_item(value[-1])}"
    if isinstance(value, tuple):
        return ", ".join(map(_as_item, value))
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def _as_item(value: Any) -> str:
    return f"[{value_in_words(value)}]" if isinstance(value, tuple) else value_in_words(value)


def _spacing(values: Sequence[float]) -> str:
    """Words that tell a linear range from a logarithmic one with the same ends."""

    def are_equal(steps: list[float]) -> bool:
        return all(math.isclose(step, steps[0], rel_tol=_EVEN) for step in steps)

    if are_equal([b - a for a, b in pairwise(values)]):
        return " in equal steps"
    if min(values) > 0 and are_equal([math.log(b / a) for a, b in pairwise(values)]):
        return " in equal ratios"
    return ""


def as_rst(text: str) -> str:
    """Text that reStructuredText shows as it is."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))
