"""The base of every mapping in the config: a Pydantic model with helpful errors for its keys."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from thermolearn.core.errors import InputError, shown, suggestion

# Other ways to write a key.
_SPELLINGS = {"ν": "nu", "ν̃": "nu", "α": "alpha", "N": "n", "algorithm": "algorithms"}


class Section(BaseModel):
    """A mapping in the config. Unknown keys are errors."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            raise InputError(f"{shown(given)} is not a set of keys. Use: {', '.join(cls.model_fields)}.")
        known: dict[str, Any] = {}
        for written, value in given.items():
            key = written if written in cls.model_fields else _SPELLINGS.get(written, written)
            if key not in cls.model_fields:
                raise InputError(f"unknown key {shown(written)}. {suggestion(written, cls.model_fields)}")
            if key in known:
                raise InputError(f"the key {key!r} is given twice, in two spellings. Remove one.")
            if value is None:
                raise InputError(f"{key} has no value. Give it one, or remove the key.")
            known[key] = value
        return known
