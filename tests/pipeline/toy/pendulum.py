"""A kind of study that the package knows nothing of, with other axes and an inner dimension."""

from typing import Annotated, Any

from pendulum_science import LENGTH, PLANET

from thermolearn.pipeline.fields import axis, dimension
from thermolearn.pipeline.records import Stage, Table
from thermolearn.pipeline.study import Study

PERIOD = Stage("period", "pendulum_science:period", (PLANET, LENGTH), seconds=lambda length: length)


class Pendulum(Study):
    name_of_kind = "pendulum"
    stages = (PERIOD,)
    planet: Annotated[Any, axis(PLANET)] = "earth"
    length: Annotated[Any, dimension(LENGTH)]

    def tables(self, seed):
        return [Table("period", PERIOD, {"planet": self.planet, "length": self.length}, {"swings": [1, 2]})]

    def fitting_figures(self):
        return []
