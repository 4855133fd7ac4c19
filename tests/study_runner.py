"""Run studies through the planner and the jobs' own functions, in this process and without Snakemake."""

import tempfile
from pathlib import Path

from thermolearn.pipeline import config, jobs, netcdf
from thermolearn.pipeline.files import write_text
from thermolearn.pipeline.layout import Layout
from thermolearn.pipeline.planner import Plan
from thermolearn.pipeline.requests import gather_request
from thermolearn.study.records import load


def build(study, folder, name="study"):
    """The study's tables by name, and the plan that made them."""
    layout, tables = Layout(folder), study.tables_of_cells
    plan = Plan(layout, tables)
    jobs.compute_here(plan)
    request = gather_request(layout, name, study)
    write_text(Path(request.path), request.text)
    jobs.fulfil(Path(request.path), sorted({path for table in tables for path in plan.shards(table)}))
    return {table.name: netcdf.read(request.folder / f"{table.name}.nc") for table in study.tables}, plan


def study_of(keys):
    return config.check({"studies": {"study": keys}}).studies["study"]


def draw_all(keys):
    study = study_of(keys)
    with tempfile.TemporaryDirectory() as folder:
        tables, _ = build(study, Path(folder))
    drawn = {
        f.name: load(f.function)(*(tables[name] for name in f.tables), **f.options)
        for f in study.chosen_figures
    }
    for figure in drawn.values():
        figure.draw_without_rendering()
    return drawn
