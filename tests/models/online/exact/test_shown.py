"""The figures show the tables' numbers, and the claims are judged on the exact heat."""

import numpy as np
import pytest

import thermolearn as tl
from claim_checks import verdict
from models.online.wrong_data import WRONG
from shown import curve, mesh, panels, words
from study_runner import drawn
from thermolearn.learning.algorithm import NAMED


@pytest.fixture(scope="module")
def plane():
    keys = {"algorithms": ["hebbian", "adatron"], "k": [0.1, 1], "nu": [1, 2, 9], "exact_heat": True}
    return drawn(keys | {"figures": ["exact_map", "exact_efficiency"]})


def test_the_map_shows_the_exact_efficiency_and_the_ratio(plane):
    tables, figures = plane
    for name, title in ("hebbian", "Hebbian"), ("adatron", "AdaTron"):
        cells = tables["efficiency"].sel(algorithm=name)
        exact, ratio = (np.ma.filled(mesh(ax)[2], np.nan) for ax in panels(figures["exact_map"], title=title))
        np.testing.assert_allclose(exact, cells.efficiency)
        np.testing.assert_allclose(2**ratio, cells.efficiency_closure / cells.efficiency)
    assert "run away" in words(figures["exact_map"]) and "no true value" not in words(figures["exact_map"])


def test_the_curves_show_both_efficiencies(plane):
    tables, figures = plane
    row, axes = tables["efficiency"].sel(algorithm="hebbian", k=1), panels(figures["exact_efficiency"])
    exact, closure = curve(axes, row.nu, row.efficiency), curve(axes, row.nu, row.efficiency_closure)
    assert exact.artist.get_linestyle() == "-" != closure.artist.get_linestyle()


@pytest.mark.parametrize("name", ["exact_map", "exact_efficiency"])
def test_unsolved_cells_are_marked(plane, name):
    table = plane[0]["efficiency"].copy(deep=True)
    table.exact_status[0, 0, 0], table.efficiency[0, 0, 0] = "paths_disagree", np.nan
    assert "no true value (paths disagree)" in words(getattr(tl.plot, name)(table))


def test_the_two_costs_and_their_claim():
    course = tl.time_course(["adatron"], [0.001], [2.95], [10, 200, 1000], exact_heat=True)
    row, figure = course.squeeze(), tl.plot.exact_cost(course)
    for heat in row.excess_heat_closure, row.excess_heat:
        curve(panels(figure, "cost"), row.t, row.entropy_change + heat)
    curve(panels(figure, "efficiency"), row.t, row.efficiency)
    assert "closure fails" in words(figure)
    name = "second_bound_at_all_times_exact"
    assert (verdict(name, course), verdict(name, WRONG[name](course))) == ("reproduced", "not reproduced")
    course.exact_status[..., 0] = "unconverged"
    assert verdict(name, course) == "not tested"


@pytest.mark.slow
def test_wrong_models_flip_the_verdicts_on_the_maps():
    """One algorithm under all three names, to save time. The default run's test has the true maps."""
    grid = np.geomspace(0.01, 100, 17)

    def exact_map(algorithm):
        table = tl.steady_state([algorithm], grid, grid)
        return table.isel(algorithm=[0, 0, 0]).assign_coords(algorithm=list(NAMED))

    hebbian, adatron = exact_map("hebbian"), exact_map("adatron")
    cost = (hebbian.entropy_change + hebbian.excess_heat) / 10  # a model that loses most of its cost
    cheap = hebbian.assign(excess_heat=cost - hebbian.entropy_change, efficiency=hebbian.information / cost)
    for name in "highest_efficiency_exact", "half_the_cost_exact", "second_bound_exact":
        assert (verdict(name, hebbian), verdict(name, cheap)) == ("reproduced", "not reproduced"), name
    assert verdict("hebbian_symmetry_exact", hebbian) == "reproduced"
    assert verdict("hebbian_symmetry_exact", adatron) == "not reproduced"
    assert verdict("others_asymmetry_exact", hebbian) == "not reproduced"
    # The closure never underrates Hebbian learning.
    assert (hebbian.efficiency <= hebbian.efficiency_closure).all()
