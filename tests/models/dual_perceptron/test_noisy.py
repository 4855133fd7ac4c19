"""The information of noisy outputs: check values, its variational form, and two ways of sampling it."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import logsumexp, ndtr

import thermolearn as tl
from folders import DATA
from shown import curve, panels
from study_runner import drawn
from thermolearn.learning.information import binary_entropy
from thermolearn.models.dual_perceptron.science.noisy import annealed, log_likelihood
from thermolearn.models.dual_perceptron.science.propagation import propagate
from thermolearn.models.dual_perceptron.science.replica import gaussian_saddle
from thermolearn.models.dual_perceptron.science.transmission import information

typical = tl.duality.typical_information


def test_check_values():
    for row in pd.read_csv(DATA / "duality/noisy_information.csv").itertuples():
        noise = {"flip": row.flip, "field_noise": row.field_noise}
        assert_allclose(typical(row.alpha, **noise), row.information_bits, 1e-7)
        assert_allclose(gaussian_saddle(row.alpha, **noise)[1], row.overlap, 1e-6)


@settings(max_examples=20)
@given(st.floats(0.05, 10), st.floats(0, 0.45), st.floats(0.3, 3))
def test_the_saddle_point_is_the_least_of_its_potential(alpha, flip, field_noise):
    q, t = np.linspace(0, 1, 1001)[:, None], np.linspace(-7, 7, 141)
    agreement = flip + (1 - 2 * flip) * ndtr(t * np.sqrt(q / (1 - q + field_noise**2)))
    h = np.average(binary_entropy(agreement), 1, np.exp(-t * t / 2))
    potential = alpha * (h[:-1] - h[-1]) - (q[:-1, 0] + np.log1p(-q[:-1, 0])) / 2
    assert_allclose(math.log(2) * typical(alpha, flip=flip, field_noise=field_noise), potential.min(), 1e-4)


def test_limits():
    table = typical([0, 1e-40, 2, 1e9], flip=[0, 1e-14, 0.1, 0.5], field_noise=[0, 1e-200, 1, 1e12])
    assert (table >= 0).all() and (table.sel(flip=0.5) == 0).all()
    assert_allclose(table.sel(flip=1e-14, field_noise=1e-200), typical(table.alpha), 1e-6)
    assert_allclose(
        table.sel(alpha=1e-40, flip=0.1, field_noise=0), 1e-40 * (1 - binary_entropy(0.1) / math.log(2))
    )
    assert_allclose(table.sel(alpha=2, flip=0, field_noise=1e12), 2e-24 / math.pi / math.log(2))
    # Unused inputs lower the number of couplings, and nothing else.
    assert_allclose(typical(1, [0, 1], flip=0.1, field_noise=1), typical(2, flip=0.1, field_noise=1) / 2)
    with pytest.raises(tl.InputError, match=r"flip = 0\.7"):
        typical(1, flip=0.7)


@pytest.mark.parametrize(("flip", "field_noise"), [(0.1, 0), (0, 0.5), (0.05, 0.3)])
def test_both_estimates_of_a_codes_probability_match_its_plain_mean(flip, field_noise):
    rng, gaps = np.random.default_rng(0), []
    for _ in range(8):
        rows = rng.standard_normal((8, 6)) / math.sqrt(6)
        rows *= np.sign(rows @ rng.standard_normal(6))[:, None]
        logs = log_likelihood(rng.standard_normal((20_000, 6)) @ rows.T, flip, field_noise)
        found = annealed(rows, rng, flip, field_noise), propagate(rows, True, flip, field_noise).log_volume
        gaps.append(np.array(found) - logsumexp(logs) + math.log(logs.size))
    assert (abs(np.mean(gaps, 0)) < 4 * np.std(gaps, 0, ddof=1) / math.sqrt(8)).all()
    assert np.std(gaps) < 0.15


def test_a_thin_posterior_is_annealed_without_bias():
    """With two couplings and flips alone, P(σ) is an integral over the input's angle."""
    rng, angles, gaps = np.random.default_rng(1), np.linspace(0, 2 * np.pi, 8000, endpoint=False), []
    for _ in range(12):
        rows = rng.standard_normal((60, 2))
        rows *= (np.sign(rows[:, 0]) * np.where(rng.random(60) < 0.1, -1, 1))[:, None]
        logs = log_likelihood(np.c_[np.cos(angles), np.sin(angles)] @ rows.T, 0.1, 0)
        gaps.append(annealed(rows, rng, 0.1, 0) - logsumexp(logs) + math.log(logs.size))
    assert abs(np.mean(gaps)) < 4 * np.std(gaps, ddof=1) / math.sqrt(12) < 0.25


@pytest.mark.parametrize(("n", "draws"), [(50, 16), pytest.param(100, 100, marks=pytest.mark.slow)])
def test_samples_agree_with_the_theory(n, draws):
    table = information(n, [1, 3], draws, 0, flip=[0, 0.1], field_noise=[0, 0.5])
    assert (table.failed == 0).all()
    assert (abs(table.information - table.information_theory) < 4 * table.information_se).all()


@pytest.mark.slow
def test_a_study_draws_each_noise_with_its_own_theory():
    keys = {"n": [2, 12], "alpha": [1, 2], "draws": 3, "flip": [0, 0.1], "field_noise": 0.5}
    tables, figures = drawn({"kind": "information"} | keys)
    axes = panels(figures["information"], "information")
    for flip in keys["flip"]:
        row, theory = tables["information"].sel(n=12, flip=flip), tables["theory"].sel(flip=flip)
        curve(axes, row.alpha, row.information, row.information_se)
        curve(axes, theory.alpha, theory.information)
        assert_allclose(row.information_theory, typical([1, 2], flip=flip, field_noise=0.5))
        assert_allclose(theory.information, typical(theory.alpha, flip=flip, field_noise=0.5))
