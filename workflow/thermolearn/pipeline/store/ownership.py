"""Tell the pipeline's files from a user's, so that no other is read, overwritten or removed.

A job records the names of its outputs before it writes them, and their checksums afterwards. A file that is
in a job's way and not in its record stops the run. One that is in the record but has another checksum is
copied before it is replaced, since an edit cannot be told from damage.

The records are hidden files, which a copy of the folder may lack. Then the report's links name our files, and
a table names itself in its attributes.
"""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from thermolearn.core.errors import InputError
from thermolearn.pipeline.layout import PREVIEWS, REPORT_FILES, Layout
from thermolearn.pipeline.store import manifests, netcdf
from thermolearn.pipeline.store.files import replacing
from thermolearn.pipeline.store.manifests import Checksums, Manifest
from thermolearn.pipeline.store.requests import Request
from thermolearn.pipeline.store.shards import checksum

# How report/templates name the page, near its top, and refer to a file in the results folder.
_TITLE, _HEAD_BYTES = b"<title>thermolearn report</title>", 1000
_FILE_LINK = re.compile(r'(?:<a class="file" href|data-probe)="\./([^"]+)"')


def linked_files(page: Path) -> set[str]:
    """The names of the files that a report links to; none if the page is missing, or is not our report."""
    with suppress(OSError), page.open("rb") as file:
        if _TITLE in (head := file.read(_HEAD_BYTES)):
            return set(map(unquote, _FILE_LINK.findall((head + file.read()).decode(errors="replace"))))
    return set()


def _names_itself(path: Path, in_place: bool) -> bool:
    """Whether a file's attributes say that a job wrote it under this name, and if asked, in this folder.

    A table of format 1 does not record its name. In place, it counts only where all jobs' records are lost.
    """
    attrs = netcdf.attributes(path) or {}
    if netcdf.STORED_AS not in attrs:
        return "format_version" in attrs and not (in_place and Layout(path.parents[1]).requests())
    study, _, name = str(attrs[netcdf.STORED_AS]).rpartition("/")
    return name == path.name and (not in_place or study == path.parent.name)


def tables_in(folder: Path, in_place: bool = False) -> list[Path]:
    """The tables that were written into a study's folder, damaged ones included.

    Unless `in_place`, the folder may have been renamed or copied since.
    """
    whole = folder.absolute()
    recorded = manifests.recorded_outputs(Layout(whole.parent).requests_of(whole.name, manifests.GATHER))
    files = sorted(folder.glob("*.nc"))
    if recorded:
        return [path for path in files if path.name in recorded]
    ours = {path for path in files if _names_itself(path, in_place)}
    return [path for path in files if path in ours or (ours and netcdf.attributes(path) is None)]


class Ownership:
    """What the jobs of these requests may replace in a results folder."""

    def __init__(self, layout: Layout, requests: Iterable[Request]) -> None:
        self._layout, self._requests = layout, list(requests)

    def refuse_foreign_files(self) -> None:
        foreign = []
        for request in self._requests:
            in_the_way = [name for name in request.outputs if os.path.lexists(request.folder / name)]
            own = self._own_names(request) if in_the_way else []
            foreign += [
                request.folder / name
                for name in in_the_way
                if name not in own or (request.folder / name).is_dir()
            ]
        if foreign:
            more = f", and so are {len(foreign) - 1} more" if foreign[1:] else ""
            raise InputError(
                f"{foreign[0]} is not on record as a file of ours, and is left as it is{more}. "
                "Move it, rename the study, or set `results` to another folder."
            )

    def keep_copies(self, checksums: Checksums) -> list[str]:
        """Copy each file that a job may replace or remove, unless it is just as the job left it.

        Returns a line for each new copy. Lock the folder first.
        """
        unverified = (path for request in self._requests for path in self._unverified(request, checksums))
        copies = [(path, self._copy(path)) for path in unverified]
        for request in self._requests:
            if not manifests.recorded_outputs(request.requests_folder) and (own := self._own_names(request)):
                manifests.record_outputs(request.requests_folder, own)
        return [f"keeping a copy of {path} as {copy}" for path, copy in copies if copy]

    @cached_property
    def _linked(self) -> set[Path]:
        names = linked_files(self._layout.root / "report.html")
        return {self._layout.root / name for name in (*names, *REPORT_FILES)} if names else set()

    def _own_names(self, request: Request) -> list[str]:
        """The job's record. If that is lost, the files in the job's folders that are recognised as ours."""
        if recorded := manifests.recorded_outputs(request.requests_folder):
            return recorded
        outputs = [request.folder / name for name in request.outputs]
        tables = [path for path in outputs if path.suffix == ".nc" and path.exists()]
        tables = [path for path in tables if _names_itself(path, in_place=False)]
        recognised = {
            *(path for path in self._linked if path.parent in {output.parent for output in outputs}),
            *(path for path in outputs if path.parent.name == PREVIEWS),
            *tables,
            *(path.with_suffix(".csv") for path in tables),
        }
        return sorted(str(path.relative_to(request.folder)) for path in recognised if path.is_file())

    def _unverified(self, request: Request, checksums: Checksums) -> Iterator[Path]:
        wrote = manifest.wrote if (manifest := Manifest.last(request.requests_folder)) else {}
        for name in (str(Path(request.study, own)) for own in self._own_names(request)):
            if checksums.of(name) not in (None, wrote.get(name)):
                yield self._layout.root / name
        if not request.requests_folder.exists() and request.log.is_file() and request.log.stat().st_size:
            yield request.log

    def _copy(self, path: Path) -> Path | None:
        """The copy, which has the checksum in its name; None if an earlier run has made it."""
        copy = self._layout.replaced / path.relative_to(self._layout.root)
        copy = copy.with_stem(f"{path.stem}-{checksum(path):08x}")
        if copy.exists():
            return None
        with replacing(copy) as temporary:
            shutil.copyfile(path, temporary)
        return copy
