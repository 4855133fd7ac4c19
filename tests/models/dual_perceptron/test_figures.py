"""The duality figures show their tables' values, for one cell as for several."""

import numpy as np
import pytest

from folders import ROOT
from shown import bar_heights, colour_of, curve, has_level, panels, words
from study_runner import drawn

pytestmark = pytest.mark.filterwarnings("error")
SHAPES = {
    "one cell": {"n": 4, "alpha": 1.25, "draws": 3},
    "grid": {"n": [3, 4], "alpha": [1, 1.5], "draws": 3},
}
shapes = pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)


def measured(axes, row, name, x=None, scale=1):
    """The means with their standard errors, against the load that was really used."""
    return curve(axes, row.p / row.n if x is None else x, row[name] / scale, row[f"{name}_se"] / scale)


def test_diagrams():
    tables, figures = drawn({"kind": "dual_diagrams"})
    table, figure = tables["arrangements"], figures["partition"]
    for case in ("zero", "fixed"):
        (ax,) = panels(figure, title=case)
        codes = {text.get_text().replace("\u2009", "") for text in ax.texts}
        assert codes >= {"".join(np.where(code > 0, "+", "−")) for code in table[f"{case}_outputs"].values}
        for patch, outline in zip(ax.patches, table[f"{case}_outline"].values, strict=True):
            corners = outline[~np.isnan(outline[:, 0])]
            np.testing.assert_allclose(patch.get_xy()[: len(corners)], corners)
    assert "22 domains" in words(figure)
    assert "dual perceptron" in words(figures["perceptrons"]) and "dual machine" in words(figures["machines"])


@pytest.mark.parametrize("p", [[3], [3, 5]])
def test_counts(p):
    tables, figures = drawn({"kind": "domains", "n": 2, "p": p})
    table = tables["counts"].sel(n=2)
    for threshold in table.threshold.values:
        axes = panels(figures["counts"], title=threshold)
        for entries in table.entries.values:
            row = table.sel(threshold=threshold, entries=entries)
            curve(axes, p, row.general_position)
            curve(axes, p, row.equation_5)
            curve(axes, p, row.enumerated, (row.enumerated_max - row.enumerated_min) / 2)


@shapes
def test_capacity_and_separability(shape):
    tables, figures = drawn({"kind": "capacity", **shape})
    theory, row = tables["capacity"].sel(n=4), tables["separability"].sel(n=4)
    curve(panels(figures["capacity"], "capacity"), theory.alpha, theory.capacity)
    curve(panels(figures["capacity"], "capacity"), theory.rounded_alpha, theory.finite_capacity)
    for name in ("error_floor", "error_symmetric"):
        curve(panels(figures["capacity"], "errors"), theory.alpha, theory[name])
    figure = figures["separability"]
    assert measured(panels(figure, "separab"), row, "separable").colour == colour_of(figure, "$N$ = 4")
    measured(panels(figure, "margin"), row, "margin")


@shapes
def test_information_and_its_audit(shape):
    tables, figures = drawn({"kind": "information", **shape, "audit": SHAPES["one cell"]})
    theory = tables["theory"]
    for name in ("information", "redundancy", "random_label_entropy"):
        axes = panels(figures["information"], name.split("_")[0])
        measured(axes, tables["information"].sel(n=4), name)
        curve(axes, theory.alpha, theory[name])
    measured(panels(figures["audit"]), tables["audit"].sel(n=4), "bias")


@shapes
def test_decoding(shape):
    tables, figures = drawn({"kind": "decoding", **shape})
    theory, figure = tables["theory"], figures["decoding"]
    for decoder in tables["decoding"].decoder.values:
        row = tables["decoding"].sel(n=4, decoder=decoder)
        measured(panels(figure, "decoding error"), row, "error")
        measured(panels(figure, "relative"), row, "error", scale=row.bayes_error)
    for name in ("bayes_error", "gibbs_error", "hebb_error"):
        curve(panels(figure, "decoding error"), theory.alpha, theory[name])
        curve(panels(figure, "relative"), theory.alpha, theory[name] / theory.bayes_error)


@pytest.mark.parametrize("p", [[3], [2, 3]])
def test_infomax(p):
    tables, figures = drawn({"kind": "infomax", "n": 2, "p": p, "starts": 2})
    row, axes = tables["infomax"].sel(n=2), panels(figures["infomax"], "information")
    curve(axes, p, row.information)
    curve(axes, p, row.capacity)
    measured(axes, row, "random_information", p)
    assert f"{row.information.sel(p=3).item():.4f}" in words(figures["infomax"])


@pytest.mark.parametrize("exponent", [[1], [0, 1]])
def test_ensembles(exponent):
    tables, figures = drawn({"kind": "correlated", "n": 4, "alpha": 2, "draws": 3, "exponent": exponent})
    per_input, per_output = (panels(figures["ensembles"], words) for words in ("per input", "per output"))
    for name in tables["correlated"].ensemble.values:
        rows = tables["correlated"].sel(ensemble=name, n=4, correlation=0.8)
        measured(per_input, rows.sel(alpha=2), "information", exponent)
        measured(per_output, rows.sel(exponent=1), "information", scale=2)
        theory = tables["theory_by_exponent"].sel(ensemble=name)
        curve(per_input, theory.exponent, theory.information)
        theory = tables["theory_by_alpha"].sel(ensemble=name)
        curve(per_output, theory.alpha, theory.information / theory.alpha)


@shapes
def test_resources(shape):
    tables, figures = drawn({"kind": "resources", **shape, "bits": [1, 2], "bias": [0, 0.5]})
    table = tables["resources"].sel(n=4)
    for bits in (1, 2):
        axes = panels(figures["bounds"], title=f"$K$ = {bits}")
        plain, biased = table.sel(bits=bits, bias=0), table.sel(bits=bits, bias=0.5)
        for row, name in ((plain, "capacity_k"), (plain, "information"), (biased, "information")):
            measured(axes, row, name)
        assert has_level(axes, bits) and has_level(axes, biased.source_entropy[0])
    for name, label in {
        "capacity_k": "capacity",
        "information": "information",
        "storable": "storable",
    }.items():
        measured(panels(figures["binary"], label), table.sel(bits=1, bias=0), name)
    theory = tables["binary_theory"]
    curve(panels(figures["binary"], "information"), theory.alpha, theory.binary_information)


@pytest.mark.parametrize("p", [[5], [2, 3, 5]])
def test_machines(p):
    keys = {"machine": ["intervals", "fixed_threshold"], "p": p, "steps": 10, "draws": 3}
    tables, figures = drawn({"kind": "machines"} | keys)
    for name in keys["machine"]:
        row, figure = tables["machines"].sel(machine=name), figures["universal"]
        d = row.vc_dimension.item()
        measured(panels(figure, "typical"), row, "typical_capacity", row.p / d, d)
        curve(panels(figure, "Sauer"), p, row.growth / row.sauer_bound)
        measured(panels(figure, "per pattern"), row, "capacity_per_pattern", p)


def test_own_patterns():
    keys = {"kind": "patterns", "file": "own_patterns.csv", "label": "class"}
    tables, figures = drawn(keys, [ROOT / "config/examples"])
    table, volumes = tables["patterns"], np.sort(tables["domains"].volume)[::-1]
    heights = bar_heights(panels(figures["information"], "bits")[0])
    assert heights == [table[name].item() for name in ("information", "capacity", "capacity_bound")]
    curve(panels(figures["information"], "volume"), np.arange(volumes.size) + 1, volumes)
    for place, decoder in enumerate(table.decoder.values):
        row = table.sel(decoder=decoder)
        stabilities = np.sort(row.stability)
        curve(panels(figures["couplings"], "stability"), np.arange(stabilities.size) + 1, stabilities)
        beside = np.arange(row.couplings.size) + 1 + 0.12 * (place - 1.5)
        curve(panels(figures["couplings"], "coupling"), beside, row.couplings)


@shapes
def test_stored(shape):
    tables, figures = drawn({"kind": "storage", **shape})
    for n in tables["storage"].n:
        row = tables["storage"].sel(n=n)
        for name in ("stored", "recalled"):
            measured(figures["stored"].panels, row, name, scale=row.capacity)


@pytest.mark.parametrize("n", [[4], [3, 4]])
def test_filters(n):
    tables, figures = drawn({"kind": "filters", "n": n, "alpha": 2})
    for shape in ("generic", "symmetric", "local"):
        row = tables["filters"].sel(alpha=2, filter=shape)
        curve(figures["filters"].panels, n, row.most / row.unrestricted)
