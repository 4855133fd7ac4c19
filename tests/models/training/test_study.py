"""The kind `training`: its files, its cells and its figures."""

import re
import runpy

import numpy as np
import pandas as pd
import pytest

import thermolearn as tl
from shown import curve, cut_off, mesh, panels, series, words
from study_runner import build, drawn, study_of, tables_of
from thermolearn.models.training.science.data import clusters
from workflow_runner import ROOT

X, Y = clusters(3, 4, 60, snr=6, seed=0)
X = X.round(3)
WORDS = np.array(["A", "a", "$b$"])[Y]
KEYS = {"kind": "training", "algorithms": "softmax", "k": 1, "nu": 3, "t": 0.3}
FILE = KEYS | {"file": "all.csv", "label": "name"}
CLUSTERS = KEYS | {"clusters": {"classes": 3, "n": 4, "rows": 60, "snr": 6}}


@pytest.fixture
def folder(tmp_path):
    table = pd.DataFrame(X, columns=list("uvwx")).assign(name=WORDS)
    parts = {"all": table, "first": table[:45], "last": table[45:].query("name != 'A'")}
    parts |= {"swapped": table[[*"vuwx", "name"]], "narrow": table[[*"uvw", "name"]]}
    parts |= {"other": table.replace("a", "c")}
    for name, part in parts.items():
        part.to_csv(tmp_path / f"{name}.csv", index=False)
    np.savez(tmp_path / "both.npz", x=X[:45], y=Y[:45], x_test=X[45:], y_test=Y[45:])
    for name, array in {"x": X[:45], "y": Y[:45], "x_test": X[45:], "y_test": Y[45:]}.items():
        np.save(tmp_path / f"{name}.npy", array)
    return tmp_path


LATE = np.flatnonzero((np.arange(60) >= 45) & (Y != 0))
ARCHIVE = {"file": "both.npz", "array": "x", "label": "y", "test_file": "both.npz"}
SEPARATE = {"file": "x.npy", "label_file": "y.npy", "test_file": "x_test.npy"}


@pytest.mark.parametrize(
    ("keys", "arrays"),
    [
        (FILE, (X, WORDS)),
        (FILE | {"file": "first.csv", "test_file": "last.csv"}, (X[:45], WORDS[:45], X[LATE], WORDS[LATE])),
        (ARCHIVE | {"test_array": "x_test", "test_label": "y_test"}, (X[:45], Y[:45], X[45:], Y[45:])),
        (SEPARATE | {"test_label_file": "y_test.npy"}, (X[:45], Y[:45], X[45:], Y[45:])),
    ],
    ids=["a share", "a test file that lacks a class", "one archive", "four files"],
)
def test_a_study_of_files_gives_the_numbers_of_the_call(keys, arrays, folder):
    tables = tables_of(study_of(KEYS | keys, [folder]))
    stored, called = tables["runs"].squeeze(), tl.train("softmax", 1, 3, 0.3, *arrays, seed=1)
    assert all(np.array_equal(stored[name], called[name]) for name in [*called.data_vars, "label"])
    assert tables["summary"].test_error.item() == called.test_error.mean()
    assert all({"long_name", "units"} <= set(one.attrs) for one in tables["summary"].variables.values())


@pytest.mark.slow
def test_only_changed_cells_are_computed(folder):
    def computed(**keys):
        plan = build(study_of(FILE | keys, [folder]), folder / "results")[1]
        return [spec.axes["nu"] for _, spec in plan.to_compute]

    assert [list(nu) for nu in computed() + computed(nu=[3, 5])] == [[3], [5]]
    (folder / "all.csv").rename(folder / "renamed.csv")
    assert computed(file="renamed.csv", temperature=1) == []
    assert computed(file="other.csv") and computed(file="renamed.csv", test_share=0.5)


def test_two_sheets_of_a_workbook_share_the_name_of_their_labels(folder):
    with pd.ExcelWriter(folder / "book.xlsx") as book:
        for name in ("first", "last"):
            pd.read_csv(folder / f"{name}.csv").to_excel(book, sheet_name=name, index=False)
    keys = {"file": "book.xlsx", "array": "first", "test_file": "book.xlsx", "test_array": "last"}
    assert tables_of(study_of(FILE | keys, [folder]))["runs"].test_rows == LATE.size


def test_the_remark_counts_the_classes(folder):
    assert "the classes are '$b$' (20), 'A' (20), 'a' (20)" in study_of(FILE, [folder]).remarks[0]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (KEYS, "either file or clusters"),
        (CLUSTERS | {"label": "name"}, "describes a file"),
        (KEYS | {"file": "all.csv"}, "either label or label_file"),
        (FILE | {"label": "u", "columns": ["v", "w"]}, "has one row"),
        (FILE | {"test_label": "name"}, "describes a test file"),
        (FILE | {"test_file": "last.csv", "test_share": 0.5}, "Remove one"),
        (FILE | {"test_file": "swapped.csv"}, "the column 'v' where file has 'u'"),
        (FILE | {"test_file": "narrow.csv"}, "3 entries a row"),
        (FILE | {"file": "first.csv", "test_file": "other.csv"}, "test label 'c'"),
        (FILE | {"test_file": "none.csv"}, "test_file = 'none.csv' is not there"),
        (FILE | {"batch_size": 100}, "exceeds"),
        (FILE | {"algorithms": {"name": "mine", "formula": "z < Q"}}, "reads Q"),
        (KEYS | ARCHIVE | {"test_label": "y"}, "the training rows again"),
        (FILE | {"test_file": "all.csv"}, "the training rows again"),
        (KEYS | ARCHIVE | {"test_array": "x_test"}, "Set test_array and test_label"),
        (FILE | {"nu": 1e6, "t": 100}, "a lower nu"),
        (KEYS | SEPARATE, "test_label_file"),
        (CLUSTERS | {"clusters": {"classes": 5, "n": 4, "rows": 60, "snr": 1}}, "Raise n or rows"),
    ],
)
def test_a_bad_study_is_refused_with_the_config(keys, message, folder):
    with pytest.raises(tl.InputError, match=message):
        study_of(keys, [folder])


def test_a_formulas_parameter_cannot_take_a_name_of_the_tables():
    for name in set(tables_of(study_of(CLUSTERS))["runs"].variables):
        formula = {"name": "margin", "formula": f"z < {name}", "parameters": {name: [0, 1]}}
        with pytest.raises(tl.InputError, match=f"'{name}' has the name of"):
            study_of(CLUSTERS | {"algorithms": formula})


@pytest.mark.slow
def test_the_figures_show_the_tables(folder):
    tables, figures = drawn(FILE | {"nu": [3, 8], "t": [0.2, 0.5]}, [folder])
    summary = tables["summary"].squeeze()
    course, end = summary.sel(nu=8), summary.sel(t=0.5)
    for name, ylabel in (("test_error", "own labels"), ("training_error", "own labels"), ("cost", "cost")):
        curve(panels(figures["training_course"], ylabel), course.t, course[name])
    curve(panels(figures["information_cost"]), end.cost, end.information, end.information_se)
    lines = series(panels(figures["information_cost"])[0])
    assert any(one.x.size > 2 and np.allclose(one.y, end.bound_factor.item() * one.x) for one in lines)
    joint = tables["runs"].confusion.sel(nu=8, t=0.5).squeeze()
    assert np.allclose(mesh(panels(figures["confusion"])[0])[2], 300 * joint)
    assert r"\$b\$" in words(figures["confusion"])


@pytest.mark.slow
def test_the_figures_explain_what_they_cannot_show():
    runs = tl.train("softmax", 1, [5, 10], 1, X[:45], Y[:45], X[LATE], Y[LATE], batch_size=[1, 4])
    confusion, information = words(tl.plot.confusion(runs)), words(tl.plot.information_cost(runs))
    assert "no test row" in confusion and "above the panel" in information
    assert "$B$ = 1 " in confusion and "$B$ = 1 " in information


@pytest.mark.slow
def test_the_course_marks_an_unresolved_cost_but_not_an_unresolved_information():
    weak, brief = (tl.train("hebbian", 1, nu, t, X, Y) for nu, t in ((0, [1, 2]), (300, [1e-4, 2e-4])))
    assert (weak.status == "unresolved").all() and (brief.status == "unresolved").all()
    assert "not resolved" in words(tl.plot.training_course(weak))
    assert "not resolved" not in words(tl.plot.training_course(brief))


@pytest.mark.slow
@pytest.mark.parametrize(
    "keys",
    [
        {"batch_size": [1, 4], "nu": [1, 5], "t": [0, 1]},
        {"runs": 1, "nu": 0, "t": [0, 1]},
        {"algorithms": {"name": "growing", "formula": "z"}, "nu": 300, "t": [3, 5], "dt": 0.01},
        {
            "algorithms": ["softmax", {"name": "m", "formula": "z < b", "parameters": {"b": [0, 1]}}],
            "k": [1, 2],
        },
        {"clusters": {"classes": 30, "n": 30, "rows": 90, "snr": 30}, "style": {"width": 3.4}},
    ],
)
def test_unusual_studies_are_drawn(keys):
    figures = drawn(CLUSTERS | keys)[1]
    assert len(figures) > 1 and not any(cut_off(figure) for figure in figures.values())


@pytest.mark.slow
def test_the_digits_example_gives_the_best_row_of_the_manual(tmp_path, monkeypatch):
    pytest.importorskip("sklearn")
    monkeypatch.chdir(tmp_path)

    def run(config):
        study = config["studies"]["digits"] | {"algorithms": "softmax", "nu": 30}
        return {"digits": tables_of(study_of(study, [tmp_path]))}

    monkeypatch.setitem(vars(tl), "run", run)
    end = runpy.run_path(ROOT / "config/examples/digits.py")["end"].squeeze()
    assert (end.classes, end.n, end.status) == (10, 65, "ok")
    row = re.search(r"\| softmax \| 30 \|(.*)", (ROOT / "docs/training.md").read_text())[1]
    names = ("test_error", "training_error", "information", "cost", "efficiency")
    for name, cell in zip(names, row.split("|"), strict=False):
        assert abs(end[name] - float(cell.split()[0])) < 3 * end[f"{name}_se"], name
