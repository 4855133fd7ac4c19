"""From what a learner knows and what it has dissipated to its cost, its efficiency and its status.

Every cost has the form ΔS + heat = (the gain in I_G) + (an entropy production), where I_G is the information
between the student's weights and the teacher's. The production is the true one, the Gaussian closure's or the
least one of the path. What a student knew at the start was not learnt, so an efficiency counts the gain in I.
"""

from typing import Any, NamedTuple

import numpy as np

from thermolearn.learning import statuses

# After a start with some overlap, gain and cost are differences. Below these shares of the start's I and I_G
# they count as 0: given the integrators' tolerance of 1e-10, they would have under two and five good digits.
_SMALLEST_GAIN, _SMALLEST_COST = 1e-8, 1e-5


class Knowledge(NamedTuple):
    """What a student knows of its teacher: I of the label, and I_G of the weights."""

    information: Any
    weight_information: Any


class Balance(NamedTuple):
    """Arrays of one shape. Where `no_cost` or `no_gain` is true, the efficiency is NaN."""

    cost: np.ndarray
    efficiency: np.ndarray
    no_cost: np.ndarray
    no_gain: np.ndarray


def balance(now: Knowledge, start: Knowledge, production: Any, production_rtol: float = 0.0) -> Balance:
    """Eq. (38) for this production. A cost within the production's own error counts as 0."""
    with np.errstate(invalid="ignore", over="ignore"):
        cost = now.weight_information - start.weight_information + production
        least_cost = _SMALLEST_COST * start.weight_information + production_rtol * np.abs(production)
    return balance_of_cost(now.information, start.information, cost, least_cost)


def balance_of_cost(information: Any, information_at_start: Any, cost: Any, least_cost: Any = 0.0) -> Balance:
    """Only after a start with some overlap can gain or cost fail to be positive, and leave no efficiency."""
    has_overlap, gain = np.greater(information_at_start, 0), information - information_at_start
    no_cost = has_overlap & (cost <= least_cost) & np.isfinite(cost)
    no_gain = has_overlap & (gain <= _SMALLEST_GAIN * information_at_start)
    return Balance(cost, np.where(no_cost | no_gain, np.nan, efficiency(gain, cost)), no_cost, no_gain)


def efficiency(information: Any, cost: Any) -> np.ndarray:
    """Information over cost. Where nothing has been learnt it is 0, its limit, if the cost is defined."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where((information == 0) & ~np.isnan(cost), 0.0, np.divide(information, cost))


def heat_status(status: Any, k: Any, temperature: Any) -> np.ndarray:
    """The status of a state, unless it is in order and has no equilibrium: then why its heat is undefined."""
    reason = np.where(k == 0, statuses.NO_POTENTIAL, statuses.ZERO_TEMPERATURE)
    return np.where(_is_in_order(status) & ((k == 0) | (temperature == 0)), reason, status)


def efficiency_status(status: Any, *balances: Balance) -> np.ndarray:
    """The status, unless it is in order and one of the balances has no efficiency: then the reason."""
    no_cost = np.any([one.no_cost for one in balances], axis=0) & _is_in_order(status)
    no_gain = np.any([one.no_gain for one in balances], axis=0) & _is_in_order(status)
    return np.where(no_cost, statuses.NO_COST, np.where(no_gain, statuses.NO_GAIN, status)).astype(object)


def _is_in_order(status: Any) -> Any:
    return (status == statuses.STEADY) | (status == statuses.MULTISTABLE) | (status == statuses.SOLVED)
