"""The picture of `boundcheck kernel --plot`."""

import numpy as np
import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ....numerics.certified.array import Array
from ....numerics.papers.rademacher.sketch import plane_sketch
from ....numerics.search.threads import one_thread
from ...reports.figure_style import COLOURS, panels, styled
from .approximation import KernelApproximation


@one_thread()
def picture(found: KernelApproximation) -> Figure:
    """The nodes with the signs of the worst component, that component's error, and each component's largest error."""
    builder, target = found.builder, found.builder.target
    nodes, signs = torch.from_numpy(target.problem.to_unit(found.nodes)), torch.from_numpy(found.signs)
    device, scale = builder.device, float(target.mass.middle) / len(nodes)
    sizes = builder.sketch.residual(nodes.to(device), signs.to(device)).abs().amax(1).cpu().numpy() * scale
    _, worst, point = builder.sketch.worst(nodes.to(device), signs.to(device))
    plane = plane_sketch(target, worst, point.cpu())
    errors = plane.residual(nodes, signs[worst : worst + 1])[0].numpy() * scale
    with styled():
        figure, (left, middle, right) = panels(1, 3, height=2.3)
        _nodes(left, found, worst)
        _error(middle, target.problem.from_unit(plane.probes.numpy()), errors, worst)
        _components(right, found, sizes)
    return figure


def _nodes(axes: Axes, found: KernelApproximation, component: int) -> None:
    size, flat = float(np.clip(2500 / len(found.nodes), 0.3, 14)), found.nodes.shape[1] == 1
    for sign, colour, marker in ((1, COLOURS[0], "o"), (-1, COLOURS[1], "s")):
        chosen = found.nodes[found.signs[component] == sign]
        heights = np.full(len(chosen), sign) if flat else chosen[:, 1]
        axes.scatter(chosen[:, 0], heights, s=size, color=colour, marker="|" if flat else marker, linewidths=0.5 * flat)
    axes.set_axisbelow(True)
    axes.set(xlabel="$t$" if flat else "$t_1$", ylabel="sign" if flat else "$t_2$")
    axes.set_title(f"Nodes, component {component + 1}\n(blue $+1$, orange $-1$)")
    if flat:
        axes.set(yticks=[-1, 1], ylim=(-2, 2))
        for collection in axes.collections:
            collection.set(sizes=[150])


def _error(axes: Axes, points: Array, errors: Array, component: int) -> None:
    axes.set_title(f"Error of component {component + 1}" + "\n(through its worst point)" * (points.shape[1] > 2))
    if points.shape[1] == 1:
        axes.plot(points[:, 0], errors)
        axes.set_xlabel("$x$")
        axes.ticklabel_format(axis="y", scilimits=(-2, 3), useMathText=True)
        return
    side, top = round(len(points) ** 0.5), max(float(abs(errors).max()), 1e-300)
    x, y, z = (values.reshape(side, side) for values in (points[:, 0], points[:, 1], errors))
    image = axes.pcolormesh(x, y, z, cmap="RdBu_r", vmin=-top, vmax=top, shading="gouraud", rasterized=True)
    axes.grid(False)
    axes.set(xlabel="$x_1$", ylabel="$x_2$")
    axes.figure.colorbar(image, ax=axes, format="%.0e")


def _components(axes: Axes, found: KernelApproximation, sizes: Array) -> None:
    axes.axhline(float(found.bound.hi), color=COLOURS[6], linestyle="--", label="bound (4.18)")
    if found.certified:
        axes.axhline(float(found.error.hi), color=COLOURS[2], label="certified")
    floor = 1e-16 * found.builder.target.scale
    axes.semilogy(np.arange(1, len(sizes) + 1), np.maximum(sizes, floor), ".", label="at the probes")
    axes.set(xlabel="component", title="Largest errors", xlim=(0.5, len(sizes) + 0.5))
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    axes.legend(loc="center right")
