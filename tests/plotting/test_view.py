"""The choice of what a figure shows, and the words for what it leaves out."""

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from thermolearn.plotting.view import matching, remarks, selected, view


def table(**lengths):
    coords = {name: np.arange(1.0, length + 1) for name, length in lengths.items()}
    return xr.Dataset({"y": (tuple(lengths), np.zeros(list(lengths.values())))}, coords)


def test_the_longest_axis_runs_horizontally_and_the_rest_is_said():
    shown = view(table(a=3, b=20, c=9, d=1))
    assert (shown.x, shown.series) == ("b", "c")
    assert list(shown.data.c) == [1, 3, 5, 7, 9] and shown.data.a == 2
    assert sorted(remarks(shown.data)) == ["5 of 9 values of c", "a = 2 (1 of 3 values)", "d = 1"]


def test_all_values_that_the_user_selects_make_curves():
    shown = view(selected(table(a=9, b=20, c=12), {"a": [1, 2, 3, 4, 5, 6, 7], "b": 3.001}), x="c")
    assert shown.series == "a" and list(shown.data.a) == [1, 2, 3, 4, 5, 6, 7]
    assert sorted(remarks(shown.data)) == ["7 of 9 values of a", "b = 3 (1 of 20 values)"]


@given(
    st.lists(st.integers(1, 8), min_size=3, max_size=3), st.permutations([*"abc", None]), st.integers(1, 5)
)
def test_whatever_is_left_out_is_said(lengths, names, most):
    whole = table(**dict(zip("abc", lengths, strict=True)))
    shown = view(whole, *names[:2], max_curves=most)
    assert set(shown.data.dims) == {shown.x, shown.series} - {None}
    assert names[0] in (None, shown.x)
    left_out = [name for name in "abc" if shown.data[name].size < whole[name].size]
    assert len([words for words in remarks(shown.data) if " of " in words]) == len(left_out)


@pytest.mark.parametrize(
    ("name", "default", "other"), [("batch_size", 1, 4), ("flip", 0.0, 0.1), ("temperature", 1.0, 2.0)]
)
def test_a_table_without_a_parameter_matches_only_its_default(name, default, other):
    without, both = xr.Dataset({"y": 0.0}), xr.Dataset({"y": (name, [1.0, 2.0])}, {name: [default, other]})
    assert matching(both, without).y == 1
    assert matching(without, both.sel({name: default})).y == 0
    assert matching(without, both.sel({name: other})) is None
    assert matching(both.sel({name: other}), without) is None
