"""A narrow feature of F is found by every model that takes a formula."""

import math

import numpy as np
import pytest
from scipy import integrate, special

import thermolearn as tl
from closure_only import steady_state, time_course
from thermolearn.learning.breaks import find_breaks
from thermolearn.learning.compiled import compiled
from thermolearn.models.batch.science.dynamics import _line_integral
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory.averages import averages, compile_algorithm

formula = tl.Algorithm.from_formula
WINDOWS = [
    "c - w < z < c + w",
    "abs(z - c) < w",
    "(z - c)**2 < w*w",
    "-w < z - c < w",
    "abs(z - c * Q / q) < w",
]


def window(text, centre, half_width, Q=1.0):
    return formula(text, c=centre, w=half_width, **({"q": Q} if "/ q" in text else {}))


def test_the_steady_state_of_a_narrow_window():
    state = steady_state(formula("1.5 < z < 1.502"), 1, 1)
    # To first order in the width, R = ν·√(2/π)·⟨F⟩ at Q = 1.
    assert state.status == "steady"
    assert float(state.R) == pytest.approx(0.002 * math.exp(-(1.501**2) / 2) / math.pi, rel=2e-3)


@pytest.mark.parametrize("text", WINDOWS)
def test_averages_of_windows_of_any_width_place_and_scale(text):
    random = np.random.default_rng(1)
    for _ in range(25):
        Q, u, w = 10 ** random.uniform(-12, 12), random.uniform(-12, 12), 10 ** random.uniform(-8, 0)
        m, _, c = averages(
            compile_algorithm(Setup(window(text, u * Q**0.5, w * Q**0.5, Q), 1, 1)), Q, 0.0, 1.0
        )
        mass = special.ndtr(w - abs(u)) - special.ndtr(-w - abs(u))
        np.testing.assert_allclose([m * math.sqrt(math.pi / 2), c], mass, rtol=3e-6)


@pytest.mark.parametrize(
    ("text", "centre", "area"),
    [
        ("z*z < Q/1e12", 0, 2e-6),
        ("erfc(1e6*abs(z - 1))", 1, 2e-6 / math.sqrt(math.pi)),
        ("max(0, 1 - 1e7*abs(z - 2))", 2, 1e-7),
        ("sqrt(max(0, 1 - 1e10*(z + 1)**2))", -1, math.pi / 2 * 1e-5),
        ("exp(-1e12*(z - 1.5*sqrt(Q))**2)", 1.5, math.sqrt(math.pi) * 1e-6),
        ("tanh(1e8*(z - 1)) - tanh(1e8*(z - 1.000001))", 1.0000005, 2e-6),
    ],
)
def test_averages_of_other_narrow_shapes(text, centre, area):
    m, _, _ = averages(compile_algorithm(Setup(formula(text), 1, 1)), 1.0, 0.0, 1.0)
    assert m == pytest.approx(area * math.exp(-(centre**2) / 2) / math.pi, rel=1e-6, abs=0)


@pytest.mark.parametrize("text", ["abs(z - 1.503)**-0.5", "1 / (z - 1.503)**2", "1.5 < z < 1.5 + 3e-13"])
def test_what_rounding_hides_has_no_averages(text):
    assert np.isnan(averages(compile_algorithm(Setup(formula(text), 1, 1)), 1.0, 0.0, 1.0)).all()


def test_a_pole_between_the_probes_is_flagged():
    assert tl.single_weight(formula("log(abs(z - 1.503))"), 1).status == "ok"
    pole = formula("1 / (z - 1.503)")
    assert steady_state(pole, 1, 1).status == "unconverged"
    assert tl.single_weight(pole, 1).status == "singular"


@pytest.mark.parametrize("half_width", [1e-4, 1e-9])
def test_a_narrow_window_in_Q_that_traps_the_weights_is_flagged(half_width):
    """Without it Q would grow from 1 to 2.14; within it nothing is learned, and Q shrinks."""
    trap, beyond = (formula("abs(Q - c) > w", c=c, w=half_width) for c in (1.5, 0.5))
    assert steady_state(trap, 1, 1).status == "unconverged"
    assert (time_course(trap, 1, 1, [5, 10]).status == "unconverged").all()
    assert pytest.approx(float(steady_state("hebbian", 1, 1).Q)) == steady_state(beyond, 1, 1).Q


@pytest.mark.parametrize(("k", "temperature", "spectrum"), [(1, 1, [1]), (0.5, 0, None), (0.5, 0, [1])])
def test_a_trap_in_Q_is_flagged_where_no_fixed_points_are_surveyed(k, temperature, spectrum):
    trap = formula("abs(Q - c) > w", c=1.5, w=1e-4)
    assert (
        time_course(trap, k, 1, 5, temperature=temperature, Q0=1, spectrum=spectrum).status == "unconverged"
    )


def hebbian_through(stretches, t):
    """Q and R by eq. (45) at k = 1, for a rate that takes each value until Q reaches the next edge."""
    state, now, m = [1, 0], 0, math.sqrt(2 / math.pi)
    for nu, edge in stretches:

        def motion(_, y, nu=nu):
            return 2 * (1 - y[0]) + 2 * nu * m * y[1] + nu**2, nu * m - y[1]

        def arrives(_, y, edge=edge):
            return y[0] - edge

        arrives.terminal = True
        path = integrate.solve_ivp(motion, (now, t), state, events=arrives, rtol=1e-11, atol=1e-13)
        state, now = path.y[:, -1], path.t[-1]
    return state


@pytest.mark.parametrize("spectrum", [None, [1]])
@pytest.mark.parametrize(("half_width", "inside"), [(1e-2, 3), (1e-3, 0.75), (1e-5, 10)])
def test_a_course_goes_through_a_narrow_window_in_Q(half_width, inside, spectrum):
    algorithm = formula("1 + g * (abs(Q - 1.5) < w)", w=half_width, g=inside - 1)
    end = time_course(algorithm, 1, 1, 1.5, spectrum=spectrum)
    expected = hebbian_through([(1, 1.5 - half_width), (inside, 1.5 + half_width), (1, 9)], 1.5)
    assert end.status == "steady"
    np.testing.assert_allclose([end.Q, end.R], expected, rtol=2e-8)


def test_both_solvers_count_what_a_window_in_Q_costs_on_a_ramp():
    algorithm = formula("1 + g * (abs(Q - 1.5) < w)", w=1e-3, g=1)
    plain, one_mode = (
        steady_state(algorithm, 1, 1, 2, spectrum=s).efficiency_closure.item() for s in (None, [1])
    )
    assert plain == pytest.approx(one_mode, rel=1e-8)
    assert plain != pytest.approx(steady_state("hebbian", 1, 1, 2).efficiency_closure.item(), rel=1e-5)


def error_of_window(a, b, nu):
    """Below a window at 0 < a < b the weight is Gaussian, and above it heavier by exp(ν·(b − a))."""
    inside = integrate.quad(lambda z: math.exp(nu * (z - a) - z * z / 2), a, b)[0] / math.sqrt(2 * math.pi)
    return 0.5 / (special.ndtr(a) + inside + math.exp(nu * (b - a)) * special.ndtr(-b))


@pytest.mark.parametrize("algorithm", [formula("0.3 < z < 0.32"), lambda z: 0.3 < z < 0.32])
def test_a_single_weight_in_a_narrow_window(algorithm):
    ends = tl.single_weight(algorithm, 50, [30, math.inf])
    assert list(ends.status.values) == ["ok", "ok"]
    np.testing.assert_allclose(ends.error, 0.303228, atol=2e-6)


@pytest.mark.parametrize("text", [*WINDOWS[:3], "(z > 0) * (abs(sqrt(Q) - c) < w)"])
def test_a_single_weight_in_windows_of_any_width(text):
    random = np.random.default_rng(2)
    for _ in range(6):
        c, w, nu = random.uniform(0.2, 3), 10 ** random.uniform(-7, -1), 10 ** random.uniform(0, 2)
        end = tl.single_weight(window(text, c, w), nu)
        assert end.status == "ok"
        assert float(0.5 - end.error) == pytest.approx(0.5 - error_of_window(c - w, c + w, nu), rel=1e-6)


def test_a_thin_barrier_holds_a_single_weight_back():
    """A wall at z = 1 of width 2e-5 and height 20 lets nothing through in unit time."""
    wall = formula("1 + 2e6 * sign(z - 1) * (abs(z - 1) < 1e-5)")
    state = tl.single_weight(wall, 1, 1)
    assert state.status != "ok" or state.error > 1.1 * tl.single_weight("hebbian", 1, 1).error


def test_a_batch_step_does_work_across_a_whole_window():
    address, constants = compiled(formula("0.3 < z < 0.3001"))
    breaks = find_breaks(constants, 1.0, 10.0)
    for a, b, work in [(0.2, 0.45, 1e-4), (0.45, -0.2, -1e-4), (0.31, 0.5, 0)]:
        assert _line_integral(address, constants, breaks, a, b, 1.0) == pytest.approx(work, rel=1e-9)
