"""The equilibrium of batch learning against check values, closed forms, thermodynamics and simulations."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.integrate import simpson

import thermolearn as tl
from folders import DATA
from thermolearn.models.batch.science.summary import OF_MEANS, PER_RUN, hebbian, means, summarise

formula = tl.Algorithm.from_formula
LOGISTIC = formula("1 / (1 + exp(z))", name="logistic")
CHECK_VALUES = pd.read_csv(DATA / "batch/equilibrium.csv")
NOISY = {"flip": 0.1, "field_noise": 0.5, "temperature": 0.5}


def decades(low, high):
    return st.floats(low, high).map(lambda power: 10**power)


@pytest.mark.parametrize("index", CHECK_VALUES.index)
def test_check_values(index):
    row = CHECK_VALUES.loc[index]
    algorithm = LOGISTIC if row.algorithm == "logistic" else row.algorithm
    end = tl.batch_equilibrium(algorithm, row.k, row.nu, row.alpha, row.flip)
    assert end.status == "ok"
    for name in CHECK_VALUES.columns[5:]:
        assert_allclose(end[name], row[name], 2e-6, 1e-14, err_msg=name)


@settings(max_examples=15)
@given(decades(-3, 3), decades(-3, 3), decades(-2, 8), st.floats(0, 0.5), st.floats(0, 3), decades(-1, 1))
def test_hebbian_closed_form(k, nu, alpha, flip, field_noise, temperature):
    end = tl.batch_equilibrium("hebbian", k, nu, alpha, flip, field_noise, temperature)
    exact = hebbian(k, nu, alpha, math.inf, flip, field_noise, temperature)
    if end.status == "unconverged":  # the cost is lost in the rounding of the energy
        assert exact["cost"] < 1e-9 * nu / math.sqrt(k * temperature)
        return
    assert_allclose(end.cost, exact["cost"], 1e-5)
    for name, value in (exact | {"sample_information": exact["entropy_change"]}).items():
        assert_allclose(end[name], value, 1e-5, 1e-12, err_msg=name)


@settings(max_examples=25)
@given(
    st.sampled_from(["perceptron", "adatron", LOGISTIC]),
    *(decades(-2, 2), decades(-2, 3), decades(-1, 4)),
    *(st.sampled_from([0, 0.1, 0.5]), st.sampled_from([0, 1])),
)
def test_a_learner_pays_for_more_than_it_knows(algorithm, k, nu, alpha, flip, field_noise):
    end = tl.batch_equilibrium(algorithm, k, nu, alpha, flip, field_noise)
    assert end.status == "ok" and end.R**2 < end.student_overlap < end.Q
    assert end.information <= end.weight_information < end.sample_information < end.cost
    if flip == 0.5:
        assert 0 < end.stored_information < end.sample_information
    if algorithm == "adatron":  # the energy is quadratic along every ray, so equipartition holds
        assert_allclose(end.heat, nu / (4 * k), 1e-5)


def test_sample_information_is_the_sum_of_the_heats_of_small_steps():
    """The slow heat is ∫⟨ℓ⟩dν less the gain in energy. Each quench's heat gives the change in ν·⟨ℓ⟩."""
    nu = np.linspace(0, 3, 17)
    end = tl.batch_equilibrium("perceptron", 0.7, nu, 1.5, **NOISY)
    loss_energy = -end.heat.values - np.expm1(2 * end.entropy_change.values) / 2
    work = simpson(np.r_[0, loss_energy[1:] / nu[1:]], x=nu)
    assert_allclose(end.cost[-1] + work, end.sample_information[-1], 1e-3)


def test_with_many_samples_nothing_is_memorised():
    end = tl.batch_equilibrium(["perceptron", LOGISTIC], 1, 4, 1e9)
    assert (end.status == "ok").all()
    assert_allclose(end.sample_information, end.weight_information, 1e-7)
    assert_allclose(end.training_error, end.error, 1e-7)


def test_a_python_function_gives_the_values_of_its_formula():
    both = tl.batch_equilibrium([formula("z < 0.7"), lambda z: float(z < 0.7)], 0.3, 5, 2).drop_vars("status")
    assert_allclose(*both.to_dataarray().T, 1e-6)


def test_without_a_force_nothing_changes():
    end = tl.batch_equilibrium(["perceptron", LOGISTIC], 2, 0, [0.3, 7], flip=0.5)
    assert (end.status == "ok").all()
    for name, value in {"Q": 0.5, "training_error": 0.5, "cost": 0, "storage_efficiency": 0}.items():
        assert_allclose(end[name], value, atol=1e-9, err_msg=name)


def test_a_quadratic_loss_follows_the_spectrum_of_the_inputs():
    """For F = b·z, Q is the mean of 1/(k − νbλ/α) over the Marchenko–Pastur law, up to λ = (1 + √α)²."""
    end = tl.batch_equilibrium(formula("b * z", b=[-2, 0.4, 0.47, 5]), 1, 1, 4)
    angle = (np.arange(400) + 0.5) * np.pi / 400
    eigenvalues = 5 + 4 * np.cos(angle)
    for b in (-2, 0.4):
        Q = np.average(1 / (1 - b * eigenvalues / 4), weights=np.sin(angle) ** 2 / eigenvalues)
        assert_allclose(end.Q.sel(b=b), Q, 1e-6)
    assert (end.status == "ok").values.tolist() == [True, True, False, False]
    assert end.status.sel(b=5) == "runaway" and end.Q.sel(b=5).isnull()


def test_a_loss_that_is_not_convex_is_tested():
    window = formula("exp(-z**2 / 2)")
    end = tl.batch_equilibrium(window, 1.8, [1, 90], 5, field_noise=0.5)
    assert end.status.values.tolist() == ["ok", "replica_unstable"] and end.cost.notnull().all()
    assert tl.batch_equilibrium(formula("z > 3"), 1, 15, 100).status == "multistable"
    assert tl.batch_equilibrium(formula("1e-3 * z**3"), 1, 1, 2).status == "runaway"


def test_a_status_names_the_true_cause():
    double_well, pole = formula("sign(z)"), formula("abs(z - 0.3)**-0.5")
    assert tl.batch_equilibrium(double_well, 1, 3, 2).status == "replica_unstable"
    assert tl.batch_equilibrium(pole, 1, 3, 2).status == "unconverged"  # its loss is too weak to run away


def test_a_training_error_far_in_the_tail_does_not_spoil_the_cell():
    end = tl.batch_equilibrium(formula("exp(-z**2 / 2)"), 1, 18, 0.56)
    assert end.status == "ok" and end.training_error < 1e-6


def test_a_field_with_two_peaks_is_resolved():
    assert (tl.batch_equilibrium(formula("exp(-z**2 / 2)"), 1, [10, 32], 1).status == "ok").all()


def test_a_cost_that_is_lost_in_rounding_is_not_given():
    end = tl.batch_equilibrium("hebbian", 0.01, 1e-8, 1e9, flip=0.5)
    assert end.status == "unconverged" and end.storage_efficiency.isnull()


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"algorithm": ["hebbian", formula("z < Q", name="mine")]}, "'mine' reads Q"),
        ({"algorithm": lambda z, Q: z < Q}, "reads Q"),
        ({"algorithm": formula("z < cost", cost=[0, 1])}, "name of an output"),
        ({"temperature": 0}, "temperature = 0"),
        ({"flip": 0.6}, "flip = 0.6"),
        ({"k": 0}, "k = 0"),
    ],
)
def test_refusals(changed, message):
    with pytest.raises(tl.InputError, match=message):
        tl.batch_equilibrium(**{"algorithm": "hebbian", "k": 1, "nu": 1, "alpha": 2} | changed)


def test_noisy_hebbian_runs_match_the_closed_form():
    summary = summarise(
        tl.simulate_batch("hebbian", 0.5, 1.5, 2, [0.7, 8], 600, 30, dt=1, **NOISY), exact=True
    )
    for name in PER_RUN | OF_MEANS:
        assert (abs(summary[name] - summary[f"hebbian_{name}"]) < 4 * summary[f"{name}_se"]).all(), name


@pytest.mark.parametrize(
    ("algorithm", "conditions", "runs"),
    [
        ("perceptron", NOISY, 12),
        ("perceptron", {"flip": 0.5}, 12),
        pytest.param(LOGISTIC, {"field_noise": 1}, 80, marks=pytest.mark.slow),
        pytest.param("adatron", NOISY, 80, marks=pytest.mark.slow),
        pytest.param(formula("exp(-z**2 / 2)"), {"flip": 0.2}, 80, marks=pytest.mark.slow),
    ],
)
def test_runs_end_in_the_equilibrium(algorithm, conditions, runs):
    summary = means(tl.simulate_batch(algorithm, 1, 2, 1.5, 6, 200, runs, dt=0.015, **conditions))
    end = tl.batch_equilibrium(algorithm, 1, 2, 1.5, **conditions)
    assert ("storage_efficiency" in summary) == ("storage_efficiency" in end) == (conditions == {"flip": 0.5})
    for name in set(summary) & set(end) - {"status"}:
        assert (abs(summary[name] - end[name]) < 4 * summary[f"{name}_se"]).all(), name


def test_only_random_labels_have_a_stored_information():
    runs = tl.simulate_batch("hebbian", 1, 9, 0.1, [0, 3], 50, 3, dt=1, flip=[0, 0.5])
    assert runs.storage_efficiency.sel(flip=0).isnull().all()
    perfect = runs.sel(flip=0.5, t=3)
    assert_allclose([perfect.stored_information, perfect.stored_information_se], [0.1 * math.log(2), 0])


@pytest.mark.slow
@pytest.mark.parametrize(("algorithm", "conditions"), [("perceptron", {}), (LOGISTIC, NOISY)])
def test_slow_ramps_cost_the_sample_information(algorithm, conditions):
    """The excess of a ramp's cost falls as 1/duration, so a line through two durations gives the limit."""
    short, long = (
        means(
            tl.simulate_batch(algorithm, 1, 2, 1, ramp + 3, 200, 80, dt=0.02, ramp=ramp, **conditions)
        ).squeeze()
        for ramp in (10, 30)
    )
    limit, error = (3 * long.cost - short.cost) / 2, math.hypot(3 * long.cost_se, short.cost_se) / 2
    end = tl.batch_equilibrium(algorithm, 1, 2, 1, **conditions)
    assert abs(limit - end.sample_information) < 4 * error < end.sample_information - end.weight_information
