"""The shards on disk. A shard never changes; its receipt holds its spec and checksum, for quick planning."""

import json
import zlib
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from thermolearn.core.errors import StoreError
from thermolearn.pipeline import netcdf
from thermolearn.pipeline.files import write_text
from thermolearn.pipeline.layout import receipt_of
from thermolearn.pipeline.spec import Spec

if TYPE_CHECKING:
    import xarray as xr


def checksum(path: Path) -> int:
    total = 0
    with path.open("rb") as file:
        while block := file.read(1 << 22):
            total = zlib.crc32(block, total)
    return total


def write_shard(dataset: "xr.Dataset", path: Path, spec: Spec, fingerprint: str) -> None:
    attrs = {"spec": spec.text, "settings": spec.settings_text, "code_fingerprint": fingerprint}
    receipt_of(path).unlink(missing_ok=True)
    netcdf.write(dataset, path, attrs)
    receipt = {"format_version": netcdf.FORMAT_VERSION, "crc32": checksum(path), "spec": spec.text}
    write_text(receipt_of(path), json.dumps(receipt))


class Shard:
    """A stored file. Without a usable receipt, its own checksums and attributes decide."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def _receipt(self) -> tuple[Spec, int] | None:
        try:
            receipt = json.loads(receipt_of(self.path).read_bytes())
            netcdf.check_version(self.path, receipt["format_version"])
            spec = Spec.parse(receipt["spec"])
            return (spec, receipt["crc32"]) if spec.name == self.path.stem else None
        except (OSError, ValueError, KeyError, TypeError):
            return None

    @cached_property
    def spec(self) -> Spec | None:
        """What the file should hold; None if that cannot be told."""
        if self._receipt:
            return self._receipt[0]
        netcdf.refuse_newer(self.path)
        try:
            spec = Spec.parse(netcdf.read(self.path).attrs["spec"])
        except (StoreError, ValueError, KeyError, TypeError):
            return None
        return spec if spec.name == self.path.stem else None

    @cached_property
    def intact(self) -> bool:
        if not self._receipt:
            return self.spec is not None
        try:
            if checksum(self.path) == self._receipt[1]:
                return True
        except OSError:
            return False
        netcdf.refuse_newer(self.path)
        return False


def shards_in(folder: Path) -> dict[str, Shard]:
    return {path.stem: Shard(path) for path in sorted(folder.glob("*.nc"))}
