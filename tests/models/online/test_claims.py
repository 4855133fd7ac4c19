"""Wrong models, run through the real code, must change the verdicts. The identities are shown by counting."""

import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from scipy.stats import entropy

from claim_checks import CLAIMS, row, verdict
from closure_only import steady_state, time_course
from models.online.wrong_data import WRONG
from study_runner import build, study_of
from thermolearn.learning.information import information, weight_information

ALL = ["hebbian", "perceptron", "adatron"]
ON_THE_MAP = [claim.name for claim in CLAIMS if claim.tables == ("fig6/efficiency",)]


@cache
def small_map():
    grid = np.geomspace(0.01, 100, 17)
    return steady_state(ALL, grid, grid)


def ensemble(**keys):
    with tempfile.TemporaryDirectory() as folder:
        return build(study_of(keys | {"exact_heat": False}), Path(folder))[0]["ensemble"]


def mistaken(table, names):
    """Other algorithms' results under these names."""
    return table.assign_coords(algorithm=names)


@pytest.mark.parametrize("name", [name for name in ON_THE_MAP if not name.endswith("_exact")])
def test_wrong_maps_flip_the_verdict(name):
    assert verdict(name, small_map()) == "reproduced"
    assert verdict(name, WRONG[name](small_map())) == "not reproduced"


@pytest.mark.parametrize("name", [name for name in ON_THE_MAP if name.endswith("_exact")])
def test_the_closure_never_stands_in_for_the_true_heat(name):
    found = row(name, small_map())
    assert (found["verdict"], found["note"]) == ("not tested", "the study lacks the true heat")


def test_another_study_of_the_same_name_decides_nothing():
    one_cell = steady_state(ALL, [1], [1])
    noisy = small_map().assign_coords(flip=0.1)
    for table in (
        one_cell,
        noisy,
        small_map().isel(algorithm=[0]),
        small_map().drop_vars("efficiency_closure"),
    ):
        assert verdict("highest_efficiency", table) == "not tested"


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.name)
def test_a_batch_size_is_not_the_papers_model(claim):
    found = row(claim.name, *[xr.Dataset(coords={"batch_size": 4})] * len(claim.tables))
    assert found["verdict"] == "not tested" and "sets batch_size" in found["note"]


def test_the_collapse_is_measured():
    def runs(algorithm, **teacher):
        simulate = {"n": 1000, "runs": 2, "inputs": "gaussian"}
        table = ensemble(algorithms=algorithm, k=0.1, nu=[3.5, 4], t=40, simulate=simulate, **teacher)
        return mistaken(table.drop_vars(list(teacher)), ["adatron"])

    theory = steady_state(["adatron"], [0.1], np.arange(1, 17) / 4)
    assert verdict("efficiency_collapses", theory, runs("adatron")) == "reproduced after a correction"
    # A bounded force never runs away. Random labels make AdaTron run away so fast that its runs stop.
    assert verdict("efficiency_collapses", theory, runs("perceptron")) == "not reproduced"
    assert verdict("efficiency_collapses", theory, runs("adatron", flip=0.5)) == "not tested"


def test_a_teacher_who_errs_moves_the_critical_rate():
    assert verdict("critical_rate", steady_state(["adatron"], [0.01], [1])) == "reproduced"
    noisy = steady_state(["adatron"], [0.01], [1], flip=0.1).drop_vars("flip")
    assert verdict("critical_rate", noisy) == "not reproduced"


@pytest.mark.parametrize("name", ["hebbian_is_slowest", "hebbian_error_is_lowest", "errors_fall"])
def test_another_force_in_place_of_hebbs_is_noticed(name):
    right = steady_state(ALL, [0.1], [1, 2, 4])
    wrong = mistaken(steady_state(ALL[::-1], [0.1], [1, 2, 4]), ALL)
    assert (verdict(name, right), verdict(name, wrong)) == ("reproduced", "not reproduced")


def test_a_slow_ramp_in_place_of_the_quench_is_too_efficient():
    grid = np.geomspace(0.01, 100, 17)
    ramped = steady_state(["hebbian"], grid, np.geomspace(0.01, 10, 17), ramp=1).drop_vars("ramp")
    ramped = mistaken(ramped.isel(algorithm=[0, 0, 0]), ALL)
    assert verdict("highest_efficiency", ramped) == verdict("half_the_cost", ramped) == "not reproduced"


@pytest.mark.parametrize("name", ["noise_free_decay", "annealed_perceptron"])
def test_the_noise_free_claims_fail_with_noise(name):
    def curves(temperature, anneal_time=5):
        keys = {"temperature": temperature, "Q0": 1, "anneal": [0, 1], "anneal_time": anneal_time}
        return time_course(ALL[:2], [0], [1], [1e7, 1e8], **keys).assign_coords(temperature=0)

    assert verdict(name, curves(0)) == "reproduced"
    assert "not at hand" in row(name, curves(0))["note"]
    assert verdict(name, curves(1)) == verdict(name, mistaken(curves(0), ALL[1::-1])) == "not reproduced"
    assert verdict("annealed_perceptron", curves(0, anneal_time=0.5)) == "not reproduced"


def test_every_claim_has_a_test():
    assert [claim.name for claim in CLAIMS if claim.test is None] == []


@pytest.mark.parametrize("name", ["information_ratio", "information_ratio_range", "second_bound"])
def test_identities_say_so(name):
    assert row(name, small_map())["note"].startswith("An identity")


@pytest.mark.parametrize("rho", [0.5, 0.9])
def test_both_informations_by_counting(rho):
    """Labels of ±1 inputs and a histogram of weights, with no use of arccos ρ or ln(1 − ρ²)."""
    random = np.random.default_rng(1)
    teacher, noise = random.standard_normal((2, 400, 1000))
    student = rho * teacher + np.sqrt(1 - rho**2) * noise
    inputs = random.choice([-1.0, 1.0], (1000, 500))
    errors = ((teacher @ inputs) * (student @ inputs) < 0).mean(axis=1)
    error, error_se = errors.mean(), errors.std() / np.sqrt(errors.size)
    labels = np.log(2) - entropy([error, 1 - error])
    assert abs(labels - information(rho)) < 4 * error_se * np.log((1 - error) / error)

    joint = np.histogram2d(teacher.ravel(), student.ravel(), np.linspace(-5, 5, 81))[0]
    weights = entropy(joint.sum(0)) + entropy(joint.sum(1)) - entropy(joint.ravel())
    bias = np.count_nonzero(joint) / (2 * teacher.size)  # of a histogram's information, at most
    binning = 0.125**2 / 12 * rho**2 / (1 - rho**2)
    assert abs(weights - weight_information(rho)) < 4 * rho / np.sqrt(teacher.size) + bias + binning
