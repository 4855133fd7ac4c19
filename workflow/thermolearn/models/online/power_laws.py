"""How the error of the named algorithms falls at late times without a potential, in closed form."""

import math
from fractions import Fraction
from typing import Any, NamedTuple

from thermolearn.learning.teacher import PERFECT
from thermolearn.models.online.parameters import Setup


class PowerLaw(NamedTuple):
    amplitude: float
    exponent: Fraction

    def error(self, t: Any) -> Any:
        return self.amplitude * t ** -float(self.exponent)


def late_power_law(setup: Setup, last_Q: float) -> PowerLaw | None:
    """For k = 0 and a perfect teacher; None where no law is known. Only annealing needs the final Q."""
    name, nu, theta, schedule = setup.algorithm.builtin, setup.nu, setup.temperature, setup.schedule
    if setup.k or not nu or setup.teacher != PERFECT or schedule.table:
        return None
    if schedule.anneal:
        gain = nu * schedule.anneal_time / math.sqrt(2 * math.pi * last_Q)
        is_known = name == "perceptron" and schedule.anneal == 1 and not theta and gain > 1
        return PowerLaw(gain**2 / (math.pi * (gain - 1)), Fraction(1)) if is_known else None
    if name == "hebbian":
        return PowerLaw(math.sqrt((1 + 2 * theta / nu**2) / (2 * math.pi)), Fraction(1, 2))
    if name == "perceptron" and theta:
        return PowerLaw((2 * math.pi * theta / nu**2) ** (1 / 4) / math.pi, Fraction(1, 4))
    if name == "perceptron":
        return PowerLaw((2 / 3) ** (1 / 3) / math.pi, Fraction(1, 3))
    if name != "adatron" or nu >= 3:
        return None
    if theta:
        return PowerLaw((3 * math.pi / (2 * nu)) ** (1 / 3) / math.pi, Fraction(1, 3))
    return PowerLaw(3 / (nu * (3 - nu)), Fraction(1))
