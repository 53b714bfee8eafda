"""The float64 breakdown of the paper's diagonal form, beside the triangular form of the same function."""

import numpy as np
import torch

from ....numerics.papers.encdec.diagonal import DiagonalForm
from ....numerics.papers.encdec.model import build_model
from ....numerics.papers.encdec.modules import EncoderDecoder
from ....numerics.papers.encdec.target import Target
from ...reports.figure_style import COLOURS, MARKERS, Plot, panels, styled
from . import Request
from .progress import tracked

_RHO = "exp(-t - s)/(1 + t + s)"
_WIDTHS = (2, 4, 6, 8, 10, 12, 14, 16, 20, 24, 32, 48, 64, 96, 128)
_TIMES = np.arange(20) / 4


def _measured(target: Target, width: int) -> dict[str, float]:
    """Errors are the largest on a grid of times, relative to the kernel's largest value, against its exact values."""
    model = build_model(target, width, width, width)
    form, times = DiagonalForm.of(model), torch.from_numpy(_TIMES)
    exact = form.kernel(_TIMES, _TIMES).astype(float)
    with torch.no_grad():
        stable = EncoderDecoder(model.matrices).kernel(times, times).numpy()
    errors = (
        float(abs(values - exact).max() / abs(exact).max()) for values in (form.float_kernel(_TIMES, _TIMES), stable)
    )
    sizes = (float(abs(matrix).max()) for matrix in (form.coefficients[0].astype(float), model.P @ model.Q))
    keys = ("width", "diagonal_coefficient", "triangular_coefficient", "diagonal_error", "triangular_error")
    return dict(zip(keys, (width, *sizes, *errors), strict=True))


def draw(_request: Request) -> Plot:
    target = Target.of([_RHO], 1, 1)
    rows = [_measured(target, width) for width in tracked(_WIDTHS, "Evaluating both forms")]
    with styled():
        figure, axes = panels(1, 2)
        for panel, quantity in zip(axes, ("coefficient", "error"), strict=True):
            for form, colour, marker in zip(("triangular", "diagonal"), COLOURS, MARKERS, strict=False):
                values = [row[f"{form}_{quantity}"] for row in rows]
                panel.loglog(_WIDTHS, values, marker=marker, color=colour, label=f"{form} form")
            ticks = [2**k for k in range(1, 8)]
            panel.set_xticks(ticks, map(str, ticks))
            panel.minorticks_off()
            panel.set_xlabel("width")
        axes[0].set(ylabel="largest entry of $PQ$")
        axes[1].set(ylabel="relative error of the kernel in float64", ylim=(1e-17, 1e5))
        axes[0].legend()
        figure.suptitle(r"$\rho = e^{-t-s}/(1+t+s)$,  $\alpha = \beta = 1$")
    broken = next(row["width"] for row in rows if row["diagonal_error"] > 1)
    findings = [
        f"The diagonal form has no correct digit in float64 from width {broken}. At width {_WIDTHS[-1]} its "
        f"coefficients reach {rows[-1]['diagonal_coefficient']:.1e}.",
        f"The triangular form stays within {max(row['triangular_error'] for row in rows):.1e} at every width.",
    ]
    return Plot(figure, rows, findings)
