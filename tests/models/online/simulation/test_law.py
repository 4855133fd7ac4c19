"""The fast methods have the law of the NumPy step. Only a small N shows errors of order 1/N."""

import itertools

import numpy as np
import pytest

import thermolearn as tl
from thermolearn.learning.algorithm import resolve
from thermolearn.models.online.parameters import PARAMETERS
from thermolearn.models.online.simulation.reference import reference_runs
from thermolearn.models.online.simulation.step import Model

THERMOSTAT = tl.Algorithm.from_formula("Q < 0.3")  # answers at once to each change in Q
WEIGHTED = tl.Algorithm.from_formula("exp(-z**2 / (2*Q))")
TEACHER = {"flip": 0.1, "field_noise": 0.5, "drift": 2}
CASES = [
    ("binary", "hebbian", 12, {"ramp": 0.5}),
    ("binary", "perceptron", 40, {}),
    ("binary", "adatron", 12, {}),
    ("binary", "adatron", 33, TEACHER),
    ("binary", "perceptron", 1, {}),
    ("binary", THERMOSTAT, 32, {}),
    ("binary", THERMOSTAT, 4, {}),
    ("binary", WEIGHTED, 7, TEACHER),
    ("gaussian", "adatron", 12, {"ramp": 0.5}),
    ("gaussian", WEIGHTED, 5, TEACHER),
    ("gaussian", "perceptron", 2, TEACHER),
    ("gaussian", "hebbian", 1, TEACHER),
    ("binary", WEIGHTED, 9, {"temperature": 3, "R0": 0.6}),
    ("binary", "perceptron", 20, {"k": 0, "temperature": 0.2, "Q0": 2, "R0": -1}),
    ("binary", "adatron", 10, {"temperature": 0, "Q0": 2}),
    ("gaussian", "perceptron", 6, {"k": 0, "temperature": 0.2, "Q0": 2, "R0": -1}),
    # Several batches in a block, which they do not fill; batches larger than a block; and larger than N.
    ("binary", "adatron", 16, TEACHER | {"batch_size": 3}),
    ("binary", THERMOSTAT, 14, {"batch_size": 2, "ramp": 0.5}),
    ("binary", WEIGHTED, 6, TEACHER | {"batch_size": 19}),
    ("binary", "adatron", 3, {"batch_size": 2, "ramp": 0.5}),
    ("gaussian", WEIGHTED, 5, TEACHER | {"batch_size": 3}),
]


def scores(inputs, algorithm, n, options, runs):
    """Differences of means, variances and covariances between the methods, in standard errors."""
    options = dict(options)
    k, nu, stops = options.pop("k", 4.0), 2.0, [n // 3 + 1, n + 9]
    simulate = tl.simulate if inputs == "binary" else tl.simulate_gaussian
    fast = simulate(algorithm, k, nu, np.array(stops) / n, n, runs, seed=1, **options)
    values = {one.name: one.default for one in PARAMETERS} | options
    model = Model.of(values | {"algorithm": resolve(algorithm), "k": k, "nu": nu}, n=n)
    plain = reference_runs(model, stops, 2 * runs, np.random.default_rng(n), inputs)
    if model.temperature == 0:
        assert np.isnan(np.r_[plain.pop("heat"), fast.heat]).all()

    def moments(result):
        values = {(name, i): np.asarray(result[name])[:, i] for name in plain for i in range(len(stops))}
        centred = {key: value - value.mean() for key, value in values.items()}
        pairs = itertools.combinations_with_replacement(values, 2)
        return values | {(a, b): centred[a] * centred[b] for a, b in pairs}

    ours, theirs = moments(fast), moments(plain)
    return {
        key: (x.mean() - y.mean()) / np.sqrt(x.var() / x.size + y.var() / y.size)
        for key, x, y in zip(ours, ours.values(), theirs.values(), strict=True)
    }


@pytest.mark.parametrize("runs", [3000, pytest.param(20_000, marks=pytest.mark.slow)])
@pytest.mark.parametrize(("inputs", "algorithm", "n", "options"), CASES)
def test_means_variances_and_covariances(inputs, algorithm, n, options, runs, monkeypatch):
    monkeypatch.setenv("THERMOLEARN_THREADS", "1")
    found = scores(inputs, algorithm, n, options, runs)
    assert {key: score for key, score in found.items() if not abs(score) < 4.5} == {}


@pytest.mark.parametrize("n", [3, 6, 40])
def test_the_Q_that_F_reads_within_a_block_moves_as_the_true_one(n):
    """Without a force, N·k·Q is χ² with N degrees, and its steps have a known variance."""
    seen = []
    listener = tl.Algorithm.from_function(lambda z, Q: seen.append((z, Q)) or 0.0)
    k, steps = n / 4, 60_000
    last = tl.simulate(listener, k, 1, np.array([steps - 1, steps]) / n, n).Q[0, 0].item()
    z, Q = np.array(seen[-steps:]).T
    assert Q[-1] == pytest.approx(last, rel=1e-5)
    a2 = np.exp(-2 * k / n)
    kicks = (k * Q[1:] - 1) - a2 * (k * Q[:-1] - 1)
    variance = 2 * (1 - a2) * (1 - a2 + 2 * a2 * k * Q[:-1]) / n
    for values, expected in (kicks, 0), (kicks**2 / variance, 1), (z**2 / Q, 1):
        assert abs(values.mean() - expected) < 4 * values.std() / np.sqrt(values.size)
