"""What a reader does in a real browser: point, tap, type, follow links, download, and open the file alone."""

import io
import re
import shutil
from contextlib import chdir

import numpy as np
import pytest
import xarray as xr
from matplotlib import colormaps
from PIL import Image

import job_runner
from browser import opened
from report.studies import OWN

pytestmark = pytest.mark.slow
QUICK = {"exact_heat": False, "style": {"formats": "png"}}
PAPERS = {
    "fig5": QUICK | {"k": [0.01, 1], "nu": [0.5, 1, 4], "figures": ["final_error"]},
    "fig6": QUICK | {"k": [0.1, 1], "nu": [0.01, 1], "figures": ["efficiency_map"]},
    "fig7": {"kind": "phase_portrait", "k": 0.01, "nu": 4, "style": {"formats": "png"}},
}
for number, figure in {5: "final_error", 6: "efficiency_map", 7: "phase_portrait"}.items():
    PAPERS[f"fig{number}"]["reproduces"] = {figure: f"Goldt & Seifert, Fig. {number}"}


def report_of(studies, folder):
    with chdir(folder):
        job_runner.run(studies)
    return folder / "results/report.html"


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    return report_of({"mine": OWN}, tmp_path_factory.mktemp("own"))


class Map:
    """The first panel of the study OWN, whose stiffnesses make rows of about equal height."""

    def __init__(self, page):
        self.page, self.frame = page, page.locator(".cells").first
        self.frame.scroll_into_view_if_needed()
        self.rate, self.stiffness = page.locator(".picker input").all()

    def at(self, right, up):
        box = self.frame.bounding_box()
        return {"x": right * box["width"], "y": (1 - up) * box["height"]}

    @property
    def cell(self):
        """The rate and the stiffness, after checking that all readouts agree."""
        outputs = self.page.locator(".maps output").all_text_contents()
        (found,) = {re.match(r"nu = (\S+), k = (\S+):", text).groups() for text in outputs}
        return tuple(map(float, found))

    @property
    def cross(self):
        """Where the crosses stand within the axes that Plotly has drawn, as shares of these."""
        places = []
        for panel in self.page.locator(".map").all():
            axes, cross = (panel.locator(part).first.bounding_box() for part in (".hm image", ".cross"))
            x, y = cross["x"] + cross["width"] / 2, cross["y"] + cross["height"] / 2
            places.append(((x - axes["x"]) / axes["width"], 1 - (y - axes["y"]) / axes["height"]))
        assert places[1] == pytest.approx(places[0], abs=0.01)
        return places[0]

    @property
    def message(self):
        return self.page.locator(".message").text_content()


LOW_LEFT, TOP_RIGHT = (0.05, 0.12), (0.95, 0.88)  # about the middles of two corner cells


def test_a_tap_picks_a_cell(own):
    with opened(own, 375, has_touch=True, is_mobile=True) as page:
        shown = Map(page)
        for place, cell in ((LOW_LEFT, (0, 0.1)), (TOP_RIGHT, (10, 3))):
            shown.frame.tap(position=shown.at(*place))
            assert shown.cell == cell and shown.cross == pytest.approx(place, abs=0.04)
        assert (shown.rate.input_value(), shown.stiffness.input_value()) == ("10", "3")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_the_cross_follows_the_readout_and_a_click_pins_both(own):
    with opened(own, 1280) as page:
        shown = Map(page)
        shown.rate.fill("10")
        shown.stiffness.fill("3")
        assert shown.cell == (10, 3) and shown.cross == pytest.approx(TOP_RIGHT, abs=0.04)
        shown.frame.hover(position=shown.at(*LOW_LEFT))
        assert shown.cell == (0, 0.1) and shown.cross == pytest.approx(LOW_LEFT, abs=0.04)
        for release in (lambda: page.keyboard.press("Escape"), lambda: shown.frame.click(position=corner)):
            shown.frame.click(position=(corner := shown.at(*LOW_LEFT)))
            shown.frame.hover(position=shown.at(*TOP_RIGHT))
            assert shown.cell == (0, 0.1) and shown.cross == pytest.approx(LOW_LEFT, abs=0.04)
            assert "pinned" in shown.message
            release()
            shown.frame.hover(position=shown.at(0.96, 0.9))
            assert shown.cell == (10, 3) and not shown.message

        shown.stiffness.fill("abc")
        assert "“abc” is not a number" in shown.message and shown.cell == (10, 3)
        shown.stiffness.fill("0,3")
        assert not shown.message and shown.cell == (10, 0.3)
        shown.stiffness.fill("1000")
        assert "k runs from 0.1 to 3" in shown.message and shown.cell == (10, 3)
        check_colour_under_the_cross(shown, xr.load_dataset(own.parent / "mine/efficiency.nc"))


def check_colour_under_the_cross(shown, table):
    values = table.path_efficiency.where(table.status != "runaway")
    shares = (values - values.min()) / (values.max() - values.min())
    shown.rate.fill("1")
    shown.stiffness.fill("0.1")
    right, up = shown.cross
    picture = Image.open(io.BytesIO(shown.frame.screenshot(style=".cross { visibility: hidden; }")))
    found = picture.getpixel((int(right * picture.width), int((1 - up) * picture.height)))
    wanted = colormaps["magma"](float(shares.sel(algorithm="adatron", nu=1, k=0.1)), bytes=True)
    np.testing.assert_allclose(found[:3], wanted[:3], atol=2)


def test_a_claims_links_lead_to_its_figure_and_to_the_manual(tmp_path):
    lone = tmp_path / "mailed.html"
    shutil.copy(report_of(PAPERS, tmp_path), lone)
    with opened(lone, 375) as page:
        for claim, figure in {"fixed_point_at_chance": 7, "stiffness_smooths": 6, "ranking_exact": 6}.items():
            page.locator(f"#claim-{claim} a[href^='#figure']").click()  # it fails if there are several
            heading = page.locator(":target h4")
            assert f"Fig. {figure}:" in heading.text_content() and 0 < heading.bounding_box()["y"] < 200

        page.locator("#claim-information_ratio a[href^='#manual']").click()
        assert "information_ratio" in page.locator(":target").inner_text()
        assert 0 < page.locator(":target").bounding_box()["y"] < 900

        # Each count lies in one box with its verdict, so that a line cannot break between them.
        tally = page.locator("#tally .verdict").all()
        assert len(tally) > 2 and all(
            one.evaluate("box => box.getClientRects().length") == 1 for one in tally
        )
        for count, verdict in (one.inner_text().split(" ", 1) for one in tally):
            assert page.locator(f"[data-verdict='{verdict}']").count() == int(count)


def test_the_lone_file_has_no_dead_link_and_one_missing_picture_is_no_loss(own, tmp_path):
    with opened(shutil.copy(own, tmp_path / "mailed.html"), 1280) as page:
        page.locator("#alone").wait_for()
        assert page.locator("a.file[href]").all_text_contents() == ["mine/efficiency.csv"] * 2
        page.locator("a.file", has_text=".png").press("Enter")
        with page.expect_download() as download:
            page.locator("a.file[href]").first.press("Enter")
        assert page.url.endswith("mailed.html") and download.value.suggested_filename == "mine-efficiency.csv"
        assert download.value.path().read_bytes() == (own.parent / "mine/efficiency.csv").read_bytes()

    folder = shutil.copytree(own.parent, tmp_path / "results")
    (folder / "mine/figures/efficiency_map.png").unlink()
    with opened(folder / "report.html", 1280) as page:
        assert page.evaluate("hasItsFolder()") and not page.locator("#alone").is_visible()
