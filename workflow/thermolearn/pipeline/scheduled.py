"""The keys that shape the learning rate over time, for every kind of study that has one."""

from typing import Annotated, Any

from pydantic import Field

from thermolearn.model.schedule import ANNEAL, ANNEAL_TIME, RAMP, Rows, check_table
from thermolearn.pipeline.fields import Checked, as_tuple, axis
from thermolearn.pipeline.study import Study

_ROWS = {"type": "array", "items": {"type": "array", "items": {"type": ["number", "string"]}}}


class Scheduled(Study):
    ramp: Annotated[Any, axis(RAMP)] = Field(0.0, description="The rate rises linearly over this time.")
    anneal: Annotated[Any, axis(ANNEAL)] = Field(
        0.0,
        description="The rate falls as (1 + t/anneal_time)^−anneal. Needs `t`, and has no long-time table.",
    )
    anneal_time: Annotated[Any, axis(ANNEAL_TIME)] = Field(1.0, description="The annealing's time scale.")
    table: Annotated[Rows, Checked(check_table, "rows of [time, factor]", _ROWS)] = Field(
        (), description="A factor on the rate: linear between rows, constant after the last."
    )

    @property
    def anneals(self) -> bool:
        return any(as_tuple(self.anneal))
