"""The second route: every function of the package that runs in a stage is one that its fingerprint covers."""

import os
import subprocess
import sys

import pytest

from thermolearn.core import linking
from thermolearn.core.fingerprint.reach import Reach
from thermolearn.pipeline.config.registry import stages
from thermolearn.study.records import load

ONLINE = {"algorithm": ["adatron"], "k": [1.0], "nu": [1.0]}
CELLS = {
    "steady_state": (ONLINE, {}),
    "time_course": (ONLINE | {"algorithm": ["hebbian"], "ramp": [0.5]}, {"t": [0.0, 1.0]}),
    "bifurcation": (ONLINE, {}),
    "single_weight": ({"algorithm": ["hebbian"], "nu": [1.0]}, {}),
}


def functions_run(stage, axes, settings):
    function, ran = load(stage.function), set()

    def note(frame, event, _):
        code = frame.f_code
        if code.co_filename.endswith(".py"):  # not the methods that a dataclass generates
            ran.add((frame.f_globals.get("__name__", ""), code.co_qualname.partition(".<locals>")[0]))

    given = {p.name: axes.get(p.name, [p.default]) for p in stage.parameters}
    sys.setprofile(note)
    try:
        function(**given, **settings)
    finally:
        sys.setprofile(None)
    return {(module, name) for module, name in ran if module.startswith("thermolearn.") and "<" not in name}


def functions_covered(stage):
    reached = Reach.of([stage.function], wording=False).numbers
    covered = {(one.module, one.name) for one in reached}
    left_out = {
        (one.module, f"{one.name}.{method.name}")
        for one in reached
        for method in one.methods
        if method not in reached
    }
    return lambda module, name: (module, name.partition(".")[0]) in covered and (module, name) not in left_out


@pytest.mark.slow
def test_all_that_runs_is_covered():
    """Without compilation, so that the profiler also sees the compiled helpers."""
    subprocess.run([sys.executable, __file__], env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, check=True)


if __name__ == "__main__":
    # Without compilation there are no pointers to link, so these become plain calls.
    linking.linked_later = lambda function, _: (lambda arguments: function(*arguments), lambda: None)
    for name, cell in CELLS.items():
        ran, is_covered = functions_run(stages()[name], *cell), functions_covered(stages()[name])
        assert len(ran) > 15
        assert not (missed := [one for one in ran if not is_covered(*one)]), (name, missed)
