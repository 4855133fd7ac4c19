"""The keys that shape the learning rate over time, for every kind of study that has one."""

from typing import Annotated

from pydantic import Field

from thermolearn.learning.schedule import ANNEAL, SCHEDULE, Rows, check_table
from thermolearn.study.fields import Checked, optional_axes
from thermolearn.study.study import Study

_ROWS = {"type": "array", "items": {"type": "array", "items": {"type": ["number", "string"]}}}


@optional_axes(*SCHEDULE)
class Scheduled(Study):
    table: Annotated[Rows, Checked(check_table, "rows of [time, factor]", _ROWS)] = Field(
        (), description="A factor on the rate: linear between rows, constant after the last."
    )

    @property
    def anneals(self) -> bool:
        return any(self.values(ANNEAL))
