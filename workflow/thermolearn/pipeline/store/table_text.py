"""Write a table as CSV, with a row for each cell. Variables over unrelated dimensions get separate rows."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from thermolearn.pipeline.store.files import replacing

_ROWS_AT_A_TIME = 10_000  # the text of a whole table would take far more memory than its numbers


def write(dataset: xr.Dataset, path: Path) -> None:
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        file.writelines(_chunks(dataset))


def _chunks(dataset: xr.Dataset) -> Iterator[str]:
    """The file's text, piece by piece."""
    blocks = _blocks(_with_columns(dataset))
    if len(blocks) > 1:
        yield pd.concat([block.astype(object) for block in blocks]).to_csv(index=False, lineterminator="\n")
        return
    yield ",".join(map(_field, blocks[0].columns)) + "\n"
    columns = [column.to_numpy() for _, column in blocks[0].items()]
    for start in range(0, len(blocks[0]), _ROWS_AT_A_TIME):
        fields = [_fields(column[start : start + _ROWS_AT_A_TIME]) for column in columns]
        yield "\n".join(map(",".join, zip(*fields, strict=True))) + "\n"


def _with_columns(dataset: xr.Dataset) -> xr.Dataset:
    """A dimension whose coordinate has the attribute csv="columns" becomes variables, such as Q_1_2."""
    for dim in [str(dim) for dim in dataset.dims if dataset[dim].attrs.get("csv") == "columns"]:
        columns: dict[str, xr.Variable] = {}
        labels = dataset[dim].values
        for name, values in dataset.data_vars.variables.items():
            if dim in values.dims:
                columns |= {f"{name}_{label}": values.isel({dim: i}) for i, label in enumerate(labels)}
            else:
                columns[str(name)] = values
        dataset = xr.Dataset(columns, dataset.drop_dims(dim).coords)
    return dataset


def _blocks(dataset: xr.Dataset) -> list[pd.DataFrame]:
    """A frame for each set of dimensions that no other contains, with the variables that lie within it."""
    spans = list(dict.fromkeys(variable.dims for variable in dataset.data_vars.values()))
    blocks = []
    for span in (span for span in spans if not any(set(span) < set(other) for other in spans)):
        within = dataset[[name for name, v in dataset.data_vars.items() if set(v.dims) <= set(span)]]
        if span:
            blocks.append(within.to_dataframe(span).reset_index())
        else:
            blocks.append(within.expand_dims("row").to_dataframe())
    return blocks


def _fields(column: np.ndarray) -> list[str]:
    """A column as text. Formatting takes most of the time, so each distinct value is formatted once."""
    if column.dtype == np.float64:
        places, bits = pd.factorize(column.view(np.int64))  # as bits, -0.0 stays apart from 0.0
        words = list(map(repr, bits.view(np.float64).tolist()))
    else:
        places, values = pd.factorize(column, use_na_sentinel=False)
        words = list(map(_field, values))
    return np.array(words, object)[places].tolist()


def _field(value: Any) -> str:
    """A value as text, in quotes where CSV needs them."""
    csv.writer(line := io.StringIO(), lineterminator="\n").writerow([str(value), ""])
    return line.getvalue().removesuffix(",\n")
