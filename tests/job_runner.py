"""Do what a run does in the working directory, job by job, in this process and without Snakemake."""

import html
import re
import shutil
from pathlib import Path

from thermolearn.pipeline.config import config, config_file
from thermolearn.pipeline.jobs import main as jobs
from thermolearn.pipeline.rules.workload import Workload
from thermolearn.pipeline.store.files import write_text


def run(studies, stop_after="report", **top):
    """`stop_after` is gather, draw or report. Returns the lines about the copies that were kept."""
    workload = Workload(config.check({"studies": studies, **top}))
    workload.refuse_overwriting([])
    lines = workload.keep_edited_outputs()
    jobs.compute_here(workload.plan)
    outdated, requests = workload.outdated(lambda file: False), workload.requests
    for step, own, inputs in (
        ("gather", requests.to_gather, lambda one: workload.shards_of(one.study)),
        ("draw", requests.to_draw, workload.tables_drawn),
        ("report", requests.to_report, lambda one: workload.files_of_studies((".nc", ".png"))),
    ):
        for request in (one for one in own if one.path in outdated):
            for older in request.requests_folder.glob("*.json"):
                older.unlink()
            write_text(Path(request.path), request.text)
            jobs.fulfil(Path(request.path), [*map(Path, inputs(request))])
        if step == stop_after:
            break
    return lines


def page():
    return Path("results/report.html").read_text(encoding="utf-8")


def configs_in_report():
    """The configs that the report offers for repeating its runs, checked, the latest first."""
    texts = re.findall(r"<pre[^>]*>(.*?)</pre>", page(), re.DOTALL)
    return [config.check(config_file.parse(html.unescape(text))) for text in texts]


def lose_hidden_files():
    """As `cp -r results/* elsewhere` does."""
    for folder in Path("results").glob(".*/"):
        shutil.rmtree(folder)
