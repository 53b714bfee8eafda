"""The picture of `boundcheck kernel --plot`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ....numerics.certified.array import Array
from ....numerics.papers.rademacher.reduced_set import Reduced
from ....numerics.papers.rademacher.sketch import plane_probes, plane_sketch
from ....numerics.search.threads import one_thread
from ...reports.figure_style import COLOURS, panels, styled

if TYPE_CHECKING:
    from .approximation import KernelApproximation
    from .compression import KernelCompression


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
        _error(middle, target.problem.from_unit(plane.probes.numpy()), errors, f"component {worst + 1}")
        right.axhline(float(found.bound.hi), color=COLOURS[6], linestyle="--", label="bound (4.18)")
        _components(right, found, sizes, target.scale, "component")
    return figure


def compression_picture(found: KernelCompression) -> Figure:
    """The nodes among the model's points, the worst output's error, and each output's largest error."""
    builder, problem, built = found.builder, found.builder.model.problem, Reduced(found.nodes, found.coefficients)
    places, errors = (part.cpu() for part in builder.probed(built))
    probe, worst = divmod(int(errors.abs().argmax()), errors.shape[1])
    _, plane = plane_probes(places[probe])
    on_the_plane = (builder.values(plane, built) - builder.values(plane))[:, worst].cpu().numpy()
    with styled():
        figure, (left, middle, right) = panels(1, 3, height=2.3)
        _points_and_nodes(left, builder.model.points, found.nodes)
        _error(middle, problem.from_unit(plane.numpy()), on_the_plane, f"output {worst + 1}")
        right.axhline(found.largest_value, color=COLOURS[6], linestyle="--", label="largest value")
        _components(right, found, errors.abs().amax(0).numpy(), found.largest_value, "output")
    return figure


def _marker_area(count: int) -> float:
    return float(np.clip(2500 / count, 0.3, 14))


def _points_and_nodes(axes: Axes, points: Array, nodes: Array) -> None:
    flat = points.shape[1] == 1
    for height, (chosen, colour) in enumerate(((points, "0.7"), (nodes, COLOURS[0]))):
        if flat:
            axes.scatter(chosen[:, 0], np.full(len(chosen), height), s=150, color=colour, marker="|", linewidths=0.5)
        else:
            axes.scatter(chosen[:, 0], chosen[:, 1], s=_marker_area(len(chosen)), color=colour, linewidths=0)
    axes.set_axisbelow(True)
    axes.set_title("Nodes (blue) and\nthe model's points (grey)")
    axes.set(**({"xlabel": "$t$", "yticks": [], "ylim": (-1, 2)} if flat else {"xlabel": "$t_1$", "ylabel": "$t_2$"}))


def _nodes(axes: Axes, found: KernelApproximation, component: int) -> None:
    size, flat = _marker_area(len(found.nodes)), found.nodes.shape[1] == 1
    for sign, colour, marker in ((1, COLOURS[0], "o"), (-1, COLOURS[1], "s")):
        chosen = found.nodes[found.signs[component] == sign]
        heights = np.full(len(chosen), sign) if flat else chosen[:, 1]
        width = 0.5 if flat else 0
        axes.scatter(chosen[:, 0], heights, s=size, color=colour, marker="|" if flat else marker, linewidths=width)
    axes.set_axisbelow(True)
    axes.set(xlabel="$t$" if flat else "$t_1$", ylabel="sign" if flat else "$t_2$")
    axes.set_title(f"Nodes, component {component + 1}\n(blue $+1$, orange $-1$)")
    if flat:
        axes.set(yticks=[-1, 1], ylim=(-2, 2))
        for collection in axes.collections:
            collection.set(sizes=[150])


def _error(axes: Axes, points: Array, errors: Array, name: str) -> None:
    axes.set_title(f"Error of {name}\n(through its worst point)" if points.shape[1] > 2 else f"Error of {name}")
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
    axes.figure.colorbar(image, ax=axes, format="%.2g")


def _components(
    axes: Axes, found: KernelApproximation | KernelCompression, sizes: Array, scale: float, noun: str
) -> None:
    floor = 1e-16 * scale
    if found.certified:
        axes.axhline(max(float(found.error.hi), floor), color=COLOURS[2], label="certified")
    axes.semilogy(np.arange(1, len(sizes) + 1), np.maximum(sizes, floor), ".", label="at the probes")
    axes.set(xlabel=noun, title="Largest errors", xlim=(0.5, len(sizes) + 0.5))
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    axes.legend(loc="best")
