"""A claim, and how a finding becomes its verdict."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import xarray as xr

VERDICTS = ("reproduced", "reproduced after a correction", "not reproduced", "not tested")
REPRODUCED, CORRECTED, NOT_REPRODUCED, NOT_TESTED = VERDICTS
COLUMNS = (  # of claims.csv
    *("id", "paper", "place", "claim", "paper_value", "our_value"),
    *("uncertainty", "criterion", "verdict", "note", "tables"),
)
# The usual uncertainties of a finding, and the caveat of a claim that holds by construction.
SOLVER = "below the digits shown (theory)"
EXACT = "none (exact)"
SHOWN = "See “Identities” in docs/outputs.md."

Tables = Callable[[str, str], xr.Dataset | None]  # a table by the names of its study and itself


class Untestable(Exception):
    """The results do not cover what the claim is about."""


def need(condition: Any, what: str) -> None:
    """Leave the claim not tested unless the condition holds. `what` names what is missing."""
    if not condition:
        raise Untestable(f"the study lacks {what}")


@dataclass(frozen=True)
class Finding:
    """`holds` is about the claim as printed, and `holds_corrected` about its corrected form."""

    value: str
    uncertainty: str
    holds: Any
    holds_corrected: Any = False


Test = Callable[..., Finding]


@dataclass(frozen=True)
class Claim:
    """A statement of a paper, and the test that judges it.

    `tables` are "study/table", passed to `test` in order. `note` explains any verdict but "reproduced".
    `caveat` stands beside every verdict: what holds by construction, or that a criterion was chosen late.

    `allows` are the coordinates that the tables may have. A parameter at its default is no coordinate, so
    any other one means a model that is not the paper's, which cannot speak for or against the claim.

    The report links the paper's figures that the claim names, as in "Fig. 7", and then its `figures`, which
    are "study/figure". A claim with neither gets the figures of its tables.
    """

    name: str
    paper: str
    place: str
    statement: str
    paper_value: str
    criterion: str
    tables: tuple[str, ...] = ()
    test: Test | None = None
    note: str = ""
    caveat: str = ""
    allows: tuple[str, ...] = ()
    figures: tuple[str, ...] = ()


def claims_of(
    paper: str, found: list[Claim], coordinates: tuple[str, ...]
) -> Callable[..., Callable[[Test], Test]]:
    """A decorator that adds a test to `found` as the claim of its name.

    `coordinates` are those of the paper's own model. A claim's `allows` adds to them.
    """

    def claim(
        place: str,
        statement: str,
        value: str,
        criterion: str,
        *tables: str,
        note: str = "",
        caveat: str = "",
        allows: tuple[str, ...] = (),
        figures: tuple[str, ...] = (),
    ) -> Callable[[Test], Test]:
        def add(test: Test) -> Test:
            words = paper, place, statement, value, criterion
            allowed = coordinates + allows
            found.append(Claim(test.__name__, *words, tables, test, note, caveat, allowed, figures))
            return test

        return add

    return claim


def claims_in(modules: Iterable[str]) -> list[Claim]:
    return [claim for module in modules for claim in import_module(module).CLAIMS]


def _run_test(claim: Claim, table: Tables) -> Finding:
    if claim.test is None:
        raise Untestable(claim.note)
    datasets = []
    for name in claim.tables:
        if (dataset := table(*name.split("/"))) is None:
            raise Untestable(f"{name}.nc is not in the results folder")
        if changed := [str(key) for key in dataset.coords if key not in claim.allows]:
            raise Untestable(f"{name}.nc sets {', '.join(changed)}, which the paper's model has not")
        if json.loads(dataset.attrs.get("settings", "{}")).get("table"):
            raise Untestable(f"{name}.nc has a schedule that the paper has not")
        datasets.append(dataset)
    try:
        return claim.test(*datasets)
    except (LookupError, ArithmeticError, AttributeError, ValueError, TypeError) as error:
        # Any config may use these studies' names, with other axes or of another kind.
        raise Untestable(f"{claim.tables[0]}.nc is not what the test expects: {error!r:.120}") from None


def judge(claim: Claim, table: Tables) -> dict[str, str]:
    """One row of the claims table."""
    try:
        finding = _run_test(claim, table)
        verdict = REPRODUCED if finding.holds else CORRECTED if finding.holds_corrected else NOT_REPRODUCED
        explanation = "" if verdict == REPRODUCED else claim.note
        note = f"{explanation} {claim.caveat}".strip()
    except Untestable as reason:
        finding, verdict, note = Finding("", "", False), NOT_TESTED, str(reason)
    return {
        "id": claim.name,
        "paper": claim.paper,
        "place": claim.place,
        "claim": claim.statement,
        "paper_value": claim.paper_value,
        "our_value": finding.value,
        "uncertainty": finding.uncertainty,
        "criterion": claim.criterion,
        "verdict": verdict,
        "note": note,
        "tables": " ".join(claim.tables),
    }
