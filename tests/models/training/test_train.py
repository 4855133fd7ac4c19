"""`tl.train` against closed forms, the fall of the energy, the replica theory and independent runs."""

import math
import re
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.special import logsumexp, ndtr

import thermolearn as tl
from thermolearn.core.progress import progress_bar
from thermolearn.learning import multiclass
from thermolearn.learning.parameters import NU, K
from thermolearn.learning.schedule import QUENCH, Schedule
from thermolearn.models.training.parameters import ALGORITHM
from thermolearn.models.training.science import calls, dynamics, forces
from thermolearn.models.training.science.data import DataSet, clusters
from thermolearn.models.training.science.loss import formula_loss

X, Y = clusters(3, 6, 90, snr=5, seed=0)
X = X * [3, 1, 1, 0.5, 1, 2] + 4  # neither white nor centred
DATA, FRAME = DataSet.of(X, Y), pd.DataFrame(X, columns=list("abcdef"))
HINGE = tl.Algorithm.from_formula("max(1 - z, 0)", name="hinge")
SIGMAS = 4


def train(algorithm="softmax", k=1, nu=3, t=1, inputs=X, labels=Y, **keys):
    return tl.train(algorithm, k, nu, t, inputs, labels, **keys)


def agrees(result, name, expected, slack=0.0):
    mean = result[name].mean("run") if "run" in result[name].dims else result[name]
    return bool((abs(mean - expected) <= SIGMAS * result[f"{name}_se"] + slack).all())


def hebbian_force(data):
    inputs, labels = data.training
    return (
        math.sqrt(data.n)
        * (np.eye(data.classes.size)[labels] - 1 / data.classes.size).T
        @ inputs
        / len(inputs)
    )


def test_hebbian_learning_has_its_closed_form_on_any_data():
    k, nu, theta, t = 2, 3, 0.5, np.array([0.2, 1.5])
    result = train("hebbian", k, nu, t, temperature=theta, runs=400)
    squared = nu**2 * np.sum(hebbian_force(DATA) ** 2) / DATA.n
    Q = theta / k + squared * (np.expm1(-k * t) / k) ** 2 / 2
    heat = -squared * np.expm1(-2 * k * t) / (2 * k * theta)
    cost = np.log(k * Q / theta) + heat
    assert agrees(result, "Q", Q) and agrees(result, "heat", heat) and agrees(result, "cost", cost)
    assert agrees(result, "information_bound", result.bound_factor.item() * cost)
    assert (result.cost_se < 0.03 * cost).all() and (result.status == "ok").all()


def test_the_errors_and_the_information_of_two_classes_have_their_closed_form():
    """A row's two fields differ by a Gaussian, which gives the confusion matrix of infinitely many runs."""
    data, shift = DataSet.of(X, Y == 0), -0.7 * math.expm1(-1)
    result = train("hebbian", nu=0.7, labels=Y == 0, runs=400)
    for name, (inputs, labels) in (("training_error", data.training), ("test_error", data.test)):
        mean = shift * inputs @ np.diff(hebbian_force(data), axis=0)[0]
        says_true = ndtr(mean / np.sqrt(2 * np.sum(inputs**2, axis=1)))
        assert agrees(result, name, np.mean(abs(labels - says_true)))
    joint = np.eye(2)[labels].T @ np.column_stack([1 - says_true, says_true]) / len(labels)
    assert agrees(result, "information", multiclass.confusion_information(joint))
    assert np.allclose(result.confusion, joint, atol=0.02) and result.label.values.tolist() == [False, True]
    plain = multiclass.confusion_information(result.confusion)
    assert plain == pytest.approx((result.information + result.information_bias).item())


@pytest.mark.parametrize(
    "shape",
    [{"ramp": 0.7}, {"anneal": 2, "anneal_time": 1e-3}, {"table": ((0, 1), (0.3, 1), (0.3, 0), (2, 0.5))}],
    ids=["ramp", "fast annealing", "table"],
)
def test_the_rate_follows_its_schedule(shape):
    schedule, nu = Schedule(**shape), 2000 if "anneal" in shape else 4
    shift = quad(lambda s: nu * schedule(s) * math.exp(s - 1), 0, 1, points=[1e-3, 1e-2, 0.3, 0.7])[0]
    result = train("hebbian", nu=nu, runs=200, **shape)
    assert agrees(result, "Q", 1 + shift**2 * np.sum(hebbian_force(DATA) ** 2) / (2 * DATA.n))


def mean_loss(algorithm, w, rows):
    y = np.einsum("cri,pi->rpc", w, rows.inputs) / math.sqrt(w.shape[-1])
    own = y[:, np.arange(len(rows.labels)), rows.labels]
    rival = np.where(np.eye(len(w), dtype=bool)[rows.labels], -np.inf, y).max(axis=-1)
    losses = {
        "hebbian": y.mean(axis=-1) - own,
        "perceptron": y.max(axis=-1) - own,
        "softmax": logsumexp(y, axis=-1) - own,
        "hinge": np.maximum(1 - own + rival, 0) ** 2 / 2,
    }
    return losses[algorithm.name].mean(axis=-1)


def heat_and_path(learner, t, monkeypatch):
    """Each run's heat after 200 equal steps, and the weights before and after each."""
    path, step = [], dynamics._Runs.step

    def recorded(runs, *arguments):
        path[-1:] = [runs.w]
        change = step(runs, *arguments)
        path.append(runs.w)
        return change

    monkeypatch.setattr(dynamics._Runs, "step", recorded)
    return dynamics.full_batch(learner, np.array([t]), t / 200, 0).heat[0], np.array(path)


def midpoint_heat(learner, w, t):
    heat = 0
    for i, (middle, change) in enumerate(zip((w[1:] + w[:-1]) / 2, np.diff(w, axis=0), strict=True)):
        rate = learner.nu * learner.schedule((i + 0.5) * t / (len(w) - 1))
        force = rate * forces.on_all_rows(learner.algorithm, middle, DATA.training)[0] - learner.k * middle
        heat += np.sum(force * change, axis=(0, 2))
    return heat / (DATA.n * learner.temperature)


@pytest.mark.parametrize("algorithm", [*multiclass.ALGORITHMS, HINGE], ids=[*multiclass.ALGORITHMS, "hinge"])
def test_the_heat_is_the_fall_of_the_energy_and_the_integral_of_the_force(algorithm, monkeypatch):
    algorithm, (k, nu, theta) = ALGORITHM.check(algorithm), (2, 4, 0.5)
    learner = dynamics.Learner(DATA, algorithm, k, nu, theta, QUENCH, 8, np.random.SeedSequence(1))
    heat, w = heat_and_path(learner, 0.2, monkeypatch)
    start, end = (
        k * np.sum(one**2, axis=(0, 2)) / (2 * DATA.n) + nu * mean_loss(algorithm, one, DATA.training)
        for one in (w[0], w[-1])
    )
    assert heat == pytest.approx((start - end) / theta, rel=1e-5) and heat.mean() > 1
    # Where the force jumps, the midpoint rule is only good to √dt.
    smooth = algorithm.name in ("hebbian", "softmax")
    assert heat == pytest.approx(midpoint_heat(learner, w, 0.2), abs=1e-3 if smooth else 0.1)


def test_the_heat_under_a_schedule_is_the_integral_of_the_force(monkeypatch):
    softmax, schedule = ALGORITHM.check("softmax"), Schedule(ramp=0.1, anneal=1, anneal_time=0.2)
    learner = dynamics.Learner(DATA, softmax, 1, 8, 1, schedule, 4, np.random.SeedSequence(1))
    heat, w = heat_and_path(learner, 0.2, monkeypatch)
    assert heat == pytest.approx(midpoint_heat(learner, w, 0.2), abs=1e-3)


def test_no_heat_flows_in_equilibrium_although_the_force_jumps():
    result = train("perceptron", t=[3, 10], runs=32, dt=0.04)
    later = result.heat.diff("t")
    assert abs(later.mean()) < SIGMAS * later.std() / math.sqrt(32)


def test_the_loss_of_a_formula_or_a_function_is_minus_its_integral():
    z = np.array([-30, -1, -1e-4, 0, 1e-7, 0.69, 0.71, 5e3])
    step, smooth = tl.Algorithm.from_formula("z < 0.7"), tl.Algorithm.from_formula("exp(-z)")
    assert formula_loss(step, z) == pytest.approx(-np.minimum(z, 0.7), rel=1e-4)
    assert formula_loss(smooth, z[1:]) == pytest.approx(np.expm1(-z[1:]), rel=1e-5)


@pytest.mark.slow
def test_a_python_function_trains_as_its_formula():
    z = np.linspace(-20, 20, 9)
    function = tl.Algorithm.from_function(lambda z: 1 / (1 + math.exp(z / 100)))
    assert formula_loss(function, z) == pytest.approx(100 * np.log((1 + np.exp(-z / 100)) / 2), rel=1e-5)
    assert train(function).status == "ok"


@pytest.mark.parametrize("name", multiclass.ALGORITHMS)
def test_the_forces_in_blocks_and_in_batches_are_those_of_the_definition(name, monkeypatch):
    monkeypatch.setattr(forces, "_LEAST_ROWS", 7)
    monkeypatch.setattr(forces, "_FIELDS_AT_ONCE", 1)
    w, (inputs, labels) = np.random.default_rng(0).normal(size=(3, 2, DATA.n)), DATA.training
    delta = multiclass.force(name, np.einsum("cri,pi->rpc", w, inputs) / math.sqrt(DATA.n), labels)
    terms = math.sqrt(DATA.n) * np.einsum("rpc,pi->crpi", delta, inputs)
    assert np.allclose(forces.on_all_rows(ALGORITHM.check(name), w, DATA.training)[0], terms.mean(axis=2))
    batches = forces.on_batches(ALGORITHM.check(name), w, DATA.training, np.array([[0, 5], [9, 9]]))
    assert np.allclose(batches[:, 0], terms[:, 0, [0, 5]].mean(axis=1)) and np.allclose(
        batches[:, 1], terms[:, 1, 9]
    )


def test_the_perceptron_is_the_formula_that_acts_on_errors():
    w = np.random.default_rng(0).normal(size=(3, 2, DATA.n))
    both = ALGORITHM.check("perceptron"), tl.Algorithm.from_formula("z < 0")
    assert np.allclose(*(forces.on_all_rows(one, w, DATA.training)[0] for one in both))


def test_hebbian_mini_batches_have_their_closed_form():
    """Independent batches add the variance of their force to Q, and keep the heat flowing."""
    nu, size, steps, n = 2, 3, 14, DATA.n
    result = train("hebbian", nu=nu, t=steps / n, batch_size=size, runs=400)
    mean = nu**2 * np.sum(hebbian_force(DATA) ** 2)
    variance = (nu**2 * n * (2 / 3) * np.mean(np.sum(DATA.training.inputs**2, axis=1)) - mean) / size
    a = math.exp(-1 / n)
    Q = 1 + (mean * (1 - a**steps) ** 2 + variance * (1 - a) * (1 - a ** (2 * steps)) / (1 + a)) / (2 * n)
    work = (mean * (1 - a**steps) + steps * variance * (1 - a)) / n
    assert agrees(result, "Q", Q) and agrees(result, "heat", work - (Q - 1))
    action = (mean + variance) * steps / n / (4 * n)
    assert agrees(result, "information_bound", result.bound_factor.item() * action)
    assert "efficiency" not in result and result.total_efficiency == result.information / result.cost


@pytest.mark.slow
def test_a_quadratic_loss_has_its_closed_form_at_the_chosen_step():
    """With F = 1 − z and two classes, each principal component is an Ornstein–Uhlenbeck process."""
    (inputs, labels), n, nu, t = DataSet.of(X, Y == 0).training, DATA.n, 2, 0.3
    variances, axes = np.linalg.eigh(inputs.T @ inputs / len(inputs))
    pull, stiffness = (
        nu * math.sqrt(2 * n) * (2 * labels - 1) @ inputs @ axes / len(inputs),
        1 + 2 * nu * variances,
    )
    mean = -pull * np.expm1(-stiffness * t) / stiffness
    squares = mean**2 + 1 / stiffness + (1 - 1 / stiffness) * np.exp(-2 * stiffness * t)
    result = train(tl.Algorithm.from_formula("1 - z"), nu=nu, t=t, labels=Y == 0, runs=2000)
    assert agrees(result, "Q", squares.mean()) and result.status == "ok"
    assert agrees(result, "heat", np.mean(stiffness * (1 - squares) / 2 + pull * mean))


def test_the_step_is_of_second_order():
    cold = dynamics.Learner(
        DATA, ALGORITHM.check("softmax"), 1, 4, 1e-12, QUENCH, 1, np.random.SeedSequence(0)
    )
    coarse, fine, exact = (
        dynamics.full_batch(cold, np.array([0.4]), 0.02, halvings).Q for halvings in (0, 1, 4)
    )
    assert (coarse - exact) / (fine - exact) == pytest.approx(4, abs=0.5)


def test_the_error_of_the_chosen_step_is_below_the_standard_error():
    softmax = ALGORITHM.check("softmax")
    chosen = train(nu=8, t=0.4, runs=200)
    first = dynamics.longest_step(DATA, softmax, 1, 8, 1)
    seed = calls.stream(0, "training", {ALGORITHM: softmax, K: 1.0, NU: 8.0})
    same_noise = dynamics.Learner(DATA, softmax, 1, 8, 1, QUENCH, 200, seed)
    exact = dynamics.full_batch(same_noise, np.array([0.4]), first, 4).heat[0]
    assert np.corrcoef(exact, chosen.heat)[0, 1] > 0.99
    assert abs(exact.mean() - chosen.heat.mean()) < chosen.heat_se and chosen.status == "ok"


def test_a_step_that_is_too_long_is_flagged(monkeypatch):
    assert train(nu=30, dt=[0.002, 0.1]).status.values.tolist() == ["ok", "coarse"]
    monkeypatch.setattr(calls, "_MOST_HALVINGS", 1)
    monkeypatch.setattr(calls, "longest_step", lambda *_: 0.2)
    assert train(nu=30).status == "coarse"


def test_runs_that_cannot_go_on_or_tell_nothing_say_so():
    growing = train(tl.Algorithm.from_formula("z"), nu=100, t=[0.01, 5], dt=0.005)
    assert growing.status[-1] == "runaway" and growing.information[-1].isnull() and growing.cost[0].notnull()
    assert train(nu=0).status == "unresolved" and train(runs=1).status == "unresolved"
    start = train(t=0)
    assert (start.information, start.cost, start.efficiency, start.status) == (0, 0, 0, "ok")


@pytest.mark.slow
def test_few_runs_find_no_information_before_any_learning_and_know_their_errors():
    inputs, labels = clusters(6, 8, 180, snr=20, seed=0)
    blind = train("hebbian", k=np.linspace(1, 2, 40), nu=0, t=0.01, inputs=inputs, labels=labels)
    assert blind.information_bias.mean() > 0.05
    assert abs(blind.information.mean()) < SIGMAS * blind.information.std() / math.sqrt(40)
    repeats = train("hebbian", k=1 + 1e-6 * np.arange(40), t=0.2)
    for name in ("information", "entropy_change", "cost", "efficiency"):
        assert 0.65 < repeats[name].std() / np.sqrt((repeats[f"{name}_se"] ** 2).mean()) < 1.4, name


def test_the_information_may_exceed_the_cost_but_not_its_bound():
    labels = np.arange(60) % 2
    inputs = np.outer(2 * labels - 1, np.ones(20)) + 0.1 * np.random.default_rng(0).normal(size=(60, 20))
    result = train("hebbian", nu=0.05, t=2, inputs=inputs, labels=labels, bias=False, runs=1000)
    assert result.bound_factor == pytest.approx(20, rel=0.02)
    assert 3 * result.cost < result.information < result.information_bound


def test_rows_of_zeros_are_guessed_and_carry_no_information():
    inputs = np.where(Y[:, None] == 0, 0, X)
    result = train(inputs=inputs, centre=False, bias=False)
    assert np.allclose(result.confusion.sel(label=0), 1 / 9)


def test_the_test_rows_enter_neither_the_scaling_nor_the_learning():
    sets = {"inputs": X[:60], "labels": Y[:60], "test_labels": Y[60:]}
    first, second = (
        train(test_inputs=X[60:], dt=0.05, **sets),
        train(test_inputs=9 - 5 * X[60:], dt=0.05, **sets),
    )
    assert (
        first.heat.equals(second.heat.assign_coords(first.heat.coords))
        and (first.test_error != second.test_error).any()
    )
    data = DataSet.of(X[:60], Y[:60], X[60:], Y[60:])
    centred = X - X[:60].mean(axis=0)
    assert np.allclose(data.test.inputs[:, :-1], centred[60:] / np.sqrt(np.mean(centred[:60] ** 2)))


def test_a_class_is_the_same_whether_a_set_spells_it_as_a_number_or_as_a_word():
    words = np.array(["10", "02", "other"])[Y]
    assert DataSet.of(X, words, X[:2], [10, 2]).test.labels.tolist() == [1, 0]
    assert DataSet.of(X, Y, X[:2], ["2", "0"]).test.labels.tolist() == [2, 0]
    with pytest.raises(tl.InputError, match="test label 1 is in no training row"):
        DataSet.of(X, np.array(["1", "01", "other"])[Y], X[:1], [1])


def test_runs_on_a_random_teacher_refuse_labels_and_name_this_call():
    with pytest.raises(tl.InputError, match=r"use tl\.train"):
        tl.simulate("hebbian", 1, 1, 1, inputs=X, labels=Y)


def test_the_progress_bars_name_their_pass_and_count_its_steps(monkeypatch, capsys):
    monkeypatch.setattr(dynamics, "progress_bar", partial(progress_bar, delay=0, disable=False))
    train(dt=0.05), train(batch_size=2)
    bars = capsys.readouterr().err
    for title, steps in ((", dt = 0.1", 10), (", dt = 0.05", 20), ("", DATA.n)):
        assert re.search(rf"softmax, nu = 3{title}: 100%\S+ {steps}/{steps} ", bars)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.integers(2, 30), min_size=2, max_size=5), st.floats(0.01, 0.99), st.integers(0, 9))
def test_the_split_takes_its_share_of_each_class_and_no_row_twice(sizes, share, seed):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    rows = np.arange(labels.size)[:, None]
    data = DataSet.of(rows, labels, None, None, share, centre=False, scale=False, bias=False, seed=seed)
    inputs, codes = (np.concatenate(both) for both in zip(data.training, data.test, strict=True))
    assert sorted(inputs.flat) == list(rows.flat) and (labels[inputs[:, 0].astype(int)] == codes).all()
    tested = np.bincount(data.test.labels)
    assert (abs(tested - share * np.array(sizes)) < 1).all() and (tested > 0).all() and (tested < sizes).all()


def test_words_images_neighbours_and_threads_change_no_number(monkeypatch):
    monkeypatch.setattr(forces, "_LEAST_ROWS", 16)
    monkeypatch.setattr(forces, "_FIELDS_AT_ONCE", 1)
    plain = train(t=0.3)
    monkeypatch.setattr(calls, "_NUMBERS_FOR_THREADS", 0)
    monkeypatch.setattr(calls, "thread_count", lambda: 2)
    words = pd.Series(np.array(["ant", "bee", "cat"])[Y])
    other = train(nu=[1, 3], t=0.3, inputs=X.reshape(-1, 2, 3), labels=words).sel(nu=3)
    assert other.label.values.tolist() == ["ant", "bee", "cat"]
    assert all(np.array_equal(plain[name], other[name]) for name in plain.data_vars)
    assert (train(t=0.3, seed=1).heat != plain.heat.values).all()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"algorithm": "sofmax"}, "Did you mean 'softmax'"),
        ({"algorithm": tl.Algorithm.from_formula("z < Q")}, "reads Q"),
        ({"labels": Y[1:]}, "each of the 90 rows"),
        ({"labels": np.zeros(90)}, "1 class"),
        ({"labels": X[:, 0]}, "has one row"),
        ({"labels": [None, *Y[1:]]}, r"labels\[0\] = None"),
        ({"labels": np.where(Y, Y, np.nan)}, "names no class"),
        ({"inputs": np.where(Y[:, None] == 1, np.nan, X)}, r"inputs\[1\] has an entry that is missing"),
        ({"inputs": X[:, 0]}, r"shape \(P, N\)"),
        ({"inputs": np.full((90, 2), 0.1)}, "all training inputs are equal"),
        ({"test_inputs": X}, "belong together"),
        ({"test_inputs": X[:, 1:], "test_labels": Y}, "the same columns"),
        ({"test_inputs": X, "test_labels": Y + 1}, "test label 3"),
        ({"test_inputs": X, "test_labels": Y, "test_share": 0.5}, "both make a test set"),
        (
            {"inputs": FRAME, "test_inputs": FRAME[list("bacdef")], "test_labels": Y},
            "column 'b' where inputs",
        ),
        ({"inputs": FRAME.assign(name="ant")}, "drop any column of words"),
        ({"inputs": "digits.csv"}, "kind: training"),
        ({"labels": np.eye(3)[Y]}, "one-hot"),
        ({"test_share": 0}, "test_share = 0"),
        ({"batch_size": 61}, "the 60 training rows"),
        ({"batch_size": 1.5}, "batch_size = 1.5"),
        ({"batch_size": 1, "dt": 0.1}, "has no use"),
        ({"temperature": 0}, "temperature = 0"),
        ({"t": 1e9}, "the limit is"),
        ({"inputs": 1e6 * X, "scale": False, "algorithm": "perceptron"}, "scaled inputs"),
        ({"runs": 100_000, "t": np.arange(100)}, "MB"),
        ({"bias": "no"}, "not a switch"),
    ],
)
def test_bad_input_is_refused_before_any_work(keys, message, monkeypatch):
    monkeypatch.setattr(calls, "sweep", pytest.fail)
    with pytest.raises(tl.InputError, match=message):
        train(**keys)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("algorithm", "binary"),
    [
        ("hebbian", "hebbian"),
        ("perceptron", "perceptron"),
        ("softmax", tl.Algorithm.from_formula("1 / (1 + exp(sqrt(2) * z))")),
    ],
    ids=multiclass.ALGORITHMS,
)
def test_rows_that_a_teacher_labels_reach_the_replica_equilibrium(algorithm, binary):
    """Two students are one, (w₁ − w₀)/√2, at √2 times the rate, and the Hebbian δ is ½."""
    n, alpha, nu, random, found = 120, 2, 2, np.random.default_rng(0), []
    for seed in range(10):
        inputs = random.standard_normal((alpha * n + 1500, n))
        labels, p = inputs[:, 0] > 0, alpha * n
        keys = {"centre": False, "scale": False, "bias": False, "seed": seed}
        result = tl.train(algorithm, 1, nu, 5, inputs[:p], labels[:p], inputs[p:], labels[p:], **keys)
        found.append([result[name].mean() for name in ("test_error", "training_error", "Q", "heat", "cost")])
    theory = tl.batch_equilibrium(binary, 1, math.sqrt(2) * nu / (2 if algorithm == "hebbian" else 1), alpha)
    expected = np.array([theory[name] for name in ("error", "training_error", "Q", "heat", "cost")])
    errors = np.std(found, axis=0, ddof=1) / math.sqrt(len(found))
    assert (abs(np.mean(found, axis=0) - expected) < SIGMAS * errors).all() and (
        errors < 0.06 * expected
    ).all()


REFERENCE = pd.read_csv(Path(__file__).parents[2] / "data/digits_training.csv")


@pytest.mark.slow
@pytest.mark.parametrize("training", ["full_batch", "online"])
@pytest.mark.parametrize(("classes", "rates"), [(2, (1, 10)), (10, (3, 30))])
def test_the_digits_match_independent_runs_within_the_scatter_between_splits(training, classes, rates):
    images, digits = pytest.importorskip("sklearn.datasets").load_digits(return_X_y=True)
    kept = np.isin(digits, range(10) if classes == 10 else (3, 8))
    rows = REFERENCE[
        (REFERENCE.training == training) & (REFERENCE.classes == classes) & REFERENCE.nu.isin(rates)
    ]
    names, splits = ["test_error", "information", "Q", "cost"], 4
    for row in rows.itertuples():
        keys = {"batch_size": 1 if training == "online" else None, "runs": 4 if classes == 10 else 16}
        found = [
            tl.train(row.algorithm, 1, row.nu, 3, images[kept], digits[kept], seed=seed, **keys)
            for seed in range(splits)
        ]
        values = np.array([[one[name].mean() for name in names] for one in found])
        scatter = values.std(axis=0, ddof=1) * math.sqrt(1 + 1 / splits)
        misses = (values.mean(axis=0) - [getattr(row, name) for name in names]) / scatter
        assert (abs(misses) < SIGMAS).all(), (row, misses)
        assert all(one.status == "ok" and one.bound_factor == pytest.approx(row.L, rel=0.15) for one in found)


@pytest.mark.slow
def test_on_the_same_split_the_digits_match_independent_runs_within_their_standard_errors():
    images, digits = pytest.importorskip("sklearn.datasets").load_digits(return_X_y=True)
    first, last = np.split(np.random.default_rng(0).permutation(len(digits)), [1198])
    for row in REFERENCE.query("training == 'full_batch' and classes == 10").itertuples():
        sets = images[first], digits[first], images[last], digits[last]
        found = tl.train(row.algorithm, 1, row.nu, 3, *sets, runs=16)
        assert found.bound_factor == pytest.approx(row.L, abs=1e-3)
        assert agrees(found, "test_error", row.test_error, slack=2 * row.test_error_se), row
        assert all(agrees(found, name, getattr(row, name)) for name in ("information", "Q", "cost")), row
