"""The symbols that the report explains. A model declares its own as `glossary.GLOSSARY`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module


@dataclass(frozen=True)
class Glossary:
    """The symbols in the figures, captions and claims on one `source`, with subscripts written as in Q_ex.

    The report lists those that its studies use, and adds the parameters in their tables. It cites a source
    that `is_paper`. `also_for` names other models that use the same symbols, and have no glossary.
    """

    source: str
    symbols: Mapping[str, str]
    is_paper: bool = False
    also_for: tuple[str, ...] = ()


def glossaries_in(modules: Iterable[str]) -> dict[str, Glossary]:
    """The glossaries, by the name of each model that they serve."""
    found = {module.split(".")[-2]: import_module(module).GLOSSARY for module in modules}
    return {model: glossary for own, glossary in found.items() for model in (own, *glossary.also_for)}
