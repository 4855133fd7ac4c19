"""The stochastic read-out (3), p(σ) ∝ exp(σ·y), which learns less at the same cost.

Its margin 1 − 2ε is ∫ 2φ(x) erf(ux/√2) tanh(x√Q) dx over x > 0, summed by the trapezoid rule in ln x.
"""

import numpy as np
import xarray as xr

from thermolearn.learning import statuses
from thermolearn.learning.information import information_of_signal, label_information
from thermolearn.models.online.theory.outputs import OF_READOUT, signal_to_noise, start_of

_LOG_X_STEP = 0.2  # the sum converges exponentially, and is exact to rounding at this step
_LOG_X = np.arange(-24, 2.4, _LOG_X_STEP)  # the integrand is negligible beyond both ends
_WEAK_SIGNAL = 1e-20  # stands in for u = 0, where the ratio of two informations is a limit


def with_stochastic_readout(dataset: xr.Dataset) -> xr.Dataset:
    """Add its error, its information, and an efficiency for each of the true cost and the closure's."""
    u, dims = signal_to_noise(dataset).values, dataset.Q.dims
    u = np.where(u == 0, _WEAK_SIGNAL, u)
    margin, (Q0, u0) = stochastic_margin(dataset.Q.values, u), xr.broadcast(*start_of(dataset))
    at_start = [
        u0.copy(data=label_information(stochastic_margin(Q0.values, u0.values))),
        u0.copy(data=information_of_signal(u0)),
    ]
    stochastic_I0, I0 = (one.broadcast_like(dataset.Q).transpose(*dims).values for one in at_start)
    stochastic_I, I = label_information(margin), information_of_signal(u)
    no_gain = (I0 > 0) & (stochastic_I <= stochastic_I0)
    with np.errstate(divide="ignore", invalid="ignore"):
        share = np.where(no_gain, np.nan, (stochastic_I - stochastic_I0) / (I - I0))
    added = {
        "error_stochastic": (1 - margin) / 2,
        "information_stochastic": stochastic_I / I * dataset.information.values,
    }
    for suffix in ("", "_closure"):
        if f"efficiency{suffix}" in dataset.data_vars:
            added[f"efficiency_stochastic{suffix}"] = share * dataset[f"efficiency{suffix}"].values
    status = np.where(
        no_gain & (dataset.status.values == statuses.STEADY), statuses.NO_GAIN, dataset.status.values
    )
    variables = {name: (dims, values, OF_READOUT[name].attrs) for name, values in added.items()}
    return dataset.assign(variables).assign(status=dataset.status.copy(data=status))


def stochastic_margin(Q: np.ndarray, u: np.ndarray) -> np.ndarray:
    from scipy.special import erf  # slow to import, and seldom needed

    width = np.sqrt(Q)
    terms = (x * np.exp(-x * x / 2) * erf(u * x / np.sqrt(2)) * np.tanh(width * x) for x in np.exp(_LOG_X))
    return np.asarray(_LOG_X_STEP * np.sqrt(2 / np.pi) * sum(terms))
