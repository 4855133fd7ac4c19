import subprocess
import sys

from folders import ROOT

SCRIPT = """
import os, sys, time
from pathlib import Path
sys.path.insert(0, sys.argv[1])
from thermolearn.pipeline.sharing import attempt_in_parallel

def do(piece):
    Path(f"{piece}-{os.getpid()}").touch()
    while len(os.listdir()) < 2:  # until the other process has taken a piece
        time.sleep(0.01)

attempt_in_parallel(do, "abcde", 2)
print("once")
"""


def test_two_processes_do_each_piece_once(tmp_path):
    command = [sys.executable, "-c", SCRIPT, str(ROOT / "workflow")]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=60).stdout == b"once\n"
    pieces, processes = zip(*sorted(path.name.split("-") for path in tmp_path.iterdir()), strict=True)
    assert ("".join(pieces), len(set(processes))) == ("abcde", 2)
