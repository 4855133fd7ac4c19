"""Bring a table of format 1 to today's names and meanings, in memory. Its file is left as it is.

In format 1, `efficiency` and `excess_heat` held the Gaussian closure's values, and an efficiency counted what
the student knew at its start. Each model declares what changed in its own tables: see `study/migration.py`.
"""

import json
from importlib import import_module
from typing import TYPE_CHECKING

from thermolearn.pipeline.config.registry import modules_named

if TYPE_CHECKING:
    import xarray as xr

FORMAT_VERSION = 2
# The attributes that a migrated table gains: its file's format, and as JSON the new name of each old one.
MIGRATED_FROM, RENAMED = "migrated_from_format", "renamed"
# How the theory described its `efficiency` in those releases, and in no later one.
_OLD_DESCRIPTION = "information over entropy change plus excess heat"


def _is_of_format_1(table: "xr.Dataset") -> bool:
    """A result that a user saved from a Python call of that time has no version, but the same names."""
    if "format_version" in table.attrs:
        return bool(table.attrs["format_version"] == 1)
    return "efficiency" in table.data_vars and table.efficiency.attrs.get("long_name") == _OLD_DESCRIPTION


def migrated(table: "xr.Dataset") -> "xr.Dataset":
    """Any other dataset is returned as it is."""
    if not _is_of_format_1(table):
        return table
    from thermolearn.core.sweep import Variable  # it imports xarray, which planning does without

    models = [import_module(name) for name in modules_named("migration")]
    names = {one.old: one.new for model in models for one in model.RENAMED if one.applies_to(table)}
    table = table.rename_vars(names)
    for new in names.values():
        words = table[new].attrs.get("long_name", new)
        if new.endswith("_closure") and "closure" not in words:
            table[new] = table[new].assign_attrs(long_name=f"{words}, in the Gaussian closure")
    for variable in table.data_vars.variables.values():
        if "units" in variable.attrs:
            variable.attrs |= Variable(variable.attrs.get("long_name", ""), variable.attrs["units"]).attrs
    for model in models:
        if hasattr(model, "converted"):
            table = model.converted(table)
    return table.assign_attrs(
        {"format_version": FORMAT_VERSION, MIGRATED_FROM: 1, RENAMED: json.dumps(names)}
    )
