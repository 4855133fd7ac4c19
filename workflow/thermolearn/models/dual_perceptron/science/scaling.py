"""Take the columns' units and the patterns' lengths out of a matrix, by exact powers of two."""

import numpy as np

_STEP = 8  # units are changed by factors of 2^8, so that columns of like size stay as they are
_STRAY = 12  # an entry this many bits below the fit, such as cos(π/2), says nothing about units
_MAX_FITS = 20  # each fit drops the entries that stray furthest; a few fits are enough as a rule
_RANK_CUTOFF = 1e-11  # the normal equations are singular, since a constant can move from columns to rows
_CLEAR_RANK = 1e-8  # a relative singular value above this is beyond all doubt of rounding
_BELOW_ALL_EXPONENTS = -10_000  # the largest exponent of a row of zeros


def rescaled(rows: np.ndarray, exponents: np.ndarray | int = 0) -> np.ndarray:
    """Each column times 2^exponent, and each row times the power of two that brings it to order 1."""
    mantissas, own = np.frexp(rows)
    own += exponents
    top = own.max(axis=-1, keepdims=True, where=rows != 0, initial=_BELOW_ALL_EXPONENTS)
    own -= top
    return np.ldexp(mantissas, own, out=mantissas)


def balanced(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Non-zero rows with column j divided by its unit 2^exponents[j], and those exponents.

    log₂|entry| is fitted by a term for its row plus one for its column (Curtis and Reid's scaling). What
    is left is the same however rows and columns were scaled, which no scaling by maxima achieves.
    """
    used = rows.any(axis=0)
    units = _log_units(rows)
    exponents = _STEP * np.round((units - units[used].mean()) * used / _STEP).astype(np.int32)
    scaled = rescaled(rows, -exponents)
    # If most zeros are rounding errors, the fit takes these for the entries, and its units hide real ones.
    if (
        exponents.any()
        and (rank := _rank(scaled)) < min(rows.shape)
        and rank < _rank(plain := rescaled(rows))
    ):
        return plain, np.zeros_like(exponents)
    return scaled, exponents


def _rank(rows: np.ndarray) -> int:
    return int(np.linalg.matrix_rank(rows, rtol=_CLEAR_RANK))


def _log_units(rows: np.ndarray) -> np.ndarray:
    """log₂ of each column's unit. The fit is repeated without the entries that lie far below it."""
    counted = rows != 0
    logs, units = np.log2(np.abs(rows), where=counted, out=np.zeros(rows.shape)), np.zeros(rows.shape[1])
    for _ in range(_MAX_FITS):
        terms = _column_terms(logs, counted)
        units += terms
        logs -= terms
        logs *= counted
        logs -= logs.sum(axis=1, keepdims=True) / counted.sum(axis=1, keepdims=True)
        logs *= counted
        if (lowest := logs.min()) > -_STRAY:
            break
        counted &= logs > min(lowest / 2, -_STRAY)
        logs *= counted
    return units


def _column_terms(logs: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """The columns' terms, by least squares over the counted entries. The other entries of `logs` are zero."""
    if counted.all():
        return logs.mean(axis=0) - logs.mean()
    shares = counted / counted.sum(axis=1, keepdims=True)
    normal = np.diag(counted.sum(axis=0)) - counted.T @ shares
    return np.linalg.lstsq(normal, logs.sum(axis=0) - logs.sum(axis=1) @ shares, rcond=_RANK_CUTOFF)[0]
