"""The default run, with its two costliest studies made smaller: its verdicts, and what flips them."""

import csv

import pytest

from browser import opened
from claims.wrong_data import WRONG
from thermolearn.claims.table import CLAIMS
from thermolearn.claims.verdicts import judge
from thermolearn.pipeline import config
from workflow_runner import Project

SMALLER = (
    "studies={finite_size: {simulate: {n: [100, 300, 1000, 3000, 10000]}},"
    " fig6: {k: {points: 17}, nu: {points: 33}}}"
)
EXCEPTIONS = {
    "reproduced after a correction": {
        "force_follows_sign",
        "hebbian_average",
        "sign_of_expansion",
        "efficiency_collapses",
        "domain_count",
        "perceptron_saturates",
    },
    "not reproduced": {"fixed_point_at_chance", "second_bound_at_all_times"},
    "not tested": {claim.name for claim in CLAIMS if claim.test is None},
}


@pytest.mark.slow
def test_the_default_run(tmp_path):
    project = Project(tmp_path)
    project.config.write_text("results: results\n")
    project.run(None, "--config", SMALLER, cores=2)

    with (project.results / "claims.csv").open(encoding="utf-8") as file:
        verdicts = {row["id"]: row["verdict"] for row in csv.DictReader(file)}
    expected = dict.fromkeys(verdicts, "reproduced")
    assert verdicts == expected | {name: verdict for verdict, names in EXCEPTIONS.items() for name in names}
    for claim in (claim for claim in CLAIMS if claim.test):

        def spoilt(study, name, claim=claim):
            table = project.table(study, name)
            return WRONG[claim.name](table) if f"{study}/{name}" == claim.tables[0] else table

        assert judge(claim, spoilt)["verdict"] not in (verdicts[claim.name], "not tested"), claim.name

    orders = config.load().studies
    for study, order in orders.items():
        for table in order.tables:
            for name, variable in project.table(study, table.name).variables.items():
                assert {"long_name", "units"} <= set(variable.attrs), (study, table.name, name)

    assert project.run(None, "--config", SMALLER) == {}
    assert "Nothing to be done" in project.output
    with opened(project.results / "report.html", 375) as page:
        assert page.locator("figure").count() == sum(len(order.figures) for order in orders.values())
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
