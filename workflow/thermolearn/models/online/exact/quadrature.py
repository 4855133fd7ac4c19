"""The cumulants of `kicks.py` for the Perceptron and formulas, by adaptive Gauss–Legendre quadrature in w.

Panels march outwards from w = 0, halving and doubling, and end on F's knots. The tilt can carry the weighted
density far away, so they go on until it has died out. Where it rises steeply, its peak is sought and weighed
first, so that the way there need not be resolved. For the differences of H, the panels and their forces are
used again at the same z, unless F reads Q.
"""

import math

import numpy as np
from numba import types

from thermolearn.core.jit import inner, jit
from thermolearn.core.linking import linked_later
from thermolearn.learning.knots import knots_at
from thermolearn.models.online.exact import panels
from thermolearn.models.online.exact.kicks import (
    NO_WEIGHT,
    Cumulants,
    Sample,
    divergent,
    from_moments,
    kick,
    share_correct,
)
from thermolearn.models.online.exact.model import MAX_PANELS, MODEL_SIZE, NODES, model_in
from thermolearn.models.online.exact.panels import Integrand, height

# The derivatives of H are differences, and need K to about 1e-13. Gauss's rule is exact to twice the degree
# of a panel's highest coefficients, its roughness, and for a Gaussian errs by a millionth of their square.
_MAX_SQUARE_ROUGHNESS = 1e-7
_VERY_ROUGH = 1e-2  # with this share of a panel's integral as its roughness, half its length would fail too
# A panel's height times its length, as a share of the sum. A Gaussian's tail holds a hundredth of that.
_NEGLIGIBLE = 1e-11
_LOG_INVISIBLE = math.log(1e-14)  # of a kept panel's share of the sum, below which it is not used again
RANGE = 12.0  # a formula is looked at for at least this many standard deviations, since F may set in late
_FARTHEST = 1e4  # for a force that grows with w, and so always promises a peak further out
_KNOTS_WORK = 150  # the units of work that it takes to find the knots
_FIRST_PANEL = 7.5  # in units of the density's narrowest scale; as a rule it holds all that counts
_BESIDE_ZERO = 1e-9  # the w at which F is read for that scale
_PAST_KNOT = 1 + 1e-12  # a panel that starts on a knot does not end there
_STEEP_RISE = 20.0  # in e-folds over a rough panel; resolving more would cost more than seeking the peak
_APPROACH = 0.75  # the share of the way to a peak that one panel may cover, so that its nodes see the peak


@kick
def cumulants(data: np.ndarray, sample: Sample, nu: float, c: float, a: float, b: float) -> Cumulants:
    """The address 0 is the Perceptron, which rests for w > 0. Any other is a formula's F."""
    model, constants, (width, rho, sine, _, _) = model_in(data), data[MODEL_SIZE:], sample
    model.work = 0
    if model.reads_Q and model.knots_Q != width * width:
        model.knots_Q, model.work = width * width, _KNOTS_WORK
        model.knot_count = _knots_into((model.knots[:], model.address, constants, width * width))
    is_formula, sums = model.address != 0, model.sums
    model.log_unit = NO_WEIGHT if is_formula else 0.0
    for i in range(sums.size):
        sums[i] = share_correct(sample) if i == 0 and not is_formula else 0.0
    integrand = Integrand(sample, model, constants, nu, c, a * sine + b * rho, b * sine - a * rho)
    if model.is_nearby and not model.reads_Q:
        _add_kept_panels(integrand)
    else:
        model.kept_count = 0
        for half in range(2 if is_formula else 1):
            if not _add_side(integrand, 2.0 * half - 1):
                return divergent()
        model.kept_log_sum = model.log_unit + math.log(sums[0])
    total = Cumulants(
        sums[0], sums[1], sums[2], sums[3], sums[4], sums[5], sums[6], sums[7], sums[8], sums[9]
    )
    return from_moments(model.log_unit, total)


@inner
def _add_side(integrand: Integrand, side: float) -> bool:
    """Add the integral over the w of this sign to the model's sums. Returns whether it converges."""
    model, width, sums = integrand.model, integrand.sample.width, integrand.model.sums
    start, step = 0.0, _first_length(integrand, side)
    peak, peak_panel, log_peak_mass = 0.0, 0.0, NO_WEIGHT  # once found: its |w|, a fitting length, its mass
    for _ in range(MAX_PANELS):
        end = start + (min(step, max(_APPROACH * (peak - start), peak_panel)) if start < peak else step)
        for i in range(model.knot_count):
            if start * _PAST_KNOT * width < side * model.knots[i] < end * width:
                end = side * model.knots[i] / width
        length = end - start
        highest = height(model, panels.fill(integrand, side * start, side * length))
        mass = sums[0] + (math.exp(log_peak_mass - model.log_unit) if peak else 0.0)
        if not math.exp(highest - model.log_unit) * length < _NEGLIGIBLE * mass:
            panel, roughness = panels.integrate(integrand, side * start, side * length)
            if not math.isfinite(panel.cc + panel.aa + panel.bb):
                return False
            mass += panel.K
            if (roughness / panel.K) * (roughness / mass) > _MAX_SQUARE_ROUGHNESS:
                step = length / (4 if roughness > _VERY_ROUGH * panel.K else 2)
                if end > peak + peak_panel and height(model, NODES - 1) - height(model, 0) > _STEEP_RISE:
                    left, length = panels.around_peak(integrand, side * start, side * length)
                    if math.isnan(left):
                        return False
                    panels.fill(integrand, left, length)
                    log_peak_mass = math.log(panels.integrate(integrand, left, length)[0].K) + model.log_unit
                    peak, peak_panel = abs(left + length / 2), _FIRST_PANEL * abs(length) / 2
                continue
            for i in range(sums.size):
                sums[i] += panel[i]
            _keep_panel(integrand, side * start, side * length, panel.K)
        last = height(model, NODES - 1)
        is_falling = last <= height(model, NODES - 2) and end > max(peak, _reach(integrand, side))
        if is_falling and math.exp(last - model.log_unit) * length < _NEGLIGIBLE * mass:
            return True
        step = peak_panel if start < peak <= end else max(step, min(2 * length, end))
        start = end
    return False


@inner
def _keep_panel(integrand: Integrand, start: float, length: float, part: float) -> None:
    model, width = integrand.model, integrand.sample.width
    i, model.kept_count = model.kept_count, model.kept_count + 1
    model.kept_start[i], model.kept_length[i] = start * width, length * width
    model.kept_log_part[i] = model.log_unit + math.log(part)
    for j in range(NODES):
        model.kept_f[i, j] = model.f[j]


@inner
def _add_kept_panels(integrand: Integrand) -> None:
    model, width = integrand.model, integrand.sample.width
    for i in range(model.kept_count):
        if model.kept_log_part[i] > model.kept_log_sum + _LOG_INVISIBLE:
            start, length = model.kept_start[i] / width, model.kept_length[i] / width
            for j in range(NODES):
                model.f[j] = model.kept_f[i, j]
            panels.weigh(integrand, start, length)
            panel, _ = panels.integrate(integrand, start, length)
            for j in range(model.sums.size):
                model.sums[j] += panel[j]


@inner
def _reach(integrand: Integrand, side: float) -> float:
    """How far a formula's density may peak again, if its force stays as at the panel's end."""
    if not integrand.model.address:
        return 0.0
    f = integrand.model.f[NODES - 1]
    return max(RANGE, min(side * integrand.along * f + abs(integrand.across * f), _FARTHEST))


@inner
def _first_length(integrand: Integrand, side: float) -> float:
    """It follows the narrowest of the Gaussian, the teacher's boundary and the tilt, with room to shift."""
    _, _, sine, _, noise = integrand.sample
    tilt = side * integrand.along * panels.force(integrand, side * _BESIDE_ZERO)
    scale = 1 / max(max(1.0, 1 / math.sqrt(sine * sine + noise * noise)), abs(tilt) / 4)
    return scale * (_FIRST_PANEL + min(max(tilt, 0.0), 1.0))


@jit(no_cpython_wrapper=True)
def _find_knots_into(room: np.ndarray, address: int, constants: np.ndarray, Q: float) -> int:
    """For an F that reads Q, whose knots move. Returns their number."""
    knots = knots_at(address, constants, Q, RANGE)
    for i in range(knots.size):
        room[i] = knots[i]
    return knots.size


_array = types.float64[::1]
_knots_into, link_knots = linked_later(
    _find_knots_into, types.int64(_array, types.int64, _array, types.float64)
)
