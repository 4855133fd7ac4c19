import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from thermolearn.models.online.stages import EXCESS_HEAT
from thermolearn.pipeline.config import config
from thermolearn.pipeline.layout import Layout
from thermolearn.pipeline.store import cutting
from thermolearn.pipeline.store.planner import Plan
from thermolearn.pipeline.store.spec import Spec
from thermolearn.study.records import Table


@given(arrays(bool, array_shapes(max_dims=4, max_side=4)))
def test_rectangles_cover_each_missing_cell_once(mask):
    covered = np.zeros(mask.shape, int)
    for rows in cutting.rectangles(mask):
        covered[np.ix_(*rows)] += 1
    np.testing.assert_array_equal(covered, mask)


values = st.lists(st.integers(1, 6).map(float), min_size=1, unique=True).map(tuple)


@given(st.lists(st.tuples(values, values), min_size=1, max_size=4))
def test_studies_share_their_cells(tmp_path_factory, grids):
    tables = [Table("x", EXCESS_HEAT, {"algorithm": "hebbian", "k": k, "nu": nu}) for k, nu in grids]
    plan = Plan(Layout(tmp_path_factory.getbasetemp() / "nothing"), tables)
    distinct = {(k, nu) for ks, nus in grids for k in ks for nu in nus}
    assert plan.counts()["excess_heat"] == (0, len(distinct))
    assert [plan.progress([table]).to_do for table in tables] == [len(k) * len(nu) for k, nu in grids]


def test_a_specs_name_is_pinned_and_ignores_defaults():
    axes = {"algorithm": ["hebbian"], "k": [1.0], "nu": [0.5]}
    assert (
        Spec.of(EXCESS_HEAT, axes | {"ramp": [0.0]}, {}).name
        == Spec.of(EXCESS_HEAT, axes, {}).name
        == "8dc12e23ee2b8a90"
    )


def test_the_default_studies_can_keep_32_cores_busy(tmp_path):
    plan = Plan(Layout(tmp_path), config.load().tables_of_cells)
    seconds = [spec.seconds(stage) for stage, spec in plan.to_compute]
    assert 32 <= len(seconds) < 200
    assert max(seconds) < 30
    assert not list(tmp_path.iterdir())
