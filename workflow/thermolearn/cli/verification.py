"""What `thermolearn check` finds: the state of each shard, copy of a data file, and output.

An output is compared with the checksum in its job's manifest. A table has checksums of its own too, which
decide if no manifest lists it.
"""

import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from thermolearn.core.errors import StoreError
from thermolearn.pipeline.layout import Layout, stored
from thermolearn.pipeline.store import data_store, netcdf
from thermolearn.pipeline.store.manifests import Checksums, Manifest
from thermolearn.pipeline.store.ownership import tables_in
from thermolearn.pipeline.store.shards import Shard


@dataclass
class Findings:
    """Files by their state. `newer` ones have a later format, and `unreadable` ones lack the permission."""

    intact: list[Path] = field(default_factory=list)
    damaged: list[Path] = field(default_factory=list)
    missing: list[Path] = field(default_factory=list)
    newer: list[Path] = field(default_factory=list)
    unreadable: list[Path] = field(default_factory=list)


def verify_shards(layout: Layout) -> Findings:
    return _verify(layout.of_stages("*.nc"), lambda path: Shard(path).intact)


def verify_data(layout: Layout) -> Findings:
    return _verify(stored(layout.data("any").parent, "*.npy"), data_store.is_intact)


def verify_outputs(layout: Layout) -> Findings:
    """A user's own files are passed over, and so is a study whose folder was deleted."""
    unchanged = _compare_with_manifests(layout)
    tables = [path for folder in layout.root.glob("[!.]*/") for path in tables_in(folder, in_place=True)]

    def is_intact(path: Path) -> bool:
        if path.suffix == ".nc" and not unchanged.get(path):
            netcdf.refuse_newer(path)
        return unchanged[path] if path in unchanged else _can_be_read_whole(path)

    paths = sorted({*unchanged, *tables})
    found = _verify(filter(Path.exists, paths), is_intact)
    found.missing = [path for path in paths if not path.exists()]
    return found


def _verify(paths: Iterable[Path], is_intact: Callable[[Path], bool]) -> Findings:
    """`is_intact` raises StoreError for a file of a newer format."""
    found = Findings()
    for path in paths:
        try:
            if not os.access(path, os.R_OK):
                found.unreadable.append(path)
            else:
                (found.intact if is_intact(path) else found.damaged).append(path)
        except StoreError:
            found.newer.append(path)
    return found


def _compare_with_manifests(layout: Layout) -> dict[Path, bool]:
    """For each output that a manifest lists, whether it is as its job wrote it."""
    checksums, unchanged = Checksums(layout.root), dict[Path, bool]()
    for request in layout.requests():
        if manifest := Manifest.of(request):
            changed, has_folder = checksums.changed(manifest.wrote), False
            with suppress(OSError, ValueError, KeyError, TypeError):  # the request is damaged
                has_folder = (layout.root / json.loads(request.read_bytes())["study"]).is_dir()
            outputs = (layout.root / name for name in manifest.wrote)
            unchanged |= {path: path not in changed for path in outputs if has_folder or path.exists()}
    return unchanged


def _can_be_read_whole(table: Path) -> bool:
    try:
        netcdf.read(table)
    except StoreError:
        return False
    return True
