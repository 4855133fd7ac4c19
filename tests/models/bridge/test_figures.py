"""The bridge's figure shows its table's values."""

import pytest

from shown import curve, panels, words
from study_runner import drawn, study_of
from thermolearn import InputError

SMALL = {"kind": "bridge", "algorithms": "adatron", "k": 1, "nu": 1, "n": 16, "runs": 2, "t": 1}


def test_both_students_under_their_ceilings():
    tables, figures = drawn(SMALL | {"alpha": [1, 2, 4]})
    for learning in ("batch", "online"):
        row = tables["bridge"].sel(learning=learning).squeeze()
        axes = panels(figures["bridge"], title=learning)
        for name in ("weight_information", "cost"):
            curve(axes, row.alpha, row[name], row[f"{name}_se"])
        for name in ("data_information", "capacity", "bayes_information"):
            curve(axes, row.alpha, row[name])
    curve(axes, row.alpha, row.online_information)
    curve(axes, row.alpha, row.online_excess_cost)


def test_one_cell_whose_closure_fails_is_flagged():
    tables, figures = drawn(SMALL | {"nu": 6, "alpha": 1})
    row = tables["bridge"].sel(learning="online").squeeze()
    curve(panels(figures["bridge"], title="online"), 1, row.weight_information)
    assert not row.closure_ok and "closure fails" in words(figures["bridge"])


def test_a_study_that_is_too_large_is_refused():
    with pytest.raises(InputError, match="GB a run"):
        study_of(SMALL | {"n": 1e6, "alpha": 5})
