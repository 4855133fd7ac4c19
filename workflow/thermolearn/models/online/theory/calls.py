"""The library's calls for large networks. They compute what the pipeline stores, number for number."""

from typing import Any

import xarray as xr

from thermolearn.core.parameter import flag
from thermolearn.models.online.theory.fixed_points import fixed_points
from thermolearn.models.online.theory.heat import excess_heat, time_courses
from thermolearn.models.online.theory.outputs import described, with_stochastic_readout


def steady_state(
    algorithm: Any,
    k: Any,
    nu: Any,
    ramp: Any = 0,
    *,
    table: Any = None,
    flip: Any = 0,
    field_noise: Any = 0,
    drift: Any = 0,
    stochastic_readout: bool = False,
) -> xr.Dataset:
    """The long-time state, heat and efficiency (38) of online learning with N → ∞.

    `k` is the potential's stiffness and `nu` the normalised rate, switched on at once or over the time
    `ramp`, or shaped by a `table` of [time, factor] rows. `flip`, `field_noise` and `drift` make the
    teacher imperfect. Sequences become dimensions. Look at `status` and `closure_ok` before using a cell.
    """
    stochastic = flag("stochastic_readout", stochastic_readout)
    given = {"algorithm": algorithm, "k": k, "nu": nu, "ramp": ramp, "table": table}
    given |= {"flip": flip, "field_noise": field_noise, "drift": drift}
    given = {name: list(value) if hasattr(value, "__next__") else value for name, value in given.items()}
    result = described(excess_heat(fixed_points(**given), **given))
    return with_stochastic_readout(result) if stochastic else result


def time_course(
    algorithm: Any,
    k: Any,
    nu: Any,
    t: Any,
    ramp: Any = 0,
    *,
    anneal: Any = 0,
    anneal_time: Any = 1,
    table: Any = None,
    flip: Any = 0,
    field_noise: Any = 0,
    drift: Any = 0,
    stochastic_readout: bool = False,
) -> xr.Dataset:
    """The same at the times `t` after a start in equilibrium, from eqs. (45) and (108).

    `anneal` lowers the rate as (1 + t/anneal_time)^−anneal. See `steady_state` for the rest.
    """
    stochastic = flag("stochastic_readout", stochastic_readout)
    schedule = {"ramp": ramp, "anneal": anneal, "anneal_time": anneal_time, "table": table}
    teacher = {"flip": flip, "field_noise": field_noise, "drift": drift}
    result = described(time_courses(t, algorithm=algorithm, k=k, nu=nu, **schedule, **teacher))
    return with_stochastic_readout(result) if stochastic else result
