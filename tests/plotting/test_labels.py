"""Labels follow from a parameter's declaration."""

import pytest
import xarray as xr

from thermolearn.core.parameter import Parameter
from thermolearn.core.sweep import Variable, sweep
from thermolearn.plotting.labels import equals, label, plain
from thermolearn.plotting.layout import panels
from thermolearn.plotting.marks import set_x_axis
from thermolearn.plotting.view import remarks

DECAY = Parameter("decay", "rate of weight decay", short_name="decay rate", symbol=r"$\hat\lambda$")
BARE = Parameter("cost", "cost in $")


@pytest.mark.parametrize(
    ("parameter", "on_axis", "in_legend", "in_caption"),
    [
        (DECAY, r"decay rate $\hat\lambda$", r"$\hat\lambda$ = 0.5", "decay rate λ̂"),
        (BARE, r"cost in \$", "cost = 0.5", "cost in $"),
    ],
)
def test_a_new_parameter_is_labelled_by_its_declaration(parameter, on_axis, in_legend, in_caption):
    table = sweep(lambda **cell: {"y": 1.0}, {parameter: [0.5, 2]}, {"y": Variable("output")})
    _, (ax,) = panels()
    set_x_axis(ax, table[parameter.name])
    assert ax.get_xlabel() == on_axis
    assert equals(table[parameter.name][0]) == in_legend
    assert plain(label(parameter)) == in_caption


def test_mathtext_as_plain_text():
    assert plain(r"$\tilde\nu$, $\Delta$, $\mathrm{d}t$, $\epsilon$, $t_0$") == "ν̃, Δ, dt, ε, t_0"


def test_remarks_do_not_follow_the_order_of_the_coordinates():
    coords = {"nu": 2, "k": 1}
    assert remarks(xr.Dataset(coords=coords)) == remarks(xr.Dataset(coords=dict(reversed(coords.items()))))
