"""Run studies through the planner and the jobs' own functions, in this process and without Snakemake."""

import tempfile
from pathlib import Path

from thermolearn.pipeline.config import config
from thermolearn.pipeline.jobs import main as jobs
from thermolearn.pipeline.layout import Layout
from thermolearn.pipeline.store import netcdf
from thermolearn.pipeline.store.files import write_text
from thermolearn.pipeline.store.planner import Plan
from thermolearn.pipeline.store.requests import gather_request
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


def study_of(keys, folders=()):
    return config.check({"studies": {"study": keys}}, folders).studies["study"]


def tables_of(study):
    with tempfile.TemporaryDirectory() as folder:
        return build(study, Path(folder))[0]


def figures_of(study, tables):
    return {
        figure.name: load(figure.function)(
            *(tables[name] for name in figure.tables), style=study.figure_style, **figure.options
        )
        for figure in study.chosen_figures
    }


def drawn(keys, folders=()):
    """The tables and the figures of a study with these keys, each by name."""
    study = study_of(keys, folders)
    tables = tables_of(study)
    return tables, figures_of(study, tables)
