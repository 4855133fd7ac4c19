"""What all formats share: the config's keys on how to read a file, the choice of columns, and the limits."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from thermolearn.core.errors import InputError, shown, suggestion
from thermolearn.core.parameter import Choice

DECIMAL = Choice("decimal", "decimal mark", choices=("point", "comma"))
MAX_NUMBERS = 80_000_000  # two copies as floats stay within 2 GB
MAX_ROWS = 1_000_000
KEPT_IN_MEMORY = 1_000_000  # the most numbers of an array that is not read again when it is needed
NO_TABLE = "it is neither a text table nor in a format that is known. Save it as CSV in UTF-8."


@dataclass(frozen=True)
class Hints:
    """What the config says about the file. A column is a name, or a position counted from 1.

    `columns` may also hold ranges of positions, such as "2-785". With `keeps_classes` the labels are not
    turned into ±1.
    """

    label: str | None = None
    columns: Sequence[str] | None = None
    header: bool | None = None
    decimal: str | None = None
    array: str | None = None
    positive: Sequence[str] | None = None
    uses_labels: bool = True
    keeps_classes: bool = False


class Contents(NamedTuple):
    """One pattern a row, the labels as the file has them, and where both were found.

    `names` are those of the patterns' columns, if the file has a header.
    """

    patterns: np.ndarray
    labels: Sequence[Any] | None
    remarks: list[str]
    names: Sequence[str] = ()


def check_size(rows: int, numbers: int) -> None:
    if rows > MAX_ROWS or numbers > MAX_NUMBERS:
        raise InputError(
            f"it has at least {numbers:,} numbers in {rows:,} rows; a study takes {MAX_NUMBERS:,} "
            f"in {MAX_ROWS:,}. Save a part of it."
        )


def listed(items: Sequence[str], most: int = 10) -> str:
    if len(items) <= most:
        return ", ".join(items)
    return f"{', '.join(items[: most - 2])}, ..., {items[-1]} ({len(items):,} in all)"


def fold(name: str) -> str:
    """A column's name as it is compared: case and spacing do not matter."""
    return " ".join(name.casefold().split())


@dataclass(frozen=True)
class Columns:
    """A file's columns: the header's names, if there is one, and the positions from 0 that hold anything."""

    names: Sequence[str]
    present: Sequence[int]

    def name(self, position: int) -> str:
        return self.names[position] if position < len(self.names) else ""

    def names_of(self, positions: Sequence[int]) -> list[str]:
        """As they are compared; none without a header."""
        return [fold(self.name(position)) for position in positions] if self.names else []

    def title(self, position: int) -> str:
        return shown(self.name(position) or position + 1)

    def titles(self, positions: Sequence[int]) -> str:
        return listed([self.title(position) for position in positions])

    def position(self, key: str, column: str) -> int:
        folded, wanted = [*map(fold, self.names)], fold(column)
        if folded.count(wanted) > 1:
            raise InputError(f"{key} = {shown(column)} heads several columns. Give its position, from 1.")
        if wanted in folded and folded.index(wanted) in self.present:
            return folded.index(wanted)
        if wanted.isdecimal() and int(wanted) - 1 in self.present:
            return int(wanted) - 1
        names = [name for name in self.names if name]
        hint = f"{suggestion(column, names[:20])} Or give" if names else "There is no header, so give"
        raise InputError(
            f"{key} = {shown(column)} is no column. {hint} a position up to {max(self.present) + 1}."
        )

    def positions(self, item: str) -> Sequence[int]:
        """The columns that one item of `columns` stands for."""
        ends = re.fullmatch(r"(\d{1,9}) *[-–] *(\d{1,9})", item)
        if not ends or item in self.names:
            return [self.position("columns", item)]
        first, last = int(ends[1]) - 1, int(ends[2]) - 1
        if first > last or first not in self.present or last not in self.present:
            span = f"{min(self.present) + 1}-{max(self.present) + 1}"
            raise InputError(f"columns = {shown(item)} is no range of its columns, which are {span}.")
        return [position for position in self.present if first <= position <= last]

    def label(self, hints: Hints) -> int | None:
        return None if hints.label is None else self.position("label", hints.label)

    def entries(self, hints: Hints, excluded: Sequence[int] = ()) -> list[int]:
        """The patterns' columns: those that `hints` lists, or else all but the label and the excluded."""
        label = self.label(hints)
        if hints.columns is None:
            entries = sorted(set(self.present) - {label, *excluded})
        else:
            entries = [position for item in hints.columns for position in self.positions(item)]
        if len({*entries, label}) <= len(entries):
            raise InputError("columns and label name one column twice. Name each once.")
        if not entries:
            raise InputError("it has no column of numbers for the patterns.")
        return entries

    def remarks_on(self, entries: Sequence[int], label: int | None) -> list[str]:
        remarks = [f"entries from columns {self.titles(entries)}"]
        if label is not None:
            remarks.append(f"labels from column {self.title(label)}")
        if others := sorted(set(self.present) - {label, *entries}):
            remarks.append(f"left out: column{'s' * (len(others) > 1)} {self.titles(others)}")
        return remarks
