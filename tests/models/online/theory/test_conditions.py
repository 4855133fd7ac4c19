"""Any temperature, a chosen start, and no potential."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

import thermolearn as tl
from closure_only import steady_state, time_course, variable
from folders import DATA
from study_runner import build, study_of
from thermolearn.core.errors import InputError
from thermolearn.learning.algorithm import NAMED, resolve
from thermolearn.learning.schedule import Schedule
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.power_laws import late_power_law

ALL = list(NAMED)
formula = tl.Algorithm.from_formula
COSTS = [
    "entropy_change",
    "excess_heat_closure",
    "nonadiabatic_entropy_closure",
    "efficiency_closure",
    "path_efficiency",
]
MODERATE = st.floats(-2, 2).map(np.exp)


@pytest.mark.parametrize("as_formula", [False, True])
def test_check_values(as_formula):
    outputs = ["error", "entropy_change", "excess_heat", "weight_information", "efficiency"]
    for row in pd.read_csv(DATA / "online/temperature.csv").to_dict("records"):
        algorithm = formula(NAMED[row["algorithm"]]) if as_formula else row["algorithm"]
        keys = {name: row[name] for name in ("k", "nu", "temperature", "Q0")}
        if row["t"] == np.inf:
            result = steady_state(algorithm, **keys)
        else:
            result = time_course(algorithm, t=row["t"], **keys)
        expected = [row[name] for name in outputs]
        np.testing.assert_allclose(
            [result[variable(name)] for name in outputs], expected, rtol=1e-7, err_msg=str(row)
        )
        reason = "no_potential" if not row["k"] else "steady" if row["temperature"] else "zero_temperature"
        assert result.status == reason


@given(st.sampled_from(ALL), MODERATE, st.floats(-25, 25).map(np.exp), MODERATE, st.floats(-0.9, 0.9))
def test_the_temperature_only_sets_the_weights_scale(name, k, theta, Q0, rho0):
    def course(theta):
        nu = 1.5 if name == "adatron" else 1.5 * theta**0.5
        start = {"Q0": min(max(Q0, 0.2), 5) * theta, "R0": rho0 * (0.2 * theta) ** 0.5}
        result = time_course(name, k, nu, [0.4, 3], ramp=1, temperature=theta, **start)
        return [result.Q / theta, result.R / theta**0.5, result.error, *(result[one] for one in COSTS[:3])]

    np.testing.assert_allclose(course(theta), course(1), rtol=1e-7, atol=1e-9)


@given(MODERATE, MODERATE, MODERATE, MODERATE, st.floats(-0.9, 0.9))
def test_hebbian_learning_from_any_start_in_closed_form(k, nu, theta, Q0, rho0):
    t, R0 = np.array([0, 0.3, 2, 300]), rho0 * Q0**0.5
    R_s, V_s = nu * np.sqrt(2 / np.pi) / k, (theta + nu**2 / 2) / k
    R = R_s + (R0 - R_s) * np.exp(-k * t)
    Q = R**2 + V_s + (Q0 - R0**2 - V_s) * np.exp(-2 * k * t)
    expected = np.array([Q, R, np.log(Q / Q0) / 2, (Q0 - Q + 2 * R_s * (R - R0)) / (2 * V_s)])
    keys, names = (
        {"temperature": theta, "Q0": Q0, "R0": R0},
        ["Q", "R", "entropy_change", "excess_heat_closure"],
    )
    course, end = time_course("hebbian", k, nu, t, **keys), steady_state("hebbian", k, nu, **keys)
    np.testing.assert_allclose(course[names].to_array(), expected, rtol=1e-7, atol=1e-8)
    np.testing.assert_allclose(end[names].to_array(), expected[:, -1], rtol=1e-7, atol=1e-8)
    gain, cost = end.information - course.information[0], end.entropy_change + end.excess_heat_closure
    efficiency = gain / cost if end.status == "steady" else np.nan
    assert end.status == "steady" or min(gain, cost) < 1e-5
    np.testing.assert_allclose([end.efficiency_closure, end.path_efficiency], efficiency, rtol=1e-5)


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize(("theta", "rtol"), [(0, 1e-5), (0.5, 2e-3)])
def test_late_power_laws(name, theta, rtol):
    course = time_course(name, 0, 1.3, 1e8, temperature=theta, Q0=1)
    law = late_power_law(Setup(resolve(name), 0, 1.3, temperature=theta), course.Q.item())
    assert course.error.item() == pytest.approx(law.error(1e8), rel=rtol)
    assert course.status == "no_potential"
    assert course[COSTS].to_array().isnull().all()


def test_the_laws_of_annealing_and_of_adatrons_critical_rate():
    cold = {"temperature": 0, "Q0": 1}
    course = time_course("perceptron", 0, 1, [1e7, 1e8], anneal=[0.2, 0.6, 1], anneal_time=8, **cold)
    np.testing.assert_allclose(np.log10(course.error).diff("t").squeeze(), [-1 / 3, -0.6, -1], atol=0.01)
    setup = Setup(resolve("perceptron"), 0, 1, Schedule(0, 1, 8), temperature=0)
    assert course.error[-1, -1] == pytest.approx(late_power_law(setup, course.Q[-1, -1]).error(1e8), rel=1e-3)
    error = time_course("adatron", 0, [3, 4], 1e8, **cold).error
    np.testing.assert_allclose(error, [(5 * np.pi / 9e8) ** (1 / 3) / np.pi, 0.314291], rtol=2e-5)


@pytest.mark.parametrize("algorithm", ["adatron", formula(NAMED["adatron"])])
def test_without_noise_adatrons_weights_can_vanish_while_its_error_settles(algorithm):
    cold = {"temperature": 0, "Q0": 1}
    end = steady_state(algorithm, [0.1, 5], [1, 4], **cold)
    assert end.status.values.tolist() == [["zero_temperature", "runaway"], ["zero_temperature"] * 2]
    np.testing.assert_array_equal(end.Q, [[0, np.inf], [0, 0]])
    np.testing.assert_allclose(end.error, [[0, 0.314291468]] * 2, atol=1e-8)
    assert end[COSTS].to_array().isnull().all()
    error = time_course(algorithm, [0, 5], 1, 1000, **cold).error
    assert error[0] == pytest.approx(float(error[1]), rel=1e-7)


def test_each_condition_is_an_axis_and_its_cells_stand_alone():
    grid = steady_state("perceptron", [0, 1], [0, 1], temperature=[0, 2], Q0=[1, 3], R0=[0, 0.5])
    assert grid.error.dims == ("k", "nu", "temperature", "Q0", "R0")
    assert (grid.status.sel(k=0) == "no_potential").all()
    assert grid.error.sel(k=0).isnull().all()
    for cell in (
        {"nu": 1, "temperature": 2, "Q0": 3, "R0": 0.5},
        {"nu": 0, "temperature": 0, "Q0": 1, "R0": 0.5},
    ):
        xr.testing.assert_identical(grid.sel(k=1, **cell), steady_state("perceptron", 1, **cell))
    assert grid.error.sel(k=1, **cell) == pytest.approx(1 / 3)


def test_equilibrium_may_be_spelt_out():
    implied, spelt = (steady_state(ALL, 0.3, [0, 1], temperature=2, Q0=Q0) for Q0 in (None, 2 / 0.3))
    xr.testing.assert_equal(implied, spelt.drop_vars("Q0"))


def test_knowledge_that_cost_nothing_has_no_efficiency():
    forgetting = time_course("hebbian", 1, [0, 1], [0, 1], R0=0.5)
    assert forgetting.status.values.tolist() == [["no_cost", "no_cost"], ["no_cost", "steady"]]
    assert (forgetting.efficiency_closure.isnull() == (forgetting.status == "no_cost")).all()


@pytest.mark.parametrize("call", [time_course, tl.simulate, tl.simulate_gaussian])
@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"k": [0, 1]}, "k = 0 has no equilibrium.*Give Q0"),
        ({"temperature": 0}, "temperature = 0 has no equilibrium.*Give Q0"),
        ({"temperature": -1}, "temperature = -1 is out of range. Use 0, or"),
        ({"Q0": 0}, "Q0 = 0 is out of range"),
        ({"Q0": [None, 1]}, "Q0 lists equilibrium among numbers"),
        ({"Q0": [1, 9], "R0": [0, -2]}, "R0 = -2 .* Q0 = 1 .*below 1"),
        ({"k": 4, "R0": 0.5}, "R0 = 0.5 .*temperature/k = 0.25"),
    ],
)
def test_a_start_without_meaning_is_refused(call, keys, message):
    with pytest.raises(InputError, match=message):
        call("hebbian", **{"k": 1, "nu": 1, "t": 1} | keys)


def test_the_other_models_need_a_potential():
    with pytest.raises(InputError, match="k = 0 is out of range"):
        tl.best_schedule("hebbian", k=0, duration=1, error=0.3)
    for keys in (
        {"kind": "batch", "alpha": 1, "nu": 1, "t": 1},
        {"kind": "bridge"},
        {"kind": "phase_portrait", "nu": 1},
    ):
        with pytest.raises(InputError, match="k = 0 is out of range"):
            study_of(keys | {"k": 0})


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"k": 0, "Q0": 1}, "k = 0 needs t"),
        ({"k": [0, 1], "t": 1}, "Give Q0"),
        ({"k": 1, "t": 1, "simulate": {"k": 0}}, "Give Q0"),
        (
            {
                "k": 1,
                "R0": 0.1,
                "algorithms": {"name": "a", "formula": "z < R0", "parameters": {"R0": [0, 1]}},
            },
            "Rename",
        ),
    ],
)
def test_a_study_without_meaning_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        study_of(keys | {"nu": 1})


def test_a_study_stores_what_the_library_returns(tmp_path):
    axes = {"k": [0, 1], "nu": [1], "temperature": [0, 2], "Q0": 1.5}
    margin = {"name": "margin", "formula": "z < R0", "parameters": {"R0": [0, 0.5]}}
    keys = {"algorithms": margin, "t": [1, 2], "simulate": {"n": 50, "runs": 2, "inputs": "gaussian"}}
    tables, _ = build(study_of(axes | keys | {"exact_heat": False, "figures": []}), tmp_path)
    algorithms = [formula("z < R0", "margin", R0=[0, 0.5])]
    xr.testing.assert_equal(tables["efficiency"], steady_state(algorithms, **axes))
    xr.testing.assert_equal(tables["course"], time_course(algorithms, t=[1, 2], **axes))
    assert not tables["ensemble"].runs_stopped.any()


@pytest.mark.parametrize("name", ["temperature", "Q0", "R0"])
def test_a_formulas_parameter_may_have_a_conditions_name(name):
    named, other = (formula(f"z < {one}", "margin", **{one: [0, 0.5]}) for one in (name, "kappa"))
    for call in (
        lambda one, **keys: steady_state(one, 1, 1, **keys),
        lambda one, **keys: tl.simulate_gaussian(one, 1, 1, 1, n=50, **keys),
    ):
        xr.testing.assert_equal(call(named).rename({name: "kappa"}), call(other))
        with pytest.raises(InputError, match="Rename the formula's"):
            call(named, **{name: 0.5})
