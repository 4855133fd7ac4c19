"""What a claim links to: its figures, and the manual."""

import re

import pytest
from markupsafe import escape

from claim_checks import BY_NAME, CLAIMS
from thermolearn.pipeline.config import config
from thermolearn.pipeline.layout import MANUAL
from thermolearn.pipeline.store.catalogue import entry_of
from thermolearn.report import manual
from thermolearn.report.evidence import concerns, figure_numbers, with_evidence
from thermolearn.report.page import _groups


@pytest.fixture(scope="module")
def default():
    """The default studies, as far as links need them."""
    entries = [entry_of(name, study) for name, study in config.load().studies.items()]
    return [
        entry
        | {"older": False, "latest": True, "tables": {one["name"]: {"files": []} for one in entry["tables"]}}
        | {"figures": [figure | {"study": entry["name"]} for figure in entry["figures"]]}
        for entry in entries
    ]


def linked(name, studies):
    return [f"{one['study']}/{one['name']}" for one in with_evidence(BY_NAME[name], {}, studies)["figures"]]


def test_every_claim_links_the_figures_that_it_names(default):
    for claim in CLAIMS:
        row = with_evidence(claim, {}, default)
        named = {f"{claim.paper}, {figure}" for figure in re.findall(r"Fig\. \d", claim.place)}
        assert concerns(claim, default) and row["figures"] and not row["missing"], claim.name
        assert named <= {figure["reproduces"] for figure in row["figures"]}, claim.name
        assert set(claim.figures) <= set(linked(claim.name, default)), claim.name


def test_a_claim_links_no_figure_that_leaves_its_cells_out(default):
    assert linked("fixed_point_at_chance", default) == ["fig7/phase_portrait"]
    assert linked("stiffness_smooths", default) == ["fig6/efficiency_map"]
    assert linked("ranking_exact", default) == ["fig6/efficiency_map", "fig6/exact_map"]
    assert linked("capacity_limit", default) == ["capacity/capacity"]  # and not the other paper's Fig. 3


def test_a_folder_with_one_study_has_only_its_claims(default):
    fig5 = [study for study in default if study["name"] == "fig5"]
    assert concerns(BY_NAME["critical_rate"], fig5) and not concerns(BY_NAME["ranking_exact"], fig5)
    row = with_evidence(BY_NAME["fixed_point_at_chance"], {}, fig5)
    assert (row["figures"], row["missing"]) == ([], [7])


def test_figure_numbers():
    assert figure_numbers("Figs. 4 and 5") == {4, 5}
    assert figure_numbers("Sec. 2.3, eq. (11), Fig. 13") == {13}


def test_a_description_stands_once_and_over_the_first_figure_of_its_study(default):
    blocks = [block for part in _groups(default).values() for block in part]
    fig5 = [block for block in blocks if block["study"]["name"] == "fig5"]
    assert [(block["first"], block["figures"][0]["name"]) for block in fig5] == [
        (True, "final_error"),
        (False, "efficiency_against_error"),
    ]
    described = [block["study"]["name"] for block in blocks if block["first"]]
    assert sorted(described) == sorted(study["name"] for study in default if study["figures"])


def test_the_manual_has_every_page_and_section_that_a_note_cites():
    notes = " ".join(f"{claim.note} {claim.caveat}" for claim in CLAIMS)
    citations = list(manual.CITATION.finditer(notes))
    assert len(citations) == notes.count(".md") > 0
    for cited in citations:
        text = (MANUAL / cited["page"]).read_text(encoding="utf-8")
        assert not cited["section"] or re.search(f"^#+ {cited['section']}$", text, re.MULTILINE), cited[0]


def test_a_note_links_a_copy_of_the_section_that_it_cites(tmp_path):
    (tmp_path / "a.md").write_text(
        "# Page\n## One\nSee [b](b.md), ![a map](m.png) and <b>.\n### Part\ninner\n## Two\nafter\n"
    )
    note = "See “One” in docs/a.md and docs/gone.md."
    cited = manual.excerpts([note], tmp_path)
    (excerpt,) = cited.values()
    assert excerpt.html.split("\n") == [
        *("<h4>One</h4>", "<p>See b, a map and &lt;b&gt;.</p>", "<h5>Part</h5>", "<p>inner</p>", "")
    ]
    assert manual.with_links(escape(note), cited) == (
        f'See <a href="#{excerpt.id}">“One” in docs/a.md</a> and docs/gone.md '
        "(a page of the manual that was not installed)."
    )
    assert "after" in manual.excerpts(["docs/a.md"], tmp_path)["docs/a.md"].html
