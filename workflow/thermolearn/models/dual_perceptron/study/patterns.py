"""A study of the user's own patterns."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, PrivateAttr, ValidationInfo, field_validator, model_validator

from thermolearn.core.errors import InputError
from thermolearn.core.parameter import Choice
from thermolearn.models.dual_perceptron.parameters import DRAWS, OWN_THRESHOLD
from thermolearn.models.dual_perceptron.science.geometry import (
    check_enumeration,
    check_labels,
    check_patterns,
    extent,
    homogeneous,
)
from thermolearn.study import data_file
from thermolearn.study.fields import one
from thermolearn.study.records import Figure, Stage, Table
from thermolearn.study.study import Study

DECIMAL = Choice("decimal", "decimal mark", choices=("point", "comma"))

SUMMARY = Stage(
    "own_patterns",
    "thermolearn.models.dual_perceptron.science.analysis:summary",
    (DRAWS,),
    seconds=lambda draws, patterns: 60 + 5e-9 * draws * len(patterns) * len(patterns[0]) ** 2,
    megabytes=lambda: 600.0,
)
LISTING = Stage(
    "own_domains",
    "thermolearn.models.dual_perceptron.science.analysis:listing",
    (OWN_THRESHOLD,),
    seconds=lambda: 60.0,
    megabytes=lambda: 1500.0,
)


class OwnPatterns(Study):
    """The domains and information of patterns in a file; with labels, also margin, volume and couplings."""

    name_of_kind = "patterns"
    stages = (SUMMARY, LISTING)

    file: str = Field(description="A CSV or .npy file with one pattern a row, relative to the config file.")
    label: str | None = Field(None, description="The column of 0/1 or ±1 labels, by name or position from 1.")
    columns: tuple[str, ...] | None = Field(
        None,
        description="The patterns' columns, by name or position; if left out, all but the label and words.",
    )
    header: bool | None = Field(None, description="Whether a row names the columns; detected if left out.")
    decimal: Annotated[str, one(DECIMAL)] | None = Field(
        None, description="The decimal mark, point or comma; detected if left out."
    )
    threshold: Annotated[str, one(OWN_THRESHOLD)] = Field(
        "zero", description="A learnable threshold is one more coupling, on a constant input of −1."
    )
    list_domains: bool = Field(
        True, description="Enumerate the domains; turn it off where they are too many."
    )
    draws: Annotated[int, one(DRAWS)] = Field(
        100, description="Random inputs, where the information is estimated from volumes."
    )

    _patterns: list[list[float]] = PrivateAttr()
    _labels: list[float] | None = PrivateAttr()

    @field_validator("columns", mode="before")
    @classmethod
    def _one_column(cls, given: Any) -> Any:
        return [given] if isinstance(given, str | int) else given

    @model_validator(mode="after")
    def _read(self, info: ValidationInfo) -> Self:
        path = data_file.find(self.file, (info.context or {}).get("folders") or [Path.cwd()])
        layout = data_file.Layout(self.label, self.columns, self.header, self.decimal)
        patterns, labels = data_file.read(path, layout)
        try:
            patterns = check_patterns(patterns)
            labels = None if labels is None else check_labels(labels, len(patterns))
        except InputError as error:
            raise InputError(f"{path.name}: {error}") from None
        if self.list_domains:
            remedy = "Set list_domains: false to estimate the information by expectation propagation."
            check_enumeration(extent(homogeneous(patterns, self.threshold)).bound, len(patterns), remedy)
        self._patterns, self._labels = patterns.tolist(), None if labels is None else labels.tolist()
        return self

    @cached_property
    def tables(self) -> Sequence[Table]:
        settings = {
            "patterns": self._patterns,
            "labels": self._labels,
            "threshold": self.threshold,
            "list_domains": self.list_domains,
            "seed": self.seed,
        }
        finish = ("thermolearn.models.dual_perceptron.science.analysis:name_decoders",)
        summary = Table("patterns", SUMMARY, {"draws": self.draws}, settings, finish)
        listing = Table("domains", LISTING, {"threshold": self.threshold}, {"patterns": self._patterns})
        return [summary, listing] if self.list_domains else [summary]

    def fitting_figures(self) -> Sequence[Figure]:
        what = (
            f"{len(self._patterns)} patterns of {len(self._patterns[0])} entries, {self.threshold} threshold"
        )
        information = Figure(
            "information",
            "thermolearn.models.dual_perceptron.figures.own:information",
            ("patterns", "domains") if self.list_domains else ("patterns",),
            f"Information about isotropic inputs beside the capacity ({what}); "
            "and the domains' volumes, where they are known exactly.",
        )
        decoded = Figure(
            "couplings",
            "thermolearn.models.dual_perceptron.figures.own:couplings",
            ("patterns",),
            f"(a) The couplings that each decoder reads from the labels ({what}). (b) The stabilities that "
            "they give the patterns, in rising order; a negative one is an error.",
        )
        return [information] if self._labels is None else [information, decoded]
