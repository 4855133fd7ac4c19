"""Stored information and the domains of filters, against plainer routes and independent values."""

import itertools
import math

import numpy as np

from thermolearn import duality
from thermolearn.models.dual_perceptron.science import filters, storage


def test_each_labelling_gets_the_first_domain_of_fewest_errors(rng):
    outputs = rng.permutation(duality.domains(rng.normal(size=(8, 3))))
    labellings = np.array(list(itertools.product([-1, 1], repeat=8)))[:, ::-1]
    distances = (labellings[:, None] != outputs).sum(axis=2)
    np.testing.assert_array_equal(
        storage.nearest_domains(outputs), [distances.min(axis=1), distances.argmin(axis=1)]
    )


def test_stored_information_below_and_above_the_critical_load():
    table = storage.information([3, 4], [1, 3], draws=8, seed=0)
    np.testing.assert_allclose(table.stored.sel(alpha=1), 1)
    shares = (table[["stored", "recalled"]] / table.capacity).sel(alpha=3).to_array()
    np.testing.assert_allclose(shares, [[0.967, 0.965], [0.614, 0.652]], atol=0.015)


def test_the_domains_of_two_filters():
    table = filters.counts(["generic", "symmetric", "local"], [4, 6], 2, draws=2, seed=0)
    assert table.most.sel(n=6).values.tolist() == [2048, 2000, 1520]
    assert (
        table.fewest.sel(n=4, filter="local")
        == round((2 + math.sqrt(2)) ** 4 + (2 - math.sqrt(2)) ** 4) - 2**4
    )
