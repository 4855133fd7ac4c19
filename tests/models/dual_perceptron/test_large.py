"""Patterns of real size: the blockwise analyses, the refusal of the others, and the flat tables."""

import numpy as np
import pandas as pd
import pytest

from study_runner import build, drawn, study_of
from thermolearn import InputError, duality
from thermolearn.models.dual_perceptron.science import blockwise
from thermolearn.models.dual_perceptron.science.geometry import arrangement_size, homogeneous
from thermolearn.models.dual_perceptron.study import costs
from thermolearn.study.data import Data

LEAN = {"list_domains": False, "information": False, "separability": False}


@pytest.fixture
def keys(tmp_path):
    def keys(patterns, labels, **more):
        np.savez(tmp_path / "a.npz", x=patterns, y=labels)
        return {"kind": "patterns", "file": str(tmp_path / "a.npz"), "label": "y", **more}

    return keys


@pytest.mark.parametrize("threshold", ["zero", "learnable"])
def test_blocks_give_what_the_whole_does(rng, monkeypatch, threshold):
    monkeypatch.setattr(blockwise, "BLOCK", 42)
    for rank in (1, 2, 4, 6):
        patterns = rng.integers(-1, 2, (60, rank)) @ rng.normal(size=(rank, 6))
        patterns[7:14] = 0
        assert blockwise.arrangement_size_in_blocks(patterns, threshold) == arrangement_size(
            homogeneous(patterns, threshold)
        )
    labels = rng.choice([-1.0, 1.0], 60)
    whole = duality.analyse(patterns, labels, threshold, list_domains=False, draws=2).sel(decoder=["hebb"])
    for name, value in blockwise.hebbian(patterns, labels, threshold).items():
        np.testing.assert_allclose(value, whole[name], atol=1e-12)


def test_more_patterns_than_an_analysis_takes_whole(keys, rng, tmp_path):
    patterns = rng.normal(size=(20_001, 3))
    labels = np.sign(patterns[:, 0])
    tables, _ = build(study_of(keys(patterns, labels, **LEAN)), tmp_path)
    assert tables["patterns"]["rank"] == 3
    assert 2 ** tables["patterns"].capacity_bound == pytest.approx(duality.count_domains(3, 20_001))
    hebb = labels @ patterns
    np.testing.assert_allclose(tables["couplings"].couplings.sel(decoder="hebb"), hebb / np.linalg.norm(hebb))


@pytest.mark.parametrize(
    ("analyses", "shape", "words"),
    [
        (["information"], (70_000, 784), r"information \(about 6.0 h and 5.3 GB\).*Set information: false"),
        (["separability"], (70_000, 784), r"separability \(about 15 min and 5.3 GB\)"),
        (["information"], (20_000, 784), "about 1.7 h.*Set draws: 58 or fewer"),
        ([], (10, 3072), "the limit is 2,000 entries"),
    ],
)
def test_an_analysis_is_refused_by_name_with_its_cost(analyses, shape, words):
    with pytest.raises(InputError, match=words):
        costs.check(analyses, False, Data("", shape), 100)


def test_the_size_of_the_digits_is_taken(keys, rng):
    digits = keys(rng.integers(17, size=(1797, 64)), rng.integers(10, size=1797), positive=8)
    assert "1,797 patterns of 64 entries" in study_of(digits | {"list_domains": False}).remarks[0]
    with pytest.raises(InputError, match="list_domains: false"):
        study_of(digits)


def test_tidy_files_hold_the_tables_numbers(keys, tmp_path):
    tables, _ = build(study_of(keys([[1, 0.2], [-1, 0.5], [0.3, 1]], [1, 0, 1])), tmp_path)
    whole = tables["patterns"]
    names = ("scalars", "couplings", "stabilities")
    scalars, couplings, stabilities = (pd.read_csv(tmp_path / f"study/{name}.csv") for name in names)
    assert len(scalars) == 1 and scalars.notna().all(axis=None)
    assert scalars.margin[0] == pytest.approx(whole.margin.item())
    assert scalars.training_error_hebb[0] == whole.training_error.sel(decoder="hebb")
    for rows, variable in ((couplings, whole.couplings), (stabilities, whole.stability)):
        assert list(rows) == [*variable.dims, variable.name]
        np.testing.assert_allclose(rows[variable.name], variable.values.ravel())


def test_a_figure_says_what_was_not_tested(keys):
    _, figures = drawn(keys([[1, 0.2], [-1, 0.5]], [1, 0], information=False, separability=False))
    assert list(figures) == ["couplings"]
    assert figures["couplings"].legends[0].get_title().get_text() == "separability not tested"
