"""The hand-written generator: its bits against NumPy's, and the law of its normals."""

import math

import numpy as np
import pytest
from scipy import stats

from thermolearn.core import generator
from thermolearn.core.generator import GENERATORS, NORMALS_AT_ONCE


def stream(seed=0):
    return generator.seeded(np.random.SeedSequence(seed))


def normals(count, seed=0):
    out = np.empty(count, np.float32)
    generator.fill_normals(stream(seed), out)
    return out.astype(float)


def test_each_generator_is_numpys_sfc64():
    ours = stream(5)
    start = ours["state"].copy()
    bits = np.empty((100, GENERATORS), np.uint64)
    generator.fill_bits(ours, bits.view(np.uint32).ravel())
    theirs = np.random.SFC64(np.random.SeedSequence(5))
    assert (theirs.state["state"]["state"] == start[:, 0]).all()
    for column in range(GENERATORS):
        theirs.state = theirs.state | {"state": {"state": start[:, column]}}
        assert (theirs.random_raw(100) == bits[:, column]).all()


def test_the_polynomials_are_box_muller_out_to_the_largest_radius():
    words = np.random.default_rng(0).integers(2**32, size=(200, 2, NORMALS_AT_ONCE // 2), dtype=np.uint32)
    words[0, 0, :32] = 2 ** np.arange(32) - 1  # every exponent, and both ends
    words[1, 1, :4] = 0, 2**31 - 1, 2**31, 2**32 - 1
    u = (np.float32(words[:, 0] & 0x7FFFFFFF) + np.float32(0.5)).astype(float) / 2**31
    radius = np.sqrt(-2 * np.log(u)) * np.where(words[:, 0] >> 31, -1, 1)
    angle = words[:, 1].view(np.int32) * (np.pi / 2**32)
    generator.box_muller(words.ravel())
    ours = words.view(np.float32)
    assert np.abs(radius).max() == pytest.approx(6.66, abs=0.005)
    assert (np.abs(ours[:, 0] - radius * np.cos(angle)) <= 5e-7 * np.abs(radius)).all()
    assert (np.abs(ours[:, 1] - radius * np.sin(angle)) <= 5e-7 * np.abs(radius)).all()


def test_moments_and_distribution():
    x = normals(2**22)
    power = np.ones_like(x)
    for order in range(1, 9):
        power *= x
        mean = stats.norm.moment(order)
        variance = stats.norm.moment(2 * order) - mean**2
        assert abs(power.mean() - mean) < 4 * math.sqrt(variance / x.size), order
    counts = np.bincount((stats.norm.cdf(x) * 1000).astype(int))
    assert stats.chisquare(counts).pvalue > 1e-4


def test_both_tails():
    source, x, rounds = stream(1), np.empty(2**20, np.float32), 200
    far = []
    for _ in range(rounds):
        generator.fill_normals(source, x)
        far.append(x[np.abs(x) > 3])
    far = np.concatenate(far)
    for edge in 3, 3.5, 4, 4.5, 5:
        expected = rounds * x.size * stats.norm.sf(edge)
        for count in (far > edge).sum(), (far < -edge).sum():
            assert abs(count - expected) < 4 * math.sqrt(expected), edge


def assert_uncorrelated(rows):
    """Values and squares: the two normals of a pair share a radius, which only squares would show."""
    for values in rows, rows**2:
        scores = np.corrcoef(values)[np.triu_indices(len(rows), 1)] * math.sqrt(rows.shape[1])
        assert np.abs(scores).max() < stats.norm.isf(1e-3 / scores.size)
        assert abs(scores.var() - 1) < 4 * math.sqrt(2 / scores.size)


def test_generators_and_successive_draws_are_independent():
    assert_uncorrelated(normals(2**22).reshape(-1, 2 * NORMALS_AT_ONCE).T)


def test_runs_are_independent_from_their_first_number():
    runs = np.array([normals(1024, seed) for seed in range(1024)])
    assert_uncorrelated(runs[:40])
    assert_uncorrelated(runs.T[:40])


def test_single_normals_follow_on_across_refills():
    source = stream(2)
    singles = [generator.normal(source) for _ in range(1024)]
    assert sorted(singles) == sorted(normals(1024, 2))


@pytest.mark.parametrize("degrees", [1, 2, 3, 9, 10_000_000])
def test_chi_square(degrees):
    source = stream(degrees)
    sample = [generator.chi_square(source, degrees) for _ in range(20_000)]
    assert stats.kstest(sample, stats.chi2(degrees).cdf).pvalue > 1e-4
