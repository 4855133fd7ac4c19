"""What the workflow's jobs run: `compute` makes a shard; `gather`, `draw` and `report` fulfil a request."""

import argparse
import gc
import json
import os
import shutil
import socket
import sys
import traceback
import warnings
from contextlib import suppress
from pathlib import Path

from thermolearn.core.errors import StoreError, ThermolearnError
from thermolearn.pipeline import data_store, netcdf, receipts
from thermolearn.pipeline.files import write_text
from thermolearn.pipeline.layout import DRAWN, Layout
from thermolearn.pipeline.planner import Plan
from thermolearn.pipeline.spec import Spec
from thermolearn.pipeline.store import write_shard
from thermolearn.study.data import Data
from thermolearn.study.records import chain_fingerprint, load


def compute(stage: str, spec_file: Path, upstream: Path | None, output: Path) -> None:
    """`stage` is `Stage.text`."""
    functions, defaults = json.loads(stage)
    fingerprint = chain_fingerprint(functions)
    if fingerprint != output.parents[1].name:
        raise StoreError("the code was edited after this run started. Run again.")
    try:
        spec = Spec.parse(spec_file.read_text())
    except (ValueError, TypeError):
        spec = None
    if spec is None or spec.name != output.stem:
        spec_file.unlink()
        raise StoreError(f"{spec_file} was damaged, and is now removed. Run again.")
    axes = spec.full_axes(defaults)
    earlier = {"upstream": netcdf.read(upstream)} if upstream else {}
    layout = Layout(output.parents[3])
    arrays = {name: data_store.load(layout, data) for name, data in Data.among(spec.settings).items()}
    dataset = load(functions[-1])(**axes, **{**spec.settings, **arrays}, **earlier)
    for name, values in axes.items():
        if dataset.sizes.get(name) != len(values):
            raise TypeError(f"{functions[-1]} must return {name} as a dimension of length {len(values)}")
        dataset.coords[name] = (name, values, dataset[name].attrs)
    write_shard(dataset, output, spec, fingerprint)


def compute_here(plan: Plan) -> None:
    """A plan's missing shards, one after another in this process; for tests and benchmarks."""
    layout = plan.layout
    for stage, spec in plan.to_compute:
        data_store.keep(layout, [spec.settings])
        write_text(layout.spec(spec.name), spec.text)
        upstream = layout.shard(stage.upstream, spec.name) if stage.upstream else None
        compute(stage.text, layout.spec(spec.name), upstream, layout.shard(stage, spec.name))


def fulfil(request_file: Path, inputs: list[Path]) -> None:
    """Write a request's outputs, and remove those of the one before it that are no longer wanted."""
    try:
        request = json.loads(request_file.read_bytes())
    except ValueError:
        request_file.unlink()
        raise StoreError(f"{request_file} was damaged, and is now removed. Run again.") from None
    results = request_file.parents[2]
    folder = results / request["study"]
    request_file.with_name(receipts.RECEIPT).unlink(missing_ok=True)
    notes = load(request["function"])(request["content"], folder, inputs)
    _keep_only(request["outputs"], folder, request_file.parent)
    for study, owner in request["idle"]:
        if (requests := request_file.parents[1] / owner).is_dir():
            _keep_only([], results / study, requests)
            shutil.rmtree(requests)
            if not any((results / study).glob("figures/*")):
                shutil.rmtree(results / study / DRAWN, ignore_errors=True)
    receipts.write(request_file, inputs, [folder / name for name in request["outputs"]], notes or {})


def _keep_only(outputs: list[str], folder: Path, requests: Path) -> None:
    for path in receipts.unwanted(requests, folder, outputs):
        netcdf.refuse_newer(path)
        path.unlink()
    write_text(requests / receipts.OUTPUTS, "\n".join(outputs))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.set_defaults(inputs=[])
    jobs = parser.add_subparsers(dest="job", required=True)
    shard = jobs.add_parser("compute")
    shard.add_argument("--stage", required=True, help="the stage's functions and defaults, as JSON")
    shard.add_argument("--cells", type=Path, required=True, help="the list of the cells to compute")
    shard.add_argument("--upstream", type=Path, help="the same cells' shard of the stage before")
    shard.add_argument("--shard", type=Path, required=True, help="the file to write")
    shard.add_argument("--threads", default="1")
    for job, inputs in {"gather": "SHARD", "draw": "TABLE", "report": "FILE"}.items():
        local = jobs.add_parser(job)
        local.add_argument("--threads", default="1")
        local.add_argument("--request", type=Path, required=True)
        local.add_argument("inputs", type=Path, nargs="*", metavar=inputs)
    return parser


def _do(words: list[str]) -> int:
    """One job. Returns its exit status."""
    arguments = _parser().parse_args(words)
    os.environ["THERMOLEARN_THREADS"] = arguments.threads
    try:
        if arguments.job == "compute":
            compute(arguments.stage, arguments.cells, arguments.upstream, arguments.shard)
        else:
            fulfil(arguments.request, arguments.inputs)
    except ThermolearnError as error:
        print(f"thermolearn: {error}", file=sys.stderr)
        return 1
    except Exception:
        traceback.print_exc()
        return 1
    return 0


def serve(functions: list[str]) -> None:
    """Be a worker: do the jobs that the pool sends on the standard input, until it closes that."""
    for function in ("netCDF4:Dataset", "xarray:Dataset", *functions):
        with suppress(Exception):  # the job that needs it will say why
            load(function)
    gc.freeze()
    gc.set_threshold(2000)  # unlike imports, compiling leaves much garbage
    pool = socket.socket(fileno=sys.stdin.fileno())
    orders, nowhere = pool.makefile("rb"), os.open(os.devnull, os.O_WRONLY)
    while streams := socket.recv_fds(pool, 1, 2)[1]:
        order = json.loads(orders.readline())
        os.chdir(order["folder"])
        _write_to(*streams)
        for stream in streams:
            os.close(stream)
        with warnings.catch_warnings():  # so that each job's log gets its own warnings
            status = _do(order["arguments"])
        _write_to(nowhere, nowhere)
        pool.sendall(b"%d\n" % status)
        gc.collect()


def _write_to(output: int, errors: int) -> None:
    for stream, target in ((sys.stdout, output), (sys.stderr, errors)):
        with suppress(OSError):  # a full disk
            stream.flush()
        os.dup2(target, stream.fileno())


def main() -> None:
    os.environ["TQDM_DISABLE"] = "1"
    if sys.argv[1:2] == ["serve"]:
        serve(sys.argv[2:])
    else:
        sys.exit(_do(sys.argv[1:]))
