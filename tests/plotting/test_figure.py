"""A figure has the width that was asked for, and its words fit into it."""

import io
import re

import pytest
from matplotlib.text import Text
from PIL import Image

from shown import cut_off, keys, words
from thermolearn.plotting.drawing import drawing
from thermolearn.plotting.layout import panels
from thermolearn.plotting.style import Style


@drawing()
def wordy(count):
    figure, axes = panels(count, sharex=True)
    for i, ax in enumerate(axes):
        ax.plot([0, 10], [-5, 5])
        ax.set(
            xlabel="time $t$", ylabel=r"information or cost per weight $\Sigma$ (nats)", title="a long title"
        )
        figure.legend_line(f"_a curve with a name that is far too long for one line of a narrow figure, {i}")
    axes[0].set_yscale("symlog", linthresh=0.1)
    figure.remarks += ["$k$ = 0.1 (1 of 33 values)"] * 3
    return figure


@pytest.mark.parametrize(
    ("count", "width", "size", "columns"), [(3, 7, 8, 3), (3, 3.4, 8, 1), (6, 3.4, 8, 2), (3, 7, 14, 1)]
)
def test_panels_and_words_fit_the_width(count, width, size, columns):
    figure = wordy(style=Style(width, size), count=count)
    assert cut_off(figure) == []
    assert len({round(ax.get_position().x0, 3) for ax in figure.axes}) == columns
    assert {text.get_fontsize() for text in figure.findobj(Text) if text.get_text()} == {size}
    assert [ax.get_title("left")[:3] for ax in figure.axes] == [f"({letter})" for letter in "abcdef"[:count]]
    assert len(keys(figure)) == count and "linear within ±0.1" in words(figure)


def test_each_format_has_the_exact_width_and_equal_figures_give_equal_files():
    files, again = (wordy(style=Style(3.4), count=1).rendered(["pdf", "png", "svg"]) for _ in range(2))
    assert files == again
    assert float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", files["pdf"])[1]) == pytest.approx(3.4 * 72)
    assert float(re.search(rb'width="([\d.]+)pt"', files["svg"])[1]) == pytest.approx(3.4 * 72)
    picture = Image.open(io.BytesIO(files["png"]))
    assert picture.width / picture.info["dpi"][0] == pytest.approx(3.4, 1e-3)
