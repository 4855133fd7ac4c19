"""What `thermolearn prune` removes: the shards, copies of data files and small files that nothing uses.

Each table of a study is turned into the `NeededCells` that it reads, and a shard stays if it holds any.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from thermolearn.cli.verification import verify_data, verify_shards
from thermolearn.core.errors import StoreError
from thermolearn.core.keys import canonical
from thermolearn.pipeline.config.config import Config
from thermolearn.pipeline.config.registry import stages
from thermolearn.pipeline.layout import Layout, manifest_of, stored
from thermolearn.pipeline.store import netcdf
from thermolearn.pipeline.store.files import PARTIAL
from thermolearn.pipeline.store.manifests import OUTPUTS, Manifest
from thermolearn.pipeline.store.requests import gather_request
from thermolearn.pipeline.store.shards import Shard
from thermolearn.pipeline.store.spec import Spec, positions
from thermolearn.study.data import Data


def _is_newer(path: Path) -> bool:
    """Whether a netCDF file or a manifest declares a later format."""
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


@dataclass(frozen=True)
class NeededCells:
    """Cells that a study reads: those with these settings, under one of the fingerprints.

    `places` has the wanted values of each parameter. If it is empty, any value is wanted.
    """

    study: str
    fingerprints: frozenset[str]
    settings: str
    defaults: Mapping[str, Any] = field(default_factory=dict)
    places: Mapping[str, Mapping[Any, int]] = field(default_factory=dict)

    @classmethod
    def of(cls, study: str, table: Mapping[str, Any]) -> "NeededCells":
        """The cells of a request's table, both from the code that computed them then and from today's."""
        axes = [(axis["parameter"], axis["values"]) for axis in table["axes"]]
        chain = stage.chain if (stage := stages().get(table["stage"])) else ()
        return cls(
            study,
            frozenset([table["fingerprint"], *(link.fingerprint for link in chain)]),
            canonical(table["settings"]),
            {p["name"]: p["default"] for p, _ in axes if p["default"] is not None},
            {p["name"]: positions(values) for p, values in axes},
        )

    def overlap_with(self, path: Path, spec: Spec) -> bool:
        if path.parents[1].name not in self.fingerprints or spec.settings_text != self.settings:
            return False
        if not set(self.places) <= {*spec.axes, *self.defaults}:
            return False  # the shard was written by code with other parameters
        return spec.overlap(self.defaults, self.places) is not None


def _needs(request: Mapping[str, Any]) -> list[NeededCells]:
    tables = request["content"].get("tables", ()) if request["function"].endswith(".gather:run") else ()
    return [NeededCells.of(request["study"], table) for table in tables if "stage" in table]


def _gather_requests(layout: Layout) -> Iterator[tuple[Path, dict[str, Any]]]:
    """The last request for each study's tables, whichever config it came from."""
    for path in layout.requests():
        with suppress(OSError, ValueError, KeyError, TypeError):
            if _needs(request := json.loads(path.read_bytes())):
                yield path, request


def config_needs(config: Config) -> list[NeededCells]:
    layout = Layout(Path(config.results))
    requests = [gather_request(layout, name, study) for name, study in config.studies.items()]
    return [need for request in requests for need in _needs(json.loads(request.text))]


def folder_needs(layout: Layout) -> list[NeededCells]:
    """What the studies in the folder read, and those that a run began and never finished."""
    needs = []
    described: set[Path] = set()
    for path, request in _gather_requests(layout):
        folder = layout.root / request["study"]
        if folder.is_dir() or not path.with_name(OUTPUTS).exists():
            needs += _needs(request)
        if Manifest.of(path):
            described.update(folder / name for name in request["outputs"])
    # A table that no request describes still names its code and settings: all such cells may be its own.
    for path in set(layout.root.glob("*/*.nc")) - described:
        attrs = netcdf.attributes(path) or {}
        if {"format_version", "code_fingerprint", "settings"} <= attrs.keys():
            own = str(attrs["code_fingerprint"])
            chain = [link.fingerprint for s in stages().values() if s.fingerprint == own for link in s.chain]
            needs.append(NeededCells(path.parent.name, frozenset([own, *chain]), str(attrs["settings"])))
    return needs


@dataclass
class PrunePlan:
    """The `shards`, each with its reason, the `data` and the small `leftovers` would be removed.

    The `kept` shards are read by the studies in `users`. The `spared` files cannot be judged.
    """

    shards: dict[Path, str] = field(default_factory=dict)
    leftovers: list[Path] = field(default_factory=list)
    data: list[Path] = field(default_factory=list)
    kept: list[Path] = field(default_factory=list)
    users: set[str] = field(default_factory=set)
    spared: list[Path] = field(default_factory=list)

    @property
    def files(self) -> list[Path]:
        """All that would be removed."""
        return [*self.shards, *self.data, *self.leftovers]


def _users(shard: Path, needs: list[NeededCells]) -> set[str]:
    spec = Shard(shard).spec
    return {need.study for need in needs if spec and need.overlap_with(shard, spec)}


def _upstream_shards(shards: list[Path]) -> set[tuple[str, str]]:
    """The stage and name of the shards that these were computed from.

    Shards of older code need this, since the fingerprints of their earlier stages are no longer known.
    """
    known = stages()
    chains = {path: known[path.parent.name].chain for path in shards if path.parent.name in known}
    return {(link.name, path.stem) for path, chain in chains.items() for link in chain[:-1]}


def plan_pruning(layout: Layout, needs: list[NeededCells]) -> PrunePlan:
    """Files of a newer format, and those that may not be read, are spared with all that belongs to them."""
    found = verify_shards(layout)
    plan = PrunePlan(dict.fromkeys(found.damaged, "damaged"), spared=found.newer + found.unreadable)
    current = {stage.fingerprint for stage in stages().values()}
    users = {path: _users(path, needs) for path in found.intact}
    plan.users = set().union(*users.values())
    upstream = _upstream_shards(
        [path for path in found.intact if users[path] and path.parents[1].name not in current]
    )
    for path in found.intact:
        if users[path] or (path.parent.name, path.stem) in upstream:
            plan.kept.append(path)
        elif _is_newer(path):
            plan.spared.append(path)
        else:
            plan.shards[path] = "unused" if path.parents[1].name in current else "from other code"

    staying = plan.kept + plan.spared
    manifests, names = {manifest_of(path) for path in staying}, {path.stem for path in staying}
    logs = [path for rule in ("spec", *stages()) for path in stored(layout.logs / rule, "*.log")]
    small = [
        *(path for path in layout.of_stages("*.json") if path not in manifests),
        *(path for path in stored(layout.spec("any").parent, "*.json") if path.stem not in names),
        *(path for path in logs if path.stem not in names),
        *_partial_files(layout),
    ]
    plan.leftovers = [path for path in small if not _is_newer(path)]
    if not plan.spared:  # there is no telling which data those were computed from
        copies = verify_data(layout)
        read = {data.sha256 for need in needs for data in Data.among(json.loads(need.settings)).values()}
        plan.data = copies.damaged + [path for path in copies.intact if path.stem not in read]
    return plan


def _partial_files(layout: Layout) -> list[Path]:
    """The temporary files of jobs that were killed while they wrote."""
    return sorted(layout.root.rglob(f".{'[0-9a-f]' * 32}{PARTIAL}"))


def remove(layout: Layout, plan: PrunePlan) -> None:
    for path in plan.files:
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise StoreError(f"cannot remove {path}: {error.strerror}. Make its folder writable.") from None
    of_stages = layout.stage_folders()
    others = layout.spec("any").parent, layout.data("any").parent
    for folder in (*of_stages, *(own.parent for own in of_stages), *others):
        with suppress(OSError):  # only empty folders go
            folder.rmdir()
