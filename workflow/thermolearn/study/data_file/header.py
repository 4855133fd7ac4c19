"""Find where a text table's patterns start, and which row names its columns.

The tests are heuristics. Where they leave two readings, an InputError asks for the key `header`.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from thermolearn.core.errors import InputError, shown
from thermolearn.study.data_file.cells import Row, are_words, is_missing, is_number, number
from thermolearn.study.data_file.hints import Hints, fold

_ROWS_COMPARED = 20  # a first row is compared with this many below it
# Sorted values suggest an axis, such as wavelengths. Data are seldom sorted over this many columns by chance.
_EVEN_AXIS_POINTS, _UNEVEN_AXIS_POINTS = 4, 8
_FAR_ABOVE = 10  # times the largest value below


def header_and_body(rows: list[Row], delimiter: str, hints: Hints) -> tuple[Row | None, list[Row]]:
    """Rows above the body are titles, unless they fit it as a header."""
    asked = hints.header
    rows = [row for row in rows if row.cells]
    content = [row for row in rows if not row.is_comment]
    numeric = [row for row in content if row.has_number]
    if not numeric:
        raise InputError("it has no numbers outside # comments. Give one pattern a row.")
    widths = Counter(row.width for row in numeric)
    width = max(widths, key=lambda w: (widths[w], w))
    typical = next(row for row in reversed(numeric) if row.width == width)
    body = content[_first_pattern(content, typical, delimiter) :]
    if asked is False:
        return None, body

    above = [row for row in rows if row.line < body[0].line and not (row.is_comment and row.has_number)]
    # Spaces split a title too, so among them only an exact fit is a header.
    fitting = [row for row in above if row.width == width or (row.width > width and delimiter != " ")]
    if fitting:
        return _naming_row(fitting, width, delimiter, hints), body
    if above and above[-1].width == width - 1 and _has_row_names(above[-1], body, delimiter, asked):
        return _shifted(above[-1]), body
    if above and delimiter != " " and 1 < above[-1].width < width:
        raise InputError(
            f"line {above[-1].line} has {above[-1].width} names, but the patterns have {width} values. With "
            "decimal commas, separate the columns by semicolons; if the line is a title, set header: false."
        )
    first, *below = body
    if first.width == width - 1 and delimiter == " " and _are_pandas_defaults(_shifted(first), below):
        return _shifted(first), below
    if first is not typical and _gives_the_size(first, below, typical):
        if not asked:
            raise _ambiguity_error(first, "a pattern")
        return header_and_body(below, delimiter, replace(hints, header=not below[0].has_number))
    if asked or _are_pandas_defaults(first, below):
        return first, below
    if _may_be_header(first, below):
        raise _ambiguity_error(first, "a pattern")
    return None, body


def are_indices(cells: Sequence[str]) -> bool:
    """Whether these are 0, 1, 2, ... or 1, 2, 3, ..."""
    return any(all(cell == str(i) for i, cell in enumerate(cells, origin)) for origin in (0, 1))


def _ambiguity_error(row: Row, otherwise: str) -> InputError:
    return InputError(
        f"line {row.line}, {shown(row.text)}, may be a header or {otherwise}. "
        "Set header: true or header: false."
    )


def _naming_row(fitting: list[Row], width: int, delimiter: str, hints: Hints) -> Row:
    """Of several rows that fit, the one with the config's names; else one above its units; else the last."""
    wanted = {fold(name) for name in (hints.label, *(hints.columns or ())) if name}
    full = {row.line for row in fitting if row.width == width and not row.is_comment and delimiter != " "}

    def rank(row: Row) -> tuple[int, bool, int]:
        return len(wanted & {*map(fold, row.cells)}), {row.line, row.line + 1} <= full, row.line

    return max(fitting, key=rank)


def _gives_the_size(first: Row, below: list[Row], typical: Row) -> bool:
    """Whether a row that is no whole pattern starts with the number of rows or of columns.

    scikit-learn's tables start with a line such as `150,4,setosa,versicolor,virginica`.
    """
    counts = first.cells[:2]
    sizes = {str(size) for size in (len(below), typical.width, typical.width - 1)}
    lacks_numbers = any(is_number(cell) and not is_number(first[i]) for i, cell in enumerate(typical.cells))
    unlike = lacks_numbers or all(row.width < first.width for row in below if row.has_number)
    return unlike and all(map(str.isdecimal, counts)) and bool(sizes & set(counts))


def _shifted(header: Row) -> Row:
    """With an empty name in front, for the column of the rows' names."""
    return Row(header.line, ["", *header.cells], header.text)


def _first_pattern(rows: list[Row], typical: Row, delimiter: str) -> int:
    """Its index. A faulty first pattern must count too, so that it is reported and not taken for a title."""
    named = not is_number(typical[0])
    lines = {row.line for row in rows}
    numeric_columns = [i for i, cell in enumerate(typical.cells) if is_number(cell)]

    def has_values(row: Row) -> bool:
        return row.has_number and not (row.is_all_quoted and typical.has_quoted_name)

    def is_whole(row: Row) -> bool:
        return has_values(row) and (is_number(next(filter(None, row.cells))) or row.width >= typical.width)

    def has_gaps(row: Row, under_header: bool) -> bool:
        if has_values(row):  # "Exported 2024" is a title if an empty line sets it apart
            return under_header or (named and row.line + 1 in lines)
        if row.is_garbled and not (row.is_all_quoted and typical.has_quoted_name):
            return under_header or row.line + 1 in lines
        entries = [row[i] for i in numeric_columns]
        reaches_across = row.width >= typical.width or (named and under_header and delimiter in row.text)
        return all(map(is_missing, entries)) and (any(entries) or reaches_across)

    start = next(i for i, row in enumerate(rows) if is_whole(row))
    header = next((i for i, row in enumerate(rows) if row.width >= typical.width), start)
    while start and has_gaps(rows[start - 1], under_header=header < start - 1 and delimiter != " "):
        start -= 1
    return start


def _has_row_names(names: Row, body: list[Row], delimiter: str, asked: bool | None) -> bool:
    """Whether a header is one name short because R or pandas gave none to the column of the rows' names."""
    first = [row[0] for row in body]
    if all(row.has_quoted_name for row in body):
        return True
    if delimiter == "," or names.is_comment:  # the extra cell may come from a decimal comma
        return False
    if are_words(first) or (are_indices(first) and len(first) > 2 and names.width > 1):
        return True
    if not (all(map(str.isdecimal, first)) and len(set(first)) == len(first) > 2):
        return False
    if asked:
        return True
    raise _ambiguity_error(names, "a title; under a header, the first column would name the rows")


def _are_pandas_defaults(first: Row, below: list[Row]) -> bool:
    """Whether the corner is empty, and both the columns and the rows are numbered."""
    return (
        bool(below)
        and first[0] == ""
        and are_indices(first.cells[1:])
        and are_indices([row[0] for row in below])
    )


def _may_be_header(first: Row, below: list[Row]) -> bool:
    """Whether a first row with numbers is unlike the others, as years, wavelengths or positions are."""
    cells = [cell for cell in first.cells if is_number(cell)]
    others = [cell for row in below[:_ROWS_COMPARED] for cell in row.cells if is_number(cell)]
    whole_below = all(re.fullmatch(r"[-+]?\d+", cell) for cell in others)
    if are_indices(cells) and (len(cells) > 2 or (len(cells) == 2 and (not whole_below or not first[0]))):
        return True
    if not cells or not others or any("e" in cell.lower() for cell in cells):
        return False
    values, later = (np.array([number(cell) for cell in own], float) for own in (cells, others))
    steps = np.diff(values)
    ordered = len(values) > 1 and values.min() >= 0 and _same_sign(steps)
    evenly_spaced = ordered and np.allclose(steps, steps[0])
    like_an_axis = ordered and len(values) >= (_EVEN_AXIS_POINTS if evenly_spaced else _UNEVEN_AXIS_POINTS)
    if like_an_axis and not _same_sign(np.diff(later[: len(values)])):
        return True
    years = all(re.fullmatch(r"(19|20)\d\d", cell) for cell in cells)
    far_above = values.min() > _FAR_ABOVE * np.abs(later).max()
    if are_words(row[0] for row in below):  # named patterns, so a word in the corner proves nothing
        rising_whole = ordered and steps[0] > 0 and all(map(str.isdecimal, cells)) and not whole_below
        return first[0] == "" or years or rising_whole or (far_above and len(values) > 1)
    stands_out = not whole_below or len(below) > 2
    gives_the_size = stands_out and sorted(cells) == sorted([str(len(below)), str(below[0].width)])
    return gives_the_size or (years and (ordered or far_above))


def _same_sign(steps: np.ndarray) -> bool:
    return bool((steps > 0).all() or (steps < 0).all())
