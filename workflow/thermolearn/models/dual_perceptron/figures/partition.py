"""The partition of the couplings' space into domains, the paper's Fig. 2."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.patches import Circle

from thermolearn.plotting.colours import BLACK, BLUE, RED
from thermolearn.plotting.drawing import TableWith, drawing
from thermolearn.plotting.figure import StyledFigure
from thermolearn.plotting.layout import panels

# A normal this close to the line of sight has the rim as its great circle. The line of sight is also tilted
# by this much, so that its cross product with such a normal does not vanish.
_ALONG_VIEW = 1e-9


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def great_circles(ax: Axes, normals: np.ndarray, colour: str) -> None:
    """Draw the near half of the unit sphere, seen along the third axis, and where the planes cut it."""
    for normal in normals:
        on_rim = abs(normal[2]) > 1 - _ALONG_VIEW
        angles = np.linspace(0, np.pi * (1 + on_rim), 200)[:, None]
        rim = _unit(np.cross(normal, [_ALONG_VIEW, 0, 1]))
        top = np.cross(rim, normal)
        circle = np.cos(angles) * rim + np.sin(angles) * top * np.copysign(1, top[2])
        ax.plot(circle[:, 0], circle[:, 1], color=colour, linewidth=1.2)
    ax.add_patch(Circle((0, 0), 1, fill=False, edgecolor=BLACK, linewidth=0.8))
    ax.set(xlim=(-1.03, 1.03), ylim=(-1.03, 1.03), aspect="equal")
    ax.set_axis_off()


def _corners(outline: np.ndarray) -> np.ndarray:
    """The corners of a domain's outline, without the NaNs that pad it."""
    return outline[~np.isnan(outline[:, 0])]


def _plot_plane(ax: Axes, table: xr.Dataset, case: str, threshold: float) -> None:
    """Draw the domains of two couplings, each with its code, and the patterns that bound them."""
    outputs, reach = table[f"{case}_outputs"].values, float(table[f"{case}_outline"].max())
    for code, outline in zip(outputs, table[f"{case}_outline"].values, strict=True):
        corners = _corners(outline)
        ax.fill(*corners.T, color=BLUE, alpha=0.04 + 0.1 * (code > 0).sum(), linewidth=0)
        x, y = corners.mean(axis=0) * (1 if threshold else 0.85)
        ax.text(
            x,
            y,
            "\u2009".join("+" if s > 0 else "−" for s in code),
            ha="center",
            va="center",
        )
    for mu, pattern in enumerate(table[f"{case}_patterns"].values, start=1):
        normal, foot = _unit(pattern), threshold * pattern / (pattern @ pattern)
        tangent = normal[::-1] * [-1, 1]
        ax.axline(tuple(foot), tuple(foot + tangent), color=BLACK, linewidth=1.2)
        base = foot + (0 if threshold else 0.9 * reach) * tangent
        arrow = {"arrowstyle": "-|>", "color": RED, "shrinkA": 0, "shrinkB": 0}
        ax.annotate("", tuple(base + 0.22 * normal), tuple(base), arrowprops=arrow)
        x, y = base + 0.35 * normal
        ax.text(x, y, rf"$\xi^{mu}$", color=RED, ha="center", va="center")
    ax.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal", xticks=[-1, 0, 1], yticks=[-1, 0, 1])
    ax.set(
        xlabel="coupling $J_1$", ylabel="coupling $J_2$", title=f"{case} threshold, {len(outputs)} domains"
    )


@drawing(arrangements=TableWith("sphere_volume"))
def partition(arrangements: xr.Dataset) -> StyledFigure:
    """The domains into which a few patterns cut the plane and the sphere."""
    figure, axes = panels(3, aspect=1.1)
    _plot_plane(axes[0], arrangements, "zero", 0)
    _plot_plane(axes[1], arrangements, "fixed", 1)
    scale = ScalarMappable(Normalize(0, float(arrangements.sphere_volume.max())))
    steps = np.linspace(0, 1, 60)[:, None, None]
    for volume, outline in zip(
        arrangements.sphere_volume.values, arrangements.sphere_outline.values, strict=True
    ):
        corners = _unit(np.pad(_corners(outline), ((0, 0), (0, 1)), constant_values=1))
        edges = _unit((1 - steps) * corners + steps * np.roll(corners, -1, axis=0)).swapaxes(0, 1)
        axes[2].fill(*edges.reshape(-1, 3).T[:2], color=scale.to_rgba(volume), linewidth=0)
    great_circles(axes[2], arrangements.sphere_patterns.values, "white")
    axes[2].set_title(f"$N$ = 3: {arrangements.sphere_volume.size} domains")
    bar = axes[2].inset_axes((0.1, -0.06, 0.8, 0.04))
    figure.colorbar(scale, cax=bar, orientation="horizontal", label=r"volume $P_\sigma$")
    return figure
