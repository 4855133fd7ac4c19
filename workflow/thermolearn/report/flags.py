"""The cells of a table that are not plain results."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import xarray as xr

PLAIN = ("steady", "ok", "best_found")
_EXAMPLES = 3


@dataclass(frozen=True)
class Flag:
    reason: str
    count: int
    total: int
    examples: list[str]


def flags(table: xr.Dataset) -> Iterator[Flag]:
    """A cell that is flagged at several times counts once."""
    if "status" not in table:
        return
    masks = {word: table.status == word for word in sorted(set(table.status.values.flat) - set(PLAIN))}
    if "closure_ok" in table:
        masks["closure fails"] = ~table.closure_ok & table.status.isin(PLAIN)
    if "exact_status" in table.data_vars:
        for word in sorted(set(table.exact_status.values.flat) - {"solved"}):
            masks[f"exact heat: {word}"] = (table.exact_status == word) & table.status.isin(PLAIN)
    for reason, mask in masks.items():
        mask = mask.any("t") if "t" in mask.dims else mask
        if count := int(mask.sum()):
            examples = [_place(mask[tuple(index)]) for index in np.argwhere(mask.values)[:_EXAMPLES]]
            yield Flag(reason, count, mask.size, examples)


def _place(cell: xr.DataArray) -> str:
    values = {name: coordinate.item() for name, coordinate in cell.coords.items()}
    return ", ".join(v if isinstance(v, str) else f"{name} = {v:.4g}" for name, v in values.items())
