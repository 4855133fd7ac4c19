import numpy as np
import xarray as xr
from scipy import stats

from thermolearn.core.statistics import estimate_mean, share_error


def test_arrays_and_data_arrays_agree_with_scipy_and_skip_nothing():
    samples = np.random.default_rng(0).normal(size=(3, 7))
    samples[0, 2] = np.nan
    expected = samples.sum(axis=1) / 7, stats.sem(samples, axis=1) * 7**0.5, stats.sem(samples, axis=1)
    np.testing.assert_allclose(estimate_mean(samples, 1), expected)
    np.testing.assert_allclose(estimate_mean(xr.DataArray(samples, dims=("t", "run")), "run"), expected)


def test_one_sample_has_a_mean_and_no_error():
    np.testing.assert_array_equal(estimate_mean(np.array([2.0])), [2, np.nan, np.nan])


def test_the_error_of_a_share_covers_also_the_rare_ones():
    hits = np.arange(101)
    errors = np.array([share_error(k, 100) for k in hits])
    for share in (1e-6, 0.01, 0.05, 0.5, 0.99):
        assert stats.binom.pmf(hits, 100, share) @ (abs(hits / 100 - share) < 3 * errors) > 0.99
    np.testing.assert_allclose(errors[50], 0.05, rtol=0.02)
