"""A kind of study with other axes and an inner dimension."""

from functools import cached_property
from typing import Annotated, Any

from pendulum.science import LENGTH, PLANET
from thermolearn.study.fields import axis, dimension
from thermolearn.study.records import Stage, Table
from thermolearn.study.study import Study

PERIOD = Stage("period", "pendulum.science:period", (PLANET, LENGTH), seconds=lambda length: length)


class Pendulum(Study):
    name_of_kind = "pendulum"
    stages = (PERIOD,)
    planet: Annotated[Any, axis(PLANET)] = "earth"
    length: Annotated[Any, dimension(LENGTH)]

    @cached_property
    def tables(self):
        return [Table("period", PERIOD, {"planet": self.planet, "length": self.length}, {"swings": [1, 2]})]

    def fitting_figures(self):
        return []


KINDS = (Pendulum,)
