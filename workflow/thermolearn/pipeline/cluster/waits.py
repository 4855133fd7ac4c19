"""Say what jobs wait for, once they have waited long. No list of hopeless reasons can be complete."""

import time
from collections import Counter
from collections.abc import Mapping

from thermolearn.pipeline.screen.progress import duration

LONG_WAIT_SECONDS = 300.0  # a shorter wait is usual in any queue
_GAP_SHARE = 0.5  # of the longest wait, which is then the gap between two lines
_MOST_REASONS = 3  # so that they fit a line or two


class Waits:
    def __init__(self) -> None:
        self._since: dict[str, float] = {}
        self._next_line = 0.0

    def line(self, reasons: Mapping[str, str]) -> str | None:
        """Call it after each poll, with the scheduler's reason for each job that is not running."""
        now = time.monotonic()
        self._since = {job: self._since.get(job, now) for job in reasons}
        long = [job for job, since in self._since.items() if now - since >= LONG_WAIT_SECONDS]
        if not long:
            self._next_line = now
        if not long or now < self._next_line:
            return None
        long.sort(key=self._since.__getitem__)
        longest = now - self._since[long[0]]
        self._next_line = now + max(LONG_WAIT_SECONDS, _GAP_SHARE * longest)
        counts = Counter(reasons[job] for job in long)  # the reason of the longest wait comes first
        told = [f"{reason} ({count})" for reason, count in counts.items()]
        told[_MOST_REASONS:] = ["and others"] * (len(told) > _MOST_REASONS)
        others = f", and {len(long) - 1} more for over {duration(LONG_WAIT_SECONDS)}" * (len(long) > 1)
        return (
            f"job {long[0]} has waited for {duration(longest)}{others}: {'; '.join(told)}. "
            "Ctrl-C stops the run, and keeps the finished cells."
        )
