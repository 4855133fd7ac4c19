"""The variance of e^−Δs over the single weight's trajectories, from a tilted Fokker–Planck equation.

Trajectories too rare to be in a sample can dominate that variance, so the sample's own is too small. With the
work W = ∫U dν, a trajectory has e^−Δs = e^−W·p(z, t)·e^V(z, t)/[p(z₀, 0)·e^V(z₀, 0)], whose denominator is a
constant. So the mean square needs only g(z, t), the density of the trajectories weighted by e^−2W.

The trajectories that end in any region add just its probability to ⟨e^−Δs⟩. So ends that no sample would
reach can be left out, although they may have an infinite variance.
"""

import numpy as np
from scipy.linalg import solve_banded
from scipy.special import logsumexp

from thermolearn.learning.schedule import Schedule
from thermolearn.learning.steps import time_steps
from thermolearn.models.single_weight.science.fokker_planck import MarkovChain

_MISSED_ENDS = 0.1  # the expected number of a sample's trajectories that end in the cells left out
# The tails change fastest after a quench. So a step is at most this share of the time that it leads to, and
# between 1 and this many steps of the simulation.
_STEP_SHARE, _LONGEST_STEP = 1 / 50, 20


@np.errstate(divide="ignore", over="ignore")  # a cell may be empty, and the variance beyond floating point
def fluctuation_variance(
    chain: MarkovChain, nu: float, schedule: Schedule, t: np.ndarray, dt: float, trajectories: int
) -> np.ndarray:
    """⟨e^−2Δs⟩ − 1 at the sorted times `t`, for a simulation with this step and size.

    Implicit Euler steps keep the far tails positive, and obey the fluctuation theorem themselves.
    """
    p, log_g = chain.initial, np.log(chain.initial)
    log_norm = logsumexp(-(chain.z**2) / 2, b=chain.width)
    variance, now, last_rate = np.empty(t.size), 0.0, 0.0
    for i, time in enumerate(t):
        longest = min(max(_STEP_SHARE * time, dt), _LONGEST_STEP * dt)
        for step, shapes in time_steps(now, time, longest, schedule):
            for rate in nu * shapes:
                log_g -= 2 * (rate - last_rate) * chain.U
                matrix, scale, last_rate = -step * chain.jacobian(rate)[:3], log_g.max(), rate
                matrix[1] += 1
                p, g = solve_banded(
                    (1, 1), matrix, np.array([p, np.exp(log_g - scale)]).T, check_finite=False
                ).T
                log_g = scale + np.log(g)
        log_ratio = np.log(p / chain.width) + chain.z**2 / 2 + last_rate * chain.U + log_norm
        order = np.argsort(p)
        reached = order[p[order].cumsum() > _MISSED_ENDS / trajectories]
        variance[i], now = np.exp((log_g + 2 * log_ratio)[reached]).sum() - p[reached].sum(), time
    return variance
