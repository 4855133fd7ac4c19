"""The format of every stored dataset: checksummed netCDF-4 that records where it came from."""

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from platform import python_version
from typing import TYPE_CHECKING, Any

from thermolearn import __version__
from thermolearn.core.errors import StoreError
from thermolearn.pipeline.store.files import replacing
from thermolearn.pipeline.store.migration import FORMAT_VERSION, migrated

if TYPE_CHECKING:
    import xarray as xr

# Every file is written once and then renamed, and many cluster file systems have no locks.
# HDF5 reads this when it is loaded, so netCDF4 and xarray are imported only inside functions.
os.environ["HDF5_USE_FILE_LOCKING"] = "FALSE"

STORED_AS = "stored_as"  # a table's attribute: the path that it was written to, as in fig6/efficiency.nc
_LIBRARIES = ("numpy", "scipy", "numba", "xarray", "netCDF4")
# What the netCDF library raises on a damaged file.
UNREADABLE = (OSError, RuntimeError, AttributeError, KeyError, ValueError, TypeError, IndexError)


@cache
def provenance() -> dict[str, Any]:
    libraries = ", ".join([f"python {python_version()}", *(f"{name} {version(name)}" for name in _LIBRARIES)])
    return {
        "format_version": FORMAT_VERSION,
        "thermolearn_version": __version__,
        "library_versions": libraries,
    }


def check_version(path: Path, found: Any) -> None:
    if int(found) > FORMAT_VERSION:
        raise StoreError(
            f"{path} has format version {found}, and this thermolearn reads up to {FORMAT_VERSION}. "
            "Upgrade thermolearn, or set `results` to another folder."
        )


def attributes(path: Path) -> dict[str, Any] | None:
    """A file's global attributes; None if it cannot be opened."""
    import netCDF4

    with suppress(*UNREADABLE), netCDF4.Dataset(path) as file:
        return {name: file.getncattr(name) for name in file.ncattrs()}
    return None


def refuse_newer(path: Path) -> None:
    """Raise if a file that is about to be replaced is of a newer format."""
    if path.exists():
        with suppress(*UNREADABLE):
            check_version(path, (attributes(path) or {})["format_version"])


def write(dataset: "xr.Dataset", path: Path, attrs: Mapping[str, Any]) -> None:
    """Write with checksums. Text is stored as characters, since netCDF cannot checksum its strings."""
    dataset = dataset.drop_encoding().assign_attrs({**attrs, **provenance()})
    encoding: dict[Any, dict[str, Any]] = {}
    for name, variable in dataset.variables.items():
        if variable.ndim and variable.size:
            encoding[name] = {"fletcher32": True}
            if variable.dtype.kind in "OU":
                encoding[name] |= {"dtype": "S1", "zlib": True, "complevel": 1}
    with replacing(path) as temporary:
        try:
            dataset.to_netcdf(temporary, engine="netcdf4", encoding=encoding)
        except RuntimeError as error:  # HDF5 reports a full disk without its name
            raise OSError(f"{error}; the disk may be full") from None


def read(path: Path) -> "xr.Dataset":
    """A whole file, with its checksums verified, and under today's names if its format is an earlier one."""
    import xarray as xr

    try:
        dataset = xr.load_dataset(path, engine="netcdf4", decode_times=False, decode_timedelta=False)
        check_version(path, dataset.attrs["format_version"])
    except UNREADABLE as error:
        raise StoreError(f"{path} is damaged ({error}). Run its config again to renew it.") from None
    return dataset if "spec" in dataset.attrs else migrated(dataset)  # a shard belongs to its own code
