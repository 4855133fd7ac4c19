"""The pipeline from Python: run a config, load a study's tables, and make the axes that a config makes."""

import json
import os
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from thermolearn.core.errors import InputError, ThermolearnError, shown
from thermolearn.core.parameter import Count, Parameter, flag, is_sequence
from thermolearn.learning.algorithm import LOOKS, Algorithm
from thermolearn.pipeline.config import config as configs
from thermolearn.pipeline.layout import workflow_arguments
from thermolearn.pipeline.store import netcdf
from thermolearn.pipeline.store.ownership import tables_in
from thermolearn.study.fields import read_axis

CORES = Count("cores", "jobs at a time", low=1, high=4096)


def run(
    config: str | os.PathLike[str] | Mapping[str, Any],
    study: str | Sequence[str] | None = None,
    cores: int | None = None,
) -> dict[str, dict[str, xr.Dataset]]:
    """Run the workflow as `thermolearn run` does, and return the tables. Stored cells are reused.

    Parameters
    ----------
    config : the path of a config file, or a dict with the same keys
        In a dict, an axis may also be an array, and an algorithm a `tl.Algorithm` made from a formula.
    study : a name, several, or None
        The studies to build. All of them if left out.
    cores : a whole number, or None
        How many jobs run at a time. One for each core if left out.

    Returns
    -------
    dict
        `{study: {table: Dataset}}`. The figures and the report lie in the config's `results` folder.

    Examples
    --------
    >>> import thermolearn as tl
    >>> rates = {"algorithms": "hebbian", "k": 1, "nu": [1, 2], "figures": []}
    >>> tables = tl.run({"results": "example", "studies": {"rates": rates}})
    >>> tables["rates"]["efficiency"].nu.values
    array([1., 2.])
    """
    flags = ["--cores", "all" if cores is None else str(CORES.check(cores))]
    with tempfile.TemporaryDirectory() as scratch:
        if isinstance(config, Mapping):
            file = Path(scratch) / "config.json"
            file.write_text(json.dumps(_as_written(config), ensure_ascii=False), encoding="utf-8")
        elif isinstance(config, str | os.PathLike):
            file = Path(config).expanduser().absolute()
        else:
            raise InputError(f"config = {shown(config)} cannot be used. Give a file's path, or a dict.")
        checked, targets = configs.load([file]), []
        if study is not None:
            checked = checked.only([study] if isinstance(study, str) else study)
            targets = [configs.target_of(name) for name in checked.studies]
        _snakemake([*workflow_arguments(), "--configfile", str(file), *flags, "--", *targets])
    results = Path(checked.results)
    return {
        name: {table.name: netcdf.read(results / name / f"{table.name}.nc") for table in own.tables}
        for name, own in checked.studies.items()
    }


def _as_written(value: Any) -> Any:
    """Python's objects as a config file would hold them."""
    if isinstance(value, Algorithm):
        own = {key: look for key in LOOKS if (look := getattr(value, key))}
        if not value.builtin:
            if not value.formula:
                raise InputError(
                    f"the algorithm {value.name!r} is a Python function. A study needs a formula."
                )
            own |= {"formula": value.formula, "parameters": dict(value.parameters)}
        return _as_written({"name": value.builtin or value.name, **own})
    if isinstance(value, Mapping):
        return {str(key): _as_written(item) for key, item in value.items()}
    if is_sequence(value):
        return [_as_written(item) for item in value]
    if hasattr(value, "item"):
        value = value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise InputError(f"a config cannot hold {shown(value)}. Use numbers, text, lists and dicts.")


def _snakemake(arguments: list[str]) -> None:
    """Run Snakemake in a process of its own, since it needs the event loop that a Jupyter kernel holds."""
    last_lines: deque[str] = deque(maxlen=5)
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "snakemake", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ) as process:
        assert process.stdout
        try:
            for line in process.stdout:
                print(line, end="", file=sys.stderr, flush=True)
                last_lines.append(line)
        except KeyboardInterrupt:  # it reaches the whole process group; wait until the folder is free
            process.communicate()
            raise
    if process.returncode:
        raise ThermolearnError(f"the run failed:\n{''.join(last_lines)}".rstrip())


def load(folder: str | os.PathLike[str]) -> dict[str, xr.Dataset]:
    """The tables of one study, read whole, with their checksums verified.

    Parameters
    ----------
    folder : a path
        The study's folder, such as "results/fig6". Files that no run wrote there are passed over.

    Returns
    -------
    dict
        `{table: Dataset}`, by the files' names without `.nc`. A table of format 1 comes under today's names:
        the Gaussian closure's `efficiency` is `efficiency_closure`. Its file is left as it is.

    Examples
    --------
    >>> import thermolearn as tl
    >>> rates = {"algorithms": "hebbian", "k": 1, "nu": [1, 2], "figures": []}
    >>> _ = tl.run({"results": "example", "studies": {"rates": rates}})
    >>> list(tl.load("example/rates"))
    ['efficiency', 'exact_efficiency']
    """
    folder = Path(folder).expanduser()
    if files := tables_in(folder):
        return {file.stem: netcdf.read(file) for file in files}
    around = folder if folder.is_dir() else folder.parent
    studies = [str(other) for other in sorted(around.glob("*/")) if tables_in(other)]
    remedy = f"Name a study's folder: {', '.join(studies)}." if studies else "Run the study first."
    raise InputError(f"{folder} has no tables. {remedy}")


def axis(start: float, stop: float, points: int, scale: str = "linear", whole: bool = False) -> np.ndarray:
    """The very values of the range `{from: start, to: stop, points: points, scale: scale}` in a config.

    A config's values are rounded to 12 digits, and those of `numpy.geomspace` are not. xarray aligns by
    exact values, so only a result over this axis lines up with a stored table at every point.

    Parameters
    ----------
    start : a number
        The first value.
    stop : a number
        The last value.
    points : a whole number
        The number of values, both ends included.
    scale : linear or log
        Equal steps, or equal ratios.
    whole : True or False
        Round to whole numbers and drop repeats, as a config does for a count such as `n`.

    Returns
    -------
    numpy.ndarray
        The values, in rising order.

    Examples
    --------
    >>> import thermolearn as tl
    >>> tl.axis(0.1, 10, 5, scale="log").tolist()
    [0.1, 0.316227766017, 1.0, 3.16227766017, 10.0]
    """
    kind = Count if flag("whole", whole) else Parameter
    end = kind("an end of the range", "value", low=-1e18, high=1e18)
    return np.array(read_axis(end, {"from": start, "to": stop, "points": points, "scale": scale}))
