"""The kind `training`: a data set with its own labels, from files or made of clusters."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, PrivateAttr, ValidationInfo, field_validator, model_validator

from thermolearn.core.errors import InputError, shown
from thermolearn.core.parameter import Count, Parameter
from thermolearn.learning import multiclass
from thermolearn.learning.parameters import NU, RUNS, K, T
from thermolearn.learning.schedule import SCHEDULE
from thermolearn.models.training import parameters
from thermolearn.models.training.parameters import (
    ALGORITHM,
    BATCH_SIZE,
    DEFAULT_TEST_SHARE,
    DT,
    OPTIONAL,
    PARAMETERS,
    TEST_SHARE,
)
from thermolearn.models.training.science import data, dynamics
from thermolearn.study import data_file
from thermolearn.study.data import Data, checksum, compact
from thermolearn.study.fields import algorithms_of, axis, dimension, one, optional_axes
from thermolearn.study.records import Derived, Figure, Stage, Table
from thermolearn.study.scheduled import Scheduled
from thermolearn.study.section import Section

_CALLS = "thermolearn.models.training.science.calls"
_FIGURES = "thermolearn.models.training.figures"
_TEST_KEYS = ("test_array", "test_label", "test_label_file")
_FILE_KEYS = ("array", "label", "label_file", "columns", "header", "decimal", "test_file", *_TEST_KEYS)
_CLASSES = Count("classes", "number of classes", low=2, high=parameters.MAX_CLASSES)
_ENTRIES = Count("n", "number of entries of an input, at least that of the classes", low=2, high=10_000)
_ROWS = Count("rows", "number of rows, those for the test included", low=4, high=100_000)
_SNR = Parameter("snr", "squared length of each class's mean, over the variance of an entry's noise")


def _seconds(
    algorithm: str,
    k: float,
    nu: float,
    batch_size: Any,
    dt: Any,
    t: Sequence[float],
    runs: int,
    inputs: Data,
    classes: Sequence[Any],
) -> float:
    """The number of steps is a guess, for two halvings on inputs like images."""
    (rows, n), students = inputs.shape, runs * len(classes)
    on_all_rows = students * rows * (3e-8 + 1e-10 * n)
    step = 1e-4 + 4e-8 * students * n
    if batch_size != BATCH_SIZE.default:
        steps, step = max(t) * n, step + on_all_rows * batch_size / rows
    else:
        stiffness = nu * n / (6 * len(classes)) * (algorithm != "hebbian")
        steps = max(t) * (7 * (5 * k + stiffness) if dt == DT.default else 1.5 / dt) + 7 * len(t)
        step += on_all_rows * (algorithm != "hebbian")
    return steps * step + 3 * len(t) * on_all_rows + 5e-11 * rows * n * min(rows, n)


def _megabytes(
    batch_size: Any, t: Sequence[float], runs: int, inputs: Data, test_inputs: Data | None, classes: Any
) -> float:
    """The rows as they are loaded and as they are standardised, a copy of the test rows, and the runs."""
    rows, n = inputs.shape
    batch = 0 if batch_size == BATCH_SIZE.default else batch_size
    held = 3 * (rows + (test_inputs.shape[0] if test_inputs else 0)) * n + 2 * min(rows, n) ** 2
    return 8e-6 * held + parameters.megabytes(runs, len(classes), n, len(t), batch)


TRAINING = Stage("training", f"{_CALLS}:train_cells", PARAMETERS, _seconds, _megabytes)


class Clusters(Section):
    classes: Annotated[int, one(_CLASSES)]
    n: Annotated[int, one(_ENTRIES)]
    rows: Annotated[int, one(_ROWS)]
    snr: Annotated[float, one(_SNR)]

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.n < self.classes or self.rows < 2 * self.classes:
            raise InputError(
                f"classes = {self.classes} needs as many entries and twice as many rows. Raise n or rows."
            )
        if self.rows * self.n > data_file.KEPT_IN_MEMORY:
            raise InputError(
                f"rows = {self.rows:,} and n = {self.n:,} make over {data_file.KEPT_IN_MEMORY:,} numbers. "
                "Use fewer, or save the data in a file."
            )
        return self

    def reading(self, seed: int) -> data_file.Reading:
        made = map(compact, data.clusters(self.classes, self.n, self.rows, self.snr, seed))
        inputs, labels = (Data(checksum(array), array.shape, array.copy) for array in made)
        return data_file.Reading(inputs, labels, (), "", tuple(range(self.classes)))


@optional_axes(*OPTIONAL)
class _Conditions(Scheduled):
    pass


class Training(_Conditions):
    """What it costs to learn a data set's own labels, of two classes or more, judged on a test set."""

    name_of_kind = "training"
    stages = (TRAINING,)

    algorithms: Annotated[Any, algorithms_of(ALGORITHM)] = tuple(map(ALGORITHM.check, multiclass.ALGORITHMS))
    k: Annotated[Any, axis(K)]
    nu: Annotated[Any, dimension(NU)]
    t: Annotated[Any, dimension(T)] = Field(description="Times at which to record the runs.")
    runs: Annotated[int, one(RUNS)] = 8
    file: str | None = Field(
        None, description="A data file with one input a row, such as CSV or .npy; relative to the config."
    )
    array: str | None = Field(None, description="The inputs' array or sheet, in a file that holds several.")
    label: str | None = Field(
        None, description="The labels' column, by name or position from 1; or their array in .npz or .mat."
    )
    label_file: str | None = Field(None, description="The labels, if they have a file of their own.")
    columns: tuple[str, ...] | None = Field(
        None, description="The inputs' columns, by name, position or range; else all but the label and words."
    )
    header: bool | None = Field(None, description="Whether a row names the columns; detected if left out.")
    decimal: Annotated[str, one(data_file.DECIMAL)] | None = Field(
        None, description="The decimal mark, point or comma; detected if left out."
    )
    clusters: Clusters | None = Field(None, description="In place of a file: Gaussian clusters, one a class.")
    test_share: Annotated[float, one(TEST_SHARE)] = DEFAULT_TEST_SHARE
    test_file: str | None = Field(None, description="The test set, which is read with the same keys.")
    test_array: str | None = Field(None, description="In place of `array`, for the test file.")
    test_label: str | None = Field(None, description="In place of `label`, for the test file.")
    test_label_file: str | None = Field(None, description="The test labels, in a file of their own.")
    centre: bool = Field(True, description="Subtract the training rows' mean from all rows.")
    scale: bool = Field(True, description="One factor brings the training rows' mean square entry to 1.")
    bias: bool = Field(True, description="Append an entry of 1 to each row.")

    _training: data_file.Reading = PrivateAttr()
    _test: data_file.Reading | None = PrivateAttr(None)

    @field_validator("columns", mode="before")
    @classmethod
    def _one_item(cls, given: Any) -> Any:
        return [given] if isinstance(given, str | int | float) else given

    @model_validator(mode="after")
    def _read(self, info: ValidationInfo) -> Self:
        self._check_keys()
        folders = (info.context or {}).get("folders") or [Path.cwd()]

        def read(prefix: str, hints: data_file.Hints) -> data_file.Reading:
            path, label_path = (
                None if (name := getattr(self, key)) is None else data_file.find(name, folders, key)
                for key in (f"{prefix}file", f"{prefix}label_file")
            )
            assert path is not None
            return data_file.read(path, replace(hints, label=None) if label_path else hints, label_path)

        hints = data_file.Hints(
            self.label, self.columns, self.header, self.decimal, self.array, keeps_classes=True
        )
        self._training = self.clusters.reading(self.seed) if self.clusters else read("", hints)
        if self.test_file is not None:
            self._check_test_labels()
            array, label = self.test_array or self.array, self.test_label or self.label
            self._test = read("test_", replace(hints, array=array, label=label))
            self._check_test_rows(self._test)
        self._check_data()
        return self

    def _check_keys(self) -> None:
        given = [key for key in _FILE_KEYS if getattr(self, key) is not None]
        if (self.file is None) == (self.clusters is None):
            raise InputError("the data come from either file or clusters. Give one of the two keys.")
        if self.clusters and given:
            raise InputError(f"{given[0]} describes a file. Remove it, or replace clusters by file.")
        if self.file is not None and (self.label is None) == (self.label_file is None):
            raise InputError("either label or label_file says where the labels are. Give one of the two.")
        if self.test_file is None:
            for key in (key for key in given if key in _TEST_KEYS):
                raise InputError(f"{key} describes a test file. Remove it, or name one in test_file.")
        elif "test_share" in self.model_fields_set:
            raise InputError("test_file and test_share both make a test set. Remove one.")
        elif self.test_label is not None and self.test_label_file is not None:
            raise InputError("test_label and test_label_file both say where the labels are. Remove one.")
        elif not {"label", "test_label", "test_label_file"} & set(given):
            raise InputError("test_file has no labels. Say where they are, with test_label_file.")

    def _check_test_labels(self) -> None:
        """A label that names no column is an archive's array, which cannot serve for both of its sets."""
        names_an_array = self.label is not None and not self.label.isdecimal() and not self._training.names
        if names_an_array and self.test_file == self.file and not (self.test_label or self.test_label_file):
            raise InputError(
                f"label = {shown(self.label)} belongs to the training rows. Set test_array and test_label."
            )

    def _check_test_rows(self, test: data_file.Reading) -> None:
        rows, test_rows = self._training.patterns, test.patterns
        data.check_same_columns("file", rows.shape[1], test_rows.shape[1], self._training.names, test.names)
        if test_rows == rows:
            raise InputError(
                f"test_file = {shown(self.test_file)} gives the training rows again. Set test_array if the "
                "file holds both sets, or remove test_file to test on a share of the rows."
            )

    def _check_data(self) -> None:
        """All that a job would refuse, as far as it is quick to tell. A large file's rows are not loaded."""
        training, test = self._training, self._test
        labels, test_labels = _labels_of(training), _labels_of(test) if test else None
        parts = data.split(labels, test_labels, self.test_share, self.seed)
        rows, n = training.patterns.shape
        values = {parameter: self.values(parameter) for parameter in (K, NU, *OPTIONAL)}
        values[ALGORITHM] = ALGORITHM.axis(self.algorithms).values
        parameters.check_cells(
            values, self.t, self.runs, parts.classes.size, parts.training_rows.size, n + self.bias
        )
        if max(rows, test.patterns.shape[0] if test else 0) * n <= data_file.KEPT_IN_MEMORY:
            given = np.asarray(training.patterns), labels, test and np.asarray(test.patterns), test_labels
            prepared = data.DataSet.of(*given, self.test_share, self.centre, self.scale, self.bias, self.seed)
            highest_factor = max((factor for _, factor in self.table), default=1.0)
            dynamics.check_automatic_steps(prepared, values, max(self.t), highest_factor)

    @property
    def _readings(self) -> list[data_file.Reading]:
        return [reading for reading in (self._training, self._test) if reading and reading.files]

    @property
    def remarks(self) -> Sequence[str]:
        return [reading.remark for reading in self._readings]

    @property
    def input_files(self) -> Sequence[Path]:
        return list(dict.fromkeys(path for reading in self._readings for path in reading.files))

    @property
    def in_effect(self) -> Mapping[str, Any]:
        return {"test_share": "none"} if self._test else {}

    @property
    def outputs(self) -> list[str]:
        return [f"{_CALLS}:VARIABLES", f"{_CALLS}:FACTS"]

    @cached_property
    def tables(self) -> Sequence[Table | Derived]:
        training, test = self._training, self._test
        settings = {
            key: getattr(self, key) for key in ("t", "runs", "seed", "table", "centre", "scale", "bias")
        }
        settings |= {"inputs": training.patterns, "labels": training.labels, "classes": training.classes}
        if test:
            settings |= {
                "test_inputs": test.patterns,
                "test_labels": test.labels,
                "test_classes": test.classes,
            }
        else:
            settings |= {"test_inputs": None, "test_share": self.test_share}
        axes = {"algorithm": self.algorithms} | self.axes(K, NU, *OPTIONAL, *SCHEDULE)
        runs = Table("runs", TRAINING, axes, settings, width=max(self.runs, len(training.classes) ** 2))
        return [runs, Derived("summary", f"{_CALLS}:summary", ("runs",))]

    def fitting_figures(self) -> Sequence[Figure]:
        has_batches = BATCH_SIZE.default not in self.values(BATCH_SIZE)
        source = "Gaussian clusters" if self.clusters else "the data set's own labels"
        runs = f"{self.runs:,} run{'s' * (self.runs > 1)} on {source}, with "
        runs += "mini-batches" if has_batches else "the whole training set"
        bound = "L·∫⟨|f|²⟩dt/(4θN), with the learning force f" if has_batches else "L times the cost"
        course = Figure(
            "training_course",
            f"{_FIGURES}:training_course",
            ("runs",),
            "(a) The shares of the test rows and of the training rows that are misclassified. (b) The "
            f"entropy change plus the total heat, per input site. {runs}; bands are standard errors.",
            title="Errors and cost over time",
        )
        confusion = Figure(
            "confusion",
            f"{_FIGURES}:confusion",
            ("runs",),
            f"How each class of the test set is predicted, in per cent of its rows. Pooled over {runs}.",
            title="Which classes are confused",
        )
        information = Figure(
            "information_cost",
            f"{_FIGURES}:information_cost",
            ("runs",),
            "The information in the test set's pooled confusion matrix against its cost. It exceeds neither "
            f"the labels' entropy nor {bound}; it may exceed the cost itself. "
            f"{runs}; bars are standard errors.",
            title="What the information costs",
        )
        return [course] * (len(self.t) > 1) + [confusion] + [information] * (max(self.t) > 0)


def _labels_of(reading: data_file.Reading) -> np.ndarray:
    return np.array(reading.classes)[np.asarray(reading.labels, int)]


KINDS = (Training,)
