"""The picture of an analysis: each channel's target and error, and the spectrum."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm
from matplotlib.ticker import MaxNLocator

from ....numerics.certified.array import Array
from ....numerics.papers.encdec.proxy import float_values
from ...reports.figure_style import COLOURS, panels, save_picture, styled
from .findings import Findings

_PIXELS = 200


def _times(end: float, count: int) -> tuple[Array, Array]:
    """Cell centres. The two axes differ a little, so that no point lies on a kink along t = s."""
    steps = np.arange(count) + 0.5
    return steps * end / count, (steps + 0.01) * end / count


def _horizon(analysis: Findings) -> float:
    """The time by which the target has fallen to a few per cent of its peak."""
    t, s = _times(12 / float(analysis.target.beta), 96)
    sizes = abs(float_values(analysis.target.kernels, t, s)).max(axis=0)
    return 1.25 * t[np.argwhere(sizes >= 0.03 * sizes.max()).max()] + t[0]


def _heat_map(axes: Axes, values: Array, end: float, title: str) -> None:
    image = axes.imshow(values.T, origin="lower", extent=(0, end, 0, end), cmap="RdBu_r", norm=CenteredNorm())
    axes.set(xlabel="$t$", ylabel="$s$", title=title)
    axes.grid(False)
    bar = axes.figure.colorbar(image, cax=axes.inset_axes((1.04, 0, 0.05, 1)))
    bar.ax.ticklabel_format(scilimits=(-2, 3), useMathText=True)
    bar.ax.yaxis.get_offset_text().set(x=0, ha="left")


def _spectrum(axes: Axes, analysis: Findings) -> None:
    lows, highs = np.array([(float(value.lo), float(value.hi)) for value in analysis.singular_values]).T
    n, known = np.arange(1, len(lows) + 1), lows > 0
    axes.vlines(n[known], lows[known], highs[known])
    axes.plot(n[known], highs[known], "o", color=COLOURS[0])
    if not known.all():
        axes.plot(n[~known], highs[~known], "v", color=COLOURS[0], fillstyle="none", label="upper bound only")
    if analysis.approximation and (rank := analysis.approximation.model.rank) < len(n):
        axes.axvline(rank + 0.5, color=COLOURS[1], linestyle="--", label=f"rank {rank}")
    axes.set(xlabel="$n$", title=r"singular values $\sigma_n$ of $R$", yscale="log" if highs[0] else "linear")
    axes.set_box_aspect(1)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if axes.get_legend_handles_labels()[0]:
        axes.legend()


def save_plot(analysis: Findings, path: Path) -> None:
    kernels, found, end = analysis.target.kernels, analysis.approximation, _horizon(analysis)
    columns = 2 if found else 1
    if analysis.spectrum:
        columns += 1
    with styled():
        figure, axes = panels(
            len(kernels), columns, height=2.25 * len(kernels), width=2.6 * columns + (0 if analysis.spectrum else 0.6)
        )
        for channel, values in enumerate(float_values(kernels, *_times(end, _PIXELS))):
            index = f"_{{{channel + 1}}}" if len(kernels) > 1 else ""
            _heat_map(axes[channel * columns], values, end, rf"target $\rho{index}$")
        if found:
            t, s = _times(2 * end, _PIXELS)
            for channel, errors in enumerate(float_values(kernels, t, s) - found.model.kernel(t, s)):
                _heat_map(axes[channel * columns + 1], errors, 2 * end, r"error $\rho - \hat\rho$")
        if analysis.spectrum:
            _spectrum(axes[columns - 1], analysis)
            for unused in axes[2 * columns - 1 :: columns]:
                unused.set_axis_off()
        save_picture(figure, path)
