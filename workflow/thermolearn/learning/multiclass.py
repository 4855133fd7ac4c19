"""Learning of C classes by one student a class: the algorithms' forces, and the information in a prediction.

Student c answers an input ξ with the field y_c = w_c·ξ/√N, and the class with the largest field is predicted.
An input pushes w_c along ξ with the force δ_c = onehot(label)_c − p_c. The algorithms differ in p alone.
"""

import numpy as np
from numpy.typing import ArrayLike

ALGORITHMS = ("hebbian", "perceptron", "softmax")


def one_hot(labels: np.ndarray, classes: int) -> np.ndarray:
    """A last axis of length `classes`, with 1 at each label and 0 elsewhere."""
    return (labels[..., None] == np.arange(classes)).astype(float)


def prediction_weights(algorithm: str, fields: np.ndarray) -> np.ndarray:
    """p, with the classes along the last axis: uniform, 1 at the largest field, or the fields' softmax."""
    classes = fields.shape[-1]
    if algorithm == "hebbian":
        return np.full(fields.shape, 1 / classes)
    if algorithm == "perceptron":
        return one_hot(fields.argmax(axis=-1), classes)
    if algorithm == "softmax":
        weights = np.exp(fields - fields.max(axis=-1, keepdims=True))
        return weights / weights.sum(axis=-1, keepdims=True)
    raise ValueError(f"algorithm must be one of {', '.join(ALGORITHMS)}, not {algorithm!r}")


def force(algorithm: str, fields: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """δ = onehot(label) − p, which sums to zero over the classes.

    `fields` has the classes along its last axis. `labels` count from 0, and broadcast against its other axes.
    """
    return one_hot(labels, fields.shape[-1]) - prediction_weights(algorithm, fields)


def confusion_information(counts: ArrayLike) -> np.ndarray:
    """The mutual information of label and prediction in nats, from joint counts along the last two axes."""
    joint = np.asarray(counts, float)
    joint = joint / joint.sum(axis=(-2, -1), keepdims=True)
    independent = joint.sum(axis=-1, keepdims=True) * joint.sum(axis=-2, keepdims=True)
    ratio = np.divide(joint, independent, out=np.ones_like(joint), where=joint > 0)
    return np.sum(joint * np.log(ratio), axis=(-2, -1))
