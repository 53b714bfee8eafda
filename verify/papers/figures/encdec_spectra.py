"""Figure 2 of the encoder-decoder paper: error against coding size, for three spectra."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from ....numerics.papers.encdec.experiments.linear_model import LinearTraining
from ....numerics.papers.encdec.experiments.sine_targets import (
    TERMS,
    eckart_young_floor,
    least_squares_errors,
    power_spectrum,
)
from ....numerics.search.device import torch_device
from ...reports.figure_style import COLOURS, MARKERS, Plot, panels, styled
from . import Request
from .progress import tracked

WIDTH, LONGEST_CODE, STEPS = 128, 12, 600
# Each spectrum is sigma_n = n^-exponent, cut off at each of these ranks.
_RANKS = {Fraction(1, 8): (2, 4, 6, 8), Fraction(1): (2, 4, 6, 8), Fraction(2): (TERMS,)}


class _Curves(NamedTuple):
    floor: list[float]
    least_squares: list[float]
    trained: list[float]


def draw(request: Request) -> Plot:
    curves = _measure(request)
    rows = [
        {"exponent": float(exponent), "N0": rank, "N": size} | dict(zip(_Curves._fields, errors, strict=True))
        for (exponent, rank), curve in curves.items()
        for size, errors in enumerate(zip(*curve, strict=True), start=1)
    ]
    floor, least_squares, trained = np.array(list(curves.values())).swapaxes(0, 1)
    findings = [
        f"The least-squares fits are within {abs(least_squares - floor).max():.1e} of the Eckart-Young floor.",
        f"After {STEPS} Adam steps, all {trained.size} models are within {abs(trained - floor).max():.1e} of it.",
    ]
    return Plot(_picture(curves), rows, findings)


def _measure(request: Request) -> dict[tuple[Fraction, int], _Curves]:
    spectra = {
        (exponent, rank): power_spectrum(float(exponent), rank) for exponent, ranks in _RANKS.items() for rank in ranks
    }
    sizes = list(range(1, LONGEST_CODE + 1))
    repeated = np.repeat(list(spectra.values()), len(sizes), axis=0)
    training = LinearTraining(repeated, sizes * len(spectra), WIDTH, request.seed, torch_device(request.device))
    for step in tracked(range(STEPS), "Training"):
        training.step(step / STEPS)
    trained = np.reshape(training.errors(), (len(spectra), len(sizes))).tolist()
    return {
        target: _Curves(
            [eckart_young_floor(spectrum, size) for size in sizes],
            least_squares_errors(spectrum, WIDTH, LONGEST_CODE),
            errors,
        )
        for (target, spectrum), errors in zip(spectra.items(), trained, strict=True)
    }


def _picture(curves: dict[tuple[Fraction, int], _Curves]) -> Figure:
    sizes = range(1, LONGEST_CODE + 1)
    with styled():
        figure, grid = panels(2, 3, height=4.2, sharex=True, sharey="col")
        for letter, (exponent, ranks), top, bottom in zip("abc", _RANKS.items(), grid[:3], grid[3:], strict=True):
            for rank, colour, marker in zip(ranks, COLOURS, MARKERS, strict=False):
                curve = curves[exponent, rank]
                for axes, errors in ((top, curve.least_squares), (bottom, curve.trained)):
                    axes.plot(sizes, curve.floor, color=colour, linewidth=0.7)
                    axes.plot(sizes, errors, marker, color=colour, markerfacecolor="none", label=f"$N_0 = {rank}$")
            top.set(title=rf"({letter}) $\sigma_n = n^{{-{exponent}}}$")
            if ranks == (TERMS,):
                top.set(yscale="log", ylim=(0.01, 1))
                top.plot([], [], color="0.3", linewidth=0.7, label="Eckart–Young floor")
            top.legend(loc="upper right", handlelength=1.2, borderaxespad=0)
            bottom.set(xlabel="coding size $N$", xticks=sizes[1::2])
        grid[0].set_ylabel(f"$L^2$ error, least squares\n(degree {WIDTH})")
        grid[3].set_ylabel(f"$L^2$ error, trained (131)\n(width {WIDTH})")
    return figure
