"""Run studies through the planner and the jobs' own functions, in this process and without Snakemake."""

import tempfile
from pathlib import Path

from thermolearn.pipeline import config, jobs, netcdf
from thermolearn.pipeline.files import write_text
from thermolearn.pipeline.layout import Layout
from thermolearn.pipeline.planner import Plan
from thermolearn.pipeline.records import Table, load
from thermolearn.pipeline.requests import gather_request


def build(order, folder, name="study"):
    """The study's tables by name, and the plan that made them."""
    layout, tables = Layout(folder), [table for table in order.tables if isinstance(table, Table)]
    plan = Plan(layout, tables)
    jobs.compute_here(plan)
    request = gather_request(layout, name, order)
    write_text(Path(request.path), request.text)
    jobs.fulfil(Path(request.path), sorted({path for table in tables for path in plan.shards(table)}))
    return {table.name: netcdf.read(request.folder / f"{table.name}.nc") for table in order.tables}, plan


def order_of(study):
    return config.check({"studies": {"study": study}}).studies["study"]


def draw_all(study):
    order = order_of(study)
    with tempfile.TemporaryDirectory() as folder:
        tables, _ = build(order, Path(folder))
    drawn = {
        f.name: load(f.function)(*(tables[name] for name in f.tables), **f.options) for f in order.figures
    }
    for figure in drawn.values():
        figure.draw_without_rendering()
    return drawn
