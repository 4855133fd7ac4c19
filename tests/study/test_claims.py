"""How verdicts come about. Each model's test_claims.py feeds its claims a wrong model."""

import re

import pytest
import xarray as xr

from claim_checks import BY_NAME, CLAIMS, wrong_data
from thermolearn.study.claims import Finding, claims_of, judge


def judged(table, **options):
    found = []

    @claims_of("A & B", found, ("k",))("Sec. 1", "x is positive.", "x > 0", "x > 0", "study/table", **options)
    def positive(table):
        return Finding("", "", table.x.min() > 0, table.x.min() == 0)

    return judge(found[0], lambda study, name: table)


def table_of(x, **coords):
    return xr.Dataset({"x": ("k", [x])}, {"k": [1.0], **coords})


def test_every_testable_claim_has_wrong_data():
    assert set(wrong_data()) == {claim.name for claim in CLAIMS if claim.test}
    assert len(BY_NAME) == len(CLAIMS)


def test_statements_stand_alone():
    pointing = re.compile(r"^(That|This|It|The bounds?)\b|\b(that|this) (bound|share)\b")
    assert [claim.name for claim in CLAIMS if pointing.search(claim.statement)] == []


def test_a_claim_without_its_study_is_not_tested():
    assert {judge(claim, lambda study, name: None)["verdict"] for claim in CLAIMS} == {"not tested"}


@pytest.mark.parametrize(
    ("x", "verdict", "note"),
    [
        (1, "reproduced", "An identity."),
        (0, "reproduced after a correction", "Or zero. An identity."),
        (-1, "not reproduced", "Or zero. An identity."),
    ],
)
def test_an_identity_is_named_beside_every_verdict(x, verdict, note):
    row = judged(table_of(x), note="Or zero.", caveat="An identity.")
    assert (row["verdict"], row["note"]) == (verdict, note)


def test_any_parameter_that_the_paper_has_not_leaves_a_claim_untested():
    warm = table_of(1, temperature=2.0)
    assert judged(warm)["verdict"] == "not tested"
    assert "temperature" in judged(warm)["note"]
    assert judged(warm, allows=("temperature",))["verdict"] == "reproduced"
    assert judged(table_of(1).assign_attrs(settings='{"table": [[0, 1]]}'))["verdict"] == "not tested"
