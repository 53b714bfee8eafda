"""`boundcheck kernel`."""

import json
from enum import StrEnum
from fractions import Fraction
from pathlib import Path
from typing import Annotated

import typer

from ..options import Device, Devices, PlainFormats, Seed, TextOrJson, ToolTimeout, number_option
from ..time_limit import time_limit

Methods = StrEnum("Methods", ["best", "iid"])


def kernel(
    problem: Annotated[
        Path,
        typer.Argument(
            metavar="PROBLEM.toml",
            help="A kernel, with a density and weights or with points and coefficients.",
            show_default=False,
        ),
    ],
    nodes: Annotated[
        Fraction | None,
        number_option("How many shared nodes; with --tolerance, the most.  [default: 256, or 64 for data]"),
    ] = None,
    method: Annotated[Methods, typer.Option(help="Optimise, or draw as in the paper's proof.")] = Methods["best"],
    tolerance: Annotated[Fraction | None, number_option("Find the fewest nodes with at most this sup error.")] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the nodes and the errors: .pdf, .png, .svg.")
    ] = None,
    seed: Seed = 0,
    device: Device = Devices["auto"],
    timeout: ToolTimeout = 1200,
    output_format: TextOrJson = PlainFormats["text"],
) -> None:
    """Approximate kernel integrals, or compress a kernel model.

    All outputs share their nodes, and the error is certified.

    Try:  boundcheck kernel examples/kernels/gaussian.toml --nodes 256
    """
    if plot:
        from ...reports.figure_style import check_picture_path, prepare_folder

        check_picture_path(plot)
        prepare_folder(plot.parent)
    from ...tools.kernel import approximate_kernel

    with time_limit(timeout, "ask for fewer nodes or a looser tolerance"):
        found = approximate_kernel(
            problem, nodes, method=str(method), tolerance=tolerance, seed=seed, device=str(device)
        )
    if plot:
        found.plot(plot, [problem])
    typer.echo(json.dumps(found.as_json()) if output_format == "json" else found)
    if not found.meets_tolerance:
        raise typer.Exit(1)
