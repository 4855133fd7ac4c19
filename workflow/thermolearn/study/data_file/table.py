"""Read the patterns and labels of a text table."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import IO

import numpy as np

from thermolearn.core.errors import InputError, shown
from thermolearn.study.data_file.cells import Row, are_words, is_missing, is_number, number, split
from thermolearn.study.data_file.header import are_indices, header_and_body
from thermolearn.study.data_file.hints import MAX_ROWS, Columns, Contents, Hints, check_size, listed
from thermolearn.study.data_file.identifiers import ask_about, check_identifiers

_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")  # the comma may separate thousands
_PLAIN = re.compile(r"[-+.0-9eE]*")
_ONE_OR_TWO_NUMBERS = re.compile(r"[-+]?\d+,\d+")
_SUMMARY = re.compile(r"(?i)(grand )?(totals?|sum|mean|average):?")


def read(file: IO[bytes], hints: Hints, delimiter: str | None = None) -> Contents:
    head, rest, delimiter = split(file, delimiter)
    header, body = header_and_body(head, delimiter, hints)
    names = header.cells if header else []
    body = [row for row in body if row.cells != names]  # files joined end to end repeat their header
    if not body:
        raise InputError("it has a header but no patterns.")
    width = len(names) or Counter(row.width for row in body).most_common(1)[0][0]
    filled = [i for i in range(width) if (names and names[i]) or any(row[i] for row in body)]
    columns = Columns(names, filled)
    label = columns.label(hints)
    on_top = header is not None and not any(row.cells for row in head if row.line < header.line)
    entries = columns.entries(hints, [] if hints.columns else _non_data_columns(columns, body, label, on_top))
    if not names and len(entries) == 2 and hints.columns is None:
        _check_commas_separate(body, hints.decimal)
    decimal = hints.decimal or _decimal_mark(columns, body, entries)
    empty = sorted(set(range(width)) - set(filled))
    skipped: list[str] = []
    labels: list[str] = []

    def patterns() -> Iterator[list[float]]:
        count, last = 0, body[0]
        for row in itertools.chain(head, rest):
            if row.line < body[0].line or row.is_comment or row.cells in (names, []):
                if row.is_comment and row.width == width:
                    _check_is_remark(row, header if row.line > body[0].line else None, entries)
                if header is None or row.line != header.line:
                    skipped.append(f"line {row.line} ({shown(row.text)})")
                continue
            count, last = count + 1, row
            check_size(count, count * len(entries))
            if row.width > width or any(row[i] for i in empty):
                raise InputError(
                    f"line {row.line} has {sum(map(bool, row.cells))} values, not {len(filled)}. Remove the "
                    "others; with decimal commas, separate the columns by semicolons."
                )
            yield _numbers(columns, row, entries, decimal)
            if label is not None:
                labels.append(_label(row[label], _location(columns, row, label)))
        if label != 0 and _SUMMARY.fullmatch(last[0]):
            raise InputError(
                f"line {last.line}, {shown(last[0])}, may sum up the others. Remove or rename it."
            )

    array = np.fromiter(patterns(), np.dtype((float, (len(entries),))))
    check_identifiers(array, columns, entries, hints)
    remarks = [
        f"header on line {header.line}" if header else "no header",
        *columns.remarks_on(entries, label),
    ]
    remarks += ["decimal commas"] * (decimal == "comma") + [f"skipped: {listed(skipped, 5)}"] * bool(skipped)
    return Contents(array, None if label is None else labels, remarks, columns.names_of(entries))


def read_labels(file: IO[bytes]) -> tuple[list[str], list[str]]:
    """A file with one label a line, and remarks. A first word that does not recur is its header."""
    head, rest, _ = split(file)
    lines = itertools.chain(head, itertools.islice(rest, MAX_ROWS + 1))
    rows = [row for row in lines if row.cells and not row.is_comment]
    if wide := next((row for row in rows if row.width > 1), None):
        raise InputError(f"line {wide.line} has {wide.width} values. Give one label a line.")
    labels = [_label(row[0], f"line {row.line}") for row in rows]
    if len(set(labels)) > 2 and not is_number(labels[0]) and labels.count(labels[0]) == 1:
        return labels[1:], [f"under the header {shown(labels[0])}"]
    return labels, []


def _location(columns: Columns, row: Row, position: int) -> str:
    return f"line {row.line}, column {columns.title(position)}"


def _non_data_columns(columns: Columns, body: list[Row], label: int | None, header_on_top: bool) -> list[int]:
    """The columns that are no part of a pattern: words, empty ones, and the rows' names or numbers."""
    excluded = [i for i in columns.present if not is_number(body[0][i]) and are_words(row[i] for row in body)]
    excluded += [i for i in columns.present if columns.name(i) and all(row[i] in ("", "NA") for row in body)]
    excluded += [i for i, name in enumerate(columns.names) if name == "Unnamed: 0"]  # pandas, saved twice
    first = columns.present[0]
    if columns.names[:2] == ["", ""] and first == 0 and 1 in set(columns.present) - {label, *excluded}:
        raise InputError("the first two columns may only name the rows. List the patterns' own in `columns`.")
    if first == label or first in excluded:
        return excluded
    cells = [row[first] for row in body]
    distinct = len(set(cells)) == len(cells)
    unnamed = bool(columns.names) and not columns.names[first]
    like_an_index = distinct and all(cell.isdecimal() or not is_number(cell) for cell in cells)
    quoted = distinct and all(row.has_quoted_name for row in body)
    if quoted or (unnamed and (are_indices(cells) or (like_an_index and header_on_top))):
        return [first, *excluded]
    if unnamed:
        raise ask_about(
            columns, sorted(set(columns.present) - {label, *excluded}), [first], "number the rows"
        )
    return excluded


def _check_is_remark(comment: Row, header: Row | None, entries: Sequence[int]) -> None:
    """Refuse a comment of the table's width that may be a pattern named #1, or a second table's header."""
    if 0 not in entries and re.match(r"#\d", comment.text) and all(is_number(comment[i]) for i in entries):
        raise InputError(f"line {comment.line} may be a comment or a pattern. Remove the line, or its #.")
    if header and header.is_comment and comment.cells != header.cells and not comment.has_number:
        raise InputError(
            f"line {comment.line}, {shown(comment.text)}, may head a second table. "
            "Save each table in a file of its own, or remove the line."
        )


def _check_commas_separate(body: list[Row], decimal: str | None) -> None:
    """Refuse what may be one column with decimal commas. Only pairs of 0 and 1 pass for two columns."""
    if decimal == "point" or not all(_ONE_OR_TWO_NUMBERS.fullmatch(row.text) for row in body):
        return
    if row := next((row for row in body if decimal or not {*row.cells} <= {"0", "1"}), None):
        raise InputError(
            f"line {row.line}, {shown(row.text)}, may be one number or two. "
            "Set decimal: point for two, or write decimal points."
        )


def _decimal_mark(columns: Columns, body: list[Row], entries: Sequence[int]) -> str:
    def holding(mark: str) -> Iterator[tuple[Row, int]]:
        rows = (row for row in body if mark in "".join(row.cells))
        return ((row, i) for row in rows for i in entries if mark in row[i] and is_number(row[i]))

    def example(row: Row, position: int) -> str:
        return f"{_location(columns, row, position)} has {shown(row[position])}"

    if not (comma := next(holding(","), None)):
        return "point"
    if point := next(holding("."), None):
        raise InputError(
            f"{example(*comma)}, but {example(*point)}. Use one decimal mark, and no separator of thousands."
        )
    if all(_GROUPED.fullmatch(row[i]) for row, i in holding(",")):
        raise InputError(
            f"{example(*comma)}, whose comma may mark decimals or thousands. "
            "Set decimal: comma, or remove the separators."
        )
    return "comma"


def _numbers(columns: Columns, row: Row, entries: Sequence[int], decimal: str) -> list[float]:
    with suppress(IndexError, ValueError):  # the common case, some twenty times faster
        cells = [row.cells[i] for i in entries]
        if decimal == "point" and _PLAIN.fullmatch("".join(cells)):
            return list(map(float, cells))
    values = []
    for i in entries:
        cell, value = row[i], number(row[i])
        if not cell:
            raise InputError(
                f"{_location(columns, row, i)} is empty. Fill it in, remove the row, or leave the column out "
                "with `columns`."
            )
        if value is None:
            raise InputError(
                f"{_location(columns, row, i)}: {shown(cell)} is not a plain number. Mend or remove the row, "
                "or leave the column out with `columns`; if the row names the columns, set header: true."
            )
        if ("," if decimal == "point" else ".") in cell:
            raise InputError(
                f"{_location(columns, row, i)}: {shown(cell)} does not fit decimal: {decimal}. "
                "Mend it, or set `decimal`."
            )
        values.append(value)
    return values


def _label(cell: str, place: str) -> str:
    if is_missing(cell) and cell.lower() not in ("-", "none"):  # these two can name a class
        problem = f": {shown(cell)} is no label" if cell else " is empty"
        raise InputError(f"{place}{problem}. Fill it in, or remove the row.")
    return cell
