"""Ask about columns whose numbers may identify the patterns, and so be no entries of them.

No test can tell a serial number from a count. So such a column is never left out unasked, and never taken.
"""

import itertools
import re
from collections.abc import Sequence

import numpy as np

from thermolearn.core.errors import InputError
from thermolearn.study.data_file.hints import Columns, Hints

_NAME = re.compile(r"(?i:(.*[ _.])?id|index)|.*[a-z]I[dD]")
_PLAIN_NAMES = ("id", "ID")  # these count whatever the column holds, such as 3.1 for a litter's first
_SAMPLE_ROWS = 2000  # about this many are looked at, evenly spread over the file
_DISTINCT_SHARE = 0.9  # real lists of specimens repeat a few of them
_FEWEST_VALUES = 3  # a column of two values is a yes or a no
_SHORT_TABLE_ROWS = 5  # in fewer rows, any whole numbers tend to differ
_LONG_TABLE_ROWS = 12  # from here on, equal steps or equally frequent values are seldom chance
_WIDEST_TABLE = 100  # a wider matrix without names is of pixels or spectra, with any identifiers at an edge
_SMALLEST_CODE, _CODES_SPAN = (
    256,
    0.1,
)  # codes such as 1001 to 1040 exceed any pixel, and differ by this share
_EVEN = 1e-3  # steps that agree this well are equal


def check_identifiers(patterns: np.ndarray, columns: Columns, entries: Sequence[int], hints: Hints) -> None:
    """`entries` are the positions in the file of the columns of `patterns`. `hints.columns` is the answer."""
    if hints.columns is not None:
        return
    sample = patterns[:: 1 + len(patterns) // _SAMPLE_ROWS]
    places = range(len(entries)) if columns.names or len(entries) <= _WIDEST_TABLE else (0, -1)
    candidates = {entries[place]: sample[:, place] for place in places if _are_whole(sample[:, place])}
    by_value = [i for i, values in candidates.items() if _look_like_identifiers(values)]
    if len(sample) < _SHORT_TABLE_ROWS and len(by_value) > 1:
        by_value = [i for i in by_value if (np.diff(candidates[i]) == 1).all()]
    by_value += [entries[place] for place in places if _has_equal_steps(sample[:, place])]
    by_name = [i for i in candidates if _NAME.fullmatch(columns.name(i))]
    by_name += [i for i in entries if columns.name(i) in _PLAIN_NAMES]
    if suspects := sorted({*by_value, *by_name}):
        raise ask_about(columns, entries, suspects, "number the rows")


def ask_about(columns: Columns, entries: Sequence[int], suspects: Sequence[int], role: str) -> InputError:
    """The question whether the suspects are entries, with both answers as the config would give them."""
    others = sorted(set(entries) - set(suspects))
    without = f", or columns: {_ranges(columns, others)} if not" if others else ""
    return InputError(
        f"column{'s' * (len(suspects) > 1)} {columns.titles(suspects)} may only {role}. "
        f"Set columns: {_ranges(columns, entries)} if these numbers are entries{without}."
    )


def _are_whole(values: np.ndarray) -> bool:
    values = values.astype(float)
    return bool((np.isfinite(values) & (values >= 0) & (values == np.floor(values))).all())


def _look_like_identifiers(values: np.ndarray) -> bool:
    """The numbers of specimens differ. Subjects have several rows each: in blocks, in turn, or shuffled."""
    codes, counts = np.unique(values, return_counts=True)
    distinct, lowest, highest = len(codes), float(codes[0]), float(codes[-1])
    if lowest >= _SMALLEST_CODE and 0 < highest - lowest <= _CODES_SPAN * lowest:
        return True
    nearly_all_differ = distinct >= _DISTINCT_SHARE * len(values)
    in_blocks = np.count_nonzero(np.diff(values)) == distinct - 1
    in_turn = len(values) >= 2 * distinct and np.array_equal(values[distinct:], values[:-distinct])
    equally_frequent = len(values) >= _LONG_TABLE_ROWS and counts.min() == counts.max()
    return distinct >= _FEWEST_VALUES and (nearly_all_differ or in_blocks or in_turn or equally_frequent)


def _has_equal_steps(values: np.ndarray) -> bool:
    """A counter or a clock, whose numbers need be neither whole nor positive."""
    if len(values) < _LONG_TABLE_ROWS or not np.isfinite(values).all():
        return False
    steps = np.diff(values.astype(float))
    return bool(steps[0] and (np.abs(steps - steps[0]) <= _EVEN * abs(steps[0])).all())


def _ranges(columns: Columns, positions: Sequence[int]) -> str:
    """Rising positions from 0 as a list for `columns`, such as [1, 3-7]."""
    items = []
    for _, group in itertools.groupby(enumerate(positions), lambda pair: pair[1] - pair[0]):
        run = [str(position + 1) for _, position in group]
        items.append(run[0] if len(run) == 1 and run[0] not in columns.names else f"{run[0]}-{run[-1]}")
    return f"[{', '.join(items)}]"
