"""The theme and the colours come from seaborn, which is imported only where it is needed."""

import io
import subprocess
import sys

import numpy as np
import pytest
import seaborn as sns
from matplotlib.colors import to_hex, to_rgb

from thermolearn import InputError
from thermolearn.plotting.colours import BLUE, RED, shades
from thermolearn.plotting.drawing import drawing
from thermolearn.plotting.layout import panels
from thermolearn.plotting.style import Style, check_style


@drawing()
def blank(label=""):
    figure, (ax,) = panels()
    ax.set_xlabel(label)
    return figure


def test_the_theme_is_seaborns_and_the_users_rc_overrides_it():
    spine = blank().axes[0].spines["left"]
    assert to_hex(spine.get_edgecolor()) == to_hex(sns.axes_style("ticks")["axes.edgecolor"])
    assert spine.get_linewidth() == sns.plotting_context("paper")["axes.linewidth"]
    assert blank(style=Style(rc={"axes.linewidth": 3})).axes[0].spines["left"].get_linewidth() == 3


@pytest.mark.parametrize("colour", [None, BLUE, RED, "tab:olive", "k"])
def test_shades_get_darker_and_include_their_colour(colour):
    for count in range(1, 9):
        found = shades(count, colour)
        luminance = np.array([to_rgb(one) for one in found]) @ [0.2126, 0.7152, 0.0722]
        assert len(found) == count and (np.diff(luminance) < 0).all()
        assert colour is None or to_hex(colour) in found


def test_checking_a_config_imports_seaborn_only_for_one_of_its_colour_maps():
    program = """
import sys
import thermolearn
from thermolearn.pipeline.config import config
studies = {"a": {"k": 1, "nu": 1}}
config.check({"studies": studies}, ())
assert not {"seaborn", "matplotlib"} & set(sys.modules)
config.check({"studies": studies, "style": {"cmap": "magma"}}, ())
assert "seaborn" not in sys.modules
config.check({"studies": studies, "style": {"cmap": "rocket"}}, ())
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.slow
def test_postscript_has_no_type_3_fonts():
    blank(label=r"rate $\nu$").savefig(file := io.BytesIO(), format="eps")
    assert b"/FontType 42" in file.getvalue() and b"/FontType 3 " not in file.getvalue()


@pytest.mark.parametrize("name", ["font.family", "font.serif", "font.sans-serif", "mathtext.rm"])
def test_a_missing_font_is_refused(name):
    with pytest.raises(InputError, match=f"{name} = 'DejaVu Serrif' is no font.*mean 'DejaVu Serif'"):
        check_style({"rc": {name: "DejaVu Serrif"}})
    assert check_style({"rc": {name: "DejaVu Serif"}}).rc == {name: "DejaVu Serif"}


def test_a_list_of_fonts_needs_one_that_is_installed():
    for rc in ({"font.family": ["No Such", "serif"]}, {"font.family": "cursive", "font.cursive": "cmr10"}):
        assert check_style({"rc": rc}).rc == rc


@pytest.mark.filterwarnings("ignore:Glyph", "ignore:cmr10")
@pytest.mark.parametrize(
    ("label", "family", "lacking"),
    [
        ("率", "sans-serif", "U+7387"),
        ("率 $x$", "sans-serif", "U+7387"),
        ("η", "cmr10", "U+03B7"),
        ("η", ["cmr10", "DejaVu Sans"], None),
        ("η ≤ 1", "sans-serif", None),
    ],
)
def test_a_figure_names_the_letters_that_its_font_lacks(label, family, lacking):
    remarks = blank(label=label, style=Style(rc={"font.family": family})).remarks
    assert (lacking in remarks[0]) if lacking else not remarks
