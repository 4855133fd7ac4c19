"""The library's calls for large networks. They compute what the pipeline stores, number for number."""

from collections.abc import Hashable, Mapping
from typing import Any

import xarray as xr

from thermolearn.core.parameter import flag
from thermolearn.core.signature import Numbers, rereadable, takes
from thermolearn.learning.algorithm import ALGORITHM, AlgorithmsLike
from thermolearn.learning.parameters import NU, T
from thermolearn.learning.schedule import RAMP, TableLike
from thermolearn.learning.teacher import TEACHER
from thermolearn.models.online.parameters import CONDITIONS, PARAMETERS, K, check_room_for_exact_outputs
from thermolearn.models.online.structured import theory as structured
from thermolearn.models.online.structured.spectrum import refuse_with_spectrum
from thermolearn.models.online.theory.fixed_points import fixed_points
from thermolearn.models.online.theory.heat import excess_heat, time_courses
from thermolearn.models.online.theory.outputs import described, with_stochastic_readout


@takes(ALGORITHM, K, NU, RAMP, *TEACHER, *CONDITIONS)
def steady_state(
    algorithm: AlgorithmsLike,
    k: Numbers,
    nu: Numbers,
    ramp: Numbers = 0,
    *,
    table: TableLike = None,
    spectrum: Numbers | None = None,
    stochastic_readout: bool = False,
    exact_heat: bool = False,
    **others: Numbers,
) -> xr.Dataset:
    """The long-time state, heat and efficiency (38) of online learning with N → ∞.

    The rate is switched on at once or over the time `ramp`, or shaped by a `table` of [time, factor] rows.
    `stochastic_readout` adds the error and efficiency of the read-out (3), and `exact_heat` the heat and
    efficiency without the Gaussian closure. Sequences become dimensions.
    `spectrum` lists the eigenvalues of the covariance of Gaussian inputs, and is never a dimension.
    Look at `status` and `closure_ok` before using a cell.

    >>> steady_state("hebbian", k=1, nu=[0.5, 1]).error.values.round(3)
    array([0.385, 0.316])
    """
    stochastic = flag("stochastic_readout", stochastic_readout)
    given = rereadable({"algorithm": algorithm, "k": k, "nu": nu, "ramp": ramp, "table": table, **others})
    if spectrum is not None:
        refuse_with_spectrum(stochastic_readout=stochastic, exact_heat=exact_heat)
        return described(structured.ends(spectrum=spectrum, **given))
    exact = _exact_outputs(exact_heat, given)
    result = described(excess_heat(fixed_points(**given), **given))
    return (with_stochastic_readout(result) if stochastic else result).assign(exact)


@takes(*PARAMETERS, T)
def time_course(
    algorithm: AlgorithmsLike,
    k: Numbers,
    nu: Numbers,
    t: Numbers,
    ramp: Numbers = 0,
    *,
    table: TableLike = None,
    spectrum: Numbers | None = None,
    stochastic_readout: bool = False,
    exact_heat: bool = False,
    **others: Numbers,
) -> xr.Dataset:
    """Like `steady_state`, at the times `t`, from eqs. (45) and (108)."""
    stochastic = flag("stochastic_readout", stochastic_readout)
    given = rereadable(
        {"algorithm": algorithm, "k": k, "nu": nu, "t": t, "ramp": ramp, "table": table, **others}
    )
    if spectrum is not None:
        refuse_with_spectrum(stochastic_readout=stochastic, exact_heat=exact_heat)
        return described(structured.courses(spectrum=spectrum, **given))
    exact = _exact_outputs(exact_heat, given)
    result = described(time_courses(**given))
    return (with_stochastic_readout(result) if stochastic else result).assign(exact)


def _exact_outputs(wanted: bool, given: Mapping[str, Any]) -> dict[Hashable, xr.Variable]:
    if not flag("exact_heat", wanted):
        return {}
    from thermolearn.models.online.exact.heat import exact_heat  # only those who ask wait for its import

    check_room_for_exact_outputs(given["algorithm"])
    return {name: values.variable for name, values in exact_heat(**given).items()}
