"""`thermolearn init`: write a commented config to start from."""

import shlex
from argparse import Namespace
from pathlib import Path

from thermolearn.core.errors import InputError
from thermolearn.pipeline.layout import workflow_folder
from thermolearn.pipeline.store.files import writing


def init(arguments: Namespace) -> int:
    path: Path = arguments.file
    text = Path(__file__).with_name("starter.yaml").read_text(encoding="utf-8")
    with writing(path):
        try:
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
        except FileExistsError:
            raise InputError(f"{path} exists, and is left as it is. Name another: init other.yaml") from None
    print(f"Wrote {path}. Edit it, then: thermolearn run {shlex.quote(str(path))}")
    print(f"Every key is explained in {workflow_folder() / 'config/README.md'}")
    return 0
