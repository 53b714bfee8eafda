"""`boundcheck review`."""

import sys
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ....theory.errors import InputError
from .. import options

Formats = StrEnum("Formats", ["text", "json", "github"])


def review(
    paper: Annotated[Path, typer.Argument(metavar="PAPER.tex", help="The manuscript's main file.")],
    out: Annotated[
        Path | None, typer.Option(metavar="REPORT.html", help="Also write a page of the proofs, with each step marked.")
    ] = None,
    format: Annotated[Formats, typer.Option("--format", help="How to print the results.")] = Formats.text,
    timeout: Annotated[
        float | None,
        typer.Option(parser=options.seconds, metavar="SECONDS", help="The time for each step.  [default: 10]"),
    ] = None,
    jobs: options.Jobs = None,
    seed: options.Seed = 0,
    cache: Annotated[bool, typer.Option(help="Reuse, and keep, the judgements of steps that have not changed.")] = True,
) -> None:
    """Find the suspect steps of a LaTeX manuscript, as it is."""
    from ...records.settings import Settings
    from ...reports.github import append_job_summary
    from ...reports.terminal import error_text, printable
    from ...tools.review.page.document import refuse_bad_name, write_page
    from ...tools.review.review_formats import RENDERERS, remarks
    from ...tools.review.reviewer import Reviewer
    from ..running import progress_bar

    if out:
        refuse_bad_name(out)
    reviewer = Reviewer(paper, Settings(timeout or Settings.timeout, seed), jobs, cache)
    with progress_bar(len(reviewer.narrative.scenes)) as progress:
        found = reviewer.run(progress)
    is_written = False
    try:
        if out and found.steps:
            write_page(found, out)
            is_written = True
        if format == "github":
            append_job_summary(" ".join([f"{found.summary}.", *found.caveats]), remarks(found))
    except InputError as error:
        found = replace(found, errors=[*found.errors, error])
    if text := RENDERERS[format](found):
        print(text, flush=True)
    if is_written and format == "text":
        print(f"wrote {printable(str(out))}")
    for error in found.errors:
        print(error_text(error), file=sys.stderr)
    raise typer.Exit(found.exit_status)
