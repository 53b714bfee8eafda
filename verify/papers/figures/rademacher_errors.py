"""The sup error of shared-node approximations against n and against k, with the bounds."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from ....numerics.papers.rademacher.plane_waves import measured
from ....numerics.search.device import torch_device
from ...reports.figure_style import COLOURS, MARKERS, Plot, panels, styled
from . import Request
from .progress import tracked

_NODES, _FIXED_COMPONENTS = (16, 32, 64, 128, 256, 512, 1024), 8
_COMPONENTS, _FIXED_NODES = (1, 2, 4, 8, 16, 64, 256), 256
_EFFORT = 0.5
_CURVES = {
    "bound": r"bound (4.18), $C = 2 + 1/\sqrt{2}$",
    "iid_bound": "bound on the i.i.d. mean",
    "bound_without_log": r"our bound, without $\ln k$",
    "iid_mean": "i.i.d., mean of 32 draws",
    "optimised": "optimised, certified",
}

Row = dict[str, float]


def draw(request: Request) -> Plot:
    cases = sorted({(_FIXED_COMPONENTS, n) for n in _NODES} | {(k, _FIXED_NODES) for k in _COMPONENTS})
    rows = [_row(k, n, request) for k, n in tracked(cases, "Building approximations")]
    by_nodes, by_components = (
        [row for row in rows if row[name] == fixed] for name, fixed in (("k", _FIXED_COMPONENTS), ("n", _FIXED_NODES))
    )
    with styled():
        figure, (left, right) = panels(1, 2, height=3.2, sharey=True)
        _curves(left, by_nodes, "n", f"$k = {_FIXED_COMPONENTS}$ components", "shared nodes $n$")
        _curves(right, by_components, "k", f"$n = {_FIXED_NODES}$ shared nodes", "components $k$")
        left.set_ylabel("sup error")
        figure.legend(*left.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    iid, best = (
        np.polyfit(np.log(_NODES), np.log([row[key] for row in by_nodes]), 1)[0] for key in ("iid_mean", "optimised")
    )
    first, last = by_components[0], by_components[-1]
    findings = [
        f"The mean i.i.d. error falls like n^{iid:.2f}, and the optimised error like n^{best:.2f}.",
        f"From k = {first['k']} to {last['k']}, the mean i.i.d. error grows {last['iid_mean'] / first['iid_mean']:.1f} "
        f"times, and the bound (4.18) {last['bound'] / first['bound']:.1f} times.",
    ]
    return Plot(figure, rows, findings)


def _row(k: int, n: int, request: Request) -> Row:
    found = measured(k, n, _EFFORT, request.seed, torch_device(request.device))
    ends = (found.bound.hi, found.iid_bound.hi, found.uniform_bound.hi, found.iid_mean, found.error.hi)
    return {"k": k, "n": n, **dict(zip(_CURVES, map(float, ends), strict=True))}


def _curves(axes: Axes, rows: Sequence[Row], variable: str, title: str, label: str) -> None:
    places = [row[variable] for row in rows]
    for (key, name), colour, marker in zip(_CURVES.items(), COLOURS, MARKERS, strict=False):
        style = {"linestyle": "--"} if "bound" in key else {"marker": marker}
        axes.loglog(places, [row[key] for row in rows], color=colour, label=name, **style)
    axes.set_xticks(places, list(map(str, places)))
    axes.set_xticks([], minor=True)
    axes.set(title=title, xlabel=label)
