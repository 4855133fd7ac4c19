"""Verify the outputs of a results folder: tables, figures, claims and the report.

An output is compared with the checksum in its job's receipt. One without a receipt is judged by its content.
"""

import csv
import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from thermolearn.core.errors import StoreError
from thermolearn.pipeline import netcdf, table_text
from thermolearn.pipeline.layout import REPORT_FILES, Layout
from thermolearn.pipeline.maintenance import Findings, is_newer
from thermolearn.pipeline.receipts import Checksums, Receipt, last_outputs

_FEWEST_LINES = {"claims.csv": 52}  # every release lists all its claims, and the first has 51


def verify_outputs(layout: Layout) -> Findings:
    """A user's own files are passed over, and so is a study whose folder was deleted."""
    matches: dict[Path, bool | None] = dict.fromkeys(_recognised(layout))
    checksums = Checksums(layout.root)
    for request in layout.requests():
        if receipt := Receipt.of(request):
            changed = checksums.changed(receipt.wrote)
            own = {layout.root / name: layout.root / name not in changed for name in receipt.wrote}
        else:
            own = {}
        with suppress(OSError, ValueError, KeyError, TypeError):
            if (folder := layout.root / json.loads(request.read_bytes())["study"]).is_dir():
                matches |= own or dict.fromkeys(last_outputs(request.parent, folder))
        matches |= {path: match for path, match in own.items() if path.exists()}

    found = Findings()
    for path, match in sorted(matches.items()):
        if not path.exists():
            found.missing.append(path)
        elif not os.access(path, os.R_OK):
            found.unreadable.append(path)
        elif path.suffix == ".nc" and not match and is_newer(path):
            found.newer.append(path)
        else:
            (found.intact if (_looks_whole(path) if match is None else match) else found.damaged).append(path)
    return found


def _recognised(layout: Layout) -> Iterator[Path]:
    """The files that can be told to be outputs without any record."""
    for table in layout.root.glob("*/*.nc"):
        if not netcdf.is_foreign(table):
            yield table
            yield from filter(Path.exists, [table.with_suffix(".csv")])
            yield from (file for file in table.parent.glob("figures/*") if file.suffix in _TESTS)
    yield from filter(Path.exists, (layout.root / name for name in REPORT_FILES))


def _looks_whole(path: Path) -> bool:
    try:
        return _TESTS[path.suffix](path) if path.suffix in _TESTS else path.stat().st_size > 0
    except (StoreError, OSError, ValueError, SyntaxError, csv.Error):  # SyntaxError is Pillow's
        return False


def _is_table(path: Path) -> bool:
    netcdf.read(path)
    return True


def _is_csv(path: Path) -> bool:
    """It repeats the table beside it; without one, it has whole rows."""
    with suppress(StoreError):
        expected = table_text.chunks(netcdf.read(path.with_suffix(".nc")))
        with path.open(encoding="utf-8", newline="") as file:
            return all(file.read(len(chunk)) == chunk for chunk in expected) and not file.read(1)
    with path.open(encoding="utf-8", newline="") as file:
        lengths = [len(row) for row in csv.reader(file, strict=True)]
    return (
        len(lengths) >= _FEWEST_LINES.get(path.name, 1)
        and len(set(lengths)) == 1
        and path.read_bytes().endswith(b"\n")
    )


def _is_png(path: Path) -> bool:
    """Each part of a PNG file carries its own checksum."""
    from PIL import Image  # comes with Matplotlib

    with Image.open(path) as picture:
        picture.verify()
    return path.read_bytes()[-8:-4] == b"IEND"


def _ends_with(mark: bytes) -> Callable[[Path], bool]:
    return lambda path: path.read_bytes().rstrip().endswith(mark)


_TESTS: dict[str, Callable[[Path], bool]] = {
    ".nc": _is_table,
    ".csv": _is_csv,
    ".png": _is_png,
    ".pdf": _ends_with(b"%%EOF"),
    ".svg": _ends_with(b"</svg>"),
    ".html": _ends_with(b"</html>"),
}
