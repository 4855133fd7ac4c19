"""Standard errors must cover the truth, also for correlated, uncentred and badly scaled patterns.

The truth comes from counting random couplings, or from independent blocks of three columns: their exact
volumes multiply, and their informations add.
"""

import math

import numpy as np
import pytest
from scipy.linalg import block_diag

from thermolearn import InputError, duality
from thermolearn.models.dual_perceptron.science import (
    ensembles,
    monte_carlo,
    random_patterns,
    volumes,
)
from thermolearn.report.flags import flags


def measurements(rng, p, n, decades):
    """Correlated columns, far from the origin, with units that span these decades."""
    centred = rng.normal(size=(p, n)) @ (np.eye(n) + rng.uniform() * rng.normal(size=(n, n)))
    return (centred + rng.uniform(0, 10, n)) * 10 ** (decades * rng.uniform(-0.5, 0.5, n))


def two_classes(rng, patterns):
    """Labels from a plane that passes among the patterns, whatever their units."""
    scaled = patterns / np.abs(patterns).max(axis=0)
    couplings, centre = rng.normal(size=scaled.shape[1]), scaled.mean(axis=0)
    return duality.encode(scaled, couplings - centre * (centre @ couplings) / (centre @ centre))


def blocks_with_volume(rng, count, decades):
    blocks = [measurements(rng, rng.integers(4, 60), 3, decades) for _ in range(count)]
    labels = [two_classes(rng, block) for block in blocks]
    bits = sum(duality.log_volume(*pair, "exact").bits for pair in zip(blocks, labels, strict=True))
    return block_diag(*blocks), np.concatenate(labels), bits


def counted(rng, patterns, labels, draws):
    """log₂ of the share of random couplings that give the labels, and its standard error."""
    hits = (rng.normal(size=(draws, patterns.shape[1])) @ (patterns.T * labels) > 0).all(axis=1).sum()
    return math.log2(hits / draws), math.sqrt(1 / hits - 1 / draws) / math.log(2)


def assert_standard_normal(scores):
    scores = np.array(scores, float)
    assert abs(scores.mean()) < 4 / scores.size**0.5
    assert abs(math.sqrt((scores**2).mean()) - 1) < 4 / (2 * scores.size) ** 0.5
    assert abs(scores).max() < 4.5


def test_a_domain_wider_than_a_half_space_about_its_centre(rng):
    low = [(192, 53, 28, 7), (171, 89, 24, 2), (182, 55, 29, 6), (158, 62, 33, 6)]
    patterns, labels = np.array([*low, (160, 71, 58, 4), (166, 92, 69, 2)]), np.array([-1] * 4 + [1] * 2)
    found, (bits, se) = duality.analyse(patterns, labels), counted(rng, patterns, labels, 500_000)
    assert (found.status, found.volume_method) == ("ok", "monte_carlo")
    assert abs(found.log_volume - bits) < 4 * math.hypot(found.log_volume_se, se) < 0.3


@pytest.mark.parametrize("tables", [12, pytest.param(100, marks=pytest.mark.slow)])
def test_volumes_against_counting(rng, tables):
    scores = []
    for seed in range(tables):
        patterns = measurements(rng, rng.integers(6, 150), rng.integers(4, 9), 2)
        codes = duality.encode(patterns, rng.normal(size=(200, patterns.shape[1])))
        codes, counts = np.unique(codes, axis=0, return_counts=True)
        labels = codes[np.argsort(-counts)[seed % 6 % (counts > 3).sum()]]  # one of the largest domains
        found = duality.log_volume(patterns, labels, seed=seed)
        bits, se = counted(rng, patterns, labels, 30_000)
        scores.append((found.bits - bits) / math.hypot(found.se, se))
    assert_standard_normal(scores)


@pytest.mark.parametrize(
    ("tables", "blocks", "decades"),
    [
        (10, 2, 8),
        pytest.param(60, 3, 0, marks=pytest.mark.slow),
        pytest.param(60, 3, 16, marks=pytest.mark.slow),
        pytest.param(10, 12, 3, marks=pytest.mark.slow),
    ],
)
def test_volumes_against_exact_ones(rng, tables, blocks, decades):
    scores = []
    for seed in range(tables):
        patterns, labels, bits = blocks_with_volume(rng, blocks, decades)
        found = duality.log_volume(patterns, labels, seed=seed)
        scores.append((found.bits - bits) / found.se)
    assert_standard_normal(scores)


def test_rounding_errors_in_place_of_most_zeros_change_no_volume(rng):
    for _ in range(4):
        patterns, labels, bits = blocks_with_volume(rng, 5, 0)
        turned = patterns @ np.linalg.svd(patterns[rng.permutation(len(patterns))], full_matrices=False)[2].T
        found = duality.log_volume(turned, labels)
        assert abs(found.bits - bits) < 4 * found.se


@pytest.mark.parametrize(
    ("tables", "blocks"), [(1, 4), *(pytest.param(3, blocks, marks=pytest.mark.slow) for blocks in (2, 6))]
)
def test_information_against_the_exact_one(rng, tables, blocks):
    for seed in range(tables):
        parts = [measurements(rng, 7, 3, 2) for _ in range(blocks)]
        exact = sum(duality.analyse(part).information for part in parts)
        found = duality.analyse(block_diag(*parts), list_domains=False, draws=30, seed=seed)
        assert found.status == "ok"
        assert abs(found.information - exact) < 4 * found.information_se


@pytest.mark.slow
def test_rare_codes_with_tiny_domains_count_in_full(rng):
    """Nearly all inputs give one of two codes. The others are so many that no sample repeats them."""
    patterns = rng.normal(size=(200, 20)) + 25
    inputs = rng.normal(size=(20_000, 20))
    codes = duality.encode(patterns, inputs)
    mixed = codes[np.ptp(codes, axis=1) > 0]
    share = len(mixed) / len(codes)
    bits = [-duality.log_volume(patterns, code, "propagation").bits for code in mixed[:60]]
    expected = share * np.mean(bits) - (1 - share) * math.log2((1 - share) / 2)
    error = share * math.hypot(np.std(bits) / 60**0.5, np.mean(bits) / len(mixed) ** 0.5)
    found = duality.analyse(patterns, list_domains=False, draws=40)
    assert share < 0.1
    assert abs(found.information - expected) < 4 * math.hypot(found.information_se, error) < expected / 2


def test_what_has_no_standard_error_has_a_status(rng, monkeypatch):
    patterns = rng.normal(size=(60, 30))
    labels = duality.encode(patterns, np.ones(30))
    monkeypatch.setattr(monte_carlo, "SPARE_STEPS", 2 - 30 * monte_carlo.STEPS_PER_DIMENSION)
    assert duality.log_volume(patterns, labels).status == "unconverged"
    assert duality.analyse(patterns, list_domains=False, draws=2).status == "unconverged"
    monkeypatch.setattr(volumes, "MAX_DEFAULT_SAMPLED_RANK", 29)
    found = duality.analyse(patterns, labels, list_domains=False, draws=2)
    assert found.information_method == found.volume_method == "propagation"
    assert [flag.status for flag in flags(found)] == [duality.log_volume(patterns, labels).status]
    assert found.status == "approximate"
    monkeypatch.setattr(volumes, "MAX_SAMPLED_RANK", 29)
    with pytest.raises(InputError, match="rank up to 29, not 30"):
        duality.log_volume(patterns, labels, "monte_carlo")


@pytest.mark.slow
def test_many_draws_of_random_patterns_resolve_no_bias(monkeypatch):
    """The same domains in three dimensions, with exact volumes and then as if there were none."""

    def measured():
        return ensembles.information("gaussian", 0.9, 0, 3, 10, draws=101, seed=1).information.item() * 3

    exact = measured()
    monkeypatch.setattr(volumes, "MAX_RANK", 0)
    assert abs(measured() - exact) < 4 * 0.2 / 101**0.5  # two populations err by about 0.2 bits


def test_the_error_of_the_critical_load_covers_a_coarse_grid():
    table = random_patterns.add_crossing(random_patterns.separability([10], [1, 2.5], draws=400, seed=1))
    assert 0.05 < abs(table.alpha_c - 2) < 2 * table.alpha_c_se
