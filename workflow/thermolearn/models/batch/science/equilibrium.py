"""The Gibbs state in which batch learning ends, for N → ∞, from the replica-symmetric saddle point.

If F = −ℓ′(z), the force (85) is the gradient of k·|w|²/2 + β·Σ ℓ(z_μ), with β = ν/α. Two students with the
same samples have the overlap q, and Δ = Q − q. A sample's cavity field has the mean m = √q·t, with t standard
normal, and `cavity.py` gives the mean force g(m) on it. Given t, the teacher's field has the mean R·t/√q and
the variance V = 1 − R²/q + (field noise)². With a = R/√(qV) and the flip probability f, the saddle point is

    1/Δ = k − α⟨p·g′⟩,    q − R² = αΔ²⟨p·g²⟩,    R = 2αΔ(1 − 2f)⟨g·φ(at)⟩/√V,    p = 2f + 2(1 − 2f)·Φ(at).

It is found by iteration from the untrained student, and then by Powell's hybrid method. A result counts only
if a finer quadrature confirms it. The temperature is 1 here; another one divides k and ν.
"""

import contextlib
import itertools
import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.optimize import root
from scipy.special import ndtr

from thermolearn.learning import statuses
from thermolearn.learning.efficiency import efficiency
from thermolearn.learning.gaussian import mutual_information
from thermolearn.learning.information import error_of_signal, information_of_signal
from thermolearn.learning.statuses import SolverError
from thermolearn.models.batch.science.cavity import Resolution, StoredField, gauss_rule, peak_switches
from thermolearn.models.batch.science.loss import Loss

_RESOLUTIONS = (
    Resolution(9, 14, 6.8),
    Resolution(12, 20, 7.8),
    Resolution(20, 32, 8.6),
    Resolution(36, 64, 9),
)
_ACCURACY = 2e-6  # two resolutions must agree to this share of each value; the finer one is then given
_UNSTABLE_ACCURACY = 1e-2  # this is enough where replica symmetry fails, and the theory is an approximation
_ROUNDING = 1e-15  # this difference is accepted too, since a value that is 0 by symmetry has no digits
# Two values have their own accepted difference. The cost divides the efficiencies, so it must keep its digits
# however small it is. The training error can lie in the tail beyond a resolution's reach.
_NEGLIGIBLE = {"cost": 0.0, "training_error": 1e-9}
_ROOT_TOLERANCE = 1e-8  # of the unknowns, which are logarithms; well below the accuracy
_DIFFERENCE_STEP = 1e-5  # for the Jacobian; well above the error of the quadrature
_CLOSE = 0.3  # the iteration hands over to the root finder once its steps are this short
_ITERATIONS, _ATTEMPTS, _ROOT_EVALUATIONS = 25, 6, 60
_MOST_GROWTH = 4  # of Δ in one iteration, in which a concave loss can make the stiffness negative
_LEAST_SPREAD = 1e-16  # (q − R²)/Δ is kept above this, since it vanishes if nothing is learnt
_WIDEST_PANEL = 3.5  # in t; the nodes of the coarsest resolution then give a Gaussian to 1e-8
_NARROWEST_PANEL = 1e-14  # a narrower one would vanish in the rounding of t
_DISTINCT = 1e-3  # two solutions differ if one of their unknowns does by this much
_TRAINED_LENGTH = 10  # the search for a second solution starts along the teacher, at this multiple of √Q
# It ends early if within so many iterations it is back where the first solution's linear equations hold to
# this share.
_ITERATIONS_BACK, _LINEAR = 6, 0.2


@dataclass(frozen=True)
class Model:
    loss: Loss
    k: float
    nu: float
    alpha: float
    flip: float
    field_noise: float


def equilibrium(model: Model) -> dict[str, Any]:
    """The long-time values of a quench, with their status. Raises SolverError if there are none."""
    with np.errstate(all="ignore"):
        untrained = _unknowns(1 / model.k, 0.0, 0.0)
        x, jacobian = _solve(model, Averages(model, untrained, _RESOLUTIONS[0]).updated(), _RESOLUTIONS[0])
        first_found, initial_loss = (x, jacobian), model.loss.gaussian_mean(1 / math.sqrt(model.k))
        for coarser, finer in itertools.pairwise(_RESOLUTIONS):
            rough, fine = _averages(model, coarser, *x), _averages(model, finer, *x)
            is_unstable = fine.instability - 1 > abs(fine.instability - rough.instability)
            accuracy = _UNSTABLE_ACCURACY if is_unstable else _ACCURACY
            values, newton_step = fine.outputs(initial_loss), np.linalg.solve(jacobian, fine.updated() - x)
            if abs(newton_step).max() < accuracy and _agree(values, rough.outputs(initial_loss), accuracy):
                return values | {"status": _status(fine, *first_found, values["Q"])}
            x, jacobian = _solve(model, x, finer)
    raise SolverError


def _agree(values: dict[str, float], others: dict[str, float], accuracy: float) -> bool:
    return all(
        abs(value - others[name]) <= accuracy * abs(value) + _NEGLIGIBLE.get(name, _ROUNDING)
        for name, value in values.items()
    )


def _unknowns(Delta: float, spread: float, R: float) -> np.ndarray:
    """Unknowns of order 1 that take any real value, from Δ, q − R² and R."""
    spread += _LEAST_SPREAD * Delta
    return np.array([np.log(Delta), np.log(spread), np.arcsinh(R / np.sqrt(spread))])


class Averages:
    """The right-hand sides of the saddle-point equations, at the unknowns x."""

    def __init__(self, model: Model, x: np.ndarray, resolution: Resolution) -> None:
        Delta, spread = np.exp(x[:2])
        R = np.sinh(x[2]) * np.sqrt(spread)
        q, f, alpha, beta = spread + R * R, model.flip, model.alpha, model.nu / model.alpha
        V = spread / q + model.field_noise**2
        a = R / np.sqrt(q * V)
        if not (np.isfinite([Delta, q, a]).all() and Delta > 0):
            raise SolverError
        t, normal = _outer_nodes(model.loss, beta, Delta, q, a, resolution)
        self.model, self.field = model, StoredField(model.loss, beta, Delta, np.sqrt(q) * t, resolution)
        self.weights = 2 * (f + (1 - 2 * f) * ndtr(a * t)) * normal
        g, slope = self.field.response()
        self.added_stiffness = -alpha * self.weights @ slope
        self.Delta = 1 / max(model.k + self.added_stiffness, 1 / (_MOST_GROWTH * Delta))
        self.spread = alpha * self.Delta**2 * self.weights @ g**2
        on_boundary = normal @ (g * np.exp(-((a * t) ** 2) / 2)) / np.sqrt(2 * np.pi * V)
        self.R = 2 * alpha * self.Delta * (1 - 2 * f) * on_boundary
        # De Almeida and Thouless: replica symmetry is locally stable while this is below 1.
        self.instability = alpha * self.Delta**2 * self.weights @ slope**2

    def updated(self) -> np.ndarray:
        return _unknowns(self.Delta, self.spread, self.R)

    def outputs(self, initial_loss: float) -> dict[str, float]:
        """The heat of a quench is the energy lost. The forms below keep their digits as ν → 0 and α → ∞."""
        model, field, q = self.model, self.field, self.spread + self.R**2
        growth = model.k * q - self.added_stiffness * self.Delta  # kQ − 1
        Q = self.Delta + q
        entropy_change = (np.log1p(growth) if growth > -0.5 else np.log(model.k * Q)) / 2
        heat = model.nu * (initial_loss - self.weights @ field.mean_loss()) - growth / 2
        u = self.R / np.sqrt(self.Delta + self.spread)
        # The weights' entropy, less their entropy given the samples. The first term is that of a Gaussian.
        of_samples = np.log1p(q / self.Delta) / 2 + model.alpha * self.weights @ field.divergence()
        information = float(information_of_signal(u))
        return {
            "Q": Q,
            "R": self.R,
            "student_overlap": q,
            "error": float(error_of_signal(u)),
            "training_error": self.weights @ field.misclassified(),
            "information": information,
            "weight_information": float(mutual_information(u)),
            "sample_information": of_samples,
            "entropy_change": entropy_change,
            "heat": heat + 0.0,  # no negative zero
            "cost": entropy_change + heat,
            "efficiency": float(efficiency(information, entropy_change + heat)),
        }


@lru_cache(maxsize=2)
def _averages(model: Model, resolution: Resolution, *x: float) -> Averages:
    """The root finder asks for its first point three times, and its last is needed again for the outputs."""
    return Averages(model, np.array(x), resolution)


def _outer_nodes(
    loss: Loss, beta: float, Delta: float, q: float, a: float, resolution: Resolution
) -> tuple[np.ndarray, np.ndarray]:
    """Nodes and weights for the standard normal t. The panels shrink towards each steep part.

    p(t) rises within 1/a of t = 0. The force g changes within √Δ of each m whose peak lies on a knot of F,
    and faster still where the field's density passes from one peak to another.
    """
    reach, steep = resolution.reach, [(0.0, 1 / max(abs(a), 1))]
    if (width := math.sqrt(Delta / q)) < 1:
        places = (loss.z[loss.at_knots] - beta * Delta * loss.F[loss.at_knots]) / math.sqrt(q)
        steep += [(place, width) for place in places[abs(places) < reach].tolist()]
    if not loss.is_convex:
        switches = peak_switches(loss, beta, Delta) / math.sqrt(q)
        steep += [(place, width) for place, width in switches.tolist() if abs(place) < reach]
    edges = [0.0]
    for side in (-1, 1):
        distance = 0.0
        while distance < reach:
            # A panel may span a few widths, or most of the way to a steep part, or twice the way from one.
            length = min(
                max(_WIDEST_PANEL * width, 0.7 * (way := side * place - distance), -2 * way)
                for place, width in steep
            )
            distance = min(distance + min(max(length, _NARROWEST_PANEL), _WIDEST_PANEL), reach)
            edges.append(side * distance)
    nodes, weights, _ = gauss_rule(resolution.outer_nodes)
    ends = np.sort(edges)[:, None]
    t = (ends[:-1] + np.diff(ends, axis=0) * nodes).ravel()
    normal = (np.diff(ends, axis=0) * weights).ravel() * np.exp(-t * t / 2)
    return t, normal / normal.sum()


def _solve(model: Model, x: np.ndarray, resolution: Resolution) -> tuple[np.ndarray, np.ndarray]:
    """The unknowns at the saddle point that the iteration approaches from x, and the equations' Jacobian."""

    def step(x: np.ndarray) -> np.ndarray:
        return _averages(model, resolution, *x).updated() - x

    for attempt in range(_ATTEMPTS):
        for _ in range(_ITERATIONS):
            change = step(x)
            x = x + change / (1 if attempt == 0 else 2)
            if attempt == 0 and abs(change).max() < _CLOSE:
                break
        # The root finder's steps and tolerance are relative, so it is given unknowns that start at 1.
        options = {"xtol": _ROOT_TOLERANCE, "eps": _DIFFERENCE_STEP**2, "factor": 1, "diag": np.ones(3)}
        with contextlib.suppress(SolverError):
            found = root(
                lambda y, x=x: step(x + y - 1), np.ones(3), options=options | {"maxfev": _ROOT_EVALUATIONS}
            )
            if abs(found.fun).max() < _ACCURACY:
                triangle = np.zeros((3, 3))
                triangle[np.triu_indices(3)] = found.r
                return x + found.x - 1, found.fjac.T @ triangle
    raise SolverError


def _status(averages: Averages, x: np.ndarray, jacobian: np.ndarray, Q: float) -> str:
    """A convex loss has one state, which is replica symmetric. Any other loss is tested for both.

    The unknowns x are those of the coarsest resolution, so that its error cannot pass for a second state.
    """
    model = averages.model
    if model.loss.is_convex:
        return statuses.OK
    if averages.instability >= 1:
        return statuses.REPLICA_UNSTABLE
    with contextlib.suppress(SolverError):
        other = _unknowns(averages.Delta, Q, _TRAINED_LENGTH * math.sqrt(Q))
        for _ in range(_ITERATIONS_BACK):
            change = _averages(model, _RESOLUTIONS[0], *other).updated() - other
            distance = abs(other - x).max()
            if (
                distance < _CLOSE
                and abs(np.linalg.solve(jacobian, change) - (other - x)).max() < _LINEAR * distance
            ):
                return statuses.OK
            other = other + change
        if abs(_solve(model, other, _RESOLUTIONS[0])[0] - x).max() > _DISTINCT:
            return statuses.MULTISTABLE
    return statuses.OK
