"""Cut a text file into rows of cells, and tell what a cell holds."""

import csv
import io
import itertools
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO

from thermolearn.core.errors import InputError
from thermolearn.core.text import decode
from thermolearn.study.data_file.hints import NO_TABLE

_BLOCK_BYTES = 16_000_000  # this much is decoded at a time
_HEAD_CHARACTERS = 2_000_000  # the header and the columns are told from this much of the file
# The delimiter is told from the last lines of that head, which lie below any title, and from their starts.
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 50, 2000
_WORD_PENALTY = 0.75  # a number scores 1, so a column of names does not outweigh a column of numbers
_MOST_LINES = 0.6  # as a share of the sample, which may hold some titles
_TYPOGRAPHY = str.maketrans("−", "-", "\ufeff\x1a")  # the last two mark the ends of files that were joined
_COMMENT = re.compile(r"\s*(```|#(?![A-Z/0]+[!?]|N/A|#*[,;\t]))")  # not a spreadsheet's #DIV/0! or ####
_NUMBER = re.compile(r"([-+]?(?:\d+[.,]?\d*|[.,]\d+))(?:[eEdD]([-+]?\d+))?", re.ASCII)
_FORTRAN_NUMBER = re.compile(r"([-+]?\d?\.\d{3,})([-+]\d{3})", re.ASCII)  # a third digit displaces the E
_BOOLEANS = {"true": 1.0, "false": 0.0}
_MISSING = re.compile(
    r"(?i)|[-+]?(nan(\(\w*\))?|inf|infinity|1\.#\w+)"  # as C's libraries print them
    r"|(?-i:NA|na)|<na>|n/a|n\.a\.|null|none|[-?.]|\*+|#[a-z].*"
)


def number(cell: str) -> float | None:
    """The cell's number, with either decimal mark or with an exponent of Fortran's; None if it is none."""
    if parts := _NUMBER.fullmatch(cell) or _FORTRAN_NUMBER.fullmatch(cell):
        return float(f"{parts[1].replace(',', '.')}e{parts[2] or 0}")
    return _BOOLEANS.get(cell.lower())


def is_number(cell: str) -> bool:
    return number(cell) is not None


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell))


def are_words(cells: Iterable[str]) -> bool:
    """Whether these are names or remarks, as opposed to numbers with a typing error or a unit."""
    present = {cell for cell in cells if not is_missing(cell)}
    return bool(present) and all(cell[0].isalpha() and not is_number(cell) for cell in present)


@dataclass
class Row:
    """`cells` has no empty ones at its end. `text` is the line as it was written."""

    line: int
    cells: list[str]
    text: str

    def __getitem__(self, position: int) -> str:
        return self.cells[position] if position < len(self.cells) else ""

    @property
    def width(self) -> int:
        return len(self.cells)

    @property
    def has_number(self) -> bool:
        return any(map(is_number, self.cells))

    @property
    def is_garbled(self) -> bool:
        """Whether it has decimals and no word, as in <0.1, (0.4) or Fortran's 0.400-1.000."""
        return bool(re.search(r"\d\.\d", self.text)) and not re.search(r"[^\W\d_eED]", self.text)

    @property
    def is_comment(self) -> bool:
        return bool(_COMMENT.match(self.text))

    @property
    def is_all_quoted(self) -> bool:
        return self.text.count('"') >= 2 * sum(map(bool, self.cells))

    @property
    def has_quoted_name(self) -> bool:
        """R puts a row's name in quotes, and not its numbers."""
        return self.text.startswith('"') and "," not in self[0] and not self.is_all_quoted


def split(file: IO[bytes], delimiter: str | None = None) -> tuple[list[Row], Iterator[Row], str]:
    """The first rows, from which the table's layout is told; the others, as they are read; the delimiter."""
    lines, head, characters = _lines(file), [], 0
    while characters < _HEAD_CHARACTERS and (line := next(lines, "")):
        head.append(line)
        characters += len(line)
    content = [line for line in head if line.strip() and not _COMMENT.match(line)]
    delimiter = delimiter or _delimiter([line[:_SAMPLE_CHARACTERS] for line in content[-_SAMPLE_LINES:]])
    rows = _rows(itertools.chain(head, lines), delimiter)
    return list(itertools.islice(rows, len(head))), rows, delimiter


def _lines(file: IO[bytes]) -> Iterator[str]:
    while block := file.read(_BLOCK_BYTES) + file.readline():
        if "\0" in (text := decode(block)):
            raise InputError(NO_TABLE)
        yield from io.StringIO(text.translate(_TYPOGRAPHY), newline=None)


def _delimiter(sample: list[str]) -> str:
    """The delimiter that makes the most numbers and the fewest other cells.

    The sniffers of csv and pandas look for even rows instead, which titles and decimal commas defeat.
    """

    def score(delimiter: str) -> float:
        cells = [cell for line in sample for row in _rows([line], delimiter) for cell in row.cells if cell]
        if not any(map(is_number, cells)):
            return -math.inf
        # A tab or semicolon on most lines outweighs the commas, which are then decimal ones.
        lines_with_it = sum(delimiter in line for line in sample)
        on_most_lines = delimiter in "\t;|" and lines_with_it > _MOST_LINES * len(sample)
        return sum(1 if is_number(cell) else -_WORD_PENALTY for cell in cells) + on_most_lines * len(sample)

    return max(", \t;|", key=score)


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    """A row for each line that is not blank.

    Comments are rows, since numpy.savetxt writes its header as one. So are mere delimiters, which is how
    pandas writes a row of missing values.
    """
    written: list[str] = []  # the lines of the present row: several, if a quoted cell has a line break

    def tidied(line: str) -> str:
        written.append(line)
        if len(written) == 1 and _COMMENT.match(line):
            line = line.lstrip().lstrip("#` ").replace('"', "")
        return " ".join(line.split()) + "\n" if delimiter == " " else line

    reader = csv.reader(map(tidied, lines), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            if len(written) > 1 and all(line.count(delimiter) >= len(cells) - 1 for line in written[:2]):
                raise csv.Error("a quote swallows the next row")
            cells = list(map(str.strip, cells))
            while cells and not cells[-1]:
                cells.pop()
            if cells or written[0].strip(" \n"):
                yield Row(reader.line_num, cells, written[0].strip())
            written.clear()
    except csv.Error as error:
        line = reader.line_num - len(written) + 1
        raise InputError(f"line {line} cannot be read ({error}). Check its quotes.") from None
