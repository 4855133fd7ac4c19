"""`thermolearn archive`: the report and every file that it links to, in one zip file."""

import re
import zipfile
from argparse import Namespace
from pathlib import Path
from urllib.parse import unquote

from thermolearn.cli import configs
from thermolearn.core.errors import InputError, StoreError
from thermolearn.pipeline.files import replacing

_MARK = b"thermolearn archive"
_FILE_LINK = re.compile(r'(?:<a class="file" href|data-probe)="\./([^"]+)"')


def _is_ours(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as existing:
        return existing.comment == _MARK


def archive(arguments: Namespace) -> int:
    files = configs.files_or_own([arguments.file] if arguments.file else [])
    results, output = Path(configs.load(files, arguments.config).results), arguments.output
    if not (page := results / "report.html").is_file():
        raise StoreError(f"there is no {page}. Run first, or name the config that made it.")
    if output.exists() and not _is_ours(output):
        raise InputError(f"--output {output} exists, and is left as it is. Name another file.")
    names = sorted({page.name, *map(unquote, _FILE_LINK.findall(page.read_text(encoding="utf-8")))})
    if names == [page.name]:
        raise StoreError(f"{page} is of an older release, and does not list its files. Run again first.")
    if missing := [name for name in names if not (results / name).is_file()]:
        raise StoreError(f"the report links to {results / missing[0]}, which is gone. Run again first.")
    with (
        replacing(output) as temporary,
        zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as packed,
    ):
        packed.comment = _MARK
        for name in names:
            packed.write(results / name, f"{output.stem}/{name}")
    megabytes = output.stat().st_size / 1e6
    print(f"Wrote {output} ({megabytes:.1f} MB). Unpack it and open {output.stem}/report.html.")
    return 0
