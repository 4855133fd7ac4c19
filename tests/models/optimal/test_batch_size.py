"""Optima with B samples a step, against single samples with k, θ and ν divided by B and times multiplied."""

import math

import numpy as np
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st

import thermolearn as tl
from study_runner import build, figures_of, study_of
from thermolearn.core.statistics import estimate_mean
from thermolearn.learning.algorithm import NAMED
from thermolearn.learning.teacher import PERFECT
from thermolearn.models.optimal.science import kinouchi_caticha
from thermolearn.models.optimal.science.evaluation import signal_for

MEASURES = ("Q", "R", "efficiency", "efficiency_closure", "path_efficiency")


def with_single_samples(algorithm, B, k, nu):
    return tl.steady_state(algorithm, k / B, float(nu) / B, temperature=1 / B)


def assert_same(found, single, error):
    assert single.error == pytest.approx(error, rel=1e-6)
    for name in MEASURES:
        assert found[name] == pytest.approx(float(single[name]), rel=1e-6), name


@settings(max_examples=15)
@given(st.sampled_from(list(NAMED)), st.integers(2, 1000), st.floats(0.05, 0.5), st.floats(0.3, 0.45))
def test_equal_error(name, B, k, error):
    tuned = tl.equal_error(name, k, error, batch_size=B)
    single = with_single_samples(name, B, k, tuned.nu)
    assert_same(tuned, single, error)
    assert tuned.cost == pytest.approx(float(single.entropy_change + single.excess_heat), rel=1e-6)
    assert tuned.heat_rate == pytest.approx(float(single.heat_rate), rel=1e-6)


def test_batches_bring_a_smaller_error_within_reach():
    """Hebbian learning has u² < 4B/(πk) at any rate, which is 12.7 for B = 10 and k = 1."""
    error = math.atan(1 / math.sqrt(12)) / math.pi
    tuned = tl.equal_error("hebbian", 1, error, batch_size=[1, 9, 10])
    assert tuned.status.values.tolist() == ["unreachable", "unreachable", "tuned"]


def test_the_runs_end_at_the_required_error_and_cost():
    found = tl.equal_error("perceptron", 1, 0.25, t=10, n=300, runs=16, seed=1, batch_size=8)
    assert (found.simulated_status == "ok").all()
    for name, expected in (("error", 0.25), ("Q", found.Q), ("cost_closure", found.cost_closure)):
        mean, _, standard_error = estimate_mean(found[f"simulated_{name}"], "run")
        assert abs(mean - expected) < 4 * standard_error < 0.4 * expected


@pytest.mark.slow
def test_the_best_algorithm():
    B, k, error = 4, 0.5, 0.25
    found = tl.best_algorithm(
        "a + b * z", k, error, {"a": [0, 2], "b": [-1, 1]}, batch_size=B, measure="closure"
    )
    line = tl.Algorithm.from_formula("a + b * z", a=float(found.a), b=float(found.b))
    algorithms = [line, *NAMED, kinouchi_caticha.modulation(signal_for(error), PERFECT)]
    for name, algorithm in zip(found.algorithm.values, algorithms, strict=True):
        row = found.sel(algorithm=name)
        assert_same(row, with_single_samples(algorithm, B, k, row.nu), error)
    assert found.efficiency_closure[0] == pytest.approx(float(found.ceiling_closure), rel=1e-8)

    own = kinouchi_caticha.modulation(signal_for(float(found.kc_error)), PERFECT)
    single = with_single_samples(own, B, k, nu=B)
    for name in ("error", "efficiency", "efficiency_closure"):
        assert found[f"kc_{name}"] == pytest.approx(float(single[name]), rel=1e-6)


def test_kinouchi_and_caticha_learn_fastest_at_a_rate_equal_to_the_batch_size():
    B, rho = 4, 0.6
    algorithm = kinouchi_caticha.modulation(rho / math.sqrt(1 - rho**2), PERFECT)
    rates = B * np.array([0.95, 1, 1.05])
    soon = tl.time_course(algorithm, 1, rates, 1e-4, Q0=1, R0=rho, batch_size=B)
    assert soon.error.argmin("nu") == 1


def test_the_best_schedule():
    B, k, duration, error = 4, 1.0, 2.0, 0.3
    found = tl.best_schedule("adatron", k, duration, error, segments=4, batch_size=B, measure="closure")
    assert found.nu.sel(schedule="best").max() > tl.steady_state("adatron", k, 1).nu_critical

    def single(nu, exact_heat=False):
        table = np.c_[B * duration * found.share, nu]
        return tl.time_course(
            "adatron", k / B, 1 / B, B * duration, table=table, temperature=1 / B, exact_heat=exact_heat
        )

    for schedule in ("best", "quench"):
        assert_same(found.sel(schedule=schedule), single(found.nu.sel(schedule=schedule), True), error)

    # At a constrained optimum, the gradients of the efficiency and of the error by the rates are parallel.
    nu, step = found.nu.sel(schedule="best").values, 1e-3
    moved = [(single(nu + change), single(nu - change)) for change in step * np.eye(nu.size)]
    ratios = [
        float((up.efficiency_closure - down.efficiency_closure) / (up.error - down.error))
        for up, down in moved
    ]
    assert ratios == pytest.approx([ratios[0]] * nu.size, rel=0.02)


def test_it_is_an_axis_of_a_study_and_the_default_keeps_its_cells(tmp_path):
    keys = {"kind": "equal_error", "algorithms": ["hebbian"], "k": 1, "error": [0.3, 0.4]}
    keys["simulate"] = {"t": 1, "n": 20}
    build(study_of(keys), tmp_path)
    study = study_of(keys | {"batch_size": [1, 4]})
    tables, plan = build(study, tmp_path)
    assert plan.counts() == {"equal_error": (2, 2), "equal_error_runs": (2, 2)}
    call = tl.equal_error(["hebbian"], [1], [0.3, 0.4], t=[1], n=20, seed=1, batch_size=[1, 4])
    for table, name in (("tuned", "efficiency"), ("runs", "simulated_Q")):
        stored = tables[table][name]
        xr.testing.assert_equal(stored.variable, call[name].transpose(*stored.dims).variable)
    assert figures_of(study, tables)["equal_error"].axes
