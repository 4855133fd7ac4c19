"""The library's calls for large networks. They compute what the pipeline stores, number for number."""

from collections.abc import Hashable, Mapping
from typing import Any

import xarray as xr

from thermolearn.core.parameter import flag
from thermolearn.core.signature import Argument, Numbers, rereadable, takes
from thermolearn.learning.algorithm import ALGORITHM, AlgorithmsLike
from thermolearn.learning.parameters import NU, T
from thermolearn.learning.schedule import RAMP, TABLE, TableLike
from thermolearn.learning.teacher import TEACHER
from thermolearn.models.online.parameters import (
    CONDITIONS,
    PARAMETERS,
    SPECTRUM,
    K,
    check_room_for_exact_outputs,
)
from thermolearn.models.online.structured import theory as structured
from thermolearn.models.online.structured.spectrum import refuse_with_spectrum
from thermolearn.models.online.theory.fixed_points import fixed_points
from thermolearn.models.online.theory.heat import excess_heat, time_courses
from thermolearn.models.online.theory.outputs import VARIABLES, described, with_stochastic_readout

_OPTIONS = (
    TABLE,
    SPECTRUM,
    Argument(
        "stochastic_readout",
        "True or False",
        "Add the outputs of the read-out (3), which end in `_stochastic`.",
    ),
    Argument(
        "exact_heat",
        "True or False",
        "Add `excess_heat_exact` and `efficiency_exact`, which need no Gaussian closure, and `exact_status`.",
    ),
)
_ONLY_IN_THE_END = ("relaxation_rate", "nu_critical", "tracking_efficiency", "nu_best")
_OVER_TIME = {name: variable for name, variable in VARIABLES.items() if name not in _ONLY_IN_THE_END}


@takes(ALGORITHM, K, NU, RAMP, *TEACHER, *CONDITIONS, *_OPTIONS, gives=VARIABLES)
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

    The rate is switched on at once or over the time `ramp`, or shaped by a `table`. Sequences become
    dimensions. Look at `status` and `closure_ok` before using a cell.
    Equation numbers are those of Goldt & Seifert (2017).

    Returns
    -------
    xarray.Dataset
        `tracking_efficiency` and `nu_best` come with `drift`, and the bound with a `spectrum`.

    Examples
    --------
    >>> import thermolearn as tl
    >>> tl.steady_state("hebbian", k=1, nu=[0.5, 1]).error.values.round(3)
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


@takes(*PARAMETERS, T, *_OPTIONS, gives=_OVER_TIME)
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
    """The state, heat and efficiency (38) of online learning with N → ∞ at the times `t`.

    It integrates eqs. (45) and (108). Sequences become dimensions. Look at `status` and `closure_ok` before
    using a cell. Equation numbers are those of Goldt & Seifert (2017).

    Returns
    -------
    xarray.Dataset
        The bound comes with a `spectrum`.

    Examples
    --------
    >>> import thermolearn as tl
    >>> tl.time_course("hebbian", k=1, nu=1, t=[0, 1, 20]).error.values.round(3)
    array([0.5  , 0.373, 0.316])
    """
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
