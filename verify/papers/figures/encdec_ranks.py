"""Figure 1 of the encoder-decoder paper: a high-rank and a low-rank target on the same random inputs."""

import numpy as np

from ....numerics.papers.encdec.experiments.temporal_rank import high_rank_target, low_rank_target
from ...reports.figure_style import Plot, panels, styled
from . import Request

_SEQUENCES, _LENGTH = 6, 30


def draw(request: Request) -> Plot:
    times = np.arange(1, _LENGTH + 1)
    inputs = np.random.default_rng(request.seed).standard_normal((_LENGTH, _SEQUENCES))
    high, low = high_rank_target(_LENGTH), low_rank_target(_LENGTH)
    series = {"input": inputs, "high_rank_output": high.kernel @ inputs, "low_rank_output": low.kernel @ inputs}
    titles = (
        f"{_SEQUENCES} Gaussian inputs",
        f"(a) target (127), rank {high.rank}",
        f"(b) target (128), rank {low.rank}",
    )
    with styled():
        figure, row = panels(1, 3, height=2.2)
        for axes, values, title, label in zip(row, series.values(), titles, ("$x_t$", *["$H_t(x)$"] * 2), strict=True):
            axes.plot(times, values, linewidth=0.8, marker=".", markersize=2.5)
            axes.set(title=title, xlabel="time $t$", ylabel=label, xticks=[1, 10, 20, 30])
    rows = [
        {"sequence": sequence + 1, "t": time} | {name: values[time - 1, sequence] for name, values in series.items()}
        for sequence in range(_SEQUENCES)
        for time in times
    ]
    leading = " and ".join(f"{value:.7f}" for value in np.linalg.svdvals(low.kernel)[: low.rank])
    findings = [
        f"Target (127) has rank {high.rank} on the times 1 to {_LENGTH}.",
        f"Target (128) has rank exactly {low.rank} on them, with singular values {leading}.",
    ]
    return Plot(figure, rows, findings)
