import math
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import thermolearn as tl
from thermolearn.core.keys import canonical, stream
from thermolearn.core.sweep import Variable, sweep
from thermolearn.learning import information
from thermolearn.learning.algorithm import ALGORITHM, resolve
from thermolearn.learning.parameters import NU, K, T
from thermolearn.learning.schedule import Schedule, check_table
from thermolearn.learning.teacher import FLIP


def test_the_import_loads_nothing_heavy():
    code = "import sys, thermolearn; print({'numpy', 'numba', 'xarray', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_spellings_of_a_number_are_one_cell():
    assert {canonical(K.check(x)) for x in (1, 1.0, "1e0", np.float32(1), 1 + 1e-14)} == {"1.0"}
    assert canonical(NU.check(-0.0)) == "0.0"


@pytest.mark.parametrize("value", [0, -1, math.nan, math.inf, "x", None, True, 1j, [[1]], [], "0,5"])
def test_bad_values_name_their_key(value):
    with pytest.raises(tl.InputError, match=r"^k "):
        K.axis(value)


def test_seeds_are_pinned_and_ignore_defaults():
    pinned = 0xD70CC91FA2CDCA7B4E829985A2E75D4
    cell = {ALGORITHM: resolve("hebbian"), K: 1.0}
    assert stream(1, "test", cell).entropy == pinned
    assert stream(1, "test", cell | {FLIP: 0.0}, table=()).entropy == pinned
    assert stream(1, "test", cell | {FLIP: 0.1}).entropy != pinned


def test_sweep_keeps_the_callers_order_and_labels():
    ks = np.geomspace(3, 0.7, 3)
    variables = {"x": Variable("x"), "word": Variable("word")}
    result = sweep(
        lambda k, nu, flip, t: {"x": k * t + nu, "word": "w" * int(k * 3)},
        {K: ks, NU: 2, FLIP: 0},
        variables,
        along=(T, [5, 1, 5]),
        threads=2,
    )
    np.testing.assert_allclose(result.x.sel(k=ks), np.outer(ks, [5, 1, 5]) + 2, rtol=1e-11)
    assert list(result.word.values) == ["w" * 9, "w" * 4, "w" * 2]
    assert set(result.coords) == {"k", "nu", "t"}


def test_an_oversized_call_is_refused_before_any_work():
    with pytest.raises(tl.InputError, match="cells; the limit"):
        tl.steady_state("hebbian", np.arange(1, 5000), np.arange(5000))
    with pytest.raises(tl.InputError, match="more than 100,000"):
        tl.steady_state("hebbian", range(1, 10**9), 1)


@given(st.floats(1e-3, 1))
def test_label_information_is_ln2_less_the_entropy(margin):
    error = (1 - margin) / 2
    plain = math.log(2) + sum(p * math.log(p) for p in (error, 1 - error) if p)
    assert information.label_information(margin) == pytest.approx(plain, rel=1e-8)


def test_ceilings_start_at_their_limits_and_fall():
    rho = np.r_[1e-9, np.linspace(0.01, 0.999, 50)]
    for ceiling, limit in ((information.quench_ceiling, 2), (information.slow_ceiling, 4)):
        assert ceiling(rho)[0] == pytest.approx(limit / np.pi**2, rel=1e-12)
        assert (np.diff(ceiling(rho)) < 0).all()


def test_a_schedule_is_the_product_of_its_parts():
    schedule = Schedule(2.0, 1.0, 3.0, check_table([[0, 1], [4, 3], [4, 0.5]]))
    assert [schedule(t) for t in (0, 1, 3, 4, 9)] == pytest.approx([0, 0.5625, 1.25, 0.5 * 3 / 7, 0.125])


@pytest.mark.parametrize("table", [[[1, 1]], [[0, 1], [2, 1], [1, 1]], [0, 1], [[0, -1]], "ramp"])
def test_bad_tables_are_refused(table):
    with pytest.raises(tl.InputError, match="table"):
        check_table(table)
