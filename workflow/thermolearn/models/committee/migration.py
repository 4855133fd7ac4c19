"""Committee tables of format 1: the closure had the plain names, and efficiencies counted the seed.

The start is written out here as it was then, so that later changes to the model cannot alter an old table.
"""

import numpy as np
import xarray as xr

from thermolearn.study.migration import closure, counting_the_gain

RENAMED = [
    closure("efficiency", "information over entropy change plus excess heat"),
    closure("excess_heat", "excess heat per site"),
]
_SEED = 0.01  # the R0 of a table that names none
_SEED_ATTRS = {
    "long_name": "overlap of each student with its own teacher at the start",
    "units": "1",
    "short_name": "seed",
    "symbol": "$R_0$",
}
_START_ATTRS = {"long_name": "how the seed is shared among the units", "units": "1"}


def converted(table: xr.Dataset) -> xr.Dataset:
    """Name the seed and the plain start, and let each efficiency count only the information gained."""
    if not {"activation", "students", "teachers"} <= set(table.coords):
        return table
    table = table.assign_coords(start=((), "plain", _START_ATTRS))
    if "R0" not in table.coords:
        table = table.assign_coords(R0=((), _SEED, _SEED_ATTRS))
    Q0 = table.coords.get("Q0")
    if Q0 is None or Q0.dtype.kind != "f":  # the Q of equilibrium
        Q0 = table.coords.get("temperature", 1.0) / table.k
    start = table.activation, table.students, table.teachers, Q0, table.R0, table.coords.get("pair_seed", 0.0)
    at_start = xr.apply_ufunc(_information_at_start, *start, vectorize=True)
    for name in ("efficiency_closure", "path_efficiency"):
        table = counting_the_gain(table, name, table.data_vars.get("information"), at_start, "status")
    return table


def _information_at_start(
    activation: str, K: int, M: int | str, Q0: float, R0: float, pair_seed: float
) -> float:
    """−½ ln(1 − r²), where r is the correlation of the student's output with the teacher's."""

    def covariance(aa: float, ab: float, bb: float) -> float:
        """Of two units' activations, from the covariances of their fields. It vanishes with `ab`."""
        if activation == "erf":
            return 2 / np.pi * np.arcsin(ab / np.sqrt((1 + aa) * (1 + bb)))
        rho = ab / np.sqrt(aa * bb)
        return np.sqrt(aa * bb) * (np.sqrt(1 - rho**2) - 1 + rho * np.arccos(-rho)) / (2 * np.pi)

    M = K if isinstance(M, str) else M
    student = K * covariance(Q0, Q0, Q0) + 2 * covariance(Q0, -pair_seed * Q0, Q0)
    both, teacher = min(K, M) * covariance(Q0, R0, 1), M * covariance(1, 1, 1)
    return float(-np.log1p(-(both**2) / (student * teacher)) / 2)
