"""Runs on structured inputs, against the theory at large N and against plain NumPy at small N."""

import math
import tracemalloc

import numpy as np
import pytest

import thermolearn as tl
from closure_only import time_course

SPECTRUM = [0, 0.4, 1.6, 6]
TEACHER = {"flip": 0.1, "field_noise": 1.5, "drift": 0.3}
WEIGHTED = tl.Algorithm.from_formula("exp(-z**2 / (2*Q))")
ROWS = np.random.default_rng(0).exponential([1, 0.2, 3, 1, 0.5], (40, 5))
slow = pytest.mark.slow


@pytest.mark.parametrize(
    ("algorithm", "options"),
    [
        ("perceptron", TEACHER),
        ("adatron", {"ramp": 1, "temperature": 0.3, "Q0": 2, "R0": 0.5}),
        ("perceptron", TEACHER | {"nu": 3, "batch_size": 4}),
        ("hebbian", {"k": 0, "temperature": 0, "Q0": 1, "anneal": 1}),
        pytest.param("adatron", TEACHER | {"table": [[0, 1], [1, 0.2], [1, 1.2]]}, marks=slow),
        pytest.param(tl.Algorithm.from_formula("z < 1"), TEACHER | {"anneal": 0.5}, marks=slow),
        pytest.param(WEIGHTED, {"ramp": 1}, marks=slow),
    ],
    ids=str,
)
def test_runs_follow_the_theory(algorithm, options):
    given = {"algorithm": algorithm, "k": 0.5, "nu": 0.9, "t": [0.5, 2], "spectrum": SPECTRUM} | options
    theory, runs = time_course(**given), tl.simulate(**given, n=8000, runs=24, seed=1)
    for name in ("Q", "R", "error"):
        stderr = runs[name].std("run", ddof=1) / math.sqrt(24)
        assert (abs(runs[name].mean("run") - theory[name]) < 4 * stderr).all(), name
    assert stderr.max() < 0.005


def plain_runs(draw, covariance, error_of, F, steps, runs, k, nu, drift, B):
    """Q, R, the error and the heat after so many steps, with every weight and every input written out."""
    random, n = np.random.default_rng(2), len(covariance)
    a, a_T = math.exp(-k / n), math.exp(-drift / n)
    T, w = random.standard_normal((runs, n)), random.standard_normal((runs, n)) / math.sqrt(k)
    heat = k * np.vecdot(w, w) / (2 * n)
    for _ in range(steps):
        e = draw(random, B * runs).reshape(B, runs, n) / math.sqrt(n)
        sigma, y = np.sign(np.vecdot(e, T)), np.vecdot(e, w)
        g = nu * sigma * F(sigma * y, np.vecdot(w @ covariance, w) / n)
        force = (g[..., None] * e).mean(axis=0)
        noise = math.sqrt((1 - a * a) / k) * random.standard_normal(w.shape)
        before, w = w, a * w + n * (1 - a) / k * force + noise
        T = a_T * T + math.sqrt(1 - a_T**2) * random.standard_normal(T.shape)
        heat += np.vecdot(force, w - before)
    Q = np.vecdot(w, w) / n
    return {"Q": Q, "R": np.vecdot(w, T) / n, "error": error_of(w, T), "heat": heat - k * Q / 2}


def same_law(ours, theirs):
    for name, y in theirs.items():
        for a, b in (ours[name].values, y), (ours[name].values ** 2, y**2):
            assert abs(a.mean() - b.mean()) < 4 * math.sqrt(a.var() / a.size + b.var() / b.size), name


CASES = pytest.mark.parametrize(
    ("algorithm", "F", "drift", "B"),
    [
        ("perceptron", lambda z, q: z < 0, 0, 1),
        ("perceptron", lambda z, q: z < 0, 1, 3),
        pytest.param(WEIGHTED, WEIGHTED.F, 1, 1, marks=slow),
        pytest.param(WEIGHTED, WEIGHTED.F, 0, 4, marks=slow),
    ],
    ids=["perceptron", "batch-with-drift", "formula-with-drift", "formula-with-batch"],
)


@CASES
def test_the_chain_of_modes_has_the_law_of_all_weights(algorithm, F, drift, B, monkeypatch):
    monkeypatch.setenv("THERMOLEARN_THREADS", "1")
    spectrum = np.array([0.1, 0.1, 0.1, 0.1, 1, 1, 4])  # modes of four weights, of two and of one

    def error_of(w, T):
        cosine = np.vecdot(w * spectrum, T) / np.sqrt(np.vecdot(w * spectrum, w) * np.vecdot(T * spectrum, T))
        return np.arccos(cosine) / np.pi

    def draw(random, runs):
        return np.sqrt(spectrum) * random.standard_normal((runs, 7))

    ours = tl.simulate_gaussian(algorithm, 2, 3, 2, 7, 2000, spectrum=spectrum, drift=drift, batch_size=B)
    same_law(ours, plain_runs(draw, np.diag(spectrum), error_of, F, 14, 20_000, 2, 3, drift, B))


@CASES
def test_rows_are_used_as_given_and_the_error_is_measured_on_them(algorithm, F, drift, B, monkeypatch):
    monkeypatch.setenv("THERMOLEARN_THREADS", "1")

    def error_of(w, T):
        return ((w @ ROWS.T) * (T @ ROWS.T) < 0).mean(axis=1)

    def draw(random, runs):
        return random.choice(ROWS, runs)

    ours = tl.simulate(algorithm, 2, 1, 2, runs=2000, inputs=ROWS, drift=drift, batch_size=B)
    assert (ours.n, ours.input_rows) == (5, 40)
    same_law(ours, plain_runs(draw, ROWS.T @ ROWS / 40, error_of, F, 10, 20_000, 2, 1, drift, B))


def test_many_gaussian_rows_follow_the_theory_for_their_spectrum():
    random = np.random.default_rng(3)
    basis = np.linalg.qr(random.standard_normal((200, 200)))[0]
    rows = random.standard_normal((10_000, 200)) * np.sqrt(np.repeat(SPECTRUM, 50)) @ basis
    given = {"algorithm": "perceptron", "k": 0.2, "nu": 1, "t": 2, "temperature": 0.1, "Q0": 1, "R0": 0.2}
    errors = tl.simulate(**given, runs=60, inputs=rows).error
    gap = errors.mean() - time_course(**given, spectrum=SPECTRUM).error
    assert abs(gap) < 4 * errors.std() / math.sqrt(60) < 0.02


def test_centring_and_scaling_are_what_one_would_do_by_hand():
    centred = ROWS - ROWS.mean(axis=0)
    for options, rows in (({"centre": True}, centred), ({"scale": True}, ROWS / np.sqrt(np.mean(ROWS**2)))):
        ours = tl.simulate("adatron", 1, 0.3, [1, 5], runs=3, inputs=ROWS, **options)
        by_hand = tl.simulate("adatron", 1, 0.3, [1, 5], runs=3, inputs=rows.tolist())
        for name in ("Q", "error", "heat"):
            np.testing.assert_allclose(ours[name], by_hand[name], rtol=1e-9)


def test_a_run_does_not_depend_on_when_it_is_read():
    for source in {"inputs": ROWS}, {"spectrum": SPECTRUM, "n": 8}:
        often, once = (tl.simulate("perceptron", 1, 1, t, **source) for t in ([0, 1, 70, 200], 200))
        assert often.isel(t=-1).identical(once)


def test_rows_are_not_copied():
    rows = np.random.default_rng(4).random((60_000, 100))
    tl.simulate("hebbian", 1, 1, 1, inputs=ROWS)
    tracemalloc.start()
    tl.simulate("hebbian", 1, 1, 1, inputs=rows, centre=True, scale=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.6 * rows.nbytes


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"inputs": ROWS[0]}, r"shape \(5,\)"),
        ({"inputs": [[1, 2], [3]]}, "no table of numbers"),
        ({"inputs": ROWS * 1j}, "no table of numbers"),
        ({"inputs": "rows.csv"}, "inputs = 'rows.csv' is unknown"),
        ({"inputs": [[1, math.nan]]}, "missing or infinite"),
        ({"inputs": np.ma.masked_greater(ROWS, 3)}, "masked entries"),
        ({"inputs": np.full((3, 2), 0.1), "centre": True}, "only zeros once centred"),
        ({"inputs": ROWS * 1e9}, "Turn on scale"),
        ({"inputs": ROWS, "n": 10_000}, "has 5 columns"),
        ({"inputs": ROWS, "spectrum": [1]}, "spectrum of their own"),
        ({"inputs": "binary", "spectrum": [1]}, "cannot have a spectrum"),
        ({"scale": True}, "scale acts on rows"),
        ({"spectrum": [0.1] * 9 + [9.1], "n": 15}, "multiple of their number"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_run_is_refused(options, words):
    with pytest.raises(tl.InputError, match=words):
        tl.simulate("hebbian", 1, 1, 1, **options)
