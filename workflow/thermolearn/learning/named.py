"""Goldt & Seifert's three algorithms in a table, for the claims that compare them."""

import xarray as xr

_NAMES = {"hebbian": "Hebbian", "perceptron": "Perceptron", "adatron": "AdaTron"}


def named(table: xr.Dataset) -> xr.Dataset:
    return table.sel(algorithm=list(_NAMES))


def by_algorithm(values: xr.DataArray, form: str = ".3g") -> str:
    pairs = zip(values.algorithm.values, values.values, strict=True)
    return ", ".join(f"{_NAMES[name]} {value:{form}}" for name, value in pairs)
