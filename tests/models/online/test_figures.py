"""The online figures show their tables' values, whatever the shape of the axes."""

import numpy as np
import pytest

import thermolearn as tl
from shown import colour_of, curve, curves, has_level, mesh, panels, series, words
from study_runner import drawn, study_of

TITLES = {"hebbian": "Hebbian", "perceptron": "Perceptron", "adatron": "AdaTron"}
MARGIN = {"name": "_$m$", "formula": "z < b", "parameters": {"b": [0, 0.5, 1, 2]}}


@pytest.fixture(scope="module")
def plane():
    """AdaTron runs away at the highest rate, and breaks the closure just below its critical one."""
    keys = {"k": [0.001, 0.1, 1, 10], "nu": [0.5, 1, 2, 2.95, 5], "stochastic_readout": True}
    return drawn(keys | {"exact_heat": False, "view": {"measure": "closure"}})


@pytest.fixture(scope="module")
def runs():
    keys = {"algorithms": ["hebbian", "adatron"], "k": 1, "nu": 1, "t": [0, 0.5, 1, 2]}
    return drawn(keys | {"simulate": {"n": [20, 40, 80], "runs": 3}})


def rows(table, *dims):
    for point in np.ndindex(*(table.sizes[dim] for dim in dims)):
        yield table.isel(dict(zip(dims, point, strict=True))).squeeze()


@pytest.mark.parametrize(("name", "y"), [("error", "error"), ("efficiency", "efficiency_closure")])
def test_final_values(plane, name, y):
    tables, figures = plane
    for row in rows(tables["efficiency"], "algorithm", "k"):
        axes = panels(figures[f"final_{name}"], name, TITLES[row.algorithm.item()])
        curve(axes, row.nu, row[y].where(row.status != "runaway"))
        assert r"learning rate $\tilde\nu$" in axes[0].get_xlabel()


def test_a_runaway_error_is_continued_in_another_line(plane):
    tables, figures = plane
    row, axes = tables["efficiency"].sel(algorithm="adatron", k=0.1), panels(figures["final_error"])
    assert list(row.status.values[-2:]) == ["steady", "runaway"]
    steady, away = curve(axes, row.nu[:-1], row.error[:-1]), curve(axes, row.nu[:-3:-1], row.error[:-3:-1])
    assert steady.colour == away.colour and steady.artist.get_linestyle() != away.artist.get_linestyle()
    assert "run away" in words(figures["final_error"])


def test_the_map_has_each_cell_in_its_place_on_one_scale(plane):
    tables, figures = plane
    table = tables["efficiency"]
    for own in rows(table, "algorithm"):
        xs, ys, values, norm = mesh(
            panels(figures["efficiency_map"], "stiffness", TITLES[own.algorithm.item()])[0]
        )
        steady = (own.status != "runaway").values
        np.testing.assert_array_equal(values[steady], own.efficiency_closure.values[steady])
        for edges, centres in ((xs, own.nu.values), (ys, own.k.values)):
            assert ((edges[:-1] < centres) & (centres < edges[1:])).all()
        assert norm.vmin <= table.efficiency_closure.where(table.status != "runaway").min()
        assert norm.vmax == table.efficiency_closure.max()
    cut = table.sel(algorithm="adatron", k=1)
    curve(
        panels(figures["efficiency_map"], "efficiency"),
        cut.nu,
        cut.efficiency_closure.where(cut.status != "runaway"),
    )
    assert "run away" in words(figures["efficiency_map"]) and "closure fails" in words(
        figures["efficiency_map"]
    )


def test_bounds_show_the_trusted_cells_only(plane):
    tables, figures = plane
    table = tables["efficiency"].sel(k=[0.001, 10])
    assert not table.closure_ok.all()
    for row in rows(table, "algorithm", "k"):
        error, title = row.error.where(row.closure_ok), TITLES[row.algorithm.item()]
        line = curve(panels(figures["efficiency_against_error"]), error, row.efficiency_closure)
        assert line.colour == colour_of(figures["efficiency_against_error"], title)
        share = row.weight_information / (row.entropy_change + row.excess_heat_closure)
        curve(
            panels(figures["information_ratios"], "closure cost"),
            (row.R / np.sqrt(row.Q)).where(row.closure_ok),
            share,
        )


def test_readout(plane):
    tables, figures = plane
    for row in rows(tables["efficiency"].sel(k=0.1), "algorithm"):
        for name, suffix in ("error", ""), ("efficiency", "_closure"):
            axes = panels(figures["readout"], name)
            clean = curve(axes, row.nu, row[name + suffix].where(row.status != "runaway"))
            assert curve(axes, row.nu, row[f"{name}_stochastic{suffix}"]).colour == clean.colour


def test_courses_with_their_simulations(runs):
    tables, figures = runs
    for name in ("hebbian", "adatron"):
        theory, mean = (tables[table].sel(algorithm=name).squeeze() for table in ("course", "ensemble"))
        mean, axes = mean.sel(n=80), panels(figures["error_course"])
        line, points = curve(axes, theory.t, theory.error), curve(axes, mean.t, mean.error, mean.error_se)
        assert line.colour == points.colour == colour_of(figures["error_course"], TITLES[name])
        curve(panels(figures["efficiency_course"]), theory.t, theory.efficiency)


def test_few_long_runs_are_drawn_one_by_one():
    keys = {"algorithms": "hebbian", "k": 1, "nu": 1, "t": {"from": 0, "to": 2, "points": 30}}
    tables, figures = drawn(keys | {"simulate": {"n": 50, "runs": 2}, "figures": "error_course"})
    for run in rows(tables["simulation"], "run"):
        curve(panels(figures["error_course"]), run.t, run.error)


def test_many_long_runs_are_a_band_that_ends_where_a_run_stops():
    keys = {"algorithms": "hebbian", "k": 1, "nu": 1, "t": {"from": 0, "to": 2, "points": 30}}
    tables, figures = drawn(keys | {"simulate": {"n": 20, "runs": 12}, "figures": "error_course"})
    mean, (ax,) = tables["ensemble"].squeeze(), panels(figures["error_course"])
    curve([ax], mean.t, mean.error)
    t, edge = ax.collections[0].get_paths()[0].vertices.T
    np.testing.assert_allclose([np.ptp(edge[t == time]) / 2 for time in mean.t.values], mean.error_se)

    runs = tables["simulation"]
    figure = tl.plot.error_course(
        tables["course"], runs.assign(error=runs.error.where((runs.run > 0) | (runs.t < 1)))
    )
    curve(figure.axes, mean.t, mean.error.where(mean.t < 1))
    assert "a run stopped" in words(figure)


def test_second_law(runs):
    tables, figures = runs
    for row in rows(tables["course"], "algorithm"):
        nats, efficiency = panels(figures["second_law"], "nats"), panels(figures["second_law"], "efficiency")
        curve(nats, row.t, row.entropy_change + row.excess_heat)
        curve(nats, row.t, row.weight_information)
        curve(efficiency, row.t, row.efficiency)
        curve(efficiency, row.t, row.path_efficiency)


def test_heat(runs):
    tables, figures = runs
    for row in rows(tables["ensemble"].isel(t=slice(1, None)), "algorithm", "n"):
        heat, efficiency = panels(figures["heat"], "heat"), panels(figures["heat"], "efficiency")
        curve(heat, row.t, row.heat)
        curve(heat, row.t, row.excess_heat)
        curve(efficiency, row.t, row.total_efficiency)
        curve(efficiency, row.t, row.efficiency)
        if row.n == 80:
            curve(heat, row.t, row.housekeeping_heat)


def test_finite_size(runs):
    tables, figures = runs
    figure = figures["finite_size"]
    for row in rows(tables["ensemble"].isel(t=-1), "algorithm"):
        for name, symbol in {"Q": "$Q$", "R": "$R$", "error": "epsilon"}.items():
            axes, spread = panels(figure, symbol), row[f"{name}_spread"]
            curve(axes, row.n, row[name], row[f"{name}_se"])
            assert has_level(axes, row[f"{name}_theory"])
            curve(axes, row.n, spread, spread / 2)  # over √(2·(runs − 1))
            fit = np.polyfit(np.log(row.n), np.log(spread), 1)
            curve(axes, row.n, np.exp(np.polyval(fit, np.log(row.n))))
            assert f"{fit[0]:.2f}".replace("-", "−") in words(figure)


def test_ramps_lie_between_their_limits():
    tables, figures = drawn({"algorithms": "hebbian", "k": 1, "nu": 1, "ramp": [0, 1, 10]})
    row, axes = tables["efficiency"].squeeze(), panels(figures["final_efficiency"])
    curve(axes, row.ramp, row.efficiency)
    assert has_level(axes, row.efficiency[0]) and has_level(
        axes, (row.information / row.weight_information)[0]
    )


def test_the_batch_size_is_an_axis_and_leaves_the_ceiling_alone():
    keys = {"algorithms": "hebbian", "k": 1, "nu": [1, 4], "batch_size": [1, 2, 8]}
    tables, figures = drawn(keys | {"figures": ["final_error", "efficiency_against_error"]})
    for row in rows(tables["efficiency"], "nu"):
        (ax,) = panels(figures["final_error"])
        curve([ax], row.batch_size, row.error)
        assert ax.get_xlabel() == "batch size $B$" and (row.error.diff("batch_size") < 0).all()
        ax = panels(figures["efficiency_against_error"], title=f"= {row.nu.item():g}")[0]
        curve([ax], row.error, row.efficiency)
        ceiling = next(one for one in series(ax) if one.colour == colour_of(ax.figure, "quench ceiling"))
        assert (row.efficiency <= np.interp(row.error, ceiling.x, ceiling.y) + 1e-5).all()


def test_tracking_over_a_hundred_k():
    k = {"from": 0.05, "to": 20, "points": 100, "scale": "log"}
    tables, figures = drawn(
        {"algorithms": "hebbian", "k": k, "nu": 4, "drift": 0.1, "exact_heat": False, "figures": "tracking"}
    )
    row, axes = tables["efficiency"].squeeze(), panels(figures["tracking"], "tracking")
    curve(axes, row.k, row.tracking_efficiency)
    assert axes[0].get_xscale() == "log" and "stiffness" in axes[0].get_xlabel()


def test_one_cell():
    tables, figures = drawn({"k": 1, "nu": 1, "t": 1, "stochastic_readout": True, "simulate": {"n": 20}})
    for place, row in enumerate(rows(tables["efficiency"], "algorithm")):
        curve(panels(figures["final_error"]), place, row.error)
        curve(panels(figures["readout"]), place, row.error_stochastic)
        curve(panels(figures["error_course"]), place, tables["ensemble"].error[place].squeeze())
    assert [tick.get_text() for tick in figures["final_error"].axes[0].get_xticklabels()] == [
        *TITLES.values()
    ]


def test_a_formulas_parameter_makes_curves_and_its_name_stays_text():
    tables, figures = drawn(
        {"algorithms": ["perceptron", MARGIN], "k": 1, "nu": [0.5, 1, 2, 3], "exact_heat": False}
    )
    for row in rows(tables["efficiency"].sel(algorithm="_$m$"), "b"):
        curve(panels(figures["final_error"]), row.nu, row.error)
    assert r"_\$m\$" in words(figures["final_error"])
    figures["efficiency_map"].draw_without_rendering()


def test_an_algorithm_keeps_its_colour_among_others(runs):
    tables, figures = drawn(
        {"algorithms": "adatron", "k": 1, "nu": 1, "t": [0, 1], "figures": "error_course"}
    )
    row = tables["course"].squeeze()
    (alone,) = curves(panels(figures["error_course"]), row.t, row.error)
    among = runs[1]["error_course"]
    assert alone.colour == colour_of(among, "AdaTron") != colour_of(among, "Hebbian")


def test_phase_portrait():
    tables, figures = drawn({"kind": "phase_portrait", "k": 0.1, "nu": [2, 4]})
    figure, branches = figures["phase_portrait"], tables["bifurcation"]
    for cell in rows(tables["flow"], "nu"):
        axes = panels(figure, title=f"= {cell.nu.item():g}")
        path = curves(axes, np.log10(cell.Q_path), cell.rho_path)
        end = axes[0].get_xlim()[1] if cell.status == "runaway" else np.log10(cell.Q_final)
        assert path and curves(axes, end, cell.rho_final)
    curve(panels(figure), branches.nu, branches.rho_closed)
    curve(panels(figure), branches.nu, branches.rho_final)


def test_the_drawings_name_their_parts():
    _, figures = drawn({"kind": "schematics"})
    assert all(part in words(figures["neuron"]) for part in ("inputs", "weights", "activation", "response"))
    assert all(part in words(figures["learning"]) for part in ("teacher", "student", "heat bath"))


def test_a_chosen_start_has_its_own_cost_and_no_ceilings():
    keys = {"algorithms": "hebbian", "k": 1, "nu": [1, 2], "R0": 0.8, "t": [0, 1, 10]}
    tables, figures = drawn(keys | {"figures": ["second_law", "efficiency_against_error"]})
    row = tables["course"].isel(algorithm=0, k=0, nu=0)
    nats = panels(figures["second_law"], "per weight")
    curve(nats, row.t, row.entropy_change + row.excess_heat)
    curve(nats, row.t, row.weight_information - row.weight_information[0])
    assert "no ceilings" in words(figures["efficiency_against_error"])
    assert "quench ceiling" not in words(figures["efficiency_against_error"])


def test_a_figure_is_fixed_where_it_has_something_to_show():
    keys = {"algorithms": "hebbian", "k": [0, 1], "Q0": 1, "nu": 1, "t": [0, 1, 2], "figures": ["second_law"]}
    tables, figures = drawn(keys)
    row = tables["course"].sel(k=1).squeeze()
    curve(panels(figures["second_law"], "per weight"), row.t, row.entropy_change + row.excess_heat)


def test_a_selected_value_that_only_the_runs_have_is_said():
    keys = {"algorithms": "hebbian", "k": 1, "nu": [1, 2], "t": [0, 1], "figures": ["error_course"]}
    _, figures = drawn(keys | {"simulate": {"n": 20, "nu": 2.5}, "view": {"select": {"nu": 2.5}}})
    assert "2.5 is not in this table" in words(figures["error_course"])


@pytest.mark.parametrize(
    ("keys", "view", "name"),
    [
        ({"k": 0, "Q0": 1, "nu": 1, "t": [0, 1, 2]}, {"select": {"t": 0}}, "learning_curves"),
        ({"k": 1, "nu": 1, "t": [0, 1, 2], "simulate": {"n": 20}}, {"select": {"t": 0}}, "heat"),
        ({"k": [1, 2, 3, 4], "nu": [1, 2, 3, 4], "ramp": [1]}, {"x": "ramp"}, "efficiency_map"),
        (
            {"kind": "committee", "k": 1, "nu": 1, "R0": [0, 0.1]},
            {"select": {"R0": 0.1}},
            "cost_of_specialising",
        ),
    ],
)
def test_no_figure_is_offered_that_the_view_leaves_nothing_of(keys, view, name):
    offered = [[one.name for one in study_of(keys | more).chosen_figures] for more in ({}, {"view": view})]
    assert name in offered[0] and name not in offered[1]
