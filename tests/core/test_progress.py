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


@pytest.mark.slow
def test_compiling_is_said_once_and_loading_is_not(tmp_path):
    code = "import thermolearn as tl; tl.simulate_gaussian('hebbian', 1, 1, t=0.1, n=10)"
    variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "PYTHONPATH": str(ROOT / "workflow")}
    for times in (1, 0):
        done = subprocess.run([sys.executable, "-c", code], env=variables, capture_output=True, text=True)
        assert (done.returncode, done.stderr.count("thermolearn: compiling")) == (0, times), done.stderr
