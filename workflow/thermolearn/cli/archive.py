"""`thermolearn archive`: the report and every file that it links to, in one zip file."""

import zipfile
from argparse import Namespace
from pathlib import Path

from thermolearn.cli import configs
from thermolearn.core.errors import InputError, StoreError
from thermolearn.pipeline.layout import Layout
from thermolearn.pipeline.store.files import replacing
from thermolearn.pipeline.store.manifests import REPORT, Checksums, Manifest
from thermolearn.pipeline.store.ownership import linked_files

_ZIP_COMMENT = b"thermolearn archive"  # only a zip file with this comment is ever overwritten


def _is_ours(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as existing:
        return existing.comment == _ZIP_COMMENT


def archive(arguments: Namespace) -> int:
    files = configs.files_or_own([arguments.file] if arguments.file else [])
    results, output = Path(configs.load(files, arguments.config).results), arguments.output
    if not (linked := linked_files(page := results / "report.html")):
        raise StoreError(f"there is no report at {page}. Run first, or name the config that made it.")
    if output.exists() and not _is_ours(output):
        raise InputError(f"--output {output} exists, and is left as it is. Name another file.")
    names = sorted({page.name, *linked})
    if missing := [name for name in names if not (results / name).is_file()]:
        raise StoreError(f"the report links to {results / missing[0]}, which is gone. Run again first.")
    if manifest := Manifest.last(Layout(results).requests_of("", REPORT)):
        shown = {**manifest.read, **manifest.wrote}
        if changed := Checksums(results).changed({name: shown[name] for name in names if name in shown}):
            raise StoreError(f"{changed[0]} has changed since the report was written. Run again first.")
    with (
        replacing(output) as temporary,
        zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as packed,
    ):
        packed.comment = _ZIP_COMMENT
        for name in names:
            packed.write(results / name, f"{output.stem}/{name}")
    megabytes = output.stat().st_size / 1e6
    print(f"Wrote {output} ({megabytes:.1f} MB). Unpack it and open {output.stem}/report.html.")
    return 0
