"""The gather job: assemble a study's tables from the shards that hold their cells, and write them."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.errors import StoreError
from thermolearn.core.keys import canonical
from thermolearn.core.parameter import Axis, Parameter
from thermolearn.core.sweep import labelled
from thermolearn.pipeline.jobs import provenance
from thermolearn.pipeline.store import netcdf, table_text
from thermolearn.pipeline.store.shards import Shard
from thermolearn.pipeline.store.spec import positions
from thermolearn.report.flags import flags
from thermolearn.study.records import load


def run(content: Mapping[str, Any], folder: Path, shards: Sequence[Path]) -> dict[str, Any]:
    """Write each table as netCDF and CSV. Returns the counts of flagged cells, for the job's manifest."""
    flagged: Counter[str] = Counter()
    tables: dict[str, xr.Dataset] = {}
    for table in content["tables"]:
        if "stage" in table:
            dataset = gather(table, [path for path in shards if path.parent.name == table["stage"]])
            for joined in (tables[name] for name in table["joins"]):
                dataset = dataset.assign({name: joined.variables[name] for name in joined.data_vars})
            for function in table["finish"]:
                dataset = load(function)(dataset).assign_attrs(dataset.attrs)
        else:
            sources = [tables[name] for name in table["tables"]]
            dataset = load(table["function"])(*sources, **table["options"])
            inherited = {
                key: v for source in sources for key, v in json.loads(source.attrs["settings"]).items()
            }
            settings = canonical(inherited | {"tables": table["tables"], **table["options"]})
            dataset = dataset.assign_attrs(settings=settings, code_fingerprint=table["code"])
        tables[table["name"]] = dataset
        netcdf.write(
            dataset, folder / f"{table['name']}.nc", provenance.of_table(content, folder.name, table)
        )
        if table["csv"]:
            table_text.write(dataset, folder / f"{table['name']}.csv")
        for flag in flags(dataset):
            flagged[flag.reason] += flag.count
    return {"flagged": flagged}


def gather(table: Mapping[str, Any], shards: Sequence[Path]) -> xr.Dataset:
    """One table of a request: fill arrays over its distinct values, then expand them to its dimensions."""
    axes = {
        Parameter(**axis["parameter"]): Axis(
            tuple(axis["values"]), dict(axis["coords"]), axis["scalar"], axis["attrs"], axis["own"]
        )
        for axis in table["axes"]
    }
    places = {p.name: positions(axis.values) for p, axis in axes.items()}
    defaults = {p.name: p.default for p in axes if p.default is not None}
    filled = np.zeros([len(place) for place in places.values()], bool)
    variables: dict[Any, xr.Variable] = {}
    last_shard, versions = xr.Dataset(), set()
    for path in shards:
        spec = Shard(path).spec
        if spec is None:
            raise StoreError(f"{path} is damaged. Run again to recompute its cells.")
        shared = (
            spec.overlap(defaults, places) if spec.settings_text == canonical(table["settings"]) else None
        )
        if shared is None:
            continue
        shard = netcdf.read(path)
        for name in shard.data_vars:
            _fill(variables, name, shard.variables[name], shared, places)
        filled[np.ix_(*(in_table for _, in_table in shared.values()))] = True
        versions.add(shard.attrs["library_versions"])
        last_shard = shard
    if not filled.all():
        raise StoreError(f"{table['name']}: {np.sum(~filled):,} cells have left the store. Run again.")

    inner = {name: c.variable for name, c in last_shard.coords.items() if not {name, *c.dims} & set(places)}
    attrs = {key: value for key, value in last_shard.attrs.items() if key != "spec"}
    attrs["cell_library_versions"] = "; ".join(sorted(versions))
    for p, axis in axes.items():
        if any(
            value != label for value, label in zip(axis.values, axis.coords.get(p.name, ()), strict=False)
        ):
            attrs[f"{p.name}_definitions"] = canonical(axis.values)
    data = {name: _expanded(variable, axes, places) for name, variable in variables.items()}
    return labelled(xr.Dataset(data, inner, attrs), axes)


def _fill(
    variables: dict[Any, xr.Variable],
    name: Any,
    source: xr.Variable,
    shared: Mapping[str, tuple[list[int], list[int]]],
    places: Mapping[str, Mapping[Any, int]],
) -> None:
    """Copy a shard's share of one variable into the array over the table's distinct values."""
    outer = [dim for dim in places if dim in source.dims]
    source = source.transpose(*outer, ...)
    if name not in variables:
        shape = [len(places[dim]) for dim in outer] + list(source.shape[len(outer) :])
        dtype = object if source.dtype.kind == "U" else source.dtype
        variables[name] = xr.Variable(source.dims, np.zeros(shape, dtype), source.attrs)
    if source.shape[len(outer) :] != variables[name].shape[len(outer) :]:
        lengths = {
            dim: max(source.sizes[dim], variables[name].sizes[dim]) for dim in source.dims[len(outer) :]
        }
        source, variables[name] = _padded(source, lengths), _padded(variables[name], lengths)
    in_shard, in_table = (np.ix_(*(shared[dim][side] for dim in outer)) for side in (0, 1))
    variables[name].data[in_table] = source.data[in_shard]


def _padded(variable: xr.Variable, lengths: Mapping[Any, int]) -> xr.Variable:
    """The variable with its inner dimensions padded to these lengths by NaN."""
    missing = {dim: (0, length - variable.sizes[dim]) for dim, length in lengths.items()}
    return variable.pad(missing, keep_attrs=True) if any(end for _, end in missing.values()) else variable


def _expanded(
    variable: xr.Variable, axes: Mapping[Parameter, Axis], places: Mapping[str, Mapping[Any, int]]
) -> xr.Variable:
    """Repeat the values that recur on an axis, and split the algorithms' axis into its dimensions."""
    data, sizes = variable.data, {}
    own = {p.name: axis for p, axis in axes.items()}
    for i, dim in enumerate(map(str, variable.dims)):
        if dim not in own:
            sizes[dim] = data.shape[i]
            continue
        if len(own[dim].values) > len(places[dim]):
            data = data.take([places[dim][value] for value in own[dim].values], axis=i)
        sizes |= {name: len(labels) for name, labels in own[dim].coords.items()}
    return xr.Variable(tuple(sizes), data.reshape(tuple(sizes.values())), variable.attrs)
