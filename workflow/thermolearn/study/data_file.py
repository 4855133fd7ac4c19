"""Read a user's patterns from a .npy file or a text table, as spreadsheets and people write them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from thermolearn.core.errors import InputError, shown, suggestion
from thermolearn.core.text import decode

MAX_NUMBERS = 100_000
MAX_BYTES = 10_000_000

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
_COMMENT = re.compile(r"\s*(```|#(?![A-Z/0]+[!?]|N/A|#*[,;\t]))")  # not a spreadsheet's #DIV/0! or ####
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_MISSING = {"nan", "na", "n/a", "#n/a", "null", "none", "inf", "-inf", "-", "?"}
_TYPOGRAPHY = str.maketrans("−", "-", "\ufeff\x1a")  # marks at the ends of files that were joined
_SWITCHES = {"true": "1", "false": "0"}


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Layout:
    """What the config says about the file. A column is a name, or a position counted from 1."""

    label: str | None = None
    columns: Sequence[str] | None = None
    header: bool | None = None
    decimal: str | None = None


def find(name: str, folders: Sequence[Path]) -> Path:
    try:
        candidates = list(dict.fromkeys(folder / Path(name).expanduser() for folder in folders))
        return next(path for path in candidates if path.is_file())
    except StopIteration:
        raise InputError(
            f"file = {shown(name)} is not there. Tried: {', '.join(map(str, candidates))}."
        ) from None
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"file = {shown(name)} cannot be opened ({error}). Check the path.") from None


def read(path: Path, layout: Layout) -> tuple[np.ndarray, np.ndarray | None]:
    """The patterns, and the labels if `layout` names their column."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"it is larger than {MAX_BYTES:,} bytes. Pass the array to duality.analyse.")
        data = path.read_bytes()
        table = _array(path, layout) if data.startswith(b"\x93NUMPY") else _table(decode(data), layout)
        if table.size > MAX_NUMBERS:
            raise InputError(
                f"it has {table.size:,} numbers; a study takes {MAX_NUMBERS:,}. "
                "Pass the array to duality.analyse."
            )
        if layout.label is None:
            return table + 0.0, None
        return table[:, :-1] + 0.0, table[:, -1]
    except OSError as error:
        raise InputError(f"{path.name} cannot be read ({error.strerror}).") from None
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None


def _array(path: Path, layout: Layout) -> np.ndarray:
    try:
        array = np.load(path, mmap_mode="r", allow_pickle=False)
    except (ValueError, EOFError):
        raise InputError("it is cut short, or holds Python objects. Save an array of numbers.") from None
    if array.ndim != 2 or array.dtype.kind not in "biuf":
        raise InputError(f"it holds {array.dtype} of shape {array.shape}. Save real numbers of shape (p, N).")
    return np.array(array[:, _chosen([], range(array.shape[1]), layout)], float)


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell)) or cell.lower() in _SWITCHES


def _split(lines: Sequence[str], delimiter: str) -> list[Row]:
    """The rows that are not empty."""
    if delimiter == " ":
        lines = [" ".join(line.split()) + "\n" for line in lines]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [Row(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num} cannot be read ({error}). Check its quotes.") from None
    return [row for row in rows if any(row.cells)]


def _rows(text: str) -> tuple[list[Row], str]:
    """Split by the delimiter that makes the most numbers and the fewest other cells."""
    if "\0" in text or text.startswith("PK\x03\x04"):
        raise InputError("it is neither a text table nor a .npy file. Save it as CSV in UTF-8.")
    lines = io.StringIO(text.translate(_TYPOGRAPHY), newline=None).readlines()
    sample = [line for line in lines if line.strip() and not _COMMENT.match(line)][-50:]

    def merit(delimiter: str) -> float:
        cells = [cell for row in _split(sample, delimiter) for cell in row.cells if cell]
        # A tab or semicolon on most lines outweighs the commas, which are then decimal ones.
        plain = delimiter in "\t;|" and sum(delimiter in line for line in sample) > 0.6 * len(sample)
        return sum(1 if _is_number(cell) else -0.75 for cell in cells) + plain * len(sample)

    delimiter = max(", \t;|", key=merit)
    # Comments are dropped, but for words above the data: numpy.savetxt writes its header as one.
    started = False
    for i, line in enumerate(lines):
        numeric = any(_is_number(cell.strip('# "\n')) for cell in line.split(delimiter))
        if _COMMENT.match(line):
            lines[i] = "\n" if started or numeric or "```" in line else line.lstrip("# ")
        else:
            started |= numeric
    return _split(lines, delimiter), delimiter


def _width(row: Row) -> int:
    return max(i for i, cell in enumerate(row.cells) if cell) + 1


def _header_and_body(rows: list[Row], delimiter: str, header: bool | None) -> tuple[list[str], list[Row]]:
    """Rows above the first one with a number are titles, and the last of them may be a header.

    A shorter row that starts with words is a title even if it has a number. Any other row with a
    number is data, so that a slip in the first pattern is reported and not skipped.
    """
    widths = Counter(_width(row) for row in rows if any(map(_is_number, row.cells)))
    if not widths:
        raise InputError("it has no numbers. Give one pattern a row.")
    width = max(widths, key=lambda w: (widths[w], w))

    def is_data(row: Row) -> bool:
        first = next(cell for cell in row.cells if cell)
        if any(map(_is_number, row.cells)):
            return _is_number(first) or _width(row) >= width
        return all(cell.lower() in _MISSING for cell in row.cells if cell)

    start = next(i for i, row in enumerate(rows) if is_data(row))
    # Spaces split a title too, so among them only an exact fit is a header.
    above = [
        row for row in rows[:start] if _width(row) == width or (_width(row) > width and delimiter != " ")
    ]
    if above and header is not False:
        return above[-1].cells, rows[start:]
    first, last = rows[start], rows[start - 1]
    if start and header is not False and delimiter != " " and 1 < _width(last) < width:
        raise InputError(
            f"line {last.line} has {_width(last)} names, but the patterns have {width} values. With decimal "
            "commas, separate the columns by semicolons; if the line is a title, set header: false."
        )
    if header:
        return first.cells, rows[start + 1 :]
    filled = [cell for cell in first.cells if cell]
    counting = any(filled == [str(i + origin) for i in range(len(filled))] for origin in (0, 1))
    whole = all(re.fullmatch(r"[-+]?\d*", cell) for row in rows[start:] for cell in row.cells)
    if header is None and counting and (len(filled) > 2 or (len(filled) == 2 and not whole)):
        raise InputError(
            f"line {first.line}, {shown(' '.join(filled))}, may be a header or a pattern. "
            "Set header: true or header: false."
        )
    return [], rows[start:]


def _position(key: str, column: str, names: Sequence[str], present: Sequence[int]) -> int:
    folded = [" ".join(name.casefold().split()) for name in names]
    wanted = " ".join(column.casefold().split())
    if folded.count(wanted) > 1:
        raise InputError(f"{key} = {shown(column)} heads several columns. Give its position, from 1.")
    if wanted in folded and folded.index(wanted) in present:
        return folded.index(wanted)
    if wanted.isdecimal() and int(wanted) - 1 in present:
        return int(wanted) - 1
    hint = f"{suggestion(column, filter(None, names))} Or give" if names else "There is no header, so give"
    raise InputError(
        f"{key} = {shown(column)} is no column. {hint} a position up to {max(present, default=0) + 1}."
    )


def _chosen(names: Sequence[str], present: Sequence[int], layout: Layout) -> list[int]:
    """The positions of the patterns' columns, then of the label's."""
    label = [] if layout.label is None else [_position("label", layout.label, names, present)]
    if layout.columns is None:
        return [i for i in present if i not in label] + label
    columns = [_position("columns", column, names, present) for column in layout.columns]
    if len({*columns, *label}) < len(columns) + len(label):
        raise InputError("columns and label name one column twice. Name each once.")
    return columns + label


def _table(text: str, layout: Layout) -> np.ndarray:
    names, body = _header_and_body(*_rows(text), layout.header)
    body = [row for row in body if row.cells != names]  # files joined end to end repeat their header
    if not body:
        raise InputError("it has a header but no patterns.")
    usual = Counter(map(_width, body)).most_common(1)[0][0]
    width = _width(Row(0, names)) if names else usual
    for row in body:
        if _width(row) > width:
            raise InputError(
                f"line {row.line} has {_width(row)} values, not {width}. Remove the others; "
                "with decimal commas, separate the columns by semicolons."
            )
    grid = [(row.cells + [""] * width)[:width] for row in body]
    titles = (names + [""] * width)[:width]
    present = [i for i in range(width) if titles[i] or any(cells[i] for cells in grid)]
    if layout.columns is None:
        label = None if layout.label is None else _position("label", layout.label, names, present)
        columns = {i: [cells[i] for cells in grid] for i in present}
        if present[0] != label and _is_index(columns[present[0]], titles[present[0]] if names else None):
            del present[0]
        present = [i for i in present if i == label or not _is_words(columns[i])]
    chosen = _chosen(names, present, layout)
    places = [
        (row.line, titles[i] or i + 1, cells[i])
        for row, cells in zip(body, grid, strict=True)
        for i in chosen
    ]
    if len(chosen) == (layout.label is not None):
        raise InputError("it has no column of numbers for the patterns.")
    return np.reshape(_numbers(places, layout.decimal), (len(body), len(chosen)))


def _is_index(cells: list[str], title: str | None) -> bool:
    """pandas and R write the rows' numbers as a first column with an empty name. With any other, ask."""
    counting = any(cells == [str(i + origin) for i in range(len(cells))] for origin in (0, 1))
    if counting and title == "":
        return True
    if (counting and len(cells) > 4) or (title == "" and not _is_words(cells)):
        raise InputError("the first column may only number the rows. List the patterns' own in `columns`.")
    return False


def _is_words(cells: list[str]) -> bool:
    """Names or remarks, which are no part of a pattern."""
    filled = [cell.lower() for cell in cells if cell]
    return bool(filled) and all(cell[0].isalpha() and cell not in {*_MISSING, *_SWITCHES} for cell in filled)


def _numbers(places: Sequence[tuple[int, str | int, str]], decimal: str | None) -> list[float]:
    def where(place: tuple[int, str | int, str]) -> str:
        return f"line {place[0]}, column {shown(place[1])}"

    for place in places:
        if not place[2]:
            raise InputError(f"{where(place)} is empty. Fill it in, or remove the row.")
        if not _is_number(place[2]):
            raise InputError(
                f"{where(place)}: {shown(place[2])} is not a plain number. Mend or remove the row, "
                "or leave the column out with `columns`."
            )
    commas, points = ([place for place in places if mark in place[2]] for mark in ",.")
    if commas and points and decimal is None:
        raise InputError(
            f"{where(commas[0])} has {shown(commas[0][2])}, but {where(points[0])} has "
            f"{shown(points[0][2])}. Use one decimal mark, and no separator of thousands."
        )
    if commas and decimal is None and all(_GROUPED.fullmatch(place[2]) for place in commas):
        raise InputError(
            f"{where(commas[0])}: the comma in {shown(commas[0][2])} may mark decimals or thousands. "
            "Set decimal: comma, or remove the separators."
        )
    if wrong := {"comma": points, "point": commas, None: []}[decimal]:
        raise InputError(f"{where(wrong[0])}: {shown(wrong[0][2])} does not fit decimal: {decimal}. Mend it.")
    return [float(_SWITCHES.get(cell.lower(), cell).replace(",", ".")) for _, _, cell in places]
