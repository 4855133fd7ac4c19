"""Split the table of a user's patterns into parts of one shape each, so that each makes a plain CSV file."""

import xarray as xr


def scalars(table: xr.Dataset) -> xr.Dataset:
    """One row, with a column for each decoder's training error."""
    row = table[[name for name, variable in table.data_vars.items() if not variable.dims]]
    for decoder in table.decoder.values if "decoder" in table.dims else ():
        row[f"training_error_{decoder}"] = table.training_error.sel(decoder=decoder, drop=True)
    return row


def couplings(table: xr.Dataset) -> xr.Dataset:
    return table[["couplings"]].reset_coords(drop=True)


def stabilities(table: xr.Dataset) -> xr.Dataset:
    return table[["stability"]].reset_coords(drop=True)
