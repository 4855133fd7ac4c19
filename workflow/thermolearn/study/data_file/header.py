"""Find where a text table's patterns start, and which row names its columns. In doubt, ask."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from thermolearn.core.errors import InputError, shown
from thermolearn.study.data_file.cells import Row, are_words, is_missing, is_number, number


def header_and_body(rows: list[Row], delimiter: str, asked: bool | None) -> tuple[Row | None, list[Row]]:
    """`asked` is the config's `header`. Rows above the body are titles, unless they fit it as a header."""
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
        return fitting[-1], body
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
    if asked or _are_pandas_defaults(first, below):
        return first, below
    if _may_be_header(first, below):
        raise _question(first, "a pattern")
    return None, body


def counts(cells: Sequence[str]) -> bool:
    """Whether these are 0, 1, 2, ... or 1, 2, 3, ..."""
    return any(all(cell == str(i) for i, cell in enumerate(cells, origin)) for origin in (0, 1))


def _question(row: Row, otherwise: str) -> InputError:
    return InputError(
        f"line {row.line}, {shown(row.text)}, may be a header or {otherwise}. "
        "Set header: true or header: false."
    )


def _shifted(header: Row) -> Row:
    return Row(header.line, ["", *header.cells], header.text)


def _first_pattern(rows: list[Row], typical: Row, delimiter: str) -> int:
    """A faulty first pattern must count as one, so that it is reported and not skipped as a title."""
    named = not is_number(typical[0])
    lines = {row.line for row in rows}
    places = [i for i, cell in enumerate(typical.cells) if is_number(cell)]

    def has_values(row: Row) -> bool:
        return row.has_number and not (row.is_all_quoted and typical.has_quoted_name)

    def is_whole(row: Row) -> bool:
        return has_values(row) and (is_number(next(filter(None, row.cells))) or row.width >= typical.width)

    def has_gaps(row: Row, under_header: bool) -> bool:
        if has_values(row):  # "Exported 2024" is a title if an empty line sets it apart
            return under_header or (named and row.line + 1 in lines)
        if row.is_garbled and not (row.is_all_quoted and typical.has_quoted_name):
            return under_header or row.line + 1 in lines
        entries = [row[i] for i in places]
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
    if are_words(first) or (counts(first) and len(first) > 2 and names.width > 1):
        return True
    if not (all(map(str.isdecimal, first)) and len(set(first)) == len(first) > 2):
        return False
    if asked:
        return True
    raise _question(names, "a title; under a header, the first column would name the rows")


def _are_pandas_defaults(first: Row, below: list[Row]) -> bool:
    """An empty corner, with the columns and the rows both numbered."""
    return bool(below) and first[0] == "" and counts(first.cells[1:]) and counts([row[0] for row in below])


def _may_be_header(first: Row, below: list[Row]) -> bool:
    """Whether a first row with numbers is unlike the others, as years, wavelengths or positions are."""
    cells = [cell for cell in first.cells if is_number(cell)]
    others = [cell for row in below[:20] for cell in row.cells if is_number(cell)]
    whole_below = all(re.fullmatch(r"[-+]?\d+", cell) for cell in others)
    if counts(cells) and (len(cells) > 2 or (len(cells) == 2 and (not whole_below or not first[0]))):
        return True
    if not cells or not others or any("e" in cell.lower() for cell in cells):
        return False
    values, later = (np.array([number(cell) for cell in own], float) for own in (cells, others))
    steps = np.diff(values)
    ordered = len(values) > 1 and values.min() >= 0 and _same_sign(steps)
    like_an_axis = ordered and len(values) >= (4 if np.allclose(steps, steps[0]) else 8)
    if like_an_axis and not _same_sign(np.diff(later[: len(values)])):
        return True
    years = all(re.fullmatch(r"(19|20)\d\d", cell) for cell in cells)
    far_above = values.min() > 10 * np.abs(later).max()
    if are_words(row[0] for row in below):  # named patterns, so a word in the corner proves nothing
        rising_whole = ordered and steps[0] > 0 and all(map(str.isdecimal, cells)) and not whole_below
        return first[0] == "" or years or rising_whole or (far_above and len(values) > 1)
    stands_out = not whole_below or (len(below) > 2 and np.abs(later).max() <= 1)
    gives_the_size = stands_out and sorted(cells) == sorted([str(len(below)), str(below[0].width)])
    return gives_the_size or (years and (ordered or far_above))


def _same_sign(steps: np.ndarray) -> bool:
    return bool((steps > 0).all() or (steps < 0).all())
