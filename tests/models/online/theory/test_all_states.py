"""`steady` means the only stable state. Others are sought by dense scans of closed forms, and by courses."""

import math

import numpy as np
import pytest

import thermolearn as tl
from thermolearn.learning.algorithm import NAMED
from thermolearn.models.online.exact.smoothness import obstacle
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory.steady import steady
from thermolearn.models.online.theory.survey import survey
from thermolearn.models.online.theory.switches import log_breaks

formula, function = tl.Algorithm.from_formula, tl.Algorithm.from_function


def closure(*arguments, **keywords):
    return tl.steady_state(*arguments, **keywords, exact_heat=False)


BISTABLE = pytest.mark.parametrize(
    ("text", "spectrum"),
    [
        ("1 + 1.15*(1 + tanh(2*(Q - 5)))/2", None),
        ("(z < 0)*(1 + 4*(1 + tanh(2*(Q - 4))))", None),
        ("(z < 0)*(1 + 4*(1 + tanh(2*(Q - 4))))", [0.999, 1.001]),
    ],
)


@BISTABLE
def test_a_multistable_cell_says_so_and_has_no_true_heat(text, spectrum):
    end = tl.steady_state(formula(text), 1, 1, spectrum=spectrum)
    assert end.status == end.exact_status == "multistable"
    assert end.efficiency.isnull() and end.excess_heat.isnull() and end.efficiency_closure > 0


@pytest.mark.slow
@BISTABLE
def test_another_schedule_reaches_the_other_state(text, spectrum):
    end = closure(formula(text), 1, 1, spectrum=spectrum)
    far = closure(formula(text), 1, 1, spectrum=spectrum, table=[[0, 9], [3, 9], [3, 1]])
    assert far.status == "multistable" and far.Q > 2 * end.Q


def holding_stiffness(g, Q, spectrum):
    """For F = g(Q) and ν = 1, a steady Q is a/k + b/k²."""
    first, second, third = (np.mean(np.power(spectrum or [1.0], n)) for n in (1, 2, 3))
    a, b = first + g * g * second / 2, 2 / np.pi * g * g * third / first
    return (a + np.sqrt(a * a + 4 * b * Q)) / (2 * Q)


def check_random_steps(seed, count, spectrum):
    """Each k lies just inside or outside an extremum of k(Q), where two fixed points are about to merge."""
    random, Q, seen = np.random.default_rng(seed), np.geomspace(1e-2, 1e4, 300_001), set()
    for _ in range(count):
        centres, widths = 10 ** random.uniform(0, 1.5, 2), 10 ** random.uniform(-2.5, -0.3, 2)
        heights = np.sqrt(widths) * random.uniform(0.3, 3, 2)
        values = dict(zip("abcdef", [*heights, *centres, *widths], strict=True))
        algorithm = formula("1 + a * (1 + tanh((Q/c - 1)/e)) + b * exp(-((Q/d - 1)/f)**2)", **values)
        stiffness = holding_stiffness(algorithm.F(0 * Q, Q), Q, spectrum)
        extrema = stiffness[1:-1][np.diff(np.sign(np.diff(stiffness))) != 0]
        for k in np.outer(extrema, [1 - 1e-4, 1 + 1e-4]).ravel():
            stable = Q[1:][np.diff(np.sign(stiffness - k)) < 0]
            if spectrum:
                branches = survey(
                    Setup(algorithm, 0.0, 1.0), tuple(spectrum), (1 / len(spectrum),) * len(spectrum)
                )
                assert branches.is_multistable(k) == (stable.size > 1), (values, k)
            else:
                status, v, u = steady(Setup(algorithm, k, 1.0))
                assert status == ("multistable" if stable.size > 1 else "steady"), (values, k)
                assert np.abs(stable * k / (math.exp(v) * (1 + u * u)) - 1).min() < 1e-4
            seen.add(stable.size > 1)
    assert seen == {False, True}


@pytest.mark.parametrize(
    ("count", "spectrum"),
    [
        (1, None),
        pytest.param(5, None, marks=pytest.mark.slow),
        pytest.param(3, [0.1, 0.5, 2.5], marks=pytest.mark.slow),
    ],
)
def test_no_pair_of_fixed_points_is_missed(count, spectrum):
    check_random_steps(count, count, spectrum)


@pytest.mark.slow
@pytest.mark.parametrize("spectrum", [None, [0.99, 1.01]])
def test_two_overlaps_at_one_size_are_both_found(spectrum):
    """F pulls towards the teacher only once the student is near it, and pushes away before."""
    wedge, start = formula("(z*z < Q/10) - 0.6 * (z*z > Q/10) + sign(z)"), {"Q0": 3000, "R0": [0, 54]}
    late = tl.time_course(wedge, 0.02, 3, 1e5, **start, exact_heat=False)
    ends = closure(wedge, 0.02, 3, **start, spectrum=spectrum)
    assert late.R[0] < 0 < late.R[1]
    assert ends.status[0] == "multistable"
    np.testing.assert_allclose(ends.R, late.R, rtol=1e-2 if spectrum else 1e-7)


@pytest.mark.parametrize("spectrum", [None, pytest.param([1], marks=pytest.mark.slow)])
def test_a_schedule_that_rests_at_a_multistable_rate_says_so(spectrum):
    bistable, table = formula("1 + 1.15*(1 + tanh(2*(Q - 5)))/2"), [[0, 9], [2, 9], [2, 1], [9, 1], [9, 0.2]]
    assert closure(bistable, 1, [9, 0.2], spectrum=spectrum).status.values.tolist() == ["steady"] * 2
    assert closure(bistable, 1, 1, table=table, spectrum=spectrum).status == "multistable"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["perceptron", "adatron"])
def test_a_named_algorithm_has_one_stable_state_for_any_spectrum(name):
    random, same = np.random.default_rng(0), formula(NAMED[name])
    for _ in range(10):
        eigenvalues, shares = 10 ** random.uniform(-2, 1, 3), random.dirichlet(np.ones(3))
        branches = survey(Setup(same, 0.0, 10 ** random.uniform(-2, 2)), tuple(eigenvalues), tuple(shares))
        assert not any(branches.is_multistable(k) for k in np.geomspace(1e-4, 1e3, 15))


def test_the_relaxation_rate_beside_a_jump_is_that_of_its_own_side():
    plain = closure("hebbian", 1, 1)
    beside = closure(formula("1 - (Q > c) / 2", c=plain.Q.item() * (1 + 2e-4)), 1, 1)
    assert beside.status == "steady"
    assert beside.relaxation_rate.item() == pytest.approx(plain.relaxation_rate.item(), rel=1e-6)


def test_a_python_function_that_jumps_in_Q_has_no_true_heat():
    end = tl.steady_state(lambda z, Q: 1 + (Q < 2), 1, 2)
    assert end.exact_status == "not_built: jump in Q" and end.efficiency.isnull()


@pytest.mark.slow
def test_a_python_function_that_jumps_in_Q_is_treated_as_its_formula():
    ours, theirs = function(lambda z, Q: 1 + (Q < 2) * (z < 3)), formula("1 + (Q < 2) * (z < 3)")
    np.testing.assert_allclose(log_breaks(ours), [math.log(2)], rtol=0, atol=1e-13)
    ends = [tl.steady_state(one, 1, [0.1, 0.7, 2]).drop_vars("algorithm") for one in (ours, theirs)]
    assert (ends[0].exact_status == "not_built: jump in Q").all() and ends[0].efficiency.isnull().all()
    assert (
        ends[0].status.values.tolist()
        == ends[1].status.values.tolist()
        == ["steady", "unconverged", "steady"]
    )
    np.testing.assert_allclose(ends[0].path_cost, ends[1].path_cost, rtol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("F", "reason"),
    [
        (lambda z, Q: math.sqrt(Q) + 1e-4 * (Q > 1), "not_built: jump in Q"),
        (lambda z, Q: 1 + (0.3 < z < 0.5) * (Q > 3e5), "not_built: jump in Q"),
        (lambda z, Q: 2 + math.tanh(300 * (Q - 2)), "not_built: jump in Q"),
        (lambda z, Q: 1 + (1.5 < Q < 1.502), "not_built: narrow window in Q"),
        (lambda z, Q: 1 + math.floor(20 * math.log(Q)) % 2, "not_built: jump in Q"),
        (lambda z, Q: 2 + math.tanh(2 * (Q - 2)), None),
        (lambda z, Q: (z < 0.5) / max(Q, 2), None),
        (lambda z, Q: math.exp(-z * z / (2 * Q)), None),
        (lambda z, Q: z > 1 + Q, None),
    ],
)
def test_which_python_functions_can_have_a_true_heat(F, reason):
    assert obstacle(function(F)) == reason


@pytest.mark.slow
@pytest.mark.parametrize(
    "trap",
    [
        function(lambda z, Q: abs(Q - 1.5) > 1e-3),
        formula("abs(Q + 1e-4 * z - 1.5) > 1e-3"),
    ],
)
def test_a_window_in_Q_that_no_text_announces_is_not_passed_over(trap):
    """Without it Q would grow from 1 to 2.14."""
    for end in closure(trap, 1, 1), tl.time_course(trap, 1, 1, 10, exact_heat=False):
        assert end.status == "unconverged" or abs(end.Q - 1.5) < 2e-3


def test_a_switch_in_z_and_Q_is_a_break_only_if_the_averages_show_it():
    assert not log_breaks(formula("z < Q")).size
    np.testing.assert_allclose(log_breaks(formula("z*z + Q*Q < 2")), [math.log(2) / 2], rtol=1e-9)
