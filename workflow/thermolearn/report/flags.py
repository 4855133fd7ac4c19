"""The cells of a table that are not plain results, as ranges of its parameters."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

PLAIN = ("steady", "ok", "best_found", "tuned", "solved")
CLOSURE_FAILS = "closure fails"
BOUND_FAILS = "bound fails"


class Stretch(NamedTuple):
    """Neighbouring flagged cells along one parameter, with the others as in `where`."""

    where: str
    along: str
    first: Any
    last: Any
    cells: int


@dataclass(frozen=True)
class Flag:
    """`mask` is true in the cells that `variable` marks for this reason."""

    variable: str
    reason: str
    mask: xr.DataArray

    @property
    def count(self) -> int:
        return int(self.mask.values.sum())

    @property
    def total(self) -> int:
        return self.mask.size

    @property
    def ranges(self) -> list[str]:
        """The box that holds the flagged cells; one for each algorithm, or other parameter that is a word."""
        words = [dim for dim in self.mask.dims if self.mask[dim].dtype.kind in "OU"]
        boxes = []
        for index in np.ndindex(*(self.mask.sizes[dim] for dim in words)):
            part = self.mask.isel(dict(zip(words, index, strict=True)))
            if part.any():
                spans = [_span(part, dim) for dim in part.dims]
                boxes.append(", ".join([*(str(part[dim].item()) for dim in words), *spans]) or "the one cell")
        return boxes

    def stretches(self) -> Iterator[Stretch]:
        """Exactly the flagged cells, along the longest parameter."""
        if not self.mask.ndim:
            yield Stretch("", "", "", "", 1)
            return
        along = max(self.mask.dims, key=lambda dim: self.mask.sizes[dim])
        mask = self.mask.transpose(..., along)
        values = {dim: mask[dim].values.tolist() for dim in mask.dims}
        edges = np.diff(mask.values.astype("i1"), prepend=0, append=0)
        for (*others, start), (*_, end) in zip(np.argwhere(edges > 0), np.argwhere(edges < 0), strict=True):
            where = "; ".join(f"{dim} = {values[dim][i]}" for dim, i in zip(mask.dims, others, strict=False))
            yield Stretch(where, str(along), values[along][start], values[along][end - 1], int(end - start))


def _span(mask: xr.DataArray, dim: Any) -> str:
    values = mask[dim].values[mask.any([other for other in mask.dims if other != dim]).values]
    low, high = values.min(), values.max()
    return f"{dim} = {low:.4g}" if low == high else f"{dim} from {low:.4g} to {high:.4g}"


def _marked(status: xr.DataArray) -> dict[str, xr.DataArray]:
    """The cells of each word that is not a plain one."""
    codes, words = pd.factorize(status.values.ravel(), sort=True)
    codes = codes.reshape(status.shape)
    return {word: status.copy(data=codes == i) for i, word in enumerate(words) if word not in PLAIN}


def flags(table: xr.Dataset) -> Iterator[Flag]:
    """From `status` and `bound_ok`; and where plain, from `closure_ok` and the likes of `exact_status`.

    A search that is `rate_limited` is on an edge. A cell that is flagged at several times counts once.
    """
    if "status" not in table:
        return
    found = [("status", word, mask) for word, mask in _marked(table.status).items()]
    plain = ~reduce(operator.or_, (mask for _, _, mask in found), xr.zeros_like(table.status, bool))
    if "closure_ok" in table:
        found.append(("closure_ok", CLOSURE_FAILS, ~table.closure_ok & plain))
    if "bound_ok" in table.data_vars:
        found.append(("bound_ok", BOUND_FAILS, ~table.bound_ok & table.information.notnull()))
    if "rate_limited" in table.data_vars:
        found.append(("rate_limited", "on_edge", table.rate_limited))
    for name in (str(name) for name in table.data_vars if str(name).endswith("_status")):
        subject = name.removesuffix("_status")
        found += [(name, f"{subject}: {word}", mask & plain) for word, mask in _marked(table[name]).items()]
    for variable, reason, mask in found:
        if mask.any():
            yield Flag(variable, reason, mask.any("t") if "t" in mask.dims else mask)
