import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import thermolearn as tl
from shown import words
from thermolearn.learning.algorithm import resolve
from thermolearn.learning.measures import CLOSURE
from thermolearn.models.online.parameters import Setup
from thermolearn.models.online.theory.averages import compile_algorithm
from thermolearn.models.optimal.science import polish
from thermolearn.models.optimal.science.evaluation import bath_of, signal_for
from thermolearn.models.optimal.science.schedule_problem import ScheduleProblem
from thermolearn.models.optimal.science.search import Objective, ScheduleSearch
from thermolearn.models.optimal.science.shooting import PRODUCTION, shoot, steady_state_spline
from thermolearn.report.flags import flags


def ingredients(name, k, max_rate):
    setup = Setup(resolve(name), k, 1.0)
    return compile_algorithm(setup), bath_of(setup), steady_state_spline(setup, max_rate)


def closures_search(name, k, max_rate, duration, nodes):
    t = np.linspace(0, duration, nodes)
    return ScheduleSearch(*ingredients(name, k, max_rate), t, max_rate, Objective(PRODUCTION))


@pytest.fixture(scope="module")
def hebbian():
    return tl.best_schedule("hebbian", 1, [2, 10], 0.35, measure="closure")


def test_it_beats_forty_constant_segments_and_every_rival(hebbian):
    best = hebbian.efficiency_closure.sel(schedule="best")
    assert (best >= [0.163473, 0.309536]).all()
    assert (best > hebbian.efficiency_closure.drop_sel(schedule="best")).all()
    assert (best < hebbian.weak_efficiency).all()
    assert np.allclose(hebbian.error_reached, 0.35, rtol=1e-7)
    assert np.allclose(hebbian.path_efficiency, hebbian.efficiency_closure, rtol=1e-7)  # equal for F = 1
    assert not hebbian.rejected.any() and not hebbian.rate_limited.any()
    assert all({"long_name", "units"} <= set(variable.attrs) for variable in hebbian.variables.values())


def test_the_rivals_are_the_theorys_quench_and_ramp(hebbian):
    for schedule, ramp in (("quench", 0), ("ramp", 2)):
        rival = hebbian.sel(duration=2, schedule=schedule)
        again = tl.time_course("hebbian", 1, float(rival.nu[-1]), 2, ramp)
        assert again.error == pytest.approx(0.35, rel=1e-7)
        for name in ("efficiency", "efficiency_closure", "path_cost", "heat_rate"):
            assert again[name] == pytest.approx(float(rival[name]), rel=1e-7), name


@pytest.mark.parametrize("name", ["hebbian", pytest.param("perceptron", marks=pytest.mark.slow)])
def test_by_default_the_schedule_is_an_optimum_of_the_true_efficiency(name):
    """There the gradients of the efficiency and of the error by the rates are parallel."""
    found, by_closure = (
        tl.best_schedule(name, 1, 2, 0.35, segments=2, measure=one) for one in ("exact", "closure")
    )
    assert (found.status == "best_found").all() and (found.efficiency[0] > found.efficiency[1:]).all()
    assert found.efficiency[0] > by_closure.efficiency[0]
    assert found.efficiency_closure[0] < by_closure.efficiency_closure[0]

    def spread_of_ratios(table):
        ratios = []
        for step in 0.01 * np.eye(3):
            up, down = (
                tl.time_course(name, 1, 1, 2, table=table + np.c_[0 * step, side * step]) for side in (1, -1)
            )
            ratios.append(float((up.efficiency - down.efficiency) / (up.error - down.error)))
        return np.ptp(ratios) / np.mean(ratios)

    assert spread_of_ratios(found.table.values) < spread_of_ratios(by_closure.table.values) / 5


@pytest.mark.slow
def test_the_closure_overrates_its_own_optimum_for_adatron():
    found = tl.best_schedule("adatron", 0.001, 50, 0.2, measure="closure").sel(schedule="best")
    assert [found.efficiency_closure, found.efficiency] == pytest.approx([0.032, 0.021], abs=5e-4)


def test_a_search_that_is_cut_short_has_given_up(monkeypatch):
    monkeypatch.setattr(polish, "_MAX_STEPS", 0)
    found = tl.best_schedule("hebbian", 1, 2, 0.35, segments=1)
    assert found.status[0] == "gave_up" and (found.efficiency[0] >= found.efficiency).all()
    assert "gave up" in words(tl.plot.schedule_efficiency(found))


def test_without_any_optimum_the_best_rival_is_not_best_found(monkeypatch):
    monkeypatch.setattr(ScheduleSearch, "least_production", lambda *_: None)
    found = tl.best_schedule("hebbian", 1, 2, 0.35, segments=1, measure="path")
    assert found.status[0] == "gave_up" and found.path_efficiency[0] == found.path_efficiency[1:].max()


def test_the_search_alone_finds_the_closed_form_of_weak_learning():
    k, duration = 0.5, 6.0
    found = tl.best_schedule("hebbian", k, duration, 0.499, segments=8)
    assert found.weak_efficiency == pytest.approx(4 / math.pi**2 / (1 + 2 / (k * duration)))
    assert found.efficiency.sel(schedule="best") == pytest.approx(float(found.weak_efficiency), rel=1e-4)
    search = closures_search("hebbian", k, 1.0, duration, 9)
    nu = search.least_production(np.full(9, 0.002), signal_for(0.499)).nu
    assert nu / nu[0] == pytest.approx(1 + k * np.linspace(0, duration, 9), rel=5e-3)


def test_the_table_drives_theory_and_simulation():
    found = tl.best_schedule("perceptron", 1, 3, 0.38, segments=6, flip=0.1, measure="path")
    best, t = found.sel(schedule="best"), found.table.values[:, 0]
    theory = tl.time_course("perceptron", 1, 1, t, table=found.table, flip=0.1, exact_heat=False)
    assert theory.error.values == pytest.approx(best.error_course.values, rel=1e-7)
    assert theory.path_efficiency[-1] == pytest.approx(float(best.path_efficiency), rel=1e-7)
    runs = tl.simulate("perceptron", 1, 1, t[1:], n=1000, runs=40, seed=1, table=found.table, flip=0.1).error
    assert (abs(runs.mean("run") - theory.error) < 4 * runs.std("run", ddof=1) / math.sqrt(40)).all()


@pytest.mark.slow
def test_a_formula_gives_the_schedule_of_its_built_in_twin():
    twins = ["perceptron", tl.Algorithm.from_formula("z < kappa", "margin", kappa=[0, 0.5])]
    found = tl.best_schedule(twins, 1, 3, 0.38, segments=5, measure="closure").efficiency_closure
    assert found.sel(algorithm="margin", kappa=0).values == pytest.approx(found[0, 0].values, rel=1e-6)
    assert found.sel(algorithm="margin", kappa=0.5, schedule="best") != found[0, 0, 0]


def test_an_error_out_of_reach_has_a_status_and_the_least_error_is_the_edge():
    far = tl.best_schedule("adatron", 1, 1, 0.2, segments=5)
    assert (far.status == "unreachable").all() and far.efficiency.isnull().all() and far.nu.isnull().all()
    near = tl.best_schedule("adatron", 1, 1, float(far.least_error) + 1e-4, segments=5, measure="closure")
    assert near.rate_limited  # the least error needs the highest rate
    assert list(near.status) == ["on_edge", "unreachable", "unreachable", "unreachable"]


def test_the_rate_limit_holds_and_is_flagged():
    found = tl.best_schedule("hebbian", 1, 2, 0.35, segments=5, nu_max=0.9)
    assert found.rate_limited and found.nu.sel(schedule="best").max() == pytest.approx(0.9, rel=1e-6)
    assert found.status[0] == "on_edge" and [flag.reason for flag in flags(found)].count("on_edge") == 1
    for figure in (tl.plot.best_schedule(found), tl.plot.schedule_efficiency(found)):
        assert "edge of the search range" in words(figure)


@pytest.mark.slow
def test_it_does_not_win_by_breaking_the_second_law():
    k, duration, error = 0.001, 200.0, 0.05
    search = closures_search("adatron", k, 2.95, duration, 21)
    production = search.least_production(np.full(21, 2.17), signal_for(error)).production
    found = tl.best_schedule("adatron", k, duration, error, measure="closure")
    times = np.linspace(0, duration, 1001)
    course = tl.time_course("adatron", k, 1, times, table=found.table, exact_heat=False)
    produced = course.nonadiabatic_entropy_closure
    assert production < produced[-1] / 2  # what a search without the check would report
    assert found.rejected > 0 and found.status[0] == "on_edge"
    assert course.closure_ok.all() and (produced.diff("t") > 0).all()
    assert found.efficiency_closure[0] > found.efficiency_closure.sel(schedule="quench")


def test_closure_ok_alone_would_pass_a_schedule_that_earns_back_its_cost():
    k, t, nu = 0.001, np.array([0.0, 10.0, 20.0]), np.full(3, 2.95)
    course = tl.time_course("adatron", k, 2.95, np.linspace(0, 50, 101), exact_heat=False)
    produced = course.nonadiabatic_entropy_closure
    assert course.closure_ok.all() and produced[-1] < produced.max()
    problem = ScheduleProblem(
        Setup(resolve("adatron"), k, 1.0), 2.5 * t, signal_for(float(course.error[-1])), 3.0, CLOSURE
    )
    assert problem.evaluate(nu).status == "closure_fails"


def test_a_jump_at_the_last_instant_changes_nothing():
    plain = tl.time_course("adatron", 0.1, 1, 5)
    for factor in (0, 3):
        jump = tl.time_course("adatron", 0.1, 1, 5, table=[[0, 1], [5 - 1e-9, 1], [5 - 1e-9, factor]])
        assert jump.efficiency == pytest.approx(float(plain.efficiency), rel=1e-6)


@given(st.sampled_from(["hebbian", "perceptron", "adatron"]), st.tuples(*[st.floats(0.5, 2.5)] * 5))
def test_the_searchs_integration_and_gradient_agree_with_the_theory(name, rates):
    nu, t, direction = np.array(rates), np.linspace(0, 2, 5), np.array([1, -2, 0.5, 1, 3])
    fixed = (*ingredients(name, 1.0, 3.0), t)
    ends, slopes = shoot(*fixed, nu, 1.0)
    theory = tl.time_course(name, 1, 1, 2, table=np.c_[t, nu], exact_heat=False)
    assert ends[-1, 1] == pytest.approx(signal_for(float(theory.error)), rel=1e-4)
    assert ends[:, 2].sum() == pytest.approx(float(theory.nonadiabatic_entropy_closure), rel=1e-3)
    above, below = (shoot(*fixed, nu + step * direction, 0.0)[0] for step in (1e-6, -1e-6))
    assert slopes @ direction == pytest.approx((above - below) / 2e-6, abs=1e-3)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"duration": 0}, "duration = 0 is out of range"),
        ({"duration": [1, 1e4]}, "10000 relaxation times"),
        ({"segments": 2.5}, "segments = 2.5"),
        ({"temperature": 0}, "temperature = 0 is out of range"),
        ({"measure": "heat"}, "measure = 'heat' is unknown"),
        ({"nu_max": 0}, "nu_max = 0"),
        ({"algorithm": tl.Algorithm.from_formula("z < share", share=[0, 1])}, "'share' has the name"),
    ],
)
def test_bad_input(changes, words):
    with pytest.raises(tl.InputError, match=words):
        tl.best_schedule(**{"algorithm": "hebbian", "k": 1, "duration": 1, "error": 0.4} | changes)
