"""The perceptron algorithm on a fixed set of examples."""

import numpy as np

from thermolearn.core.jit import jit


@jit
def train(rows: np.ndarray, couplings: np.ndarray, epochs: int) -> bool:
    """Pass through the signed patterns in order, adding each that is wrong, until none is."""
    for _ in range(epochs):
        clean = True
        for mu in range(rows.shape[0]):
            field = 0.0
            for j in range(couplings.size):
                field += rows[mu, j] * couplings[j]
            if field <= 0:
                clean = False
                for j in range(couplings.size):
                    couplings[j] += rows[mu, j]
        if clean:
            return True
    return False
