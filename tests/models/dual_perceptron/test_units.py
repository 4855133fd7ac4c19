"""What must not depend on a column's units or a pattern's length, and volumes that do but still sum to 1."""

import math
import tracemalloc

import numpy as np
import pytest

from thermolearn import InputError, duality
from thermolearn.models.dual_perceptron.science import analysis

PATTERNS = np.array([[3, -4, -3], [-2, -3, 3], [3, 1, -4], [-4, -2, -1], [1, 0, -2]])


def rescaled(patterns, rng, decades):
    p, n = patterns.shape
    return patterns * 10 ** rng.uniform(-decades, decades, n) * 10 ** rng.uniform(-decades, decades, (p, 1))


def test_one_column_in_other_units():
    found = duality.analyse(PATTERNS * [1, 1e8, 1])
    assert found.domain_count == len(duality.domains(PATTERNS)) == 22
    assert found.information_method == "exact"
    assert float(found.volume.sum()) == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize("decades", [3, 12, 70])
def test_domains_rank_and_separability_ignore_units_and_lengths(decades, rng):
    for _ in range(25):
        patterns = rng.integers(-2, 3, (rng.integers(2, 8), rng.integers(2, 6)))
        scaled, labels = rescaled(patterns, rng, decades), rng.choice([-1, 1], len(patterns))
        outputs = duality.domains(patterns)
        np.testing.assert_array_equal(duality.domains(scaled), outputs)
        assert (duality.log_volume(scaled, labels).bits != -math.inf) == (outputs == labels).all(axis=1).any()
        columns = patterns * 10 ** rng.uniform(-decades, decades, patterns.shape[1])
        assert len(duality.domains(columns, "learnable")) == len(duality.domains(patterns, "learnable"))


@pytest.mark.parametrize("decades", [0, 5, 12, 70])
def test_exact_volumes_sum_to_one_and_ignore_lengths(decades, rng):
    for _ in range(6):
        patterns = rescaled(
            rng.integers(-3, 4, (5, 3)) @ rng.integers(-1, 2, (3, rng.integers(2, 5))), rng, decades
        )
        found, longer = (
            duality.analyse(x) for x in (patterns, patterns * 2.0 ** rng.integers(-99, 99, (5, 1)))
        )
        assert float(found.volume.sum()) == pytest.approx(1, abs=1e-12)
        np.testing.assert_allclose(longer.volume, found.volume, rtol=1e-9)


@pytest.mark.parametrize("scale", [1e-100, 1e-13, 1e-4, 1e8, 1e100])
def test_a_thin_wedge_against_its_angle(scale):
    bits = duality.log_volume([[1, scale, 0], [-1, scale, 0], [0, 0, 1]], [1, 1, 1]).bits
    assert bits == pytest.approx(math.log2(math.atan(scale) / (2 * math.pi)), rel=1e-12)


def test_a_rounding_error_in_place_of_a_zero_sets_no_units():
    for stray in (1e-17, 1e-300):
        assert len(duality.domains(np.where(PATTERNS == 0, stray, PATTERNS))) == 22


def test_codes_ignore_lengths_at_the_ends_of_the_range_of_floats():
    couplings = np.array([0.3, -1, 0.7])
    for scale in (1e-200, 1e200):
        assert (
            duality.encode(PATTERNS * scale, couplings * scale) == duality.encode(PATTERNS, couplings)
        ).all()


def test_a_million_draws_are_not_held_at_once(rng, monkeypatch):
    def first_draw(rows, sampler):
        raise TimeoutError

    monkeypatch.setattr(analysis, "surprisal", first_draw)
    tracemalloc.start()
    try:
        with pytest.raises(TimeoutError):
            duality.analyse(rng.normal(size=(2000, 50)), draws=10**6, list_domains=False)
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("offset", [1e3, 1e9, 1e10, 1e11, 1e14])
def test_a_columns_offset_changes_no_count_or_is_refused(offset):
    patterns = np.array([[3.0, -4], [-2, -3], [3, 1], [-4, -2], [1, 0], [0, 4], [2, -1]])
    moved = patterns + np.array([0, offset])
    if offset > 1e10:
        with pytest.raises(InputError, match=r"column 2 .* Subtract its mean"):
            duality.domains(moved, "learnable")
    else:
        assert np.array_equal(*(duality.domains(one, "learnable") for one in (moved, patterns)))
