"""The base of every kind of study."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field, model_validator

from thermolearn.model.errors import InputError, shown, suggestion
from thermolearn.pipeline.records import Derived, Figure, Stage, Table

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


class Study(Section):
    """A kind of study adds its keys as fields, and says which tables and figures they make."""

    name_of_kind: ClassVar[str]
    stages: ClassVar[tuple[Stage, ...]] = ()

    kind: str = Field("online", description="What the study computes.")
    description: str = Field("", description="Shown in the report, above the study's figures.")
    figures: tuple[str, ...] | None = Field(
        None, description="The figures to draw; all that fit if left out."
    )
    reproduces: dict[str, str] = Field(
        {}, description="For each figure that redraws one from a paper: which one. Others count as additions."
    )

    @model_validator(mode="before")
    @classmethod
    def _one_figure(cls, given: Any) -> Any:
        if isinstance(given, Mapping) and isinstance(given.get("figures"), str):
            return {**given, "figures": [given["figures"]]}
        return given

    def tables(self, seed: int) -> Sequence[Table | Derived]:
        """The study's files. A derived table follows those that it reads."""
        return ()

    def fitting_figures(self) -> Sequence[Figure]:
        """Every figure that suits this study's axes."""
        raise NotImplementedError

    def chosen_figures(self) -> list[Figure]:
        fitting = {figure.name: figure for figure in self.fitting_figures()}
        chosen = list(fitting if self.figures is None else dict.fromkeys(self.figures))
        for key, names, known in (("figures", chosen, fitting), ("reproduces", self.reproduces, chosen)):
            for name in names:
                if name not in known:
                    raise InputError(
                        f"{key}: with these keys and axes the study draws no {shown(name)}. "
                        f"Choose from: {', '.join(known) or 'none'}."
                    )
        return [fitting[name] for name in chosen]
