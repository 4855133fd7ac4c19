"""The least cost of learning: its check values, attempts to beat it, and a learner that meets it."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import ndtr

import thermolearn as tl
from folders import DATA
from thermolearn.models.batch.science.summary import hebbian, means

FAMILY = "a + b * (z < c) + d * max(c - z, 0) / sqrt(Q)"  # it is compiled once, whatever its constants


def decades(low, high):
    return st.floats(low, high).map(lambda power: 10**power)


NOISES = st.fixed_dictionaries({"flip": st.sampled_from([0, 0.1]), "field_noise": st.sampled_from([0, 0.7])})


def test_check_values():
    for row in pd.read_csv(DATA / "batch/least_cost.csv").itertuples(index=False):
        assert_allclose(tl.least_cost(*row[:-1]).cost, row.cost, 1e-7)


def test_limits():
    table = tl.least_cost([0, 0.3, 0.5, 0.7], [0, 2], [0, 1], flip=[0, 0.5]).cost
    assert (table.sel(error=0.5) == 0).all()
    possible = table.sel(alpha=2, duration=1, flip=0, error=[0.3, 0.7])
    assert np.isfinite(table.drop_sel(error=0.5)).sum() == 2 and np.isfinite(possible).all()
    assert_allclose(*possible)  # turning away from the teacher takes as much knowledge of it
    assert_allclose(tl.least_cost(0.2, 1e9).cost, -math.log(math.sin(0.2 * math.pi)))  # I_G


@pytest.mark.parametrize("alpha", [0.01, 2, 1e9])
def test_the_cost_diverges_at_the_bayes_error(alpha):
    wall = tl.least_cost(0.5, alpha).least_error.item()
    beyond, near, nearer = tl.least_cost(wall * np.array([1 - 1e-7, 1 + 1e-5, 1 + 1e-7]), alpha).cost.values
    assert beyond == math.inf and nearer - near == pytest.approx(math.log(10), rel=1e-3)


@pytest.mark.parametrize("changed", [{"error": 1.5}, {"alpha": -1}, {"duration": math.nan}, {"k": 0}])
def test_refusals(changed):
    with pytest.raises(tl.InputError, match=f"{next(iter(changed))} = "):
        tl.least_cost(**{"error": 0.3, "alpha": 2} | changed)


@given(decades(-2, 2), decades(-2, 2), decades(-3, 3), decades(-3, 2), decades(-1, 1), NOISES)
def test_no_hebbian_quench_beats_it_at_any_time(k, nu, alpha, t, temperature, noise):
    exact = hebbian(k, nu, alpha, t, temperature=temperature, **noise)
    assert exact["cost"] > tl.least_cost(exact["error"], alpha, t, k, **noise).cost


def test_a_brief_hebbian_quench_with_few_samples_meets_it():
    exact = hebbian(1, 1e-2, 1e-3, 0.01)
    assert_allclose(exact["cost"], tl.least_cost(exact["error"], 1e-3, 0.01).cost, 1e-3)


@settings(max_examples=20)
@given(
    st.sampled_from(["hebbian", "perceptron", "adatron"]),
    decades(-2, 1),
    decades(-1, 2),
    decades(-1, 3),
    NOISES,
)
def test_no_slow_ramp_beats_it(algorithm, k, nu, alpha, noise):
    end = tl.batch_equilibrium(algorithm, k, nu, alpha, **noise)
    assert end.sample_information > tl.least_cost(end.error, alpha, **noise).cost


@pytest.mark.slow
@settings(max_examples=40)
@given(
    st.fixed_dictionaries(dict.fromkeys("abcd", st.floats(0.01, 1))),
    *(decades(-0.5, 0.5), decades(0.3, 1), decades(-0.5, 1), decades(-0.7, 0.7), decades(-0.5, 0.3), NOISES),
    st.lists(st.floats(0.2, 2), min_size=3, max_size=3),
)
def test_no_simulated_learner_beats_it(constants, k, nu, alpha, t, temperature, noise, factors):
    """Mean cost and mean error are each given three standard errors in the bound's favour."""
    table = [[i * t / 2, factor] for i, factor in enumerate(factors)]
    algorithm, times = tl.Algorithm.from_formula(FAMILY, **constants), [t / 3, t]
    keys = {"dt": min(t / 40, 0.03), "table": table, "temperature": temperature, **noise}
    for time, runs in means(tl.simulate_batch(algorithm, k, nu, alpha, times, 200, 12, **keys)).groupby("t"):
        error = min((runs.error + 3 * runs.error_se).item(), 0.5)
        assert runs.cost + 3 * runs.cost_se > tl.least_cost(error, alpha, time, k, **noise).cost


def bayes_student(inputs, labels, flip, field_noise):
    """The posterior mean of the teacher, by approximate message passing."""
    mean, variance, g = np.zeros(inputs.shape[1]), 1.0, 0.0
    for _ in range(40):
        width = math.sqrt(variance + field_noise**2)
        u = labels * (inputs @ mean - variance * g) / width
        ratio = (
            (1 - 2 * flip) * np.exp(-u * u / 2) / math.sqrt(2 * math.pi) / (flip + (1 - 2 * flip) * ndtr(u))
        )
        g = labels * ratio / width
        precision = g @ g / mean.size
        variance = 1 / (1 + precision)
        mean = variance * (g @ inputs + precision * mean)
    return mean


def steered_trap(direction, r, k, duration, random, steps=100):
    """The weights' mean and spread move at constant speed, by Heun's method. Returns them and the heat."""
    target, first = math.sqrt(r * (1 - r) / k) * direction / direction.std(), 1 / math.sqrt(k)

    def force(w, t):
        spread = first * (1 - r * t / duration)
        return target / duration - (first * r / duration + 1 / spread) / spread * (w - target * t / duration)

    w, heat, dt = first * random.standard_normal((8, direction.size)), 0.0, duration / steps
    for t in dt * np.arange(steps):
        kick, before = math.sqrt(2 * dt) * random.standard_normal(w.shape), force(w, t)
        move = (before + force(w + before * dt + kick, t + dt)) / 2 * dt + kick
        heat += np.mean((before + force(w + move, t + dt)) / 2 * move)
        w = w + move
    return w, heat


@pytest.mark.parametrize(
    ("alpha", "r", "k", "duration", "flip", "field_noise"), [(2, 0.5, 1, 0.5, 0, 0), (3, 0.4, 2, 1, 0.1, 0.5)]
)
def test_a_steered_trap_meets_it(alpha, r, k, duration, flip, field_noise):
    random, n, results = np.random.default_rng(0), 400, []
    for _ in range(12):
        teacher, inputs = random.standard_normal(n), random.standard_normal((alpha * n, n)) / math.sqrt(n)
        teacher /= teacher.std()
        labels = np.sign(inputs @ teacher + field_noise * random.standard_normal(alpha * n))
        labels[random.random(labels.size) < flip] *= -1
        w, heat = steered_trap(bayes_student(inputs, labels, flip, field_noise), r, k, duration, random)
        error = math.acos(np.mean(w * teacher) / math.sqrt(np.mean(w * w))) / math.pi
        least = tl.least_cost(error, alpha, duration, k, flip, field_noise).cost.item()
        results.append((math.log(k * np.mean(w * w)) / 2 + heat) / least)
    error = np.std(results, ddof=1) / math.sqrt(len(results))
    assert abs(np.mean(results) - 1) < 3 * error < 0.12
