import os

import numpy as np

from thermolearn.core.parameter import Choice, Parameter

PLANET = Choice("planet", "planet", choices=("earth", "mars"), default="earth")
LENGTH = Parameter("length", "length", "m", above=True)
GRAVITY = {"earth": 9.81, "mars": 3.71}


def period(planet, length, swings):
    from thermolearn.core.sweep import Variable, sweep
    from thermolearn.core.threads import thread_count

    def cell(planet, length, swings):
        return {"duration": swings * 2 * np.pi * np.sqrt(length / GRAVITY[planet]), "where": planet}

    variables = {"duration": Variable("duration", "s"), "where": Variable("planet")}
    along = Parameter("swings", "swings"), swings
    result = sweep(cell, {PLANET: planet, LENGTH: length}, variables, along=along)
    return result.assign_attrs(threads=f"{thread_count()} {os.environ['OPENBLAS_NUM_THREADS']}")
