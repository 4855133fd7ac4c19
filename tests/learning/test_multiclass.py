"""The forces on many classes against the gradients of their losses, and the information against entropies."""

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import entropy

from thermolearn.learning import multiclass


@pytest.mark.parametrize(
    ("algorithm", "pool"), [("hebbian", np.mean), ("perceptron", np.max), ("softmax", logsumexp)]
)
def test_the_force_descends_the_loss(algorithm, pool):
    random = np.random.default_rng(0)
    fields, labels = 3 * random.normal(size=(2, 6, 4)), random.integers(4, size=6)

    def loss(y):
        return pool(y, axis=-1) - y[:, np.arange(6), labels]

    gradient = np.stack(
        [(loss(fields + step) - loss(fields - step)) / 2e-6 for step in 1e-6 * np.eye(4)], axis=-1
    )
    np.testing.assert_allclose(multiclass.force(algorithm, fields, labels), -gradient, atol=1e-8)


def test_softmax_takes_large_fields():
    assert multiclass.force("softmax", np.array([1e4, -1e4]), np.array(1)).tolist() == [-1, 1]


def test_the_information_is_the_entropies_of_the_margins_less_the_joint_one():
    counts = np.array([[[5, 1, 0], [2, 7, 0], [0, 3, 0]], 4 * np.eye(3), np.ones((3, 3))])
    expected = [entropy(c.sum(0)) + entropy(c.sum(1)) - entropy(c.ravel()) for c in counts]
    np.testing.assert_allclose(multiclass.confusion_information(counts), expected, atol=1e-14)
