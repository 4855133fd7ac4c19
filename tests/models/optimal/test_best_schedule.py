import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import thermolearn as tl
from shown import words
from thermolearn.learning.algorithm import resolve
from thermolearn.learning.teacher import PERFECT
from thermolearn.models.online.theory.averages import lesson_of
from thermolearn.models.optimal.glossary import GLOSSARY
from thermolearn.models.optimal.science.search import Search
from thermolearn.models.optimal.science.shooting import shoot, steady_states
from thermolearn.models.optimal.science.trial import Task
from thermolearn.models.optimal.science.verdict import signal_for
from thermolearn.report.flags import flags


def ingredients(name, k, top):
    algorithm = resolve(name)
    return lesson_of(algorithm), k, steady_states(algorithm, PERFECT, k, top)


@pytest.fixture(scope="module")
def hebbian():
    return tl.best_schedule("hebbian", 1, [2, 10], 0.35)


def test_it_beats_forty_constant_segments_and_every_rival(hebbian):
    best = hebbian.efficiency.sel(schedule="best")
    assert (best >= [0.163473, 0.309536]).all()
    assert (best > hebbian.efficiency.drop_sel(schedule="best")).all()
    assert (best < hebbian.weak_efficiency).all()
    assert np.allclose(hebbian.error_reached, 0.35, rtol=1e-7)
    assert np.allclose(hebbian.path_efficiency, hebbian.efficiency, rtol=1e-7)  # equal for F = 1
    assert not hebbian.rejected.any() and not hebbian.rate_limited.any()
    assert all({"long_name", "units"} <= set(variable.attrs) for variable in hebbian.variables.values())


def test_the_rivals_are_the_theorys_quench_and_ramp(hebbian):
    for schedule, ramp in (("quench", 0), ("ramp", 2)):
        rival = hebbian.sel(duration=2, schedule=schedule)
        again = tl.time_course("hebbian", 1, float(rival.nu[-1]), 2, ramp)
        assert [again.error, again.efficiency] == pytest.approx([0.35, float(rival.efficiency)], rel=1e-7)


def test_the_search_alone_finds_the_closed_form_of_weak_learning():
    k, duration = 0.5, 6.0
    found = tl.best_schedule("hebbian", k, duration, 0.499, segments=8)
    assert found.weak_efficiency == pytest.approx(4 / math.pi**2 / (1 + 2 / (k * duration)))
    assert found.efficiency.sel(schedule="best") == pytest.approx(float(found.weak_efficiency), rel=1e-4)
    search = Search(*ingredients("hebbian", k, 1.0), duration, 1.0)
    _, nu = search.cheapest(np.full(9, 0.002), signal_for(0.499))
    assert nu / nu[0] == pytest.approx(1 + k * np.linspace(0, duration, 9), rel=5e-3)


def test_the_table_drives_theory_and_simulation():
    found = tl.best_schedule("perceptron", 1, 3, 0.38, segments=6, flip=0.1)
    best, t = found.sel(schedule="best"), found.table.values[:, 0]
    theory = tl.time_course("perceptron", 1, 1, t, table=found.table, flip=0.1)
    assert theory.error.values == pytest.approx(best.error_course.values, rel=1e-7)
    assert theory.efficiency[-1] == pytest.approx(float(best.efficiency), rel=1e-7)
    runs = tl.simulate("perceptron", 1, 1, t[1:], n=1000, runs=40, seed=1, table=found.table, flip=0.1).error
    assert (abs(runs.mean("run") - theory.error) < 4 * runs.std("run", ddof=1) / math.sqrt(40)).all()


@pytest.mark.slow
def test_a_formula_gives_the_schedule_of_its_built_in_twin():
    twins = ["perceptron", tl.Algorithm.from_formula("z < kappa", "margin", kappa=[0, 0.5])]
    found = tl.best_schedule(twins, 1, 3, 0.38, segments=5).efficiency
    assert found.sel(algorithm="margin", kappa=0).values == pytest.approx(found[0, 0].values, rel=1e-6)
    assert found.sel(algorithm="margin", kappa=0.5, schedule="best") != found[0, 0, 0]


def test_an_error_out_of_reach_has_a_status_and_the_least_error_is_the_edge():
    far = tl.best_schedule("adatron", 1, 1, 0.2, segments=5)
    assert (far.status == "unreachable").all() and far.efficiency.isnull().all() and far.nu.isnull().all()
    near = tl.best_schedule("adatron", 1, 1, float(far.least_error) + 1e-4, segments=5)
    assert list(near.status) == ["best_found", "unreachable", "unreachable", "unreachable"]


def test_the_rate_limit_holds_and_is_flagged():
    found = tl.best_schedule("hebbian", 1, 2, 0.35, segments=5, nu_max=0.9)
    assert found.rate_limited and found.nu.sel(schedule="best").max() == pytest.approx(0.9, rel=1e-6)
    assert "on_edge" in {flag.reason for flag in flags(found)} & set(GLOSSARY.flags)
    for figure in (tl.plot.best_schedule(found), tl.plot.schedule_efficiency(found)):
        assert "edge of the search range" in words(figure)


def test_it_does_not_win_by_breaking_the_second_law():
    k, duration, error = 0.001, 200.0, 0.05
    search = Search(*ingredients("adatron", k, 2.95), duration, 2.95)
    production, _ = search.cheapest(np.full(21, 2.17), signal_for(error))
    found = tl.best_schedule("adatron", k, duration, error)
    course = tl.time_course("adatron", k, 1, np.linspace(0, duration, 1001), table=found.table)
    assert production < course.nonadiabatic_entropy[-1] / 2  # what a search without the check would report
    assert found.rejected > 0 and found.status[0] == "best_found"
    assert course.closure_ok.all() and (course.nonadiabatic_entropy.diff("t") > 0).all()
    assert found.efficiency[0] > found.efficiency.sel(schedule="quench")


def test_closure_ok_alone_would_pass_a_schedule_that_earns_back_its_cost():
    k, t, nu = 0.001, np.array([0.0, 10.0, 20.0]), np.full(3, 2.95)
    course = tl.time_course("adatron", k, 2.95, np.linspace(0, 50, 101))
    assert course.closure_ok.all() and course.nonadiabatic_entropy[-1] < course.nonadiabatic_entropy.max()
    task = Task(resolve("adatron"), PERFECT, k, 2.5 * t, signal_for(float(course.error[-1])), 3.0)
    assert task.judge(nu).status == "closure_fails"


def test_a_jump_at_the_last_instant_changes_nothing():
    plain = tl.time_course("adatron", 0.1, 1, 5)
    for factor in (0, 3):
        jump = tl.time_course("adatron", 0.1, 1, 5, table=[[0, 1], [5 - 1e-9, 1], [5 - 1e-9, factor]])
        assert jump.efficiency == pytest.approx(float(plain.efficiency), rel=1e-6)


@given(st.sampled_from(["hebbian", "perceptron", "adatron"]), st.tuples(*[st.floats(0.5, 2.5)] * 5))
def test_the_searchs_integration_and_gradient_agree_with_the_theory(name, rates):
    nu, t, direction = np.array(rates), np.linspace(0, 2, 5), np.array([1, -2, 0.5, 1, 3])
    fixed = (*ingredients(name, 1.0, 3.0), 2.0)
    ends, slopes = shoot(*fixed, nu, 1.0)
    theory = tl.time_course(name, 1, 1, 2, table=np.c_[t, nu])
    assert ends[-1, 1] == pytest.approx(signal_for(float(theory.error)), rel=1e-4)
    assert ends[:, 2].sum() == pytest.approx(float(theory.nonadiabatic_entropy), rel=1e-3)
    above, below = (shoot(*fixed, nu + step * direction, 0.0)[0] for step in (1e-6, -1e-6))
    assert slopes @ direction == pytest.approx((above - below) / 2e-6, abs=1e-3)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"duration": 0}, "duration = 0 is out of range"),
        ({"duration": [1, 1e4]}, "10000 relaxation times"),
        ({"segments": 2.5}, "segments = 2.5"),
        ({"nu_max": 0}, "nu_max = 0"),
        ({"algorithm": tl.Algorithm.from_formula("z < share", share=[0, 1])}, "'share' has the name"),
    ],
)
def test_bad_input(changes, words):
    with pytest.raises(tl.InputError, match=words):
        tl.best_schedule(**{"algorithm": "hebbian", "k": 1, "duration": 1, "error": 0.4} | changes)
