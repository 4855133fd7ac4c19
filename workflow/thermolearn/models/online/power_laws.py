"""How the error of the named algorithms falls at late times without a potential, in closed form."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from thermolearn.learning.schedule import Schedule
from thermolearn.models.online.parameters import Setup

# The parameters that the laws allow for. With any other off its default, no law is known.
_IMPLEMENTED = ("algorithm", "nu", "ramp", "anneal", "anneal_time", "temperature", "Q0", "R0", "batch_size")


class PowerLaw(NamedTuple):
    amplitude: float
    exponent: Fraction

    def error(self, t: Any) -> Any:
        return self.amplitude * t ** -float(self.exponent)


def late_power_law(setup: Setup, last_Q: float) -> PowerLaw | None:
    """For k = 0 and a perfect teacher; None where no law is known. Only annealing needs the final Q."""
    others = setup.off_default() - {"k", *_IMPLEMENTED}
    if others or setup.k or not setup.nu or setup.schedule.table:
        return None
    # B samples a step act as one, with the rate and the temperature divided by B and time multiplied by it.
    B = setup.batch_size
    schedule = replace(setup.schedule, anneal_time=setup.schedule.anneal_time * B)
    law = _for_single_samples(setup.algorithm.builtin, setup.nu / B, setup.temperature / B, schedule, last_Q)
    return law and PowerLaw(law.error(B), law.exponent)


def _for_single_samples(
    name: str | None, nu: float, theta: float, schedule: Schedule, last_Q: float
) -> PowerLaw | None:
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
