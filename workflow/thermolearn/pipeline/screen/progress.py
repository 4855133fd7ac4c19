"""How far a run has come, by its jobs' estimated cost: a bar on a terminal, else a line now and then."""

import threading
import time
from typing import Any, TextIO

LINE_SECONDS = 15.0  # between plain lines at first; in a long run the gaps grow
_GAP_SHARE = 0.2  # of the time so far, which is then the gap
_BAR_SECONDS = 0.25  # between updates of the bar
# The estimates count as confirmed for this share of the work, since the first jobs alone say little.
_PRIOR_SHARE = 0.05
_MOST_OF_A_RUNNING_JOB = 0.95  # so that the bar is not full while a job still runs


def duration(seconds: float) -> str:
    for unit, length in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{max(seconds, 1):.0f} s"


class Progress:
    """`costs` are the jobs' estimated seconds, by number, and `cores` of them run at a time."""

    def __init__(self, costs: dict[int, float], cores: int, stream: TextIO) -> None:
        self._costs, self._cores, self._stream = costs, max(1, min(cores, len(costs))), stream
        self._total = sum(costs.values())
        self._started: dict[int, float] = {}
        self._done: set[int] = set()
        self._estimated = self._taken = 0.0  # of the finished jobs
        self._start = time.monotonic()
        self._lock, self._ended = threading.RLock(), threading.Event()
        self._bar: Any = None
        if stream.isatty():
            from tqdm import tqdm

            layout = "{percentage:3.0f}%|{bar}| {desc}"
            self._bar = tqdm(total=1, file=stream, leave=False, bar_format=layout, dynamic_ncols=True)
        threading.Thread(target=self._keep_showing, daemon=True).start()

    def started(self, job: int) -> None:
        with self._lock:
            if job in self._costs:
                self._started[job] = time.monotonic()

    def finished(self, job: int) -> None:
        with self._lock:
            if job in self._started:
                self._done.add(job)
                self._estimated += self._costs[job]
                self._taken += time.monotonic() - self._started.pop(job)

    def state(self) -> tuple[float, str]:
        """The share that is done, and the rest in words."""
        with self._lock:
            running = [(time.monotonic() - since, self._costs[job]) for job, since in self._started.items()]
            # Estimates are scaled by the pace of the finished jobs, and of those that are overdue.
            taken = self._taken + sum(seconds for seconds, cost in running if seconds > cost)
            estimated = self._estimated + sum(cost for seconds, cost in running if seconds > cost)
            prior = _PRIOR_SHARE * self._total
            slowness = (taken + prior) / (estimated + prior)
            under_way = sum(
                min(seconds / slowness, _MOST_OF_A_RUNNING_JOB * cost) for seconds, cost in running
            )
            done = self._estimated + under_way
            cores = max(1, min(self._cores, len(self._costs) - len(self._done)))
            left = duration((self._total - done) * slowness / cores)
            return done / self._total, f"{len(self._done)} of {len(self._costs)} jobs, about {left} left"

    def write(self, text: str) -> None:
        """A line above the bar."""
        with self._lock:
            if self._bar is not None:
                self._bar.clear()
            print(text, file=self._stream, flush=True)

    def close(self) -> None:
        with self._lock:
            self._ended.set()
            if self._bar is not None:
                self._bar.close()

    def _keep_showing(self) -> None:
        while not self._ended.wait(self._pause()):
            with self._lock:
                share, words = self.state()
                if self._ended.is_set():
                    return
                if self._bar is None:
                    print(f"thermolearn: {share:.0%} done, {words}", file=self._stream, flush=True)
                else:
                    self._bar.n = max(self._bar.n, min(share, 1))
                    self._bar.set_description_str(words)

    def _pause(self) -> float:
        if self._bar is not None:
            return _BAR_SECONDS
        return max(LINE_SECONDS, _GAP_SHARE * (time.monotonic() - self._start))
