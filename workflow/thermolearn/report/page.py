"""Fill the page's template. Jinja escapes every text that comes from a user."""

import base64
import gzip
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import jinja2

from thermolearn.core.keys import digest
from thermolearn.report import manual, maps, symbols, typeset
from thermolearn.study.claims import NOT_TESTED, VERDICTS
from thermolearn.study.glossary import Glossary

Record = Mapping[str, Any]

_GZIP_LEVEL = 6  # gzip's usual level; Python's default is the slowest


def render(
    studies: Sequence[Record],
    claims: Sequence[Record],
    glossaries: Mapping[str, Glossary],
    manual_folder: Path,
    copies: Mapping[str, bytes],
    **context: Any,
) -> str:
    """`studies` are the catalogue's entries, with their figures' pictures. `claims` come with their evidence.

    `copies` are the contents of the files that the page itself offers for download, by their paths.
    """
    known = " ".join(symbol for glossary in glossaries.values() for symbol in glossary.symbols)
    excerpts = manual.excerpts((claim["note"] for claim in claims), manual_folder)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters |= {
        "base64": _as_base64,
        "typeset": typeset.with_scripts,
        "known_symbols": partial(
            typeset.with_subscripts, symbols={found[0] for found in typeset.SUBSCRIPTED.finditer(known)}
        ),
        "manual_links": partial(manual.with_links, cited=excerpts),
    }
    environment.globals |= {"anchor": anchor, "download_name": download_name}
    has_maps = any(figure["maps"] for study in studies for figure in study["figures"])
    tally = Counter(claim["verdict"] for claim in claims)
    by_id = {claim["id"]: claim for claim in claims}
    # A claim that rests on an approximation may be judged again without it, under its id and this suffix.
    claims = [{**claim, "true_result": by_id.get(f"{claim['id']}_exact")} for claim in claims]
    return environment.get_template("page.html").render(
        groups=_groups(studies),
        studies=studies,
        claims=sorted(claims, key=_exceptions_first),
        tally={verdict: tally[verdict] for verdict in VERDICTS if tally[verdict]},
        glossaries=symbols.glossaries_for(studies, claims, glossaries),
        excerpts=excerpts,
        copies={path: _packed(content) for path, content in copies.items()},
        plotly=_packed(maps.plotly_script()) if has_maps else "",
        **context,
    )


def anchor(*names: str) -> str:
    """An id on the page. Plain names stay readable in a link."""
    return "-".join(name if name.isascii() and name.isidentifier() else digest(name, 8) for name in names)


def download_name(path: str) -> str:
    """fig6/efficiency.csv is saved as fig6-efficiency.csv, since many studies have a table of that name."""
    return path.replace("/", "-")


def _as_base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _packed(content: bytes) -> str:
    """What `unpacked` in files.js reads."""
    return _as_base64(gzip.compress(content, _GZIP_LEVEL, mtime=0))


def _exceptions_first(claim: Record) -> int:
    """The order of claims: not reproduced, then corrected, reproduced and not tested."""
    return 1 if claim["verdict"] == NOT_TESTED else -VERDICTS.index(claim["verdict"])


def _groups(studies: Sequence[Record]) -> dict[str, list[Record]]:
    """The parts of the page that have figures: the latest run's, and then the earlier runs'.

    Only a run that redraws a paper's figures has additions to them. A part lists each `study` with its
    `figures` there. A study may thus appear more than once, and its description belongs to the `first`.
    """
    latest = [figure for study in studies if study["latest"] for figure in study["figures"]]
    papers = sorted((one for one in latest if one["reproduces"]), key=lambda one: one["reproduces"])
    parts = {
        "papers": papers,
        "additions" if papers else "studies": [figure for figure in latest if not figure["reproduces"]],
        "earlier": [figure for study in studies if not study["latest"] for figure in study["figures"]],
    }
    by_name, seen = {study["name"]: study for study in studies}, set()
    groups: dict[str, list[Record]] = {}
    for part, figures in parts.items():
        for name, own in groupby(figures, lambda figure: figure["study"]):
            block = {"study": by_name[name], "figures": list(own), "first": name not in seen}
            groups.setdefault(part, []).append(block)
            seen.add(name)
    return groups
