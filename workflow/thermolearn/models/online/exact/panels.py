"""One panel of the Gauss–Legendre quadrature of `quadrature.py`, in loops that use the vector units.

A panel is given by its start and its length in w, which is negative for a panel on the side w < 0. Its values
at the nodes are kept in the model's record, and its sums are in the unit exp(`model.log_unit`).
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial import legendre

from thermolearn.core import special
from thermolearn.core.jit import inner
from thermolearn.learning.compiled import modulation
from thermolearn.models.online.exact.kicks import (
    NO_WEIGHT,
    ROOT_2PI,
    Cumulants,
    Sample,
    label_exponents,
    label_moments,
)
from thermolearn.models.online.exact.model import NODES

_ROOTS, _WEIGHTS = legendre.leggauss(NODES)
_SHARES = (1 + _ROOTS) / 2
# Times the weighted values at the nodes, these give a panel's two highest Legendre coefficients.
_SECOND_HIGHEST, _HIGHEST = np.array((NODES - 1) * legendre.legvander(_ROOTS, NODES - 1).T[-2:], order="C")
_PANEL_WORK = 2  # the units of work that a panel takes
_RESCALE_AFTER = 30.0  # the sums' unit is raised once an exponent exceeds it by this much
_SEARCH_GROWTH, _MAX_SEARCHES = 6.0, 8  # a density that still rises after these has no peak
_RESOLVED = 1.0  # a peak is found once a neighbouring node is within this many e-folds of it


class Integrand(NamedTuple):
    """The tilted density of `kicks.py`. `constants` are those of a formula's F."""

    sample: Sample
    model: Any
    constants: np.ndarray
    nu: float
    c: float
    along: float
    across: float


@inner
def force(integrand: Integrand, w: float) -> float:
    """νF. The address 0 is the Perceptron, which is integrated over its mistakes only."""
    address, width = integrand.model.address, integrand.sample.width
    return integrand.nu * (
        modulation(address, integrand.constants, width * w, width * width) if address else 1.0
    )


@inner
def height(model: Any, node: int) -> float:
    """The logarithm of the weighted density, to within a factor that changes slowly."""
    return model.whole[node] if model.whole[node] > model.tail[node] else model.tail[node]


@inner
def fill(integrand: Integrand, start: float, length: float) -> int:
    """Fill in the force at each node, and go on with `weigh`."""
    for j in range(NODES):
        integrand.model.f[j] = force(integrand, start + length * _SHARES[j])
    return weigh(integrand, start, length)


@inner
def weigh(integrand: Integrand, start: float, length: float) -> int:
    """Fill in the two exponents of `label_moments` at each node, and return the highest node.

    If that is far above the sums' unit, the unit is raised.
    """
    (_, rho, sine, flip, noise), model, _, _, c, along, across = integrand
    model.work += _PANEL_WORK
    spread = 1 / math.sqrt(sine * sine + noise * noise)
    for j in range(NODES):
        w, f = start + length * _SHARES[j], model.f[j]
        whole, tail = label_exponents(across * f, rho * w, sine, spread, flip, noise)
        shared = f * (c * f + along * w) - w * w / 2
        model.whole[j], model.tail[j] = shared + whole, shared + tail
    top, highest = 0, NO_WEIGHT
    for j in range(NODES):
        here = height(model, j)
        if math.isnan(here):
            return j
        if here > highest:
            top, highest = j, here
    if highest > model.log_unit + _RESCALE_AFTER:
        for i in range(model.sums.size):
            model.sums[i] *= math.exp(model.log_unit - highest)
        model.log_unit = highest
    return top


@inner
def around_peak(integrand: Integrand, start: float, length: float) -> tuple[float, float]:
    """A panel around the peak towards which this panel rises. Its start is NaN if there is no peak.

    The panel grows until it holds the peak, and then shrinks to the neighbours of its highest node.
    """
    model, is_bracketed = integrand.model, False
    for _ in range(_MAX_SEARCHES):
        top = fill(integrand, start, length)
        if top == NODES - 1 and not is_bracketed:
            length *= _SEARCH_GROWTH
            continue
        before, after, is_bracketed = max(top - 1, 0), min(top + 1, NODES - 1), True
        start, length = start + length * _SHARES[before], length * (_SHARES[after] - _SHARES[before])
        if height(model, top) - max(height(model, before), height(model, after)) < _RESOLVED:
            break
    return start if is_bracketed else math.nan, length


@inner(fastmath={"contract", "reassoc"})  # so that its sums are vectorised
def integrate(integrand: Integrand, start: float, length: float) -> tuple[Cumulants, float]:
    """A filled panel's part of the average and its derivatives, and the size of its highest coefficients."""
    (_, rho, sine, flip, noise), model, across = integrand.sample, integrand.model, integrand.across
    spread = 1 / math.sqrt(sine * sine + noise * noise)
    M = ff = fw = fh = ff_ff = ff_fw = ff_fh = fw_fw = fw_fh = fh_fh = 0.0  # h is η
    second_highest, highest, log_unit = 0.0, 0.0, model.log_unit
    for j in range(NODES):
        w, f, weight = start + length * _SHARES[j], model.f[j], _WEIGHTS[j] * (abs(length) / (2 * ROOT_2PI))
        whole, tail = (
            weight * special.exp(model.whole[j] - log_unit),
            weight * special.exp(model.tail[j] - log_unit),
        )
        of_1, of_h, of_hh = label_moments(across * f, rho * w, sine, spread, flip, noise, whole, tail)
        M += of_1
        ff += of_1 * f * f
        fw += of_1 * f * w
        fh += of_h * f
        ff_ff += of_1 * f * f * f * f
        ff_fw += of_1 * f * f * f * w
        ff_fh += of_h * f * f * f
        fw_fw += of_1 * f * f * w * w
        fw_fh += of_h * f * f * w
        fh_fh += of_hh * f * f
        second_highest += of_1 * _SECOND_HIGHEST[j]
        highest += of_1 * _HIGHEST[j]
    # Turn the axes back, from w and η to y and ξ.
    moments = Cumulants(
        M,
        ff,
        sine * fw - rho * fh,
        rho * fw + sine * fh,
        ff_ff,
        sine * ff_fw - rho * ff_fh,
        rho * ff_fw + sine * ff_fh,
        sine * sine * fw_fw - 2 * rho * sine * fw_fh + rho * rho * fh_fh,
        rho * sine * (fw_fw - fh_fh) + (sine * sine - rho * rho) * fw_fh,
        rho * rho * fw_fw + 2 * rho * sine * fw_fh + sine * sine * fh_fh,
    )
    return moments, abs(second_highest) + abs(highest)
