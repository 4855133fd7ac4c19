"""What a user gets: the statuses, cells that stand alone, and a stage that can be switched off."""

import numpy as np
import pytest
import xarray as xr

import thermolearn as tl
from study_runner import build, study_of
from thermolearn.learning.least_action import descent, potential
from thermolearn.models.online.exact import heat
from thermolearn.models.online.exact.smoothness import jumps_in_Q
from thermolearn.models.online.theory.outputs import OF_EXACT_HEAT as EXACT_OUTPUTS
from thermolearn.pipeline.config import config
from thermolearn.pipeline.rules.workload import Workload
from thermolearn.report.flags import flags
from workflow_runner import Project

formula = tl.Algorithm.from_formula
STUDY = {"algorithms": ["hebbian", "adatron"], "k": [0.1, 1], "nu": [1, 4], "t": [0, 1], "figures": []}


def assert_missing(result, status):
    assert (result.exact_status == status).all(), result.exact_status.values
    assert result.excess_heat.isnull().all() and result.efficiency.isnull().all()


@pytest.mark.parametrize(
    ("cell", "status"),
    [
        ({"algorithm": "adatron", "nu": 9}, "runaway"),
        ({"algorithm": "adatron", "nu": 1, "table": [[0, 9], [1, 1]]}, "crosses_critical"),
        ({"algorithm": formula("1 + (abs(Q - 1.5) < 1e-3)"), "nu": 1}, "not_built: narrow window in Q"),
        ({"algorithm": "hebbian", "nu": 1, "k": 0, "Q0": 1}, "no_potential"),
        ({"algorithm": "hebbian", "nu": 1, "temperature": 0, "Q0": 1}, "zero_temperature"),
        # Its kicks have no exponential moments.
        ({"algorithm": formula("(z < 0) * z * z"), "nu": 0.2}, "unconverged"),
    ],
)
def test_a_missing_value_says_why(cell, status):
    assert_missing(tl.steady_state(**{"k": 1} | cell), status)
    assert_missing(tl.time_course(t=[1, 2], **{"k": 1} | cell), status)


@pytest.mark.slow
def test_a_jump_in_Q_is_not_built():
    """The descent would settle on a path that is too dear, by 1%."""
    for text in "1 + 0.05 * (Q > 1.3)", "1.025 + 0.025 * tanh((Q - 1.3) / 0.001)":
        assert_missing(tl.steady_state(formula(text), 1, 1), "not_built: jump in Q")
    for text in "1.025 + 0.025 * tanh((Q - 1.3) / 0.1)", "min(Q, 9)":
        assert not jumps_in_Q(formula(text))


def test_knowledge_that_cost_nothing_has_no_efficiency():
    course = tl.time_course("hebbian", 1, 1, [0, 1], R0=0.5)
    assert list(course.exact_status) == ["no_cost", "solved"]
    assert course.excess_heat[0] == 0 and list(course.efficiency.isnull()) == [True, False]


def test_drift_with_a_spectrum_has_no_true_value():
    both = tl.steady_state("hebbian", 1, 1, spectrum=[0.5, 1.5], drift=0.5)
    assert both.exact_status == "not_built: drift" and "efficiency" not in both
    some = tl.steady_state("hebbian", 1, 1, spectrum=[0.5, 1.5], drift=[0, 0.5])
    assert list(some.efficiency.isnull()) == [False, True]


def test_a_parameter_that_is_not_implemented_is_refused(monkeypatch):
    monkeypatch.setattr(heat, "IMPLEMENTED", tuple(set(heat.IMPLEMENTED) - {"flip"}))
    with pytest.raises(tl.InputError, match="flip"):
        tl.steady_state("hebbian", 1, 1, flip=[0, 0.1])


def test_an_unfinished_descent_is_no_value(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(potential, "_MAX_HALVINGS", 1)
        assert_missing(tl.steady_state("perceptron", 0.1, 4), "unconverged")
    monkeypatch.setattr(descent, "_BUDGET", 2000.0)
    assert_missing(tl.steady_state("perceptron", 0.1, 4), "unconverged")


def test_a_least_action_that_one_start_alone_finds_is_no_value(monkeypatch):
    descend, starts = potential.Descent.__call__, potential._starts
    bonus = [0.0]

    def cheaper(*arguments):
        converged, action, gradient = descend(*arguments)
        return converged, action - bonus[0], gradient

    def only_the_first_is_cheaper(*arguments):
        bonus[0] = 0.01
        for path in starts(*arguments):
            yield path
            bonus[0] = 0.0

    monkeypatch.setattr(potential.Descent, "__call__", cheaper)
    monkeypatch.setattr(potential, "_starts", only_the_first_is_cheaper)
    result = tl.steady_state("adatron", 1, 1)
    assert_missing(result, "paths_disagree")
    (flag,) = flags(result)
    assert flag.reason.endswith("paths_disagree") and "different least actions" in flag.meaning


@pytest.mark.parametrize(
    ("cell", "lower"),
    [
        ({"k": 0.3, "nu": 100, "flip": 0.1}, "late"),
        ({"k": 0.03, "nu": 30, "drift": 0.01}, "late"),
        ({"k": 0.195, "nu": 44, "field_noise": 0.36}, "late"),
        ({"k": 0.116, "nu": 55.7, "field_noise": 0.21}, "early"),
    ],
    ids=str,
)
def test_the_lower_of_an_early_fall_and_a_late_collapse_counts(monkeypatch, cell, lower):
    found, starts, alone = (
        tl.steady_state("perceptron", **cell).nonadiabatic_entropy.item(),
        potential._STARTS,
        {},
    )
    monkeypatch.setattr(potential, "_LATE_TRIES", 0)
    for kind in "early", "late":
        monkeypatch.setattr(potential, "_STARTS", [start for start in starts if start[0] == kind])
        alone[kind] = tl.steady_state("perceptron", **cell).nonadiabatic_entropy.item()
    assert found == pytest.approx(alone.pop(lower), rel=1e-5)
    assert 1.01 * found < alone.popitem()[1]


def test_a_least_action_that_an_unfinished_descent_undercuts_is_no_value(monkeypatch):
    refine = potential._refine

    def undercut(*arguments):
        refined = refine(*arguments)
        return refined._replace(upper_bound=0.99 * refined.potential.value)

    monkeypatch.setattr(potential, "_refine", undercut)
    assert_missing(tl.steady_state("adatron", 1, 1), "paths_disagree")


def test_the_papers_variables_stay_and_no_cell_depends_on_another():
    grid = {"algorithm": ["adatron", "hebbian"], "k": [1, 0.1], "nu": [2, 0.5], "stochastic_readout": True}
    end, course = (
        tl.steady_state(**grid),
        tl.time_course(**grid, t=[3, 0, 1]),
    )
    true, without = [*EXACT_OUTPUTS, "efficiency_stochastic"], grid | {"exact_heat": False}
    xr.testing.assert_identical(end.drop_vars(true), tl.steady_state(**without))
    xr.testing.assert_identical(course.drop_vars(true), tl.time_course(**without, t=[3, 0, 1]))
    cell = {"algorithm": "adatron", "k": 0.1, "nu": 0.5}
    assert end.sel(cell).efficiency == tl.steady_state(**cell).efficiency
    alone = tl.time_course(**cell, t=1).efficiency.item()
    assert course.sel(cell | {"t": 1}).efficiency.item() == pytest.approx(alone, rel=1e-7)
    assert (course.sel(t=0).efficiency == 0).all() and (course.sel(t=0).excess_heat == 0).all()


def test_a_parameter_may_have_an_outputs_name_unless_both_are_in_one_result():
    several, one = (
        formula("z < exact_status", exact_status=[0, 1]),
        formula("z < exact_status", exact_status=1),
    )
    assert tl.steady_state(several, 1, 1, exact_heat=False).error.dims == ("exact_status",)
    assert tl.steady_state(one, 1, 1).exact_status == "solved"
    with pytest.raises(tl.InputError, match=r"'exact_status'.*Rename"):
        tl.steady_state(several, 1, 1)
    algorithms = [{"name": "mine", "formula": "z < exact_status", "parameters": {"exact_status": [0, 1]}}]
    assert study_of(STUDY | {"algorithms": algorithms, "exact_heat": False}).tables
    with pytest.raises(ValueError, match=r"'exact_status'.*Rename"):
        study_of(STUDY | {"algorithms": algorithms})


def test_a_study_stores_the_librarys_numbers_and_computes_only_the_cells_it_asks_for(tmp_path):
    build(study_of(STUDY | {"nu": [1, 2, 3, 4], "exact_heat": False}), tmp_path, "larger")
    tables, plan = build(study_of(STUDY), tmp_path)
    assert {stage: new for stage, (_, new) in plan.counts().items() if new} == {"exact_heat": 16}
    grid = STUDY["algorithms"], STUDY["k"], STUDY["nu"]
    xr.testing.assert_equal(tables["efficiency"], tl.steady_state(*grid))
    xr.testing.assert_equal(tables["course"], tl.time_course(*grid, STUDY["t"]))
    assert np.isfinite(tables["efficiency"].efficiency).sum() == 7


@pytest.mark.slow
def test_switching_it_on_runs_its_rule_alone(tmp_path):
    project, study = Project(tmp_path), {"k": 1, "nu": [1, 2], "figures": []}
    project.run({"mine": study | {"exact_heat": False}})
    assert project.run({"mine": study}) == {"exact_heat": 6}
    assert (project.table("mine", "efficiency").exact_status == "solved").all()


def test_a_run_announces_a_true_heat_that_takes_long(tmp_path):
    def lines(points, **keys):
        axis = {"from": 0.1, "to": 10, "points": points}
        studies = {"mine": {"k": axis, "nu": axis, "ramp": 1, "figures": [], **keys}}
        workload = Workload(config.check({"results": str(tmp_path), "studies": studies}))
        return [line for line in workload.announcement() if "`exact_heat: false`" in line]

    (line,) = lines(40)
    assert line.startswith("mine: ") and " min " in line
    assert not lines(3) and not lines(40, exact_heat=False)
