"""The potential against simulations: in the steady state, equilibrium is visited exp(−N·Φ) times as often."""

import math

import numpy as np
import pytest

import thermolearn as tl
from thermolearn.learning.algorithm import resolve
from thermolearn.learning.teacher import Teacher
from thermolearn.models.online.exact.mean_paths import SpectrumPath
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.structured.theory import modes_of
from thermolearn.models.online.theory.cells import Cells

CHAINS, STEPS = 10_000, 2000


def states(n, random, algorithm, k, nu, flip=0, drift=0, spectrum=(1,)):
    """Networks of n weights with Gaussian inputs, step by step: V and R by mode, and the teacher's size S.

    By symmetry a step needs only the components of its noise within the plane of student and teacher, and
    the length of the rest.
    """
    eigenvalues, size = np.array(spectrum, float)[:, None], n // len(spectrum)
    scale, decay = np.sqrt(eigenvalues * size / n), math.exp(-k / n)
    noise, turn = math.sqrt((1 - decay**2) / (k * size)), math.sqrt(-math.expm1(-2 * drift / n) / n)
    V, R, S = np.full((len(spectrum), CHAINS), 1 / k), np.zeros((len(spectrum), CHAINS)), np.ones(CHAINS)
    while True:
        x, y, along, across = random.standard_normal((4, *V.shape))
        label = np.sign((scale * x).sum(axis=0)) * np.where(random.random(CHAINS) < flip, -1, 1)
        z = label * (scale * (R * x + np.sqrt(V) * y)).sum(axis=0)
        kick = nu / size * scale * label * resolve(algorithm).F(z, 1.0)
        R, sideways = decay * R + kick * x + noise * along, decay * np.sqrt(V) + kick * y + noise * across
        rest = np.sqrt(kick**2 + noise**2)
        if drift:
            first, second, third = random.standard_normal((3, CHAINS))
            teacher = math.exp(-drift / n) * np.sqrt(S) + turn * first, turn * second
            beyond = turn * np.sqrt(random.chisquare(n - 2, CHAINS))
            Q = R**2 + sideways**2 + rest**2 * (third**2 + random.chisquare(n - 3, CHAINS))
            S = teacher[0] ** 2 + teacher[1] ** 2 + beyond**2
            R = (R * teacher[0] + sideways * teacher[1] + rest * third * beyond) / np.sqrt(S)
            V = Q - R**2
        else:
            V = sideways**2 + rest**2 * random.chisquare(size - 2, V.shape)
        yield V, R, S


def log_ratio_of_visits(n, steady, random, cell):
    """Of equal boxes at the steady state and at equilibrium, with its standard error."""
    k, width, visits = cell["k"], len(cell.get("spectrum", [1])) / n, np.zeros((2, CHAINS))
    for step, (V, R, S) in zip(
        range(-round(6 * n / min(k, cell.get("drift", k))), STEPS), states(n, random, **cell), strict=False
    ):
        for count, (V_box, R_box) in zip(visits, [steady, (1 / k, 0)], strict=True):
            inside = (abs(V / V_box - 1) < 3 * width) & (abs(R - R_box) * k**0.5 < 2 * width)
            count += (step >= 0) & inside.all(axis=0) & (abs(S - 1) < 3 * width)
    totals = visits.sum(axis=1)
    spread = (visits[0] / totals[0] - visits[1] / totals[1]).std()
    return math.log(totals[0] / totals[1]), spread * CHAINS**0.5


def steady_state_by_mode(algorithm, k, nu, flip=0, drift=0, spectrum=(1,)):
    """The theory's V and R, as columns."""
    setup = Setup(resolve(algorithm), k, nu, teacher=Teacher(flip, 0, drift))
    (x,) = SpectrumPath(Cells.of(setup), modes_of(spectrum)).steady(np.ones(1))
    return np.exp(x[: 2 * len(spectrum) : 2, None]) / k, np.sinh(x[1::2, None]) / k**0.5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cell", "sizes"),
    [
        ({"algorithm": "perceptron", "k": 1, "nu": 4}, (12, 24)),
        ({"algorithm": "adatron", "k": 0.1, "nu": 2, "flip": 0.05}, (20, 40)),
        ({"algorithm": "perceptron", "k": 10, "nu": 10, "drift": 3}, (24, 48)),
        ({"algorithm": "perceptron", "k": 10, "nu": 10, "spectrum": [0.4, 1.6]}, (24, 48)),
    ],
    ids=["Perceptron", "AdaTron above the closure's ceiling", "drift", "spectrum"],
)
def test_visits_are_as_rare_as_the_potential_says(cell, sizes):
    result, random = tl.steady_state(**cell), np.random.default_rng(4)
    steady = steady_state_by_mode(**cell)
    logs, errors = np.transpose([log_ratio_of_visits(n, steady, random, cell) for n in sizes])
    slope, error = np.diff(logs).item() / np.ptp(sizes), math.hypot(*errors) / np.ptp(sizes)
    true, closure = result.nonadiabatic_entropy.item(), result.nonadiabatic_entropy_closure.item()
    print(f"slope {slope:.4f} ± {error:.4f}, least action {true:.4f}, closure {closure:.4f}")
    # The logarithm also has terms of order 1/n and, from the step's length, k/n. They add to the slope.
    assert abs(slope - true) < 4 * error + max(1, cell["k"]) / math.prod(sizes)
    assert abs(slope - closure) > 10 * error
