"""The dual pair (Sec. 2.1): the encoder A*, and its decoding, which is learning for A (Sec. 3.3)."""

import math

import numpy as np
from numpy.typing import ArrayLike

from thermolearn.core.errors import InputError
from thermolearn.core.threads import serial_blas
from thermolearn.models.dual_perceptron.parameters import DECODER
from thermolearn.models.dual_perceptron.science.geometry import (
    check_labels,
    check_patterns,
    constraints,
    in_span,
    real_array,
    unit,
)
from thermolearn.models.dual_perceptron.science.propagation import propagate
from thermolearn.models.dual_perceptron.science.scaling import rescaled
from thermolearn.models.dual_perceptron.science.separation import interior_point, max_margin

MAX_OPERATIONS = 2_000_000_000  # the perceptron algorithm gives up after these, which take a few seconds


@serial_blas()
def encode(patterns: ArrayLike, couplings: ArrayLike) -> np.ndarray:
    """σ^μ = ±1, eq. (2), for one vector J or a stack of them: shape (..., N) in, (..., p) out.

    Read as A, these are the classes of the patterns. Read as A*, they are the code of the input J.
    Equation numbers are those of Nadal & Parga (1994).

    Parameters
    ----------
    patterns : a (p, N) array
        One pattern ξ a row.
    couplings : a (..., N) array
        One vector J, or a stack of them.

    Returns
    -------
    numpy.ndarray
        The outputs ±1, of the shape (..., p).

    Examples
    --------
    >>> import thermolearn as tl
    >>> patterns = [[1, 0], [1, 1], [0, 1]]
    >>> tl.duality.encode(patterns, [2, -1]).tolist()
    [1, 1, -1]
    """
    patterns, couplings = check_patterns(patterns), real_array("couplings", couplings)
    if couplings.shape[-1:] != patterns.shape[1:]:
        raise InputError(
            f"couplings has the shape {couplings.shape}. Give {patterns.shape[1]} along its last axis."
        )
    return np.where(rescaled(couplings) @ rescaled(patterns).T > 0, 1, -1)


def decoded(rows: np.ndarray, decoder: str) -> np.ndarray:
    """A unit vector for the domain AJ > 0, which must exist except for Hebb's rule; NaN if none is found."""
    if decoder != "posterior_mean":  # the posterior mean does not depend on the patterns' lengths
        rows = rows / np.abs(rows).max()
    couplings: np.ndarray | None
    if decoder == "hebb":
        couplings = rows.sum(axis=0)
    elif decoder == "perceptron":
        # Imported here, so that Numba loads only if it is needed.
        from thermolearn.models.dual_perceptron.science.rosenblatt import train

        couplings = np.zeros(rows.shape[1])
        if not train(rows, couplings, MAX_OPERATIONS // (rows.size + 8 * len(rows))):
            couplings = None
    elif decoder == "max_margin":
        couplings = max_margin(rows)
    else:
        reduced, basis = in_span(rows)
        couplings = basis @ propagate(reduced, with_pairs=False).mean
    if couplings is None or not couplings.any():
        return np.full(rows.shape[1], math.nan)
    return unit(couplings)


@serial_blas()
def decode(patterns: ArrayLike, labels: ArrayLike, decoder: str = "posterior_mean") -> np.ndarray:
    """The unit vector J that `decoder` reads from a code σ; NaN if the decoder does not converge.

    Parameters
    ----------
    patterns : a (p, N) array
        One pattern ξ a row.
    labels : p values of ±1, or of 0 and 1
        The output σ of each pattern.
    decoder : hebb, perceptron, max_margin or posterior_mean
        "hebb" sums the signed patterns, and takes any labels. The others need separable ones.
        The posterior mean is found by expectation propagation.

    Returns
    -------
    numpy.ndarray
        J, of length N.

    Examples
    --------
    >>> import thermolearn as tl
    >>> patterns = [[1, 0], [1, 1], [0, 1]]
    >>> tl.duality.decode(patterns, [1, 1, -1], "max_margin").round(3)
    array([ 0.894, -0.447])
    """
    patterns, decoder = check_patterns(patterns), DECODER.check(decoder)
    labels = check_labels(labels, len(patterns))
    if not patterns.any():
        raise InputError("patterns are all zero, so there is nothing to decode.")
    rows = patterns * labels[:, None] if decoder == "hebb" else constraints(patterns, labels)
    if rows is None or (decoder != "hebb" and interior_point(rows) is None):
        raise InputError(f"labels are not separable, so {decoder!r} has no solution. Use decoder='hebb'.")
    return decoded(rows, decoder)
