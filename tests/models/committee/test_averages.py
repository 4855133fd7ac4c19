"""The Gaussian averages and the equations of motion, against Monte Carlo."""

import itertools

import numpy as np
import pytest

from thermolearn.models.committee.parameters import Setup
from thermolearn.models.committee.science import quartets
from thermolearn.models.committee.science.averages import CODES, pair_averages
from thermolearn.models.committee.science.flow import Flow, State, start
from thermolearn.models.committee.science.outputs import from_overlaps
from thermolearn.models.committee.science.reference import ACTIVATIONS
from thermolearn.models.committee.science.symmetry import Symmetry

SAMPLES = 200_000
each_activation = pytest.mark.parametrize("activation", ACTIVATIONS)


def agrees(exact, samples):
    """Within 4.5 standard errors; this file makes about 300 comparisons."""
    return abs(samples.mean() - exact) <= 4.5 * samples.std() / np.sqrt(samples.size)


def averaged(activation, c, order):
    """The 4 × 4 averages of one quartet, whose fields are those of c in this order."""
    room = np.zeros((quartets.ROWS, quartets.LANES))
    room[:16] = c[np.ix_(order, order)].reshape(16, 1)
    quartets.average_quartets(CODES[activation], room, True)
    return room[quartets.MOMENTS : quartets.MOMENTS + 16, 0].reshape(4, 4)


@each_activation
def test_averages_of_two_three_and_four_fields(activation):
    rng = np.random.default_rng(1)
    mixing = 0.6 * rng.standard_normal((4, 4)) + 0.4
    c, z = mixing @ mixing.T, mixing @ rng.standard_normal((4, SAMPLES))
    g, slope = (function(z) for function in ACTIVATIONS[activation])
    for a, b in itertools.product(range(4), repeat=2):
        outputs, slopes, bend = pair_averages(CODES[activation], c, a, b)
        assert agrees(outputs, g[a] * g[b]) and agrees(slopes, slope[a] * slope[b])
        assert agrees(c[3, b] * slopes + c[3, a] * bend, slope[a] * z[3] * g[b])
    repeated = () if activation == "relu" else itertools.product((0, 1), (0, 1), range(4), range(4))
    for i, j, a, b in *itertools.permutations(range(4)), *repeated:
        exact = averaged(activation, c, [i, j, a, b])[2, 3]
        assert agrees(exact, slope[i] * slope[j] * g[a] * g[b]), (i, j, a, b)


@pytest.mark.parametrize("distance", [3, 1, 0.3, 0.03, 1e-3])
def test_the_quadrature_of_four_relu_fields_does_not_depend_on_which_is_last(distance):
    """Each order integrates along another path and by another rule, also where two fields nearly coincide."""
    mixing = np.random.default_rng(2).standard_normal((4, 4))
    mixing[3] = mixing[0] + distance * mixing[3]
    c = mixing @ mixing.T
    first, second = (averaged("relu", c, order)[2, 3] for order in ([0, 1, 2, 3], [1, 0, 3, 2]))
    assert first == pytest.approx(second, rel=1e-12 / min(distance, 1))


def without_symmetry(activation):
    """A trained network in a random state."""
    rng, K, M = np.random.default_rng(3), 4, 2
    setup = Setup(activation, K, M, 0.3, 1.2, 0.2, 0.5, 0, 1, 0, second_layer="trained", teacher_weights=1.3)
    R, spread = 0.5 * rng.standard_normal((K, M)), 0.5 * rng.standard_normal((K, K))
    state = State(Symmetry.none(K, M), spread @ spread.T, R, np.array([0.7, -0.4, 1.1, 0.5]))
    return setup, state, Flow(setup, state.symmetry)


@each_activation
def test_the_equations_are_the_mean_of_one_step_at_a_state_without_symmetry(activation):
    (setup, state, flow), rng = without_symmetry(activation), np.random.default_rng(4)
    (_, V, R, v), Q, (K, M) = state, state.Q, state.R.shape
    y = rng.standard_normal((M, SAMPLES))
    x = R @ y + np.linalg.cholesky(V) @ rng.standard_normal((K, SAMPLES))
    g, slope = ACTIVATIONS[activation]
    student, teacher = v @ g(x), setup.teacher_weights * g(y).sum(axis=0)
    Delta = teacher - student + setup.output_noise * rng.standard_normal(SAMPLES)
    push = setup.nu * v[:, None] * slope(x) * Delta

    _, V_dot, R_dot, v_dot = flow.state(flow(flow.pack(state)))
    Q_dot = V_dot + R_dot @ R.T + R @ R_dot.T
    for i, n in np.ndindex(K, M):
        assert agrees(R_dot[i, n] + setup.k * R[i, n], push[i] * y[n])
    for i, j in np.ndindex(K, K):
        bath = 2 * setup.temperature * (i == j) - 2 * setup.k * Q[i, j]
        assert agrees(Q_dot[i, j] - bath, push[i] * x[j] + push[j] * x[i] + push[i] * push[j])
    for i in range(K):
        assert agrees(v_dot[i] + setup.k * v[i], setup.nu * g(x[i]) * Delta)

    outputs = from_overlaps(setup, Q[None], R[None], v[None], Q)
    assert agrees(outputs["error"].item(), (teacher - student) ** 2 / 2)
    parts = zip(student.reshape(40, -1), teacher.reshape(40, -1), strict=True)
    correlations = np.array([np.corrcoef(pair)[0, 1] for pair in parts])
    assert agrees(np.sqrt(-np.expm1(-2 * outputs["information"].item())), abs(correlations))


@each_activation
def test_the_jacobian_is_that_of_plain_differences(activation):
    _, state, flow = without_symmetry(activation)
    y = flow.pack(state)
    scales = flow.scales(y)
    plain = np.array([flow(y + step) - flow(y - step) for step in 1e-6 * np.diag(scales)]) / (2e-6 * scales)
    np.testing.assert_allclose(flow.jacobian(y)[0], plain.T, atol=1e-7)


@each_activation
@pytest.mark.parametrize(("K", "M", "R0", "pair_seed"), [(5, 5, 0, 0), (6, 3, 0.4, 0.3), (3, 5, 0.4, 0)])
def test_a_symmetry_only_saves_work(activation, K, M, R0, pair_seed):
    setup = Setup(activation, K, M, 0.1, 0.4, 0.1, 0.2, R0, 1, pair_seed, 1, "trained", start="plain")
    state = start(setup)
    state = state._replace(V=state.V + 0.2, R=state.R + 0.1)
    flows = Flow(setup, state.symmetry), Flow(setup, Symmetry.none(K, M))
    few, many = (flow.state(flow(flow.pack(state))) for flow in flows)
    assert flows[0].entries < flows[1].entries
    for one, other in zip(few[1:], many[1:], strict=True):
        np.testing.assert_allclose(one, other, atol=1e-11)
