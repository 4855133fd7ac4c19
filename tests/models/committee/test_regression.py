"""One linear unit against its closed forms, and its true heat by routes without the least action."""

import math

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.optimize import brentq

import thermolearn as tl
from thermolearn.learning.least_action.hamiltonian import Hamiltonian, evaluate
from thermolearn.models.committee.science.regression import hamiltonian

UNIT = {"activation": "linear", "students": 1, "teachers": 1}


def steady_state(k, nu, **keys):
    return tl.committee.steady_state(k, nu, **UNIT, **keys)


def time_course(k, nu, t, **keys):
    return tl.committee.time_course(k, nu, t, **UNIT, **keys)


def test_the_course_and_its_path_cost_have_closed_forms():
    k, nu, theta, sigma, R0 = 0.2, 0.9, 0.05, 0.3, 0.1
    gamma = k + nu
    decay, b = 2 * gamma - nu**2, nu / gamma - R0
    V_s = (2 * theta + nu**2 * (sigma**2 + (k / gamma) ** 2)) / decay
    mixed = 2 * nu**2 * k * b / (gamma * (decay - gamma))
    rates, parts = (
        np.array([decay, 2 * gamma, gamma]),
        [theta / k - R0**2 - V_s + b**2 - mixed, -(b**2), mixed],
    )

    def state(t):
        return V_s + np.exp(-rates * t) @ parts, nu / gamma - b * math.exp(-gamma * t)

    def dissipation(t):
        (V, R), V_dot = state(t), -(rates * np.exp(-rates * t)) @ parts
        D = theta + nu**2 * (V + (1 - R) ** 2 + sigma**2) / 2
        return ((nu - gamma * R) ** 2 + V_dot**2 / (4 * V)) / D

    for t in 0.5, 3:
        found, (V, R) = time_course(k, nu, t, temperature=theta, output_noise=sigma, R0=R0), state(t)
        information = math.log1p(R**2 / V) / 2
        cost = information + math.log1p(-(R0**2) * k / theta) / 2 + quad(dissipation, 0, t)[0]
        error = (V + (1 - R) ** 2) / 2
        expected = {"Q": V + R**2, "R": R, "error": error, "information": information, "path_cost": cost}
        assert {name: found[name].item() for name in expected} == pytest.approx(expected, rel=1e-8)


def test_it_runs_away_above_its_critical_rate():
    ends = steady_state(0.5, (1 + math.sqrt(2)) * np.array([0.99, 1.01]))
    assert ends.exact_status.values.tolist() == ["solved", "runaway"] and ends.efficiency[1].isnull()
    passing = time_course(0.5, 1, 2, table=[[0, 3], [1, 3], [1, 1]])
    assert passing.exact_status == "crosses_critical" and passing.path_cost > 0


def test_the_hamiltonian_is_the_cumulant_of_a_batch_s_kick():
    k, nu, B, T, sigma, V, R, q, p = 0.3, 0.2, 3, 1.4, 0.5, 0.8, 0.6, -0.2, 0.4
    nodes, weights = np.polynomial.hermite_e.hermegauss(30)
    y, z, zeta = np.ix_(nodes, math.sqrt(V) * nodes, nodes)
    force = nu * ((T - R) * y - z + sigma * zeta)
    kick = np.exp(p * force * y + q * (2 * force * z + force**2) / V)
    cumulant = math.log(kick @ weights @ weights @ weights / weights.sum() ** 3)
    bath = k * (p**2 + (2 * q + 4 * q**2) / V - R * p - 2 * q)

    def at(momenta):
        return evaluate(
            Hamiltonian.of(hamiltonian, np.array([k, nu, B, T, sigma])),
            np.log([V, R + math.hypot(1, R)]),
            momenta,
        )

    momenta = np.array([q, p * math.hypot(1, R)])
    H, velocity, noise = at(momenta)
    assert pytest.approx(B * cumulant + bath, rel=1e-10) == H
    for i, step in enumerate(1e-5 * np.eye(2)):
        up, down = at(momenta + step), at(momenta - step)
        assert (up[0] - down[0]) / 2e-5 == pytest.approx(velocity[i], rel=1e-7)
        np.testing.assert_allclose((up[1] - down[1]) / 2e-5, noise[i], rtol=1e-7)


def test_without_a_teacher_the_potential_is_an_integral_in_one_variable():
    """A weak teacher leaves only ln V. Its momentum on the way up is the second root of H = 0."""
    k, nu, theta, sigma = 0.5, 0.8, 50, 20
    end = steady_state(k, nu, temperature=theta, output_noise=sigma, teacher_weights=0.01)

    def momentum(V):
        def H_over_q(q):
            G = (2 * q + 4 * q**2) / V
            return (-math.log((1 + 2 * nu * q) ** 2 - nu**2 * (V + sigma**2) * G) / 2 + theta * G) / q - 2 * k

        return brentq(H_over_q, -0.45, -1e-9)

    action, _ = quad(lambda V: momentum(V) / V, end.Q.item(), theta / k)
    assert end.nonadiabatic_entropy == pytest.approx(action, rel=1e-4)
    assert end.nonadiabatic_entropy_closure != pytest.approx(action, rel=1e-2)


def test_in_a_gradient_flow_the_three_costs_are_the_fall_of_the_free_energy():
    k, nu, theta = 3e-7, 1e-6, 1e-7
    course = time_course(k, nu, [0, 5e5, 1e9], temperature=theta, output_noise=0.5, R0=0)
    energy = (k * course.Q.squeeze() / 2 + nu * course.error) / theta
    for heat in course.excess_heat, course.excess_heat_closure, course.path_cost - course.entropy_change:
        np.testing.assert_allclose(heat, energy[0] - energy, rtol=1e-4)


def test_a_batch_and_the_second_layers_only_rescale_the_true_heat():
    plain = steady_state(0.1, 0.8, temperature=0.05, output_noise=0.3)
    batch = steady_state(0.4, 3.2, temperature=0.2, output_noise=0.3, batch_size=4)
    scaled = steady_state(0.1, 0.2, temperature=0.05 * 1.5**2, output_noise=0.9, v0=2, teacher_weights=3)
    np.testing.assert_allclose([batch.efficiency, scaled.efficiency], plain.efficiency.item(), rtol=1e-5)


def test_several_linear_students_are_one_with_a_larger_second_layer():
    """Only the sum of their weights learns. The other modes stay in equilibrium, and cost nothing."""
    keys = {"k": 0.01, "nu": 0.04, "temperature": 0.003}
    wide, one = tl.committee.steady_state(**keys | UNIT | {"students": 4}), steady_state(v0=2, **keys)
    for name in "error", "entropy_change", "path_cost", "excess_heat_closure":
        assert wide[name].item() == pytest.approx(one[name].item(), rel=1e-6), name


def test_the_true_heat_along_a_schedule():
    """A brief ramp is a quench. While the rate is 0, all heat is excess."""
    keys = {"temperature": 0.2, "R0": 0}
    ramps = steady_state(0.5, 1, ramp=[0, 1e-4, 5], **keys).nonadiabatic_entropy
    assert ramps[1] == pytest.approx(ramps[0].item(), rel=1e-3) and 0 < ramps[2] < ramps[0] / 2
    course = time_course(0.5, 1, [2, 4], table=[[0, 1], [2, 1], [2, 0]], **keys)
    change = course[["excess_heat", "Q"]].diff("t")
    assert change.excess_heat.item() == pytest.approx(-0.5 * change.Q.item() / (2 * 0.2), rel=1e-6)
