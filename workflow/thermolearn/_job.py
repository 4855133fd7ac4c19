"""Start a job with the copy of the package that planned it, also in a conda environment that lacks it."""

import importlib.util
import sys
from pathlib import Path

if __name__ == "__main__":
    spec = importlib.util.spec_from_file_location("thermolearn", Path(__file__).with_name("__init__.py"))
    assert spec and spec.loader
    sys.modules["thermolearn"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["thermolearn"])
    importlib.import_module("thermolearn.pipeline.jobs").main()
