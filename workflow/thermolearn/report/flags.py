"""Find the cells of a table whose status is not a plain one, and describe them by ranges of parameters."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from thermolearn.learning.statuses import BOUND_FAILS, CLOSURE_FAILS, MEANINGS, PLAIN

_CONCERNS = {"exact_status": "the true heat and efficiency", "closure_ok": "the closure's outputs"}


class Interval(NamedTuple):
    """Neighbouring flagged cells along one parameter, with the others as in `where`. A row of flagged.csv."""

    where: str
    along: str
    first: Any
    last: Any
    cells: int


@dataclass(frozen=True)
class Flag:
    """`mask` is true in the cells to which the table's `variable` gives this status."""

    variable: str
    status: str
    mask: xr.DataArray

    @property
    def subject(self) -> str:
        """The "exact" of `exact_status`. It is empty if the status is that of the whole cell."""
        return self.variable.removesuffix("_status") if self.variable.endswith("_status") else ""

    @property
    def reason(self) -> str:
        return f"{self.subject}: {self.status}" if self.subject else self.status

    @property
    def meaning(self) -> str:
        """In words. A table of a later release may hold a status that has no meaning here."""
        meaning = MEANINGS.get(self.status, "")
        if self.variable in _CONCERNS or self.subject:
            outputs = _CONCERNS.get(self.variable, f"the {self.subject} outputs")
            return f"{meaning} This concerns only {outputs}."
        return meaning

    @property
    def count(self) -> int:
        return int(self.mask.values.sum())

    @property
    def total(self) -> int:
        return self.mask.size

    @property
    def ranges(self) -> list[str]:
        """The least ranges that hold the flagged cells, for each value of a parameter that is a word."""
        words = [dim for dim in self.mask.dims if self.mask[dim].dtype.kind in "OU"]
        boxes = []
        for index in np.ndindex(*(self.mask.sizes[dim] for dim in words)):
            part = self.mask.isel(dict(zip(words, index, strict=True)))
            if part.any():
                spans = [_span(part, dim) for dim in part.dims]
                boxes.append(", ".join([*(str(part[dim].item()) for dim in words), *spans]) or "the one cell")
        return boxes

    def intervals(self) -> Iterator[Interval]:
        """Intervals along the longest parameter, which hold each flagged cell once and no other."""
        if not self.mask.ndim:
            yield Interval("", "", "", "", 1)
            return
        along = max(self.mask.dims, key=lambda dim: self.mask.sizes[dim])
        mask = self.mask.transpose(..., along)
        values = {dim: mask[dim].values.tolist() for dim in mask.dims}
        edges = np.diff(mask.values.astype("i1"), prepend=0, append=0)
        for (*others, start), (*_, end) in zip(np.argwhere(edges > 0), np.argwhere(edges < 0), strict=True):
            where = "; ".join(f"{dim} = {values[dim][i]}" for dim, i in zip(mask.dims, others, strict=False))
            yield Interval(where, str(along), values[along][start], values[along][end - 1], int(end - start))


def _span(mask: xr.DataArray, dim: Any) -> str:
    values = mask[dim].values[mask.any([other for other in mask.dims if other != dim]).values]
    low, high = values.min(), values.max()
    return f"{dim} = {low:.4g}" if low == high else f"{dim} from {low:.4g} to {high:.4g}"


def _masks_by_status(status: xr.DataArray) -> dict[str, xr.DataArray]:
    """The cells of each word that is not a plain one."""
    codes, words = pd.factorize(status.values.ravel(), sort=True)
    codes = codes.reshape(status.shape)
    return {word: status.copy(data=codes == i) for i, word in enumerate(words) if word not in PLAIN}


def flags(table: xr.Dataset) -> Iterator[Flag]:
    """The flags of a table. A cell that is flagged at several times counts once.

    `closure_ok` and variables such as `exact_status` are read only where `status` itself is plain. But the
    true heat can fail for a reason of its own, so `exact_status` is read wherever it says something else.
    """
    if "status" not in table.data_vars:
        return
    found = [("status", word, mask) for word, mask in _masks_by_status(table.status).items()]
    plain = ~reduce(operator.or_, (mask for _, _, mask in found), xr.zeros_like(table.status, bool))
    if "closure_ok" in table.data_vars:
        is_defined = table.excess_heat_closure.notnull() if "excess_heat_closure" in table else True
        found.append(("closure_ok", CLOSURE_FAILS, ~table.closure_ok & plain & is_defined))
    if "bound_ok" in table.data_vars:
        found.append(("bound_ok", BOUND_FAILS, ~table.bound_ok & table.information.notnull()))
    for name in (str(name) for name in table.data_vars if str(name).endswith("_status")):
        is_read = table[name] != table.status if name == "exact_status" else plain
        found += [(name, word, mask & is_read) for word, mask in _masks_by_status(table[name]).items()]
    for variable, status, mask in found:
        if mask.any():
            yield Flag(variable, status, mask.any("t") if "t" in mask.dims else mask)
