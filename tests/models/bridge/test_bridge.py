"""The chain of inequalities between a student's overlap, its data and its dissipation."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import thermolearn as tl
from folders import DATA
from thermolearn.learning.information import binary_entropy, weight_information
from thermolearn.models.batch.science.summary import hebbian
from thermolearn.models.bridge.science.chain import bridge
from thermolearn.models.dual_perceptron.science.replica import teacher_overlap

NAMED = ["hebbian", "perceptron", "adatron"]
ALPHA = [0.5, 2, 8]


@pytest.fixture(scope="module", params=[(1, 2), (0.5, 3)], ids=["weak", "strong"])
def table(request):
    k, nu = request.param
    return bridge(
        tl.time_course(NAMED, k, nu, ALPHA),
        tl.simulate(NAMED, k, nu, ALPHA, n=200, runs=40),
        tl.simulate_batch(NAMED, k, nu, ALPHA, [3], n=200, runs=8, dt=0.03),
    )


def test_ceilings_match_the_check_values(table):
    rows = pd.read_csv(DATA / "duality/bridge.csv", index_col="alpha").loc[ALPHA]
    assert_allclose(table.data_information, rows.i_nats, rtol=1e-6)
    assert_allclose(table.capacity, rows.c_nats, rtol=1e-6)
    assert_allclose(table.bayes_information, rows.bayes_ITw_nats, rtol=1e-6)
    assert_allclose(weight_information(table.overlap_bound), rows.gibbs_ITw_nats, rtol=1e-6)
    assert all({"long_name", "units"} <= set(variable.attrs) for variable in table.variables.values())


def test_simulated_students_lie_under_both_ceilings(table):
    assert (table.overlap**2 < table.overlap_bound).all()
    assert (table.weight_information < table.data_information).all()
    assert (table.weight_information < table.cost).all()
    assert (table.online_information < table.online_excess_cost).all()


def test_simulated_students_pay_more_than_the_bound(table):
    for learning, alpha in itertools.product(("online", "batch"), ALPHA):
        row = table.sel(learning=learning, alpha=alpha)
        duration = alpha if learning == "online" else table.t.item()
        least = tl.least_cost(np.arccos(row.overlap.values) / np.pi, alpha, duration, table.k.item())
        assert (row.cost.values > least.cost.values).all()


def test_the_online_cost_is_the_true_one_with_the_closure_beside_it(table):
    course = tl.time_course(NAMED, table.k.item(), table.nu.item(), ALPHA)
    for suffix in ("", "_closure"):
        efficiency = course.information.values / table[f"online_excess_cost{suffix}"]
        assert_allclose(efficiency, course[f"efficiency{suffix}"], 1e-8)


def test_online_runs_agree_with_the_theory(table):
    online = table.sel(learning="online")
    scores = (online.weight_information - online.online_information) / online.weight_information_se
    assert (abs(scores) < 4).all()


def test_neither_ceiling_bounds_the_other(table):
    excess = table.cost.sel(learning="batch") - table.data_information
    assert excess.max() > 0 > excess.min()


def test_fanos_link(table):
    assert (table.cost.sel(learning="batch") > table.fano_bound).all()
    assert table.fano_bound.max() > 0.1  # so the link says something
    # Online, the training error is not known, but the link holds even if it were 0.
    assert (table.cost.sel(learning="online") > table.data_information).all()


def test_whole_chain_for_the_hebbian_closed_form():
    alpha, nu = np.geomspace(0.01, 100, 25), np.geomspace(0.01, 100, 25)[:, None]
    data, q = math.log(2) * tl.duality.typical_information(alpha).values, teacher_overlap(alpha).values
    for t in (0.01, 1, math.inf):
        exact = hebbian(1, nu, alpha, t)
        square = exact["R"] ** 2 / exact["Q"]
        assert np.all(square < q)
        assert np.all(weight_information(np.sqrt(square)) < np.minimum(data, exact["cost"]))
        assert np.all(exact["cost"] > data - alpha * binary_entropy(exact["training_error"]))
    assert (square / q).max() > 0.99  # with few samples, a strong Hebbian student is as good as any


def test_no_online_student_beats_the_bayes_overlap():
    alpha = np.geomspace(0.05, 50, 10)
    course = tl.time_course(NAMED, [0.01, 1, 10], [0.3, 2, 30], alpha)
    bound = weight_information(np.sqrt(teacher_overlap(alpha).values))
    assert (course.weight_information < bound).all()
    assert (course.weight_information / bound).max() > 0.8
