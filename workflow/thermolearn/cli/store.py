"""The commands `status`, `check` and `prune`: their arguments, and what they print."""

from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from thermolearn.cli import configs, pruning, verification
from thermolearn.core.errors import InputError, StoreError
from thermolearn.pipeline.config.config import Config
from thermolearn.pipeline.layout import Layout
from thermolearn.pipeline.screen.progress import duration
from thermolearn.pipeline.store import protection
from thermolearn.pipeline.store.files import lock_results
from thermolearn.pipeline.store.planner import Plan


def _config(arguments: Namespace) -> Config:
    return configs.load(configs.files_or_own([arguments.file] if arguments.file else []), arguments.config)


def _layout(config: Config) -> Layout:
    if not Path(config.results).is_dir():
        raise StoreError(f"there is no folder {config.results}. Run first, or name the config that made it.")
    return Layout(Path(config.results))


def _size(paths: Iterable[Path]) -> str:
    size = sum(path.lstat().st_size for path in paths)
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def status(arguments: Namespace) -> int:
    config = _config(arguments)
    plan = Plan(Layout(Path(config.results)), config.tables_of_cells)
    each = {name: plan.progress(study.tables_of_cells) for name, study in config.studies.items()}
    rows = [("study", "cells done", "cells to do", "CPU time left")]
    for name, own in (*each.items(), ("all (shared cells once)", plan.progress())):
        rows.append((name, f"{own.done:,}", f"{own.to_do:,}", duration(own.seconds) if own.seconds else "-"))
    width = max(len(row[0]) for row in rows)
    for name, *numbers in rows:
        print(name.ljust(width), *(number.rjust(14) for number in numbers))
    return 0


def check(arguments: Namespace) -> int:
    layout = _layout(_config(arguments))
    shards, outputs = verification.verify_shards(layout), verification.verify_outputs(layout)
    data = verification.verify_data(layout)
    faults = [
        (shards.damaged, "is damaged. The next run computes its cells again, and `prune` removes it."),
        (
            outputs.damaged,
            "is damaged or edited. The next run of its config keeps a copy, and makes it again.",
        ),
        (outputs.missing, "is missing. The next run of its config makes it again."),
        (data.damaged, "is damaged. The next run that needs it copies it again, and `prune` removes it."),
        (shards.newer + outputs.newer, "has a newer format. Upgrade thermolearn."),
        (
            shards.unreadable + outputs.unreadable + data.unreadable,
            "cannot be opened. Check its permissions.",
        ),
    ]
    lines = [f"{path} {fault}" for paths, fault in faults for path in paths]
    tables = sum(path.suffix == ".nc" for path in outputs.intact)
    others = f"{_count(len(outputs.intact) - tables, 'other output')}"
    intact = f"{others}, {_count(len(shards.intact), 'shard')} and {_count(tables, 'table')} are intact"
    print(*lines, f"{layout.root}: {intact}; {_count(len(lines), 'problem')}.", sep="\n")
    return 1 if lines else 0


def prune(arguments: Namespace) -> int:
    files = configs.files_or_own(arguments.files)
    given = [configs.load(own, arguments.config) for own in [[file] for file in files] or [[]]]
    if len({Path(config.results).resolve() for config in given}) > 1:
        folders = ", ".join(config.results for config in given)
        raise InputError(f"the configs have different results ({folders}). Prune one folder at a time.")
    layout = _layout(given[0])
    inputs = [file for config in given for file in config.input_files]
    protection.refuse_overlap(inputs, protection.lock_files(layout))
    lock = lock_results(layout.root)
    try:
        needs = [need for config in given for need in pruning.config_needs(config)]
        if not arguments.only_configs:
            needs += pruning.folder_needs(layout)
        plan = pruning.plan_pruning(layout, needs)
        protection.refuse_overlap(inputs, plan.files)
        if not _describe(plan):
            print("Nothing to remove.")
        elif not arguments.dry_run and (arguments.yes or _agreed()):
            pruning.remove(layout, plan)
            print("Removed.")
        else:
            print("Nothing was removed. To remove them, answer y or pass --yes.")
    finally:
        lock.release()
    return 0


def _describe(plan: pruning.PrunePlan) -> bool:
    """Print what stays and what would be removed. Returns whether anything would be."""
    if plan.kept:
        print(f"Keeping {_count(len(plan.kept), 'shard')} for: {', '.join(sorted(plan.users))}.")
    for path in plan.spared:
        print(f"Keeping {path}, which has a newer format or cannot be opened.")
    if plan.shards:
        print(f"Would remove {_count(len(plan.shards), 'shard')} ({_size(plan.shards)}):")
        print(*(f"  {path}  ({reason})" for path, reason in plan.shards.items()), sep="\n")
    if plan.data:
        files = f"{_count(len(plan.data), 'array')} ({_size(plan.data)})"
        print(f"Would remove {files} in {plan.data[0].parent}: unused or damaged copies of data files.")
    if plan.leftovers:
        files = f"{_count(len(plan.leftovers), 'leftover')} ({_size(plan.leftovers)})"
        print(f"Would remove {files}: manifests, specs and logs without a shard, and half-written files.")
    return bool(plan.shards or plan.data or plan.leftovers)


def _agreed() -> bool:
    try:
        return input("Remove them? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        print()
        return False
