"""The online calls without the true heat, for tests that are not about it and should not wait for it."""

from functools import partial

import thermolearn as tl

steady_state = partial(tl.steady_state, exact_heat=False)
time_course = partial(tl.time_course, exact_heat=False)


def variable(column):
    """The variable for a column of check values, whose heats and efficiencies are the closure's."""
    return f"{column}_closure" if column in ("excess_heat", "efficiency", "nonadiabatic_entropy") else column
