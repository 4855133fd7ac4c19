"""Labels follow from a parameter's declaration."""

import pytest

from thermolearn.core.parameter import Parameter
from thermolearn.core.sweep import Variable, sweep
from thermolearn.plotting.axes import grid, horizontal, key, legend
from thermolearn.plotting.words import equals, plain
from thermolearn.study.view import view

DECAY = Parameter("decay", "rate of weight decay", short_name="decay rate", symbol=r"$\hat\lambda$")
BARE = Parameter("cost", "cost in $")


@pytest.mark.parametrize(
    ("parameter", "on_axis", "in_legend", "in_caption"),
    [
        (DECAY, r"decay rate $\hat\lambda$", r"$\hat\lambda$ = 0.5", "decay rate λ̂ = 0.5, 2"),
        (BARE, r"cost in \$", "cost = 0.5", "cost in $ = 0.5, 2"),
    ],
)
def test_a_new_parameter_is_labelled_by_its_declaration(parameter, on_axis, in_legend, in_caption):
    table = sweep(lambda **cell: {"y": 1.0}, {parameter: [0.5, 2]}, {"y": Variable("output")})
    _, (ax,) = grid(1)
    horizontal(ax, table[parameter.name])
    assert ax.get_xlabel() == on_axis
    assert equals(table[parameter.name][0]) == in_legend
    assert view({parameter.name: (0.5, 2.0)}).words([parameter]) == in_caption


def test_mathtext_as_plain_text():
    assert plain(r"$\tilde\nu$, $\Delta$, $\mathrm{d}t$, $\epsilon$, $t_0$") == "ν̃, Δ, dt, ε, t_0"


def test_curves_with_equal_labels_keep_their_entries():
    _, (ax,) = grid(1)
    ax.plot([0, 1], label="−0.49")
    ax.plot([1, 0], label="−0.49")
    legend(ax, [key("flag"), key("flag")])
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["−0.49", "−0.49", "flag"]
