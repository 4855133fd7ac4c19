"""The lines that end a run: its studies, their flagged cells, the verdicts, and where to look."""

import csv
import time
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from thermolearn.pipeline.layout import Layout
from thermolearn.pipeline.progress import duration
from thermolearn.pipeline.receipts import Receipt
from thermolearn.pipeline.requests import Request

_MOST_NAMES = 8
_START = time.monotonic() - time.process_time()  # about when the process began


def lines(layout: Layout, requests: Collection[Request]) -> list[str]:
    """`requests` are those that the run's targets asked for."""
    receipts = {request: receipt for request in requests if (receipt := Receipt.of(Path(request.path)))}
    names = sorted({request.study for request in receipts if request.study})
    more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    found = [f"finished in {duration(time.monotonic() - _START)}"]
    if names:
        found.append(f"studies: {', '.join(names[:_MOST_NAMES])}{more}")
        flagged = sum(
            (Counter(receipt.notes.get("flagged")) for receipt in receipts.values()), Counter[str]()
        )
        found.append(f"flagged cells: {_tally(flagged) or 'none'}")
    if any(not request.study for request in receipts) and (layout.root / "claims.csv").is_file():
        with (layout.root / "claims.csv").open(encoding="utf-8", newline="") as file:
            found.append(f"claims: {_tally(Counter(row['verdict'] for row in csv.DictReader(file)))}")
        found.append(f"report: {(layout.root / 'report.html').absolute()}")
    return found


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {word}" for word, count in counts.most_common())
