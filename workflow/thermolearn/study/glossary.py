"""The words that the report explains. A model declares its own as `glossary.GLOSSARY`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from importlib import import_module


@dataclass(frozen=True)
class Glossary:
    """`symbols` are those in the claims and captions on `source`, with subscripts written as in Q_ex.

    `flags` explains the statuses of the model's tables.
    """

    source: str = ""
    symbols: Mapping[str, str] = field(default_factory=dict)
    flags: Mapping[str, str] = field(default_factory=dict)


def glossaries_in(modules: Iterable[str]) -> list[Glossary]:
    return [import_module(module).GLOSSARY for module in modules]
