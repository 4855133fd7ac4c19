"""`tl.plot`: every figure from a user's data, in the user's style and under the user's labels."""

import io

import matplotlib as mpl
import numpy as np
import pytest
import xarray as xr
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import thermolearn as tl
from folders import ROOT
from shown import bar_heights, colour_of, curve, curves, cut_off, keys, mesh, panels, series, words
from study_runner import study_of, tables_of
from thermolearn.api import gallery
from thermolearn.pipeline.config import config
from thermolearn.study.records import load

KAPPA = {"parameter_labels": {"kappa": r"margin $\kappa$"}}
MARGIN = tl.Algorithm.from_formula("z < kappa", "margin", kappa=[0.5, 1, 2], colour="tab:red", **KAPPA)
RATES = [0.5, 1, 1.5, 2]


@pytest.fixture(scope="module")
def theory():
    return tl.steady_state(["hebbian", MARGIN], k=1, nu=RATES, exact_heat=False)


@pytest.fixture(scope="module")
def plane():
    return tl.steady_state("hebbian", k=[2, 0.5, 1], nu=RATES)


def test_every_figure_of_every_shipped_study_is_offered_under_its_name():
    configs = [config.load(), *(config.load([path]) for path in ROOT.glob("config/examples/*.yaml"))]
    for figure in (
        one for each in configs for study in each.studies.values() for one in study.fitting_figures()
    ):
        assert load(figure.function) in gallery.drawings()[figure.name], figure.name
        assert figure.name in dir(tl.plot) and getattr(tl.plot, figure.name).__doc__


def test_a_new_models_figure_appears(tmp_path, monkeypatch):
    (tmp_path / "spring").mkdir()
    (tmp_path / "spring/figures.py").write_text(
        "from thermolearn.plotting.drawing import TableWith, drawing\n"
        "from thermolearn.plotting.layout import panels\n"
        "@drawing(swing=TableWith('angle'))\n"
        "def swing(swing):\n"
        "    figure, (ax,) = panels()\n"
        "    ax.plot(swing.t, swing.angle)\n"
        "    return figure\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(gallery, "MODELS", ["spring"])
    monkeypatch.setattr(gallery, "drawings", gallery.drawings.__wrapped__)
    curve(tl.plot.swing(xr.Dataset({"angle": ("t", [3, 4])}, {"t": [0, 1]})).axes, [0, 1], [3, 4])


def test_an_algorithm_without_the_parameter_is_drawn_once(theory):
    runs = tl.simulate(["hebbian", MARGIN], k=1, nu=[1, 2], t=1, n=30, runs=3)
    figure = tl.plot.final_error(theory, runs, width=3.4)
    named = [text for text, _ in keys(figure)][:4]
    assert named == ["Hebbian", *(rf"margin, $\kappa$ = {kappa}" for kappa in (0.5, 1, 2))]
    assert colour_of(figure, r"$\kappa$ = 1") == to_hex("tab:red")
    assert len(series(figure.axes[0])) == 8 and cut_off(figure) == []
    for name in ("hebbian", "margin"):
        errors = runs.error.sel(algorithm=name, kappa=2)
        assert len(curves(figure.axes, RATES, theory.error.sel(algorithm=name, kappa=2))) == 1
        curve(figure.axes, [1, 2], errors.mean("run"), errors.std("run", ddof=1) / np.sqrt(3))

    along = tl.plot.final_error(theory, runs, x="kappa", select={"nu": 2})
    assert along.axes[0].get_xlabel() == r"margin $\kappa$"
    assert sorted(one.x.size for one in series(along.axes[0]) if one.bars is not None) == [1, 3]


def test_the_users_axis_curves_and_values(plane):
    figure = tl.plot.final_efficiency(
        plane, x="k", curves="nu", select={"nu": [1, 2]}, labels={"k": "spring $c$"}
    )
    (ax,) = figure.axes
    for nu in (1, 2):
        curve([ax], [0.5, 1, 2], plane.efficiency.sel(nu=nu).sortby("k"))
    assert len(series(ax)) == 2 and r"2 of 4 values of $\tilde\nu$" in words(figure)
    assert ax.get_xlabel() == "spring $c$" and "label" not in plane.k.attrs


def test_a_simulation_at_other_values_is_said_to_be_left_out(plane):
    runs = tl.simulate("hebbian", k=3, nu=1, t=1, n=30)
    assert "simulations left out" in words(tl.plot.final_error(plane, runs))


def test_the_style_is_the_figures_own_and_the_users_settings_stay(plane):
    def picture():
        figure = tl.plot.efficiency_map(plane, width=3.4, cmap="magma", rc={"font.family": "serif"})
        figure.savefig(file := io.BytesIO(), format="png")
        return figure, file.getvalue()

    figure, plain = picture()
    assert isinstance(figure, Figure) and figure.get_figwidth() == 3.4
    assert figure.axes[0].collections[0].get_cmap().name == "magma"
    assert figure.axes[0].xaxis.label.get_fontfamily() == ["serif"]
    np.testing.assert_array_equal(mesh(figure.axes[0])[2], plane.efficiency.sortby("k"))
    with mpl.rc_context({"font.size": 30, "axes.grid": True, "savefig.bbox": "tight", "font.serif": "cmr10"}):
        before = dict(mpl.rcParams.copy().find_all("^(?!backend)"))
        assert picture()[1] == plain
        assert dict(mpl.rcParams.find_all("^(?!backend)")) == before


def test_the_data_decide_between_figures_of_one_name():
    t = [0.1, 0.2]
    online, single = tl.time_course("hebbian", 1, 1, t), tl.single_weight("hebbian", 1, t)
    curve(tl.plot.second_law(online).axes, t, online.path_efficiency)
    curve(tl.plot.second_law({"course": single}).axes, t, single.information_flow)


def test_other_library_results_are_drawn():
    batch = tl.simulate_batch(["hebbian", MARGIN], 1, 1, [1, 2], 0.5, n=16, runs=2)
    figure = tl.plot.load(batch)
    assert len(curves(panels(figure, "heat"), [1, 2], batch.heat.mean("run").isel(algorithm=0, kappa=0))) == 1
    best = tl.best_schedule("hebbian", k=1, duration=2, error=0.4, segments=2)
    curve(tl.plot.best_schedule(best).axes, [0, 1, 2], best.nu.sel(schedule="best"))
    curve(tl.plot.schedule_efficiency(best).axes, 0, best.efficiency.sel(schedule="best"))
    own = tl.duality.analyse(np.array([[1.0, 0], [1, 1], [0, 1]]))
    curve(tl.plot.information(own).axes, np.arange(6) + 1, np.sort(own.volume)[::-1])


def test_a_studys_tables_carry_labels_and_mark_copies():
    margin = {"name": "m", "formula": "z < kappa", "parameters": {"kappa": [0, 1]}, "label": "$m$", **KAPPA}
    algorithms = [{"name": "hebbian", "label": "Hebb", "colour": "k"}, margin]
    keys = {"algorithms": algorithms, "k": 1, "nu": 1, "alpha": [1, 2], "t": 0.5, "n": 16, "runs": 2}
    tables = tables_of(study_of({"kind": "bridge"} | keys))
    for table in (table for table in tables.values() if "algorithm" in table.coords):
        assert table.is_copy.values.tolist() == [[False, True], [False, False]]
    figure = tl.plot.bridge(tables, curves="kappa")
    assert len(bar_heights(panels(figure, "share")[0])) == 3 * 3 * 2  # parts, learners and loads
    assert colour_of(figure, "Hebb") == "#000000" and r"$m$, $\kappa$ = 1" in words(figure)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("final_error", {"x": "kapa"}, "x = 'kapa'.*kappa"),
        ("final_error", {"select": {"nu": 7}}, "nu = 7 is not on that axis. It has 0.5, 1"),
        ("final_error", {"widht": 3}, "'widht'. Did you mean 'width'"),
        ("final_error", {"curve": "k"}, "'curve'. Did you mean 'curves'"),
        ("final_error", {"labels": {"hebb": "H"}}, "'hebb' is not in the data"),
        ("final_error", {"colours": {"hebbian": "reed"}}, "colour = 'reed'"),
        ("final_efficiency", {"measure": "exakt"}, "measure = 'exakt' is unknown.*exact"),
        ("final_error", {"measure": "path"}, "leaves no choice of measure"),
        ("second_law", {}, "cannot be drawn from these data.*course"),
        ("efficiency_map", {"select": {"nu": 1}}, "needs two axes"),
    ],
)
def test_refusals(theory, name, options, message):
    with pytest.raises(tl.InputError, match=message):
        getattr(tl.plot, name)(theory, **options)
