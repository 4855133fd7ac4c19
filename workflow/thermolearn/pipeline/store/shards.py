"""Write and verify shards. A shard never changes; a manifest beside it has its spec and its checksum."""

import json
import zlib
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from thermolearn.core.errors import StoreError
from thermolearn.pipeline.layout import manifest_of, stored
from thermolearn.pipeline.store import netcdf
from thermolearn.pipeline.store.files import write_text
from thermolearn.pipeline.store.spec import Spec

if TYPE_CHECKING:
    import xarray as xr

_BLOCK_BYTES = 1 << 22  # a file is read in blocks, since it may be large


def checksum(path: Path) -> int:
    """The CRC-32 of a file."""
    total = 0
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            total = zlib.crc32(block, total)
    return total


def write_shard(dataset: "xr.Dataset", path: Path, spec: Spec, fingerprint: str) -> None:
    attrs = {"spec": spec.text, "settings": spec.settings_text, "code_fingerprint": fingerprint}
    manifest_of(path).unlink(missing_ok=True)
    netcdf.write(dataset, path, attrs)
    manifest = {"format_version": netcdf.FORMAT_VERSION, "crc32": checksum(path), "spec": spec.text}
    write_text(manifest_of(path), json.dumps(manifest))


class Shard:
    """A stored shard. Its manifest spares opening it; if that is lost, the file's own attributes are read."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def _manifest(self) -> tuple[Spec, int] | None:
        """The spec and the checksum; None if the manifest is missing or damaged."""
        try:
            manifest = json.loads(manifest_of(self.path).read_bytes())
            netcdf.check_version(self.path, manifest["format_version"])
            spec = Spec.parse(manifest["spec"])
            return (spec, manifest["crc32"]) if spec.name == self.path.stem else None
        except (OSError, ValueError, KeyError, TypeError):
            return None

    @cached_property
    def spec(self) -> Spec | None:
        """What the file should hold; None if that cannot be told."""
        if self._manifest:
            return self._manifest[0]
        netcdf.refuse_newer(self.path)
        try:
            spec = Spec.parse(netcdf.read(self.path).attrs["spec"])
        except (StoreError, ValueError, KeyError, TypeError):
            return None
        return spec if spec.name == self.path.stem else None

    @cached_property
    def intact(self) -> bool:
        if not self._manifest:
            return self.spec is not None
        try:
            if checksum(self.path) == self._manifest[1]:
                return True
        except OSError:
            return False
        netcdf.refuse_newer(self.path)
        return False


def shards_in(folder: Path) -> dict[str, Shard]:
    return {path.stem: Shard(path) for path in stored(folder, "*.nc")}
