"""The perceptron algorithm on a fixed set of examples."""

import numpy as np

from thermolearn.core.jit import jit


@jit
def train(rows: np.ndarray, couplings: np.ndarray, epochs: int) -> bool:
    """Add each misclassified signed pattern in turn, until none is; False if one stays."""
    for _ in range(epochs):
        all_correct = True
        for mu in range(rows.shape[0]):
            field = 0.0
            for j in range(couplings.size):
                field += rows[mu, j] * couplings[j]
            if field <= 0:
                all_correct = False
                for j in range(couplings.size):
                    couplings[j] += rows[mu, j]
        if all_correct:
            return True
    return False
