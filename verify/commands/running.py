"""What the commands that run checks have in common: the progress bar, the report and the exit status."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import NoReturn

import typer

from ..records.collection import Collection
from ..records.report import Report, UnsavedError
from ..records.settings import Settings
from ..reports.terminal import error_text
from ..run.runner import Runner


def settings_for(effort: str, timeout: float | None, seed: int, device: str, certificates: Path | None) -> Settings:
    if effort == "thorough":
        return Settings(timeout or 120, seed, str(device), "thorough", certificates)
    return Settings(timeout or Settings.timeout, seed, str(device), "normal", certificates)


@contextmanager
def progress_bar(total: int) -> Iterator[Callable[[], None]]:
    if total < 2 or not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = ("checking", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False, redirect_stderr=False) as bar:
        task = bar.add_task("", total=total)
        yield lambda: bar.advance(task)


def run_with_progress(runner: Runner, collection: Collection) -> Report:
    with progress_bar(len(collection.checks)) as progress:
        return runner.run(collection, progress)


def exit_with(report: Report, text: str) -> NoReturn:
    """Print the report's text and its errors, and end with its status."""
    if text:
        print(text, flush=True)
    for error in report.errors:
        print(error_text(error), file=sys.stderr)
    raise typer.Exit(report.status)


def finish(report: Report, output: str, fail_on: frozenset[str], bare: bool = False) -> NoReturn:
    report = replace(report, fail_on=fail_on)
    module = import_module(f"..reports.{output}", __package__)
    if output == "github":
        try:
            module.append_job_summary(report.summary, module.entries_of(report))
        except UnsavedError as error:
            report = replace(report, errors=[*report.errors, error])
    exit_with(report, module.render(report, bare) if output == "latex" else module.render(report))
