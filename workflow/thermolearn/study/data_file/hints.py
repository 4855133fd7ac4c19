"""What all formats share: the config's account of a file, the choice of columns, and the limits."""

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
NO_TABLE = "it is neither a text table nor a .npy, .npz or IDX file. Save it as CSV in UTF-8."


@dataclass(frozen=True)
class Hints:
    """What the config says about the file. A column is a name, or a position counted from 1."""

    label: str | None = None
    columns: Sequence[str] | None = None
    header: bool | None = None
    decimal: str | None = None
    array: str | None = None
    positive: Sequence[str] | None = None
    uses_labels: bool = True


class Contents(NamedTuple):
    """One pattern a row, the labels as the file has them, and where both were found."""

    patterns: np.ndarray
    labels: Sequence[Any] | None
    remarks: list[str]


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


@dataclass(frozen=True)
class Columns:
    """A file's columns: the header's names, if there is one, and the positions from 0 that hold anything."""

    names: Sequence[str]
    present: Sequence[int]

    def title(self, position: int) -> str:
        name = self.names[position] if position < len(self.names) else ""
        return shown(name or position + 1)

    def titles(self, positions: Sequence[int]) -> str:
        return listed([self.title(position) for position in positions])

    def position(self, key: str, column: str) -> int:
        folded = [" ".join(name.casefold().split()) for name in self.names]
        wanted = " ".join(column.casefold().split())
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

    def label(self, hints: Hints) -> int | None:
        return None if hints.label is None else self.position("label", hints.label)

    def entries(self, hints: Hints, unfit: Sequence[int] = ()) -> list[int]:
        """The patterns' columns: those that `hints` lists, or else all but the label and the unfit."""
        label = self.label(hints)
        if hints.columns is None:
            entries = sorted(set(self.present) - {label, *unfit})
        else:
            entries = [self.position("columns", column) for column in hints.columns]
        if len({*entries, label}) <= len(entries):
            raise InputError("columns and label name one column twice. Name each once.")
        if not entries:
            raise InputError("it has no column of numbers for the patterns.")
        return entries

    def account(self, entries: Sequence[int], label: int | None) -> list[str]:
        remarks = [f"entries from columns {self.titles(entries)}"]
        if label is not None:
            remarks.append(f"labels from column {self.title(label)}")
        if others := sorted(set(self.present) - {label, *entries}):
            remarks.append(f"left out: column{'s' * (len(others) > 1)} {self.titles(others)}")
        return remarks
