"""What the library says while it compiles and computes."""

import io
import os
import re
import subprocess
import sys

import pytest

from folders import ROOT
from thermolearn.core.progress import progress_bar


@pytest.mark.parametrize(("on_terminal", "ending"), [(True, r"\r +\r"), (False, r"\]\s*\n")])
def test_a_finished_bar_leaves_the_line_clean(monkeypatch, on_terminal, ending):
    stream = io.StringIO()
    stream.isatty = lambda: on_terminal
    monkeypatch.setattr(sys, "stderr", stream)
    with progress_bar(total=2, unit="cell", disable=False) as bar:
        bar.delay = bar.mininterval = 0
        bar.update(2)
    assert re.search(rf"2/2.*{ending}\Z", stream.getvalue())


@pytest.mark.parametrize(("module", "states"), [("io", 11), ("ipykernel.iostream", 598)])
def test_a_log_gets_the_bar_once_a_minute_and_a_notebook_every_second(monkeypatch, module, states):
    stream, now = type("Stream", (io.StringIO,), {"__module__": module})(), 0
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr("tqdm.std.time", lambda: now)
    with progress_bar(total=600, unit="cell", disable=False) as bar:
        for now in range(1, 601):  # noqa: B007  (the clock reads it)
            bar.update()
    assert stream.getvalue().count("/600") == pytest.approx(states, abs=1)


@pytest.mark.slow
def test_compiling_is_said_once_and_loading_is_not(tmp_path):
    code = "import thermolearn as tl; tl.simulate_gaussian('hebbian', 1, 1, t=0.1, n=10)"
    variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "PYTHONPATH": str(ROOT / "workflow")}
    for times in (1, 0):
        done = subprocess.run([sys.executable, "-c", code], env=variables, capture_output=True, text=True)
        assert (done.returncode, done.stderr.count("thermolearn: compiling")) == (0, times), done.stderr
