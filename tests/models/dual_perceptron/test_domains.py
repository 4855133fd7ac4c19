import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.optimize import linprog

import thermolearn as tl
from thermolearn import duality
from thermolearn.models.dual_perceptron.science import arrangement, partition, random_patterns
from thermolearn.models.dual_perceptron.science.geometry import unit
from thermolearn.models.dual_perceptron.science.replica import largest_margin
from thermolearn.models.dual_perceptron.science.separation import interior_point, max_margin

small_integers = arrays(int, array_shapes(min_dims=2, max_dims=2, max_side=6), elements=st.integers(-2, 2))


def as_set(rows):
    return {tuple(row) for row in np.asarray(rows).tolist()}


@pytest.mark.parametrize("threshold", ["zero", "fixed", "learnable"])
@pytest.mark.parametrize(("n", "p"), [(1, 1), (1, 4), (2, 3), (3, 2), (3, 9), (2, 80), (6, 13)])
@pytest.mark.core
def test_general_position_gives_the_formula(rng, n, p, threshold):
    found = duality.domains(rng.normal(size=(p, n)), threshold)
    assert found.shape == (duality.count_domains(n, p, threshold), p)
    assert len(as_set(found)) == len(found)
    assert set(found.flat) == {-1, 1}


def test_five_couplings_and_fifty_patterns(rng):
    assert len(duality.domains(rng.normal(size=(50, 5)))) == 463_052


@pytest.mark.parametrize(("n", "p"), [(3, 70), (4, 14), (6, 10)])
def test_the_two_methods_agree(rng, n, p):
    rows = unit(rng.normal(size=(p, n)))
    assert as_set(arrangement.by_vertices(rows)) == as_set(arrangement.by_splitting(rows, 1e-11) @ rows.T > 0)


@pytest.mark.parametrize(("n", "count"), [(1, 4), (2, 14), (3, 104), (4, 1882)])
def test_the_threshold_functions_of_the_cube(n, count):
    assert len(duality.domains(list(itertools.product([0, 1], repeat=n)), "learnable")) == count


@given(small_integers)
def test_degenerate_patterns_match_a_test_of_every_labelling(patterns):
    live = patterns.any(axis=1)
    wanted = {
        signs
        for signs in itertools.product([-1, 1], repeat=len(patterns))
        if (np.array(signs)[~live] < 0).all()
        and (not live.any() or interior_point((patterns * np.array(signs)[:, None])[live]) is not None)
    }
    assert as_set(duality.domains(0.1 * patterns)) == wanted


@given(small_integers, st.integers(0, 1000))
def test_scales_and_a_change_of_basis_change_no_domain(patterns, seed):
    rng = np.random.default_rng(seed)
    p, n = patterns.shape
    moved = patterns @ np.linalg.qr(rng.normal(size=(n + 2, n)))[0].T
    moved *= 10.0 ** rng.uniform(-100, 100, (p, 1))
    assert np.array_equal(duality.domains(moved), duality.domains(patterns))
    assert np.array_equal(
        duality.domains(patterns * 10.0 ** rng.uniform(-8, 8, n)), duality.domains(patterns)
    )


@pytest.mark.parametrize("threshold", ["zero", "fixed"])
def test_the_codes_of_random_inputs_are_the_domains(rng, threshold):
    patterns = np.array([[1, 0], [0, 1], [1, 1], [2, 2], [-1, 1], [0, 0]])
    codes = np.where(rng.normal(0, 2, (20_000, 2)) @ patterns.T > (threshold == "fixed"), 1, -1)
    assert as_set(codes) == as_set(duality.domains(patterns, threshold))


@pytest.mark.core
def test_separability_agrees_with_a_linear_programme(rng):
    verdicts = set()
    for _ in range(40):
        rows = rng.normal(size=(16, 8))
        feasible = linprog(np.zeros(8), -rows, -np.ones(16), bounds=(None, None)).success
        assert (max_margin(rows) is not None) == feasible
        verdicts.add(feasible)
    assert verdicts == {True, False}


@pytest.mark.parametrize("margin", [0.5, 1e-4, 1e-9])
def test_a_known_margin(margin):
    rows = np.array([[1, margin], [-1, margin], [0.3, 2]])
    assert (rows @ max_margin(rows)).min() == pytest.approx(margin, rel=1e-5)


def test_measured_separability_and_margin():
    table = random_patterns.add_crossing(
        random_patterns.separability([5, 30], [1, 1.8, 2, 2.2], draws=300, seed=1)
    )
    assert (abs(table.separable - table.separable_exact) < 4 * table.separable_se).all()
    assert (abs(table.alpha_c - 2) < 4 * table.alpha_c_se).all()
    cell = random_patterns.separability(150, 0.5, draws=30, seed=1)
    assert abs(cell.margin - largest_margin(0.5)) < 4 * cell.margin_se + 1 / 150


def test_enumeration_tells_the_conventions_apart():
    table = random_patterns.counts(
        2, 3, ["zero", "fixed", "learnable"], ["gaussian", "binary"], draws=5, seed=1
    )
    assert table.enumerated.sel(entries="gaussian").values.tolist() == [6, 7, 8]
    assert (table.equation_5 == 7).all()
    assert table.enumerated_max.sel(entries="binary", threshold="zero") <= 4


def test_the_outlines_of_figure_2_tile_the_square():
    table = partition.examples()
    for case, count in (("zero", 6), ("fixed", 7)):
        corners = [outline[~np.isnan(outline[:, 0])].T for outline in table[f"{case}_outline"].values]
        areas = [abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2 for x, y in corners]
        assert (len(areas), sum(areas)) == (count, pytest.approx(9))
    assert float(table.sphere_volume.sum()) == pytest.approx(1)


def test_too_large_an_enumeration_is_refused_with_its_size(rng):
    with pytest.raises(tl.InputError, match=r"585,500,736 domains.*by sampling"):
        duality.domains(rng.normal(size=(40, 10)))
    assert len(duality.domains(rng.normal(size=(40, 2)) @ rng.normal(size=(2, 10)))) == 80


@pytest.mark.parametrize(
    ("patterns", "words"),
    [
        ([1, 2], "shape"),
        ([[]], "shape"),
        ([[1, 2], [3]], "equal length"),
        ([[1, np.nan]], r"\[0, 1\]"),
        ([[1j]], "real"),
    ],
)
def test_bad_patterns(patterns, words):
    with pytest.raises(tl.InputError, match=words):
        duality.domains(patterns)
