"""The figures by name. Each module has `draw(request) -> Plot`, and is imported only when its figure is asked for."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ...reports.figure_style import Plot

FIGURES = {
    "encdec.fig-1": "encdec_ranks",
    "encdec.fig-2": "encdec_spectra",
    "encdec.fig-3": "encdec_lorenz",
    "encdec.widths": "encdec_widths",
    "encdec.poles": "encdec_poles",
    "encdec.conditioning": "encdec_conditioning",
    "rademacher.errors": "rademacher_errors",
}


@dataclass(frozen=True)
class Request:
    """The options of `boundcheck figure`. A figure may keep a checkpoint in `out`."""

    out: Path
    full: bool = False
    seed: int = 0
    device: str = "auto"


def draw(name: str, request: Request) -> "Plot":
    return import_module(f".{FIGURES[name]}", __name__).draw(request)
