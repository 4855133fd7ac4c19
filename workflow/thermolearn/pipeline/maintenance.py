"""Look after a results folder: count what is done, verify its files, and find those that nothing uses."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from thermolearn.core.errors import StoreError
from thermolearn.core.keys import canonical
from thermolearn.pipeline import data_store, netcdf
from thermolearn.pipeline.config import Config
from thermolearn.pipeline.files import PARTIAL
from thermolearn.pipeline.layout import DIGEST, Layout, receipt_of, stored
from thermolearn.pipeline.planner import Plan, Progress
from thermolearn.pipeline.receipts import OUTPUTS, Receipt
from thermolearn.pipeline.registry import stages
from thermolearn.pipeline.requests import gather_request
from thermolearn.pipeline.spec import Spec, positions
from thermolearn.pipeline.store import Shard
from thermolearn.study.data import Data


def progress(config: Config) -> tuple[dict[str, Progress], Progress]:
    """Of each study, and of all together, where a cell that studies share counts once."""
    plan = Plan(Layout(Path(config.results)), config.tables_of_cells)
    return {
        name: plan.progress(study.tables_of_cells) for name, study in config.studies.items()
    }, plan.progress()


def _tables(layout: Layout) -> list[Path]:
    return sorted(layout.root.glob("*/*.nc"))


def is_newer(path: Path) -> bool:
    """Whether a netCDF file or a receipt declares a later format."""
    try:
        if path.suffix == ".json":
            netcdf.check_version(path, json.loads(path.read_bytes())["format_version"])
        else:
            netcdf.refuse_newer(path)
    except StoreError:
        return True
    except netcdf.UNREADABLE:
        pass
    return False


@dataclass
class Findings:
    """The state of each shard, or of each output."""

    intact: list[Path] = field(default_factory=list)
    damaged: list[Path] = field(default_factory=list)
    missing: list[Path] = field(default_factory=list)
    newer: list[Path] = field(default_factory=list)
    unreadable: list[Path] = field(default_factory=list)


def verify_shards(layout: Layout) -> Findings:
    found = Findings()
    for path in stored(layout.cells, "*/*/*.nc"):
        try:
            if not os.access(path, os.R_OK):
                found.unreadable.append(path)
            else:
                (found.intact if Shard(path).intact else found.damaged).append(path)
        except StoreError:
            found.newer.append(path)
    return found


def verify_data(layout: Layout) -> Findings:
    found = Findings()
    for path in stored(layout.data("any").parent, "*.npy"):
        if not os.access(path, os.R_OK):
            found.unreadable.append(path)
        else:
            (found.intact if data_store.is_intact(path) else found.damaged).append(path)
    return found


@dataclass(frozen=True)
class Need:
    """Cells that a study reads: those in `places` with these settings, under one of the fingerprints."""

    study: str
    fingerprints: frozenset[str]
    settings: str
    defaults: Mapping[str, Any] = field(default_factory=dict)
    places: Mapping[str, Mapping[Any, int]] = field(default_factory=dict)

    @classmethod
    def of(cls, study: str, table: Mapping[str, Any]) -> "Need":
        """From a table of a request: under the code that gathered it, and under today's."""
        axes = [(axis["parameter"], axis["values"]) for axis in table["axes"]]
        chain = stage.chain if (stage := stages().get(table["stage"])) else ()
        return cls(
            study,
            frozenset([table["fingerprint"], *(link.fingerprint for link in chain)]),
            canonical(table["settings"]),
            {p["name"]: p["default"] for p, _ in axes if p["default"] is not None},
            {p["name"]: positions(values) for p, values in axes},
        )

    def reads(self, path: Path, spec: Spec) -> bool:
        if path.parents[1].name not in self.fingerprints or spec.settings_text != self.settings:
            return False
        if not set(self.places) <= {*spec.axes, *self.defaults}:
            return False  # written by code with other parameters
        return spec.overlap(self.defaults, self.places) is not None


def _needs(request: Mapping[str, Any]) -> list[Need]:
    tables = request["content"].get("tables", ()) if request["function"].endswith(".gather:run") else ()
    return [Need.of(request["study"], table) for table in tables if "stage" in table]


def _requests(layout: Layout) -> Iterator[tuple[Path, dict[str, Any]]]:
    """The last request for each study's tables, whichever config it came from."""
    for path in layout.requests():
        with suppress(OSError, ValueError, KeyError, TypeError):
            if _needs(request := json.loads(path.read_bytes())):
                yield path, request


def config_needs(config: Config) -> list[Need]:
    layout = Layout(Path(config.results))
    requests = [gather_request(layout, name, study) for name, study in config.studies.items()]
    return [need for request in requests for need in _needs(json.loads(request.text))]


def folder_needs(layout: Layout) -> list[Need]:
    """What the studies in the folder read, and those that a run began and never finished."""
    needs = []
    described: set[Path] = set()
    for path, request in _requests(layout):
        folder = layout.root / request["study"]
        if folder.is_dir() or not path.with_name(OUTPUTS).exists():
            needs += _needs(request)
        if Receipt.of(path):
            described.update(folder / name for name in request["outputs"])
    # A table that no request describes still names its code and settings: all such cells may be its own.
    for path in set(_tables(layout)) - described:
        attrs = netcdf.attributes(path) or {}
        if "code_fingerprint" in attrs and "settings" in attrs:
            own = str(attrs["code_fingerprint"])
            chain = [link.fingerprint for s in stages().values() if s.fingerprint == own for link in s.chain]
            needs.append(Need(path.parent.name, frozenset([own, *chain]), str(attrs["settings"])))
    return needs


@dataclass
class Clearance:
    """What pruning would do. `shards` holds the reason for each; `leftovers` are the small files."""

    shards: dict[Path, str] = field(default_factory=dict)
    leftovers: list[Path] = field(default_factory=list)
    data: list[Path] = field(default_factory=list)
    kept: list[Path] = field(default_factory=list)
    users: set[str] = field(default_factory=set)
    spared: list[Path] = field(default_factory=list)

    @property
    def files(self) -> list[Path]:
        """All that would go."""
        return [*self.shards, *self.data, *self.leftovers]


def _users(shard: Path, needs: list[Need]) -> set[str]:
    spec = Shard(shard).spec
    return {need.study for need in needs if spec and need.reads(shard, spec)}


def _sources(shards: list[Path]) -> set[tuple[str, str]]:
    """The stage and name of the shards that these were computed from.

    For shards of older code: the fingerprints of their earlier stages can no longer be worked out.
    """
    known = stages()
    chains = {path: known[path.parent.name].chain for path in shards if path.parent.name in known}
    return {(link.name, path.stem) for path, chain in chains.items() for link in chain[:-1]}


def unused(layout: Layout, needs: list[Need]) -> Clearance:
    """Files of a newer format, and those that may not be read, are spared with all that belongs to them."""
    found = verify_shards(layout)
    clearance = Clearance(dict.fromkeys(found.damaged, "damaged"), spared=found.newer + found.unreadable)
    current = {stage.fingerprint for stage in stages().values()}
    users = {path: _users(path, needs) for path in found.intact}
    clearance.users = set().union(*users.values())
    sources = _sources([path for path in found.intact if users[path] and path.parents[1].name not in current])
    for path in found.intact:
        if users[path] or (path.parent.name, path.stem) in sources:
            clearance.kept.append(path)
        elif is_newer(path):
            clearance.spared.append(path)
        else:
            clearance.shards[path] = "unused" if path.parents[1].name in current else "from other code"

    staying = clearance.kept + clearance.spared
    receipts, names = {receipt_of(path) for path in staying}, {path.stem for path in staying}
    logs = layout.log("any").parent
    small = [
        *(path for path in stored(layout.cells, "*/*/*.json") if path not in receipts),
        *(path for path in stored(layout.spec("any").parent, "*.json") if path.stem not in names),
        *(path for path in stored(logs, "*/*.log") if path.stem not in names),
        *_partial_files(layout),
    ]
    clearance.leftovers = [path for path in small if not is_newer(path)]
    if not clearance.spared:  # there is no telling which data those were computed from
        copies = verify_data(layout)
        read = {data.sha256 for need in needs for data in Data.among(json.loads(need.settings)).values()}
        clearance.data = copies.damaged + [path for path in copies.intact if path.stem not in read]
    return clearance


def _partial_files(layout: Layout) -> list[Path]:
    """What writers left when they were killed."""
    found = layout.root.rglob(f".*{PARTIAL}")
    return sorted(path for path in found if DIGEST.fullmatch(path.stem[1:]))


def remove(layout: Layout, clearance: Clearance) -> None:
    for path in clearance.files:
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise StoreError(f"cannot remove {path}: {error.strerror}. Make its folder writable.") from None
    for folder in (*layout.cells.glob("*/*/"), *layout.cells.glob("*/")):
        with suppress(OSError):  # only empty folders go
            folder.rmdir()
