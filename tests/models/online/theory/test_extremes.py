"""Over the whole allowed range of each parameter, a cell is right or its status says that it is not."""

import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import integrate

from closure_only import steady_state, time_course
from thermolearn.learning.algorithm import NAMED
from thermolearn.learning.information import quench_ceiling

ALL = list(NAMED)
CEILING = 4 / np.pi**2


def decades(low, high):
    """Evenly in the exponent, with as few digits as a parameter keeps."""
    return st.integers(10 * low, 10 * high).map(lambda tenths: float(f"{10 ** (tenths / 10):.3g}"))


STIFFNESSES, RATES, TIMES = decades(-12, 12), decades(-12, 6), decades(-12, 12)
LABEL_NOISE = {"flip": st.sampled_from([0.1, 0.499999]), "field_noise": decades(-6, 12)}
TEACHERS = st.fixed_dictionaries({}, optional=LABEL_NOISE | {"drift": decades(-12, 6)})
TABLES = st.lists(st.tuples(decades(-4, 11), st.sampled_from([0, 0.01, 1, 8])), min_size=1, max_size=3).map(
    lambda rows: [(0, 1), *sorted(rows)]
)
SCHEDULES = st.fixed_dictionaries({}, optional={"ramp": TIMES, "table": TABLES})


def test_a_slow_ramp_in_a_stiff_potential_keeps_its_digits():
    """The variance grows by a half, while what is learnt costs 2e-11."""
    result = steady_state("hebbian", 1e10, 1, ramp=1e5)
    assert result.status == "steady"
    assert result.efficiency_closure == pytest.approx(0.4053, abs=5e-5)


def test_a_ramp_so_slow_that_rounding_blurs_the_lag():
    """The production falls as one over the ramp's length."""
    ends = steady_state("perceptron", 376, 386, ramp=[1e6, 21968085106.38298])
    assert (ends.status == "steady").all()
    short, long = (ends.nonadiabatic_entropy_closure * ends.ramp).values
    assert long == pytest.approx(short, rel=1e-5)


@given(decades(-4, 12), decades(-6, 6), decades(7, 16), st.fixed_dictionaries({}, optional=LABEL_NOISE))
def test_a_slow_hebbian_ramp_dissipates_as_one_over_its_length(k, nu, slowness, noise):
    """Both moments lag behind their steady values by their speed over their rate of relaxation."""
    ramp = slowness * (1 + nu) / k
    assume(ramp <= 1e12)
    result = steady_state("hebbian", k, nu, ramp, **noise)
    pull = (1 - 2 * noise.get("flip", 0)) ** 2 * 2 / np.pi / (1 + noise.get("field_noise", 0) ** 2)
    top = nu / math.sqrt(2)
    of_variance = top * integrate.quad(lambda angle: math.sin(angle) ** 2, 0, math.atan(top), epsabs=0)[0]
    production = (2 * pull * top * math.atan(top) / k + of_variance) / (k * ramp)
    assert result.status == "steady"
    documented = 1e-5 if slowness <= 1e11 else 1e-3
    assert result.nonadiabatic_entropy_closure.item() == pytest.approx(production, rel=documented, abs=0)
    efficiency = float(result.information / (result.weight_information + production))
    np.testing.assert_allclose([result.efficiency_closure, result.path_efficiency], efficiency, rtol=1e-5)


@given(STIFFNESSES, RATES, TIMES, st.fixed_dictionaries({}, optional=LABEL_NOISE))
def test_a_hebbian_quench_at_any_time(k, nu, t, noise):
    result = time_course("hebbian", k, nu, t, **noise)
    pull = (1 - 2 * noise.get("flip", 0)) * math.sqrt(2 / np.pi / (1 + noise.get("field_noise", 0) ** 2))
    R_s, V_s, share = nu * pull / k, (1 + nu * nu / 2) / k, -math.expm1(-2 * k * t)
    R, widening = -R_s * math.expm1(-k * t), nu * nu / 2 * share

    def of_variance(x):
        return (nu * nu / 2 - x) / (2 * k * V_s * (1 + x))

    spread = integrate.quad(
        lambda y: of_variance(math.expm1(y)) * math.exp(y), 0, math.log1p(widening), epsabs=0
    )
    cost = math.log1p(k * R * R / (1 + widening)) / 2 + R_s**2 * share / (2 * V_s) + spread[0]
    assert result.status == "steady"
    assert result.R.item() == pytest.approx(R, rel=1e-7, abs=0)
    np.testing.assert_allclose(
        [result.efficiency_closure, result.path_efficiency], result.information / cost, rtol=1e-6
    )


@pytest.mark.slow
@given(st.sampled_from(ALL), STIFFNESSES, decades(-6, 12), st.sampled_from([0, 1e-200, 1e-40]))
def test_linear_response_depends_on_the_ramp_through_k_tau_alone(name, k, slowness, nu):
    assume(slowness / k <= 1e12)
    ours, unit = steady_state(name, k, nu, slowness / k), steady_state(name, 1, 0, slowness)
    assert ours.status == "steady"
    if name != "adatron":  # whose variance responds in another power of k than its overlap
        assert ours.efficiency_closure.item() == pytest.approx(unit.efficiency_closure.item(), rel=1e-7)
    if name == "hebbian":
        lag = (
            2
            * integrate.quad(lambda y: (1 - y / slowness) * math.exp(-y), 0, min(slowness, 50))[0]
            / slowness
        )
        assert ours.efficiency_closure.item() == pytest.approx(CEILING / (1 + lag), rel=1e-7)


@pytest.mark.slow
@given(st.sampled_from(ALL), STIFFNESSES, RATES, SCHEDULES, TEACHERS)
def test_no_long_time_efficiency_passes_its_ceiling(name, k, nu, schedule, teacher):
    end = steady_state(name, k, nu, **schedule, **teacher)
    assume(end.status == "steady" and end.weight_information > 0)
    slow = float(end.information / end.weight_information) * (1 + 1e-7)
    assert end.relaxation_rate > 0
    assert end.closure_ok or name != "hebbian" or "drift" in teacher
    assert 0 <= end.efficiency_closure <= slow or not end.closure_ok
    assert 0 <= end.path_efficiency <= slow or "drift" in teacher
    if not schedule and end.error > 1e-6:
        assert end.efficiency_closure <= quench_ceiling(end.R / np.sqrt(end.Q)) * (1 + 1e-4)


@pytest.mark.slow
@given(
    st.sampled_from(ALL),
    STIFFNESSES,
    RATES,
    st.lists(TIMES, min_size=1, max_size=3),
    SCHEDULES,
    st.sampled_from([{}, {"anneal": 0.5}, {"anneal": 3, "anneal_time": 1e6}]),
    st.fixed_dictionaries({}, optional=LABEL_NOISE),
)
def test_the_path_cost_obeys_the_second_law_at_all_times(name, k, nu, t, schedule, annealing, noise):
    course = time_course(name, k, nu, t, **schedule, **annealing, **noise)
    assume((course.status == "steady").all())
    assert ((course.path_efficiency >= 0) & (course.path_efficiency <= CEILING * (1 + 1e-7))).all()
    assert course.efficiency_closure.notnull().all()
    assert course.closure_ok.all() or name != "hebbian"


@pytest.mark.slow
@given(st.sampled_from(ALL), decades(-8, 12), RATES, TEACHERS)
def test_a_course_ends_at_the_long_time_values(name, k, nu, teacher):
    end = steady_state(name, k, nu, **teacher)
    assume(end.status == "steady" and end.relaxation_rate > 1e-10)
    slowest = min(k, end.relaxation_rate.item())  # far from the end, the weights may shrink more slowly
    late = time_course(name, k, nu, 100 / slowest, **teacher)
    assert late.status == "steady"
    for one in ("Q", "R", "error", "efficiency_closure", "path_efficiency"):
        np.testing.assert_allclose(late[one], end[one], rtol=1e-5, err_msg=one)


@pytest.mark.parametrize("name", ["perceptron", "adatron"])
def test_the_slow_rate_in_the_weakest_potential(name):
    """Learning then changes the diffusion of Q by a constant factor, and Q relaxes as without it."""
    end = steady_state(name, 1e-12, [0.5, 2])
    assert (end.status == "steady").all()
    np.testing.assert_allclose(end.relaxation_rate, 2e-12, rtol=3e-3)


@pytest.mark.parametrize("spectrum", [None, pytest.param([1], marks=pytest.mark.slow)])
def test_the_slowest_ramp_still_dissipates_as_one_over_its_length(spectrum):
    ends = steady_state("hebbian", 1e10, 1, ramp=[1, 1e12], spectrum=spectrum)
    assert (ends.status == "steady").all()
    short, long = (ends.nonadiabatic_entropy_closure * ends.ramp).values
    assert long == pytest.approx(short, rel=1e-5, abs=0)
