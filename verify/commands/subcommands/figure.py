"""`boundcheck figure`."""

from pathlib import Path
from typing import Annotated

import typer

from ....theory.errors import InputError, did_you_mean
from ...papers.figures import FIGURES, Request, draw
from ..options import Device, Devices, Out, Seed


def figure(
    name: Annotated[str, typer.Argument(metavar="NAME", help=f"One of {', '.join(FIGURES)}.", show_default=False)],
    out: Out = Path("."),
    full: Annotated[
        bool, typer.Option("--full", help="Train Figure 3 by the paper's protocol: hours. Run it again to resume.")
    ] = False,
    seed: Seed = 0,
    device: Device = Devices.auto,
) -> None:
    """Draw one of the papers' figures, as PDF, PNG and CSV."""
    if name not in FIGURES:
        raise InputError(f"{name!r} is not one of the figures ({', '.join(FIGURES)}){did_you_mean(name, FIGURES)}")
    from ...reports.figure_style import prepare_folder, save

    prepare_folder(out)
    plot = draw(name, Request(out, full, seed, device))
    paths = save(plot, out, name)
    for finding in plot.findings:
        typer.echo(finding)
    typer.echo(f"Wrote {', '.join(map(str, paths))}")
