"""A study of the user's own patterns."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, PrivateAttr, ValidationInfo, field_validator, model_validator

from thermolearn.core.errors import InputError
from thermolearn.models.dual_perceptron.parameters import DRAWS, OWN_THRESHOLD
from thermolearn.models.dual_perceptron.study import costs
from thermolearn.study import data_file
from thermolearn.study.data import Data
from thermolearn.study.fields import one
from thermolearn.study.records import Derived, Figure, Stage, Table
from thermolearn.study.study import Study


def _seconds(draws: int, patterns: Data, information: bool, separability: bool) -> float:
    wanted = {"rank": True, "information": information, "separability": separability}
    return 60 + sum(costs.seconds(name, patterns, draws) for name in wanted if wanted[name])


SUMMARY = Stage(
    "own_patterns",
    "thermolearn.models.dual_perceptron.science.analysis:summary",
    (DRAWS,),
    seconds=_seconds,
    megabytes=lambda patterns: 600 + costs.megabytes(patterns),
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

    file: str = Field(
        description="A data file with one pattern a row, such as CSV, .xlsx or .npy; relative to the config."
    )
    array: str | None = Field(None, description="The patterns' array or sheet, in a file that holds several.")
    label: str | None = Field(
        None, description="The labels' column, by name or position from 1; or their array in .npz or .mat."
    )
    label_file: str | None = Field(None, description="The labels, if they have a file of their own.")
    positive: tuple[str, ...] | None = Field(
        None, description="The classes whose label is +1; if left out, the later of two in sorted order."
    )
    columns: tuple[str, ...] | None = Field(
        None,
        description="The patterns' columns, by name, position or range; else all but the label and words.",
    )
    header: bool | None = Field(None, description="Whether a row names the columns; detected if left out.")
    decimal: Annotated[str, one(data_file.DECIMAL)] | None = Field(
        None, description="The decimal mark, point or comma; detected if left out."
    )
    threshold: Annotated[str, one(OWN_THRESHOLD)] = Field(
        "zero", description="A learnable threshold is one more coupling, on a constant input of −1."
    )
    list_domains: bool = Field(
        True, description="Enumerate the domains; turn it off where they are too many."
    )
    information: bool = Field(True, description="Find the information; turn it off where it costs too much.")
    separability: bool = Field(
        True, description="Find the labels' margin and volume, and use all decoders and not only Hebb's."
    )
    draws: Annotated[int, one(DRAWS)] = Field(
        100, description="Random inputs, where the information is estimated from volumes."
    )

    _reading: data_file.Reading = PrivateAttr()

    @field_validator("columns", "positive", mode="before")
    @classmethod
    def _one_item(cls, given: Any) -> Any:
        return [given] if isinstance(given, str | int | float) else given

    @model_validator(mode="after")
    def _read(self, info: ValidationInfo) -> Self:
        if self.label is not None and self.label_file is not None:
            raise InputError("label and label_file both say where the labels are. Remove one.")
        if self.positive is not None and self.label is None and self.label_file is None:
            raise InputError("positive picks among the labels. Say where they are, with label or label_file.")
        folders = (info.context or {}).get("folders") or [Path.cwd()]
        path = data_file.find(self.file, folders)
        label_path = data_file.find(self.label_file, folders, "label_file") if self.label_file else None
        hints = data_file.Hints(
            self.label, self.columns, self.header, self.decimal, self.array, self.positive
        )
        self._reading = data_file.read(path, hints, label_path)
        self._check_costs()
        return self

    def _check_costs(self) -> None:
        patterns, labelled = self._reading.patterns, self._reading.labels is not None
        analyses = ["information"] * self.information + ["separability"] * (self.separability and labelled)
        costs.check(analyses, self.list_domains, patterns, self.draws)
        if self.list_domains:
            costs.check_listing(patterns, self.threshold)

    @property
    def remarks(self) -> Sequence[str]:
        return [self._reading.remark]

    @property
    def input_files(self) -> Sequence[Path]:
        return self._reading.files

    @cached_property
    def tables(self) -> Sequence[Table | Derived]:
        patterns, labels = self._reading.patterns, self._reading.labels
        settings = {
            "patterns": patterns,
            "labels": labels,
            "threshold": self.threshold,
            "list_domains": self.list_domains,
            "information": self.information,
            "separability": self.separability and labels is not None,
            "seed": self.seed,
        }
        finish = ("thermolearn.models.dual_perceptron.science.analysis:name_decoders",)
        summary = Table("patterns", SUMMARY, {"draws": self.draws}, settings, finish)
        listing = Table("domains", LISTING, {"threshold": self.threshold}, {"patterns": patterns})
        parts = [
            Derived(name, f"thermolearn.models.dual_perceptron.science.flat_tables:{name}", ("patterns",))
            for name in (["scalars", "couplings", "stabilities"] if labels else ["scalars"])
        ]
        return [summary, listing, *parts] if self.list_domains else [summary, *parts]

    def fitting_figures(self) -> Sequence[Figure]:
        p, n = self._reading.patterns.shape
        what = f"{p} patterns of {n} entries, {self.threshold} threshold"
        information = Figure(
            "information",
            "thermolearn.models.dual_perceptron.figures.own:information",
            ("patterns", "domains") if self.list_domains else ("patterns",),
            f"Information about isotropic inputs beside the capacity ({what}); "
            "and the domains' volumes, where they are known exactly.",
            title="Information that these patterns transmit",
        )
        decoded = Figure(
            "couplings",
            "thermolearn.models.dual_perceptron.figures.own:couplings",
            ("patterns",),
            f"(a) The couplings that each decoder reads from the labels ({what}). (b) The stabilities that "
            "they give the patterns, in rising order; a negative one is an error.",
            title="Couplings decoded from the labels",
        )
        return [information] * self.information + [decoded] * (self._reading.labels is not None)
