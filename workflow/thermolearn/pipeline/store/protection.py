"""Refuse a run that would overwrite or remove one of its own inputs, such as a config or a data file."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from thermolearn.core.errors import InputError
from thermolearn.pipeline.layout import DRAWN, Layout, stored
from thermolearn.pipeline.store.manifests import last_outputs
from thermolearn.pipeline.store.requests import Request


def _identity(path: Path) -> tuple[int, int] | None:
    """Device and inode. They are the same for all names of a file, through links or in another case."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def refuse_overlap(inputs: Iterable[Path], at_risk: Iterable[Path]) -> None:
    """Raise an InputError if any file is among both."""
    given = {identity: path for path in inputs if (identity := _identity(path))}
    for path in at_risk if given else ():
        if (identity := _identity(path)) and identity in given:
            other_name = "" if given[identity].absolute() == path.absolute() else f" as {path}"
            raise InputError(
                f"{given[identity]} is an input, and would be overwritten or removed{other_name}. "
                "Move it, rename the study, or set `results` to another folder."
            )


def lock_files(layout: Layout) -> Iterator[Path]:
    return layout.root.glob(".lock*")


def touched_by_a_run(layout: Layout, requests: Iterable[Request]) -> Iterator[Path]:
    """Every file that a run may write or remove: its outputs, earlier outputs, and the pipeline's own."""
    for request in requests:
        yield from map(Path, request.files())
        yield from last_outputs(request.requests_folder, request.folder)
        yield from request.requests_folder.glob("*")
        yield from request.folder.glob(f"{DRAWN}/*")
    yield from lock_files(layout)
    yield from stored(layout.cells, "**/*.*")
    yield from stored(layout.root, ".catalogue/*")
    yield from layout.root.glob("logs/*/*.log")
    for rule in ("gather_*", "figures_*", "claims_and_report"):
        yield from layout.root.glob(f"logs/{rule}.log")
