"""The config's keys for figures: their style, and which part of a study's grid they show."""

import json
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from thermolearn.core.errors import InputError, shown
from thermolearn.learning.measures import MEASURE
from thermolearn.plotting.style import FONT_SIZE, FORMAT, WIDTH, Style, check_cmap, check_formats, check_rc
from thermolearn.study.fields import Checked, one
from thermolearn.study.section import Section


def _check_rc_as_json(given: Any) -> dict[str, Any]:
    settings = check_rc(given)
    try:
        return json.loads(json.dumps(settings))
    except TypeError:
        raise InputError(
            f"rc = {shown(given)} holds an object. Write each value as in a matplotlibrc."
        ) from None


def _check_select(given: Any) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise InputError(f"select = {shown(given)} cannot be used. Write, say, {{k: [0.1, 1]}}.")
    return dict(given)


_FORMATS = Checked(check_formats, f"some of {', '.join(FORMAT.choices)}", {"type": ["array", "string"]})
_CMAP = Checked(check_cmap, "a Matplotlib colour map", {"type": "string"})
_RC = Checked(_check_rc_as_json, "name: value, for each", {"type": "object"})
_SELECT = Checked(_check_select, "axis: a value or a list, for each", {"type": "object"})


class _Keys(Section):
    @property
    def given(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in sorted(self.model_fields_set)}


class StyleKeys(_Keys):
    width: Annotated[Any, one(WIDTH)] = None
    font_size: Annotated[float, one(FONT_SIZE)] = Style.font_size
    formats: Annotated[Any, _FORMATS] = Field(Style.formats, description="The files of each figure.")
    cmap: Annotated[str, _CMAP] = Field(Style.cmap, description="The colour scale of maps.")
    rc: Annotated[Any, _RC] = Field(
        {}, description="Further Matplotlib settings, such as `font.family: serif`."
    )


class ViewKeys(_Keys):
    x: str | None = Field(None, description="The axis that runs horizontally; the longest if left out.")
    curves: str | None = Field(
        None,
        description="The axis whose values make the curves, or run up a map; the next longest if left out.",
    )
    select: Annotated[Any, _SELECT] = Field(
        {}, description="The values to show, of any axis or of `algorithm`."
    )
    measure: Annotated[Any, one(MEASURE)] = Field(
        None, description="The cost in the efficiencies drawn; the true one, where there is one, if left out."
    )
