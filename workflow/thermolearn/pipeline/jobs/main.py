"""The command line of the workflow's jobs.

`compute` makes a shard. `gather`, `draw` and `report` fulfil a request. `serve` starts a worker, which does
many such jobs in one process.
"""

import argparse
import gc
import json
import os
import shutil
import socket
import sys
import traceback
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from thermolearn.core.errors import StoreError, ThermolearnError
from thermolearn.pipeline.jobs import lifeline
from thermolearn.pipeline.layout import Layout
from thermolearn.pipeline.store import data_store, manifests, netcdf
from thermolearn.pipeline.store.files import remove_copies_of_figures, write_text
from thermolearn.pipeline.store.planner import Plan
from thermolearn.pipeline.store.shards import write_shard
from thermolearn.pipeline.store.spec import Spec
from thermolearn.study.data import Data
from thermolearn.study.records import Stage, chain_fingerprint, load

# Allocations between garbage collections in a worker. Unlike imports, compiling leaves much garbage.
_WORKER_GC_THRESHOLD = 2000


def compute(
    functions: Sequence[str],
    defaults: Mapping[str, Any],
    spec_file: Path,
    upstream: Path | None,
    output: Path,
) -> None:
    """Run the last of `functions` on the cells of `spec_file`, and write the shard `output`.

    The other functions are those of the earlier stages, whose code enters the fingerprint. `upstream` is
    the shard of the same cells that the stage before has written.
    """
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


def compute_shard(layout: Layout, stage: Stage, spec: Spec) -> None:
    """`compute` with the arguments that the stage's rule would give it."""
    functions = [link.function for link in stage.chain]
    upstream = layout.shard(stage.upstream, spec.name) if stage.upstream else None
    compute(functions, stage.defaults, layout.spec(spec.name), upstream, layout.shard(stage, spec.name))


def compute_here(plan: Plan) -> None:
    """A plan's missing shards, one after another in this process; for tests and benchmarks."""
    layout = plan.layout
    for stage, spec in plan.to_compute:
        data_store.copy_in(layout, [spec.settings])
        write_text(layout.spec(spec.name), spec.text)
        compute_shard(layout, stage, spec)


def fulfil(request_file: Path, inputs: list[Path]) -> None:
    """Write the request's outputs. Only then remove those of the last one that are no longer wanted."""
    try:
        request = json.loads(request_file.read_bytes())
    except ValueError:
        request_file.unlink()
        raise StoreError(f"{request_file} was damaged, and is now removed. Run again.") from None
    results = request_file.parents[2]
    folder = results / request["study"]
    earlier = manifests.recorded_outputs(request_file.parent)
    manifests.record_outputs(request_file.parent, sorted({*earlier, *request["outputs"]}))
    notes = load(request["function"])(request["content"], folder, inputs)
    _remove_all_but(request["outputs"], folder, request_file.parent)
    for study, owner in request["obsolete_jobs"]:
        if (requests := request_file.parents[1] / owner).is_dir():
            _remove_all_but([], results / study, requests)
            shutil.rmtree(requests)
            if requests == Layout(results).requests_of(study, manifests.DRAW):
                remove_copies_of_figures(results / study, but=())
    manifests.write(request_file, inputs, [folder / name for name in request["outputs"]], notes or {})


def _remove_all_but(outputs: list[str], folder: Path, requests: Path) -> None:
    for path in manifests.obsolete_outputs(requests, folder, outputs):
        netcdf.refuse_newer(path)
        path.unlink()
    manifests.record_outputs(requests, outputs)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.set_defaults(inputs=[])
    jobs = parser.add_subparsers(dest="job", required=True)
    shard = jobs.add_parser("compute")
    shard.add_argument("--function", required=True, help="what to run, as module:function")
    shard.add_argument("--after", action="append", default=[], help="the function of an earlier stage")
    shard.add_argument("--defaults", type=json.loads, required=True, help="of the parameters, as JSON")
    shard.add_argument("cells", type=Path, help="the list of the cells to compute")
    shard.add_argument("upstream", type=Path, nargs="?", help="the same cells' shard of the stage before")
    shard.add_argument("--shard", type=Path, required=True, help="the file to write")
    shard.add_argument("--threads", default="1")
    for job, inputs in {"gather": "SHARD", "draw": "TABLE", "report": "FILE"}.items():
        local = jobs.add_parser(job)
        local.add_argument("--threads", default="1")
        local.add_argument("--request", type=Path, required=True)
        local.add_argument("inputs", type=Path, nargs="*", metavar=inputs)
    return parser


def _run_job(words: list[str]) -> int:
    """One job. Returns its exit status."""
    arguments = _parser().parse_args(words)
    os.environ["THERMOLEARN_THREADS"] = arguments.threads
    try:
        if arguments.job == "compute":
            functions = [*arguments.after, arguments.function]
            compute(functions, arguments.defaults, arguments.cells, arguments.upstream, arguments.shard)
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
    gc.set_threshold(_WORKER_GC_THRESHOLD)
    pool = socket.socket(fileno=sys.stdin.fileno())
    messages, nowhere = pool.makefile("rb"), os.open(os.devnull, os.O_WRONLY)
    while streams := socket.recv_fds(pool, 1, 2)[1]:
        message = json.loads(messages.readline())
        os.chdir(message["folder"])
        _redirect_output(*streams)
        for stream in streams:
            os.close(stream)
        with warnings.catch_warnings():  # so that each job's log gets its own warnings
            status = _run_job(message["arguments"])
        _redirect_output(nowhere, nowhere)
        pool.sendall(b"%d\n" % status)
        gc.collect()


def _redirect_output(output: int, errors: int) -> None:
    for stream, target in ((sys.stdout, output), (sys.stderr, errors)):
        with suppress(OSError):  # a full disk
            stream.flush()
        os.dup2(target, stream.fileno())


def main() -> None:
    lifeline.watch()
    os.environ["TQDM_DISABLE"] = "1"
    if sys.argv[1:2] == ["serve"]:
        serve(sys.argv[2:])
    else:
        sys.exit(_run_job(sys.argv[1:]))
