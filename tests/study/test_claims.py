"""How verdicts come about. test_default_run.py flips every claim on the real results."""

from functools import cache

import numpy as np
import pytest

import thermolearn as tl
from thermolearn.pipeline.registry import claim_modules
from thermolearn.study.claims import claims_in, judge
from wrong_data import WRONG

ALL = ["hebbian", "perceptron", "adatron"]
CLAIMS = claims_in(claim_modules())
BY_NAME = {claim.name: claim for claim in CLAIMS}


@cache
def small_map():
    grid = np.geomspace(0.01, 100, 17)
    return tl.steady_state(ALL, grid, grid)


def verdict(name, table):
    return judge(BY_NAME[name], lambda study, file: table)["verdict"]


def test_every_testable_claim_has_wrong_data():
    assert set(WRONG) == {claim.name for claim in CLAIMS if claim.test}
    assert len(BY_NAME) == len(CLAIMS)


@pytest.mark.parametrize("name", [claim.name for claim in CLAIMS if claim.tables == ("fig6/efficiency",)])
def test_wrong_maps_flip_the_verdict(name):
    assert verdict(name, small_map()) == "reproduced"
    assert verdict(name, WRONG[name](small_map())) == "not reproduced"


def test_a_claim_without_its_study_is_not_tested():
    assert {verdict(name, None) for name in BY_NAME} == {"not tested"}


def test_another_study_of_the_same_name_decides_nothing():
    one_cell = tl.steady_state(ALL, [1], [1])
    noisy = small_map().assign_coords(flip=0.1)
    for table in (one_cell, noisy, small_map().isel(algorithm=[0]), small_map().drop_vars("efficiency")):
        assert verdict("highest_efficiency", table) == "not tested"
