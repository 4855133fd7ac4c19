"""What a model declares about its tables of format 1, in its module `migration`.

That module has `RENAMED`, a list of `Renamed`. If values changed too, it has a function `converted`, which
gets every table of format 1 under the new names, and returns those of other models as they are.
"""

from dataclasses import dataclass

import numpy as np
import xarray as xr

from thermolearn.learning import statuses
from thermolearn.learning.efficiency import Balance, balance_of_cost, efficiency_status


@dataclass(frozen=True)
class Renamed:
    """The variable `old` is now called `new`, if its `long_name` begins with `described_as`.

    The description tells apart the models that used one name for different things. It also stays with a
    variable when a user selects a part of a table.
    """

    old: str
    new: str
    described_as: str

    def applies_to(self, table: xr.Dataset) -> bool:
        """A variable that has lost its description is renamed too, since it cannot be shown to be true."""
        if self.old not in table.data_vars:
            return False
        return str(table[self.old].attrs.get("long_name", self.described_as)).startswith(self.described_as)


def closure(name: str, described_as: str) -> Renamed:
    """A variable that held the Gaussian closure's value under a plain name."""
    return Renamed(name, f"{name}_closure", described_as)


def counting_the_gain(
    table: xr.Dataset, name: str, information: xr.DataArray | None, at_start: xr.DataArray, status: str
) -> xr.Dataset:
    """Convert the efficiency `name` from I/cost, as in format 1, to (I − I at the start)/cost.

    `status` names the variable that says why a cell has no efficiency. If the table lacks the `information`,
    the cells that started with some are NaN.
    """
    if name not in table.data_vars:
        return table
    old = table[name]

    def by_cell(values: xr.DataArray) -> np.ndarray:
        return values.broadcast_like(old).transpose(*old.dims).values

    had_overlap = (by_cell(at_start) != 0) & old.notnull().values
    if information is None:
        values = np.full(old.shape, np.nan)
    else:
        with np.errstate(divide="ignore", invalid="ignore"):
            result = balance_of_cost(by_cell(information), by_cell(at_start), by_cell(information / old))
        values = result.efficiency
    table = table.assign({name: old.copy(data=np.where(had_overlap, values, old.values))})
    if status not in table.data_vars:
        return table
    words = table[status].values
    if information is None:
        words = np.where(had_overlap, statuses.COUNTED_THE_START, words).astype(object)
    else:
        reasons = result.no_cost & had_overlap, result.no_gain & had_overlap
        words = efficiency_status(words, Balance(result.cost, values, *reasons))
    return table.assign({status: table[status].copy(data=words)})
