"""The least total cost with which any learner reaches an error, from αN samples in the time τ, as N → ∞:

    ΔS + ΔQ ≥ −½ ln(1 − r) + r/(kτ),    r = cos²(πε)/q_B(α).

q_B is the Bayes student's squared overlap with a Gaussian teacher. The first term is the least that the
weights must know of the samples, and the second the least dissipation of moving there in the time τ.
docs/bridge.md has the argument, which is this project's own.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import xarray as xr

from thermolearn.core.parameter import Parameter
from thermolearn.core.signature import Numbers, takes
from thermolearn.core.sweep import Variable, sweep
from thermolearn.learning.information import error_of_signal
from thermolearn.learning.parameters import K
from thermolearn.learning.teacher import FIELD_NOISE, FLIP, LABEL_NOISE
from thermolearn.models.batch import parameters as batch
from thermolearn.models.dual_perceptron.science.replica import bayes_odds

ERROR = Parameter(
    "error",
    "generalisation error",
    high=1,
    symbol=r"$\epsilon$",
    description="The generalisation error to be reached, against the clean teacher.",
)
ALPHA = replace(batch.ALPHA, long_name="samples per weight", above=False)
DURATION = Parameter("duration", "time allowed", high=math.inf, short_name="duration", symbol=r"$\tau$")
VARIABLES = {
    "cost": Variable("least entropy change plus total heat, per weight", "nat"),
    "least_error": Variable("error of the Bayes student, below which the cost is infinite"),
}
OUTPUTS = (*VARIABLES, "least_cost", "error", "duration", "flip", "point")

_PLANE_FLIPS = (0, 0.1)  # a clean teacher and a noisy one
_PLANE_LOADS, _PLANE_ERRORS = 50, 100
# The values of r along a curve. They crowd towards 1, where the cost diverges, and towards 0.
_CURVE = np.r_[np.linspace(0, 1, 40)[1:-1] ** 2, 1 - np.geomspace(0.04, 1e-8, 20)]

_odds = lru_cache(maxsize=4096)(bayes_odds)


@takes(ERROR, ALPHA, DURATION, K, *LABEL_NOISE, gives=VARIABLES)
def least_cost(
    error: Numbers,
    alpha: Numbers,
    duration: Numbers = math.inf,
    k: Numbers = 1,
    flip: Numbers = 0,
    field_noise: Numbers = 0,
) -> xr.Dataset:
    """The least cost ΔS + ΔQ at which any learner reaches `error`, from alpha·N samples within `duration`.

    The heat is the total one. The bound is for N → ∞, a Gaussian teacher, white inputs and weights that start
    in equilibrium, at any temperature. It is infinite where the samples do not suffice. It is this project's
    own result, and is not peer reviewed. Sequences become dimensions.

    Examples
    --------
    >>> import thermolearn as tl
    >>> tl.least_cost(error=[0.3, 0.2, 0.1], alpha=2).cost.values.round(3)
    array([0.322, 1.145,   inf])
    """
    given = {ERROR: error, ALPHA: alpha, DURATION: duration, K: k, FLIP: flip, FIELD_NOISE: field_noise}
    return sweep(_cell, given, VARIABLES)


def _cell(error: float, alpha: float, duration: float, k: float, **noise: float) -> dict[str, float]:
    odds = _odds(alpha, **noise)
    return {"cost": bound(error, odds, k * duration), "least_error": float(error_of_signal(math.sqrt(odds)))}


def bound(error: float, odds: float, time: float) -> float:
    """The bound, given q_B/(1 − q_B) and kτ. Its form keeps the digits of both r and 1 − r."""
    along, across = math.sin(math.pi * (0.5 - error)) ** 2, math.sin(math.pi * error) ** 2
    if along == 0:  # the start has this error already
        return 0.0
    if across * odds <= along or time == 0:
        return math.inf
    r = along + along / odds
    return -(math.log1p(-r) if r < 0.5 else math.log((across * odds - along) / odds)) / 2 + r / time


def plane(lowest: float, highest: float) -> xr.Dataset:
    """The bound for unlimited time over load and error. The loads reach a little beyond those given."""
    loads = np.geomspace(lowest / 2, min(2 * highest, ALPHA.high), _PLANE_LOADS)
    errors = (np.arange(_PLANE_ERRORS) + 0.5) / (2 * _PLANE_ERRORS)
    table = least_cost(errors, loads, flip=_PLANE_FLIPS).rename(cost="least_cost").drop_vars("k")
    return table.assign(least_error=table.least_error.isel(error=0, drop=True))


def curves(alpha: Sequence[float], k: float, duration: float) -> xr.Dataset:
    """The bound against the error at each load: for a tenth of the duration, for all of it, and unlimited."""

    def cell(alpha: float, duration: float) -> dict[str, np.ndarray]:
        odds = _odds(alpha)
        errors = error_of_signal(np.sqrt(_CURVE * odds / (1 + (1 - _CURVE) * odds)))
        return {"error": errors, "least_cost": np.array([bound(one, odds, k * duration) for one in errors])}

    variables = {
        "error": Variable(ERROR.long_name, dims=("point",)),
        "least_cost": replace(VARIABLES["cost"], dims=("point",)),
    }
    return sweep(cell, {ALPHA: alpha, DURATION: [duration / 10, duration, math.inf]}, variables)
