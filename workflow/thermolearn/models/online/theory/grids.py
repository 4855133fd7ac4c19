"""What the three theory stages share: their parameters, and how a cell reads them."""

from collections.abc import Mapping
from typing import Any

from thermolearn.core.parameter import Parameter
from thermolearn.learning.algorithm import ALGORITHM
from thermolearn.learning.parameters import NU, TEACHER, K
from thermolearn.learning.schedule import SCHEDULE, Rows, Schedule
from thermolearn.models.online.theory.steady import Teacher


def axes_of(given: Mapping[str, Any]) -> dict[Parameter, Any]:
    return {p: given.get(p.name, p.default) for p in (ALGORITHM, K, NU, *SCHEDULE, *TEACHER)}


def teacher_of(cell: Mapping[str, Any]) -> Teacher:
    return cell["flip"], cell["field_noise"], cell["drift"]


def schedule_of(cell: Mapping[str, Any], table: Rows) -> Schedule:
    return Schedule(cell["ramp"], cell["anneal"], cell["anneal_time"], table)
