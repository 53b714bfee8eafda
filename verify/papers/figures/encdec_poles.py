"""Certified error against width, for the paper's poles and adapted ones, beside the Eckart-Young floor."""

from ....numerics.certified.rounding import outward
from ...reports.figure_style import COLOURS, MARKERS, Plot, panels, styled
from ..encdec.pole_table import ALPHA, BETA, TARGETS, errors_by_width
from . import Request
from .progress import tracked

_TITLES = (r"$e^{-t-s}/(1+t+s)$", r"$e^{-(t+s)^2/2}$", r"$e^{-t-s-(t-s)^2}$")
_WIDTHS = (1, 2, 4, 6, 8, 10, 12, 14)
_CURVES = {"paper": "paper's poles", "adapted": "adapted poles"}


def draw(_request: Request) -> Plot:
    measured = [errors_by_width(rho, _WIDTHS) for rho in tracked(TARGETS, "Certifying errors")]
    rows, findings = [], []
    with styled():
        figure, axes = panels(1, len(TARGETS), sharey=True)
        for panel, rho, title, errors in zip(axes, TARGETS, _TITLES, measured, strict=True):
            for (kind, label), colour, marker in zip(_CURVES.items(), COLOURS[1::-1], MARKERS[1::-1], strict=True):
                highs = [float(getattr(row, kind).hi) for row in errors]
                panel.semilogy(_WIDTHS, highs, marker=marker, color=colour, label=label)
            panel.semilogy(_WIDTHS, [float(row.floor.lo) for row in errors], "k--", label="Eckart-Young floor ($L^2$)")
            panel.set(xlabel="width and rank", title=title, xticks=_WIDTHS[1:])
            for row in errors:
                ends = {
                    f"{kind}_{end}": text
                    for kind in (*_CURVES, "floor")
                    for end, text in zip(("low", "high"), outward(getattr(row, kind), 4), strict=True)
                }
                rows.append({"rho": rho, "width": row.width, **ends})
            last = errors[-1]
            findings.append(
                f"{rho}: at width {last.width} the error is at most {outward(last.paper, 2)[1]} with the paper's "
                f"poles, and {outward(last.adapted, 2)[1]} with adapted ones."
            )
        axes[0].set_ylabel("certified $L^1$ error")
        axes[-1].legend(loc="lower left", title=rf"$\alpha = {ALPHA}$, $\beta = {BETA}$", alignment="left")
    return Plot(figure, rows, findings)
