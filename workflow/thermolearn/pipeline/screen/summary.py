"""The lines that end a run: its studies, their flagged cells, any verdicts, and where to look."""

import csv
import time
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from thermolearn.pipeline.layout import Layout
from thermolearn.pipeline.screen.progress import duration
from thermolearn.pipeline.store.manifests import Manifest
from thermolearn.pipeline.store.requests import Request

_MOST_NAMES = 8  # of studies, so that their list fits a line
_START = time.monotonic() - time.process_time()  # about when the process began


def lines(layout: Layout, requests: Collection[Request]) -> list[str]:
    """`requests` are those that the run's targets asked for."""
    manifests = {request: manifest for request in requests if (manifest := Manifest.of(Path(request.path)))}
    names = sorted({request.study for request in manifests if request.study})
    more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    found = [f"finished in {duration(time.monotonic() - _START)}"]
    if names:
        found.append(f"studies: {', '.join(names[:_MOST_NAMES])}{more}")
        flagged = sum(
            (Counter(manifest.notes.get("flagged")) for manifest in manifests.values()), Counter[str]()
        )
        found.append(f"flagged cells: {_tally(flagged) or 'none'}")
    if any(not request.study for request in manifests) and (layout.root / "claims.csv").is_file():
        with (layout.root / "claims.csv").open(encoding="utf-8", newline="") as file:
            if verdicts := Counter(row["verdict"] for row in csv.DictReader(file)):
                found.append(f"claims: {_tally(verdicts)}")
        if old := [name for one in manifests.values() for name in one.notes.get("old_names", ())]:
            found.append(
                f"still in format 1, where the files and figures give the Gaussian closure's values under "
                f"the plain names: {', '.join(old)}. Run their config again."
            )
        found.append(f"report: {(layout.root / 'report.html').absolute()}")
    return found


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {word}" for word, count in counts.most_common())
