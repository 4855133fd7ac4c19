"""Fill the page's template. Jinja escapes every text that comes from a user."""

import base64
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import jinja2

from thermolearn.core.keys import digest
from thermolearn.report import maps, typeset
from thermolearn.study.claims import NOT_TESTED, VERDICTS
from thermolearn.study.glossary import Glossary

Record = Mapping[str, Any]


def render(
    studies: Sequence[Record], claims: Sequence[Record], glossaries: Sequence[Glossary], **context: Any
) -> str:
    """`studies` are the catalogue's entries, with their figures' pictures and their tables' flags."""
    symbols = {m[0] for one in glossaries for m in typeset.SUBSCRIPTED.finditer(" ".join(one.symbols))}
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters |= {
        "base64": lambda data: base64.b64encode(data).decode(),
        "typeset": typeset.with_scripts,
        "known_symbols": partial(typeset.with_subscripts, symbols=symbols),
    }
    environment.globals["anchor"] = anchor
    figures = [figure for study in studies for figure in study["figures"]]
    tally = Counter(claim["verdict"] for claim in claims)
    return environment.get_template("page.html").render(
        groups=_groups(studies),
        studies=studies,
        claims=[_with_evidence(claim, studies) for claim in sorted(claims, key=_exceptions_first)],
        tally={verdict: tally[verdict] for verdict in VERDICTS if tally[verdict]},
        glossaries=[glossary for glossary in glossaries if glossary.source],
        meanings={flag: words for glossary in glossaries for flag, words in glossary.flags.items()},
        plotly=maps.plotly_script() if any(figure["maps"] for figure in figures) else "",
        probe=figures[0]["picture"] if figures else "",
        **context,
    )


def anchor(*names: str) -> str:
    """An id on the page. Plain names stay readable in a link."""
    return "-".join(name if name.isascii() and name.isidentifier() else digest(name, 8) for name in names)


def _exceptions_first(claim: Record) -> int:
    return 1 if claim["verdict"] == NOT_TESTED else -VERDICTS.index(claim["verdict"])


def _groups(studies: Sequence[Record]) -> dict[str, list[Record]]:
    """The figures of each part of the page: the latest run's, redrawn or added, then the earlier runs'."""
    latest = [figure for study in studies if study["latest"] for figure in study["figures"]]
    return {
        "papers": sorted((one for one in latest if one["reproduces"]), key=lambda one: one["reproduces"]),
        "additions": [figure for figure in latest if not figure["reproduces"]],
        "earlier": [figure for study in studies if not study["latest"] for figure in study["figures"]],
    }


def _with_evidence(claim: Record, studies: Sequence[Record]) -> Record:
    """With the files of the tables that it read, and the figures that show those or else their study."""
    by_name = {study["name"]: study for study in studies}
    files, older = [], False
    figures: dict[tuple[str, str], Any] = {}
    for name, _, table in (place.partition("/") for place in claim["tables"].split()):
        if name in by_name and table in by_name[name]["tables"]:
            own = by_name[name]["figures"]
            older |= by_name[name]["older"]
            files += by_name[name]["tables"][table]["files"]
            figures |= {
                (name, one["name"]): one for one in [one for one in own if table in one["tables"]] or own
            }
    return {**claim, "files": files, "older": older, "figures": list(figures.values())}
