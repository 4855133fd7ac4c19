"""Select Goldt & Seifert's three algorithms from a table, and list their values, for the claims."""

import xarray as xr

_NAMES = {"hebbian": "Hebbian", "perceptron": "Perceptron", "adatron": "AdaTron"}


def named(table: xr.Dataset) -> xr.Dataset:
    """The part of a table that has the three built-in algorithms, in the paper's order."""
    return table.sel(algorithm=list(_NAMES))


def by_algorithm(values: xr.DataArray, form: str = ".3g") -> str:
    """The values as text, such as "Hebbian 0.5, Perceptron 0.4, AdaTron 0.3"."""
    pairs = zip(values.algorithm.values, values.values, strict=True)
    return ", ".join(f"{_NAMES[name]} {value:{form}}" for name, value in pairs)
