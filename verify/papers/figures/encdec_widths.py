"""Certified error against width, beside the repaired bound of Theorem 4.2."""

from ....numerics.certified.rounding import outward
from ....numerics.papers.encdec.gamma import gamma
from ....numerics.papers.encdec.l1 import model_error
from ....numerics.papers.encdec.model import build_model
from ....numerics.papers.encdec.model_bound import error_bound
from ....numerics.papers.encdec.spectrum import spectrum
from ....numerics.papers.encdec.target import Target
from ...reports.figure_style import COLOURS, MARKERS, Plot, panels, styled
from . import Request
from .progress import tracked

# Formula, title and alpha; beta is 1.
_TARGETS = (
    ("exp(-(t + s)^2/2)/sqrt(2*pi)", r"$e^{-(t+s)^2/2}/\sqrt{2\pi}$", 2),
    ("exp(-t - s)/(1 + t + s)", r"$e^{-t-s}/(1+t+s)$", 1),
    ("exp(-2*(t + s))*abs(t - s)^3", r"$e^{-2(t+s)}\,|t-s|^3$", 2),
)
_WIDTHS = (1, 2, 4, 8, 16, 32, 64)


def _measured(rho: str, alpha: int) -> list[dict[str, object]]:
    target = Target.of([rho], alpha, 1)
    least, values, rows = gamma(target), spectrum(target, digits=2), []
    for width in _WIDTHS:
        model = build_model(target, width, width, width)
        low, high = outward(model_error(target, model), 4)
        bound = outward(error_bound(target.alpha, target.beta, least, values, model), 4)[1]
        rows.append({"rho": rho, "alpha": alpha, "width": width, "error_low": low, "error_high": high, "bound": bound})
    return rows


def draw(_request: Request) -> Plot:
    measured = [_measured(rho, alpha) for rho, _, alpha in tracked(_TARGETS, "Certifying errors")]
    findings = []
    with styled():
        figure, axes = panels(1, len(_TARGETS), sharey=True)
        for panel, (rho, title, alpha), rows in zip(axes, _TARGETS, measured, strict=True):
            lows, highs, bounds = (
                [float(str(row[key])) for row in rows] for key in ("error_low", "error_high", "bound")
            )
            panel.loglog(_WIDTHS, bounds, "--", color=COLOURS[1], label="repaired bound")
            panel.loglog(_WIDTHS, highs, marker=MARKERS[0], color=COLOURS[0], label="certified error")
            panel.fill_between(_WIDTHS, lows, highs, color=COLOURS[0], alpha=0.3, linewidth=0)
            panel.set_xticks(_WIDTHS, map(str, _WIDTHS))
            panel.minorticks_off()
            panel.set(xlabel="width", title=rf"{title},  $\alpha = {alpha}$")
            worst = max(high / bound for high, bound in zip(highs, bounds, strict=True))
            findings.append(
                f"{rho}: the error is at most {worst:.2g} of the bound, and {highs[-1]:.2g} at width {_WIDTHS[-1]}."
            )
        axes[0].set_ylabel("$L^1$ error")
        axes[0].legend(loc="lower left")
    return Plot(figure, [row for rows in measured for row in rows], findings)
