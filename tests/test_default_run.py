"""The default run, with its largest grid made smaller: its verdicts, and what flips them."""

import csv

import pytest

from browser import opened
from claim_checks import CLAIMS, wrong_data
from thermolearn.pipeline.config import config
from thermolearn.study.claims import judge
from workflow_runner import Project

WRONG = wrong_data()
SMALLER = "studies={fig6: {k: {points: 17}, nu: {points: 33}}}"
EXCEPTIONS = {
    "reproduced after a correction": {
        "force_follows_sign",
        "hebbian_average",
        "sign_of_expansion",
        "efficiency_collapses",
        "domain_count",
        "perceptron_saturates",
        "translation_invariant_capacity",
    },
    "not reproduced": {"fixed_point_at_chance", "second_bound_at_all_times", "ranking_exact"},
    "not tested": {claim.name for claim in CLAIMS if claim.test is None},
}


@pytest.mark.slow
def test_the_default_run(tmp_path):
    project = Project(tmp_path)
    project.config.write_text("results: results\n")
    project.run(None, "--config", SMALLER, cores=2)

    with (project.results / "claims.csv").open(encoding="utf-8") as file:
        verdicts = {row["id"]: row["verdict"] for row in csv.DictReader(file)}
    expected = {claim.name: "reproduced" for claim in CLAIMS}
    assert verdicts == expected | {name: verdict for verdict, names in EXCEPTIONS.items() for name in names}
    for claim in (claim for claim in CLAIMS if claim.test):

        def spoilt(study, name, claim=claim):
            table = project.table(study, name)
            return WRONG[claim.name](table) if f"{study}/{name}" == claim.tables[0] else table

        assert judge(claim, spoilt)["verdict"] not in (verdicts[claim.name], "not tested"), claim.name

    studies = config.load().studies
    for name, study in studies.items():
        for table in study.tables:
            for key, variable in project.table(name, table.name).variables.items():
                assert {"long_name", "units"} <= set(variable.attrs), (name, table.name, key)
                assert variable.attrs["units"] in ("1", "bit"), (name, table.name, key)

    assert project.run(None, "--config", SMALLER) == {}
    assert "Nothing to be done" in project.output
    with opened(project.results / "report.html", 375) as page:
        assert page.locator("figure").count() == sum(len(study.chosen_figures) for study in studies.values())
        assert page.locator('#figure-fig6-efficiency_map a[href="#figure-fig6-exact_map"]').count() == 1
        assert page.locator('#claim-half_the_cost a[href="#claim-half_the_cost_exact"]').count() == 1
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
