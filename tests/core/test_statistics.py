import numpy as np
import xarray as xr
from scipy import stats

from thermolearn.core.statistics import estimate_mean


def test_arrays_and_data_arrays_agree_with_scipy_and_skip_nothing():
    samples = np.random.default_rng(0).normal(size=(3, 7))
    samples[0, 2] = np.nan
    expected = samples.sum(axis=1) / 7, stats.sem(samples, axis=1) * 7**0.5, stats.sem(samples, axis=1)
    np.testing.assert_allclose(estimate_mean(samples, 1), expected)
    np.testing.assert_allclose(estimate_mean(xr.DataArray(samples, dims=("t", "run")), "run"), expected)


def test_one_sample_has_a_mean_and_no_error():
    np.testing.assert_array_equal(estimate_mean(np.array([2.0])), [2, np.nan, np.nan])
