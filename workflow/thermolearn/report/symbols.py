"""Choose the symbols that a folder's studies use, and connect a figure's labels with the tables' names."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import xarray as xr

from thermolearn.plotting.labels import plain
from thermolearn.study.glossary import Glossary

_OTHER_PARAMETERS = Glossary("Parameters", {})  # for a model without a glossary
_PLAIN_WORD = re.compile(r"\b(?:a|[a-z]{2,})\b")  # "the true label" does not call for the entry "true"
_COMMA_BETWEEN_SYMBOLS = re.compile(r", (?![^()]*\))")  # and not the one in Δ(N, p)


def parameters_in(tables: Iterable[xr.Dataset]) -> dict[str, str]:
    """The meaning of each coordinate that has a symbol, by that symbol."""
    return {
        plain(coordinate.symbol): f"the {coordinate.long_name}"
        for table in tables
        for coordinate in table.coords.values()
        if coordinate.attrs.get("symbol", "").startswith("$")
    }


def labels_in(tables: Iterable[xr.Dataset]) -> list[str]:
    """A phrase for each label that the user has given to an algorithm or to a formula's parameter."""
    phrases = []
    for name, coordinate in (item for table in tables for item in table.coords.items()):
        given = json.loads(coordinate.attrs.get("labels", "{}")) if name == "algorithm" else {}
        phrases += [f"“{plain(label)}” is the algorithm {own}" for own, label in given.items()]
        if label := coordinate.attrs.get("label"):
            phrases.append(f"“{plain(label)}” is the parameter {name}")
    return list(dict.fromkeys(phrases))


def glossaries_for(
    studies: Sequence[Mapping[str, Any]],
    claims: Sequence[Mapping[str, Any]],
    by_model: Mapping[str, Glossary],
) -> list[Glossary]:
    """The glossaries of the studies' models, cut down to the symbols on the page."""
    found = []
    for source, glossary in {one.source: one for one in (*by_model.values(), _OTHER_PARAMETERS)}.items():
        own = [one for one in studies if by_model.get(one["model"], _OTHER_PARAMETERS).source == source]
        defined = {symbol for key in glossary.symbols for symbol in _symbols_of(key)}
        parameters = {key: text for one in own for key, text in one["symbols"].items() if key not in defined}
        text = " ".join(text for study in own for text in _texts(study, claims, glossary))
        used = _used({**glossary.symbols, **parameters}, text)
        if used or (own and glossary.is_paper):
            found.append(replace(glossary, symbols=used))
    return found


def _texts(study: Mapping[str, Any], claims: Sequence[Mapping[str, Any]], glossary: Glossary) -> list[str]:
    """All that the page says of a study. A picture that does not record its words may have any symbol."""
    texts = [study["description"], study["parameters"]]
    every_symbol = " ".join([*glossary.symbols, *study["symbols"]])
    for figure in study["figures"]:
        texts += [figure["title"], figure["caption"], figure["words"] or every_symbol]
        texts += [number["name"] for number in figure["maps"]["numbers"]] if figure["maps"] else []
    for claim in (claim for claim in claims if study["name"] in claim["studies"]):
        texts += [claim[key] for key in ("claim", "paper_value", "our_value", "criterion", "note")]
    return texts


def _symbols_of(key: str) -> list[str]:
    """The C and c of the glossary's key "C, c(α)"."""
    return [symbol.partition("(")[0] for symbol in _COMMA_BETWEEN_SYMBOLS.split(key)]


def _used(symbols: Mapping[str, str], text: str) -> dict[str, str]:
    """The entries whose symbols stand in the text, or in the meaning of another such entry."""
    words = set(re.findall(r"[\w\N{COMBINING TILDE}]+\*?", text))
    used = {
        key: meaning
        for key, meaning in symbols.items()
        if any(words.issuperset(symbol.split()) for symbol in _symbols_of(key))
    }
    further = [part for meaning in used.values() if (part := _PLAIN_WORD.sub("", meaning)) not in text]
    return _used(symbols, " ".join([text, *further])) if further else used
