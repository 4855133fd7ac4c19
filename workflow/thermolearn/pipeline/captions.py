"""A study's settings in words, for both reports."""

import re
from typing import Any

from thermolearn.learning.algorithm import Algorithm
from thermolearn.study.fields import Checked
from thermolearn.study.study import Section, Study

_MOST_VALUES = 8


def parameters(section: Section) -> str:
    """Every key of the study that has a value, but for switches that are off."""
    words = []
    for name, field in type(section).model_fields.items():
        value = getattr(section, name)
        optional = any(isinstance(note, Checked) and note.optional for note in field.metadata)
        unused = value == field.default and (not value or optional)
        if name not in Study.model_fields and not unused:
            words.append(f"{name}: {value_in_words(value)}")
    return "; ".join(words)


def value_in_words(value: Any) -> str:
    if isinstance(value, Section):
        return f"({parameters(value)})"
    if isinstance(value, Algorithm):
        own = "".join(f", {name} = {value_in_words(values)}" for name, values in value.parameters)
        return value.builtin or f"{value.name} (F = {value.formula}{own})"
    if isinstance(value, tuple) and len(value) > _MOST_VALUES and not isinstance(value[0], Algorithm):
        return f"{len(value)} values from {value_in_words(value[0])} to {value_in_words(value[-1])}"
    if isinstance(value, tuple):
        return ", ".join(
            f"[{value_in_words(item)}]" if isinstance(item, tuple) else value_in_words(item) for item in value
        )
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def as_rst(text: str) -> str:
    """Text that reStructuredText shows as it is."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))
