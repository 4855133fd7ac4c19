"""Assemble a study's tables from shards."""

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
from thermolearn.pipeline import netcdf, table_text
from thermolearn.pipeline.spec import positions
from thermolearn.pipeline.store import Shard
from thermolearn.report.flags import flags
from thermolearn.study.records import load


def run(content: Mapping[str, Any], folder: Path, shards: Sequence[Path]) -> dict[str, Any]:
    """Returns the notes for the job's receipt."""
    flagged: Counter[str] = Counter()
    tables: dict[str, xr.Dataset] = {}
    for table in content["tables"]:
        if "stage" in table:
            dataset = gather(table, [path for path in shards if path.parent.name == table["stage"]])
            for function in table["finish"]:
                dataset = load(function)(dataset).assign_attrs(dataset.attrs)
            for joined in (tables[name] for name in table["joins"]):
                dataset = dataset.assign({name: joined.variables[name] for name in joined.data_vars})
        else:
            sources = [tables[name] for name in table["tables"]]
            dataset = load(table["function"])(*sources, **table["options"])
            inherited = {key: v for source in sources for key, v in json.loads(source.settings).items()}
            settings = canonical(inherited | {"tables": table["tables"], **table["options"]})
            dataset = dataset.assign_attrs(settings=settings, code_fingerprint=table["code"])
        tables[table["name"]] = dataset
        netcdf.write(dataset, folder / f"{table['name']}.nc", {})
        if table["csv"]:
            table_text.write(dataset, folder / f"{table['name']}.csv")
        for flag in flags(dataset):
            flagged[flag.reason] += flag.count
    return {"flagged": flagged}


def gather(table: Mapping[str, Any], shards: Sequence[Path]) -> xr.Dataset:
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
    frame, versions = xr.Dataset(), set()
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
        filled[np.ix_(*(there for _, there in shared.values()))] = True
        versions.add(shard.attrs["library_versions"])
        frame = shard
    if not filled.all():
        raise StoreError(f"{table['name']}: {np.sum(~filled):,} cells have left the store. Run again.")

    inner = {name: c.variable for name, c in frame.coords.items() if not {name, *c.dims} & set(places)}
    attrs = {key: value for key, value in frame.attrs.items() if key != "spec"}
    attrs["cell_library_versions"] = "; ".join(sorted(versions))
    for p, axis in axes.items():
        if any(
            value != label for value, label in zip(axis.values, axis.coords.get(p.name, ()), strict=False)
        ):
            attrs[f"{p.name}_definitions"] = canonical(axis.values)
    data = {name: _spread(variable, axes, places) for name, variable in variables.items()}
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
    here, there = (np.ix_(*(shared[dim][side] for dim in outer)) for side in (0, 1))
    variables[name].data[there] = source.data[here]


def _padded(variable: xr.Variable, lengths: Mapping[Any, int]) -> xr.Variable:
    """With inner dimensions filled up to these lengths by NaN."""
    missing = {dim: (0, length - variable.sizes[dim]) for dim, length in lengths.items()}
    return variable.pad(missing, keep_attrs=True) if any(end for _, end in missing.values()) else variable


def _spread(
    variable: xr.Variable, axes: Mapping[Parameter, Axis], places: Mapping[str, Mapping[Any, int]]
) -> xr.Variable:
    """From distinct values to the table's dimensions, where a value may recur and an axis span several."""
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
