"""The config keys of `simulate` that describe its inputs: their size, and a distribution or a file's rows.

A file is read and checked with the config, before any work starts.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, PrivateAttr, ValidationInfo, field_validator, model_validator

from thermolearn.core.errors import InputError
from thermolearn.learning.parameters import N
from thermolearn.models.online.inputs.rows import Rows, check_columns, check_options, check_width
from thermolearn.models.online.inputs.spectrum import SPECTRUM, Modes, Spectrum, check_spectrum
from thermolearn.models.online.simulation.estimates import INPUTS, check_length
from thermolearn.study import data_file
from thermolearn.study.fields import Checked, as_tuple, axis, one
from thermolearn.study.study import Section

EIGENVALUES = Checked(
    check_spectrum,
    "a list of eigenvalues, each 0 or more",
    {"type": ["array", "number", "string"], "items": {"type": ["number", "string"]}, "minItems": 1},
    SPECTRUM.meaning,
)
_ROWS_CAVEAT = (
    "The theory is only a guide here: it takes the rows as Gaussian with the same spectrum, and needs many "
    "directions to matter. Its error can be off by a few hundredths, most of all for a single teacher."
)
_RANDOM_TEACHER = (
    "A random teacher labels these rows, and the error is measured on them. For their own labels and a test "
    "set, use kind: training."
)
_MIN_DIRECTIONS = 30  # with fewer, a run depends noticeably on its teacher
_FILE_KEYS = ("array", "label", "columns", "header", "decimal")
_MIN_ROWS_PER_WEIGHT = 20  # with fewer, the student learns the rows themselves


class InputKeys(Section):
    n: Annotated[Any, axis(N)] = Field(10_000, description="The number of weights. A file of inputs sets it.")
    inputs: str = Field(
        "binary",
        description="`binary` for the paper's ±1 inputs, `gaussian` for the much faster chain, or a data "
        "file with one input a row, relative to the config file. With a `spectrum` they are Gaussian.",
    )
    centre: bool = Field(False, description="Subtract from each of the file's columns its mean.")
    scale: bool = Field(False, description="Multiply all its entries by one factor, to a mean square of 1.")
    array: str | None = Field(None, description="The inputs' array or sheet, in a file that holds several.")
    label: str | None = Field(
        None,
        description="A column to leave out, by name or position from 1. To learn it, use `kind: training`.",
    )
    columns: tuple[str, ...] | None = Field(
        None,
        description="The inputs' columns, by name, position or range; else all but the label and words.",
    )
    header: bool | None = Field(None, description="Whether a row names the columns; detected if left out.")
    decimal: Annotated[str, one(data_file.DECIMAL)] | None = Field(
        None, description="The decimal mark, point or comma; detected if left out."
    )

    _reading: data_file.Reading | None = PrivateAttr(None)

    @field_validator("columns", mode="before")
    @classmethod
    def _one_item(cls, given: Any) -> Any:
        return [given] if isinstance(given, str | int | float) else given

    @field_validator("inputs")
    @classmethod
    def _word_or_file(cls, given: str, info: ValidationInfo) -> str:
        try:
            return INPUTS.check(given)
        except InputError:  # a bare word that names no file is a misspelt distribution
            if given.isalpha() and not any((folder / given).is_file() for folder in _folders(info)):
                raise
        return given

    @model_validator(mode="after")
    def _read(self, info: ValidationInfo) -> Self:
        hints = {key: getattr(self, key) for key in _FILE_KEYS if key in self.model_fields_set}
        if self.inputs in INPUTS.choices:
            if hints:
                raise InputError(f"{min(hints)} describes a file. Remove it, or name one in inputs.")
            return self
        path = data_file.find(self.inputs, _folders(info), "inputs")
        self._reading = data_file.read(path, data_file.Hints(**hints, uses_labels=False))
        rows, columns = self._reading.patterns.shape
        check_width(columns)
        if rows * columns <= data_file.KEPT_IN_MEMORY:  # a larger file is checked by its first job
            Rows.of(np.asarray(self._reading.patterns), self.centre, self.scale)
        return self

    @property
    def files(self) -> Sequence[Path]:
        return self._reading.files if self._reading else ()

    @property
    def rows(self) -> dict[str, Any]:
        """The settings that give a stage the file's rows, if there is one."""
        if not self._reading:
            return {}
        return {"inputs": self._reading.patterns, "centre": self.centre, "scale": self.scale}

    @property
    def sizes(self) -> Any:
        """`n`, unless a file sets it."""
        return self._reading.patterns.shape[1] if self._reading else self.n

    def source(self, spectrum: Spectrum) -> Any:
        """The simulation's setting `inputs`: a word, or the file's rows."""
        if self._reading:
            return self._reading.patterns
        return "gaussian" if spectrum and "inputs" not in self.model_fields_set else self.inputs

    def check(self, spectrum: Spectrum, t: Sequence[float], batch_size: int) -> None:
        """Refuse runs that do not fit the study's spectrum or the file, or that could never finish."""
        source = self.source(spectrum)
        check_options(None if self._reading else source, bool(spectrum), self.centre, self.scale)
        for n in as_tuple(self.n):
            if spectrum:
                Modes.of(spectrum).sizes(n)
            elif self._reading and "n" in self.model_fields_set:
                check_columns(self.sizes, n)
        check_length(max(as_tuple(self.sizes)), t, source, spectrum, batch_size)

    def remarks(self, spectrum: Spectrum) -> list[str]:
        """How the file was read, and where the theory beside the runs is only a guide."""
        if self._reading:
            rows, columns = self._reading.patterns.shape
            memorised = (
                f"With {rows / columns:.2g} rows a weight the student can learn them by heart, and beat it."
            )
            return [
                f"{self._reading.remark} {_RANDOM_TEACHER}",
                _ROWS_CAVEAT + f" {memorised}" * (rows < _MIN_ROWS_PER_WEIGHT * columns),
            ]
        if (
            spectrum
            and (directions := min(as_tuple(self.n)) * Modes.of(spectrum).participation) < _MIN_DIRECTIONS
        ):
            return [f"The theory is only a guide here: it needs N·d ≫ 1, and the runs have {directions:.2g}."]
        return []


def _folders(info: ValidationInfo) -> list[Path]:
    """The folders in which a relative file name is looked for."""
    return (info.context or {}).get("folders") or [Path.cwd()]
