"""`boundcheck encdec`."""

import json
from enum import StrEnum
from fractions import Fraction
from pathlib import Path
from typing import Annotated

import typer

from ....theory.errors import InputError
from ..options import PlainFormats, TextOrJson, ToolTimeout, number_option
from ..time_limit import time_limit

Poles = StrEnum("Poles", ["adapted", "paper"])


def encdec(
    rho: Annotated[
        list[str],
        typer.Argument(metavar="RHO...", help="A formula in t and s for each input channel.", show_default=False),
    ],
    alpha: Annotated[Fraction | None, number_option("The order of smoothness.  [default: suggested]")] = None,
    beta: Annotated[Fraction | None, number_option("The rate of decay.  [default: suggested]")] = None,
    digits: Annotated[Fraction, number_option("Digits of each singular value.")] = Fraction(12),
    count: Annotated[
        Fraction | None, number_option("How many singular values.  [default: 8, or past the rank]")
    ] = None,
    width: Annotated[Fraction | None, number_option("Build a model with this encoder and decoder width.")] = None,
    encoder_width: Annotated[Fraction | None, number_option("The encoder's width, over all channels.")] = None,
    decoder_width: Annotated[Fraction | None, number_option("The decoder's width.")] = None,
    rank: Annotated[Fraction | None, number_option("The coding vector's size.  [default: the smaller width]")] = None,
    tolerance: Annotated[Fraction | None, number_option("Find the smallest model with at most this L1 error.")] = None,
    relative: Annotated[bool, typer.Option("--relative", help="The tolerance is a fraction of the norm.")] = False,
    poles: Annotated[Poles, typer.Option(help="Fit the poles to the target, or fix them as the paper does.")] = Poles[
        "adapted"
    ],
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the model as safetensors.")] = None,
    dt: Annotated[Fraction | None, number_option("Save the model in discrete time, with this step.")] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the target, the error and the spectrum: .pdf, .png, .svg.")
    ] = None,
    timeout: ToolTimeout = 300,
    output_format: TextOrJson = PlainFormats["text"],
) -> None:
    """Analyse a target rho(t, s) and build its encoder-decoder.

    Try:  boundcheck encdec "exp(-t - s)/(1 + t + s)" --tolerance 1e-6
    """
    from ...tools.encdec import analyse

    sizes = {"width": width, "encoder_width": encoder_width, "decoder_width": decoder_width, "rank": rank}
    _check_outputs(save, dt, plot, has_model=any(value is not None for value in (*sizes.values(), tolerance)))
    with time_limit(timeout, "ask for fewer digits or a smaller model"):
        analysis = analyse(
            *rho,
            alpha=alpha,
            beta=beta,
            digits=digits,
            count=count,
            tolerance=tolerance,
            relative=relative,
            poles=poles,
            **sizes,
        )
    for warning in analysis.warnings:
        typer.echo(f"warning: {warning}", err=True)
    if save and analysis.approximation:
        analysis.approximation.save(save, dt)
    if plot:
        analysis.plot(plot)
    typer.echo(json.dumps(analysis.as_json()) if output_format == "json" else analysis)


def _check_outputs(save: Path | None, dt: Fraction | None, plot: Path | None, has_model: bool) -> None:
    """Before any long work."""
    from ....numerics.papers.encdec.stepping import check_step

    if save and not has_model:
        raise InputError("--save needs a model: give --width or --tolerance")
    if dt is not None:
        if not save:
            raise InputError("--dt is the time step of the saved model, so it needs --save")
        check_step(dt)
    if plot:
        from ...reports.figure_style import check_picture_path

        check_picture_path(plot)
        if save and save.resolve() == plot.resolve():
            raise InputError("--save and --plot name the same file", str(save))
