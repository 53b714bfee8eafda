"""Figure 3 of the encoder-decoder paper: error against coding size on the forced Lorenz 96 system."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

from matplotlib.figure import Figure

from ....numerics.papers.encdec.experiments.lorenz96 import System
from ....numerics.papers.encdec.experiments.lorenz_training import FULL, REDUCED, VARYING_HIDDEN, VARYING_OUTPUTS
from ....numerics.search.device import torch_device
from ...reports.figure_style import COLOURS, MARKERS, Plot, panels, styled
from . import Request
from .checkpoint import train

# A curve levels off where it has made this share of its whole fall, provided that enough of the range is left to see.
_SHARE_OF_FALL = 0.95
_SHARE_OF_RANGE = 0.75

Curves = Mapping[System, Sequence[float]]


def draw(request: Request) -> Plot:
    protocol, kind = (FULL, "full") if request.full else (REDUCED, "reduced")
    checkpoint = request.out / f"encdec.fig-3.seed-{request.seed}.checkpoint" if request.full else None
    training = train(protocol, request.seed, torch_device(request.device), checkpoint)
    errors, references = (
        dict(zip(protocol.systems, zip(*table, strict=True), strict=True))
        for table in (training.errors, training.principal_component_errors())
    )
    rows = [
        {"run": kind, "K": system.outputs, "J": system.hidden, "N": size, "held_out_error": error, "pca_error": pca}
        for system in protocol.systems
        for size, (error, pca) in enumerate(zip(errors[system], references[system], strict=True), start=1)
    ]
    heading = (
        f"{kind.capitalize()} run: {protocol.first_epochs} epochs at N = 1, then {protocol.later_epochs} for each N, "
        f"on {protocol.training_paths} paths"
    )
    if not request.full:
        heading += f" (the paper trains {FULL.first_epochs} epochs at N = 1)"
    findings = [f"{heading}.", *(_describe(*curve) for curve in errors.items()), judge(errors)]
    return Plot(_picture(errors, references, heading), rows, findings)


def levelling_size(errors: Sequence[float]) -> float:
    """The coding size at which errors that start from 1 level off; infinite if they do not, or never fall."""
    best = min(errors)
    threshold = 1 - _SHARE_OF_FALL * (1 - best)
    visible = errors[: int(_SHARE_OF_RANGE * len(errors))] if best < _SHARE_OF_FALL else []
    return next((size for size, error in enumerate(visible, start=1) if error <= threshold), math.inf)


def judge(errors: Curves) -> str:
    """Whether the paper's claim showed in these curves."""
    sizes = [levelling_size(errors[system]) for system in VARYING_OUTPUTS]
    level = [size for size in sizes if size < math.inf]
    ordered = all(earlier < later or later == math.inf for earlier, later in pairwise(sizes))
    claim = "The paper's claim (the error levels off in N, later for larger K)"
    if not level:
        return f"{claim} did not show: no curve at J = 6 levelled off."
    if not ordered:
        return f"{claim} did not show: a larger K levelled off no later than a smaller one."
    if len(level) < len(sizes):
        return f"{claim} showed in part: in that order, but only {len(level)} of {len(sizes)} values of K levelled off."
    return f"{claim} showed."


def _describe(system: System, errors: Sequence[float]) -> str:
    size = levelling_size(errors)
    return (
        f"K = {system.outputs}, J = {system.hidden}: held-out error {errors[0]:.3f} at N = 1 and {errors[-1]:.3f} at "
        f"N = {len(errors)}; {f'levels off at N = {size}' if size < math.inf else 'has not levelled off'}."
    )


def _picture(errors: Curves, references: Curves, heading: str) -> Figure:
    with styled():
        figure, (left, right) = panels(1, 2, height=3.0, sharey=True)
        for axes, title, labels in (
            (left, "(a) $J = 6$", {system: f"$K = {system.outputs}$" for system in VARYING_OUTPUTS}),
            (right, "(b) $K = 5$", {system: f"$J = {system.hidden}$" for system in VARYING_HIDDEN}),
        ):
            for (system, label), colour, marker in zip(labels.items(), COLOURS, MARKERS, strict=False):
                sizes = range(1, len(errors[system]) + 1)
                axes.plot(sizes, errors[system], color=colour, marker=marker, markersize=2.5, label=label)
                axes.plot(sizes, references[system], color=colour, linestyle=":", linewidth=0.8)
            axes.set(title=title, xlabel="coding size $N$", ylim=(0, 1.05), xticks=[1, 8, 16, 24, 32])
        right.plot([], [], color="0.3", linestyle=":", linewidth=0.8, label="$N$ principal components")
        left.legend(loc="upper right", ncols=2, columnspacing=1)
        right.legend(loc="upper right")
        left.set_ylabel("held-out relative error")
        figure.suptitle(heading)
    return figure
