"""Choose the claims that concern a folder, and link each to its tables and figures."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from thermolearn.study.claims import Claim

Record = Mapping[str, Any]

_FIGURES = re.compile(r"\bFigs?\. ?(\d+(?:(?:, | and )\d+)*)")


def concerns(claim: Claim, studies: Sequence[Record]) -> bool:
    """Whether the folder holds any of the claim's tables."""
    return any(f"{study['name']}/{table}" in claim.tables for study in studies for table in study["tables"])


def figure_numbers(text: str) -> set[int]:
    """The 4 and 5 of "Nadal & Parga, Figs. 4 and 5"."""
    return {int(number) for numbers in _FIGURES.findall(text) for number in re.findall(r"\d+", numbers)}


def with_evidence(claim: Claim, row: Record, studies: Sequence[Record]) -> Record:
    """The claim's row of the table, with the files and figures that it links to.

    The figures are the paper's that it names, and then its own `figures`. If it has neither, they are those
    of its tables. A named figure that the folder lacks is `missing`.
    """
    own = [study for study in studies if concerns(claim, [study])]
    names = [study["name"] for study in own]
    drawn = [figure for study in studies for figure in study["figures"]]
    numbers = figure_numbers(f"{claim.place} {claim.statement} {claim.criterion}")
    named = [
        figure
        for figure in drawn
        if numbers & figure_numbers(figure["reproduces"])
        and (claim.paper in figure["reproduces"] or figure["study"] in names)
    ]
    if numbers or claim.figures:
        others = [one for one in drawn if f"{one['study']}/{one['name']}" in claim.figures]
    else:
        others = [one for one in drawn if any(f"{one['study']}/{t}" in claim.tables for t in one["tables"])]
    tables = {f"{study['name']}/{name}": table for study in own for name, table in study["tables"].items()}
    return {
        **row,
        "studies": names,
        "older": any(study["older"] for study in own),
        "files": [file for name in claim.tables if name in tables for file in tables[name]["files"]],
        "figures": named + [figure for figure in others if figure not in named],
        "missing": sorted(numbers.difference(*(figure_numbers(one["reproduces"]) for one in named))),
    }
