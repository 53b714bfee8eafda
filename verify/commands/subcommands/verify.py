"""`boundcheck verify`."""

from dataclasses import replace
from typing import Annotated

import typer

from .. import options


def verify(
    selectors: Annotated[
        list[str] | None,
        typer.Argument(metavar="SELECTOR", help="A prefix of a claim's name, such as encdec.thm-4."),
    ] = None,
    format: options.Format = options.Formats.text,
    explain: options.Explain = False,
    effort: options.Effort = options.Efforts.normal,
    timeout: options.PaperTimeout = None,
    mutate: options.Mutate = False,
    jobs: options.Jobs = None,
    seed: options.Seed = 0,
    device: options.Device = options.Devices.auto,
    certificates: options.Certificates = None,
    fail_on: options.FailOn = None,
    scheduler: options.Scheduler = None,
    bare: options.Bare = False,
    every: Annotated[bool, typer.Option("--all", help="Print every result, in place of the summary.")] = False,
    list_only: Annotated[bool, typer.Option("--list", help="Print the claims' names, and check nothing.")] = False,
) -> None:
    """Check the built-in papers, and sum up their faults."""
    from ...inputs.arguments import refuse_own_claims
    from ...papers import catalogue, overviews, select
    from ...records.collection import Collection
    from ...reports.paper_summary import render
    from ...run.premises import with_premises
    from ...run.runner import Runner
    from ..running import exit_with, finish, run_with_progress, settings_for

    refuse_own_claims(selectors or ())
    known = catalogue(selectors or [""])
    selected = select(selectors or [""], known)
    if list_only:
        print("\n".join(check.name for check in selected))
        return
    # A formula's mutant may well stay open, so it does not get the long time that the sampled theorems need.
    usual = settings_for(effort, timeout, seed, device, certificates)
    settings = replace(usual, timeout=timeout or options.PAPER_SECONDS[effort], mutant_timeout=usual.timeout)
    failing = options.failing_verdicts(fail_on)
    runner = Runner(settings, jobs, scheduler, explain, mutate)
    report = run_with_progress(runner, Collection(with_premises(selected, known)))
    if format == "text" and not (every or selectors or explain):
        report = replace(report, fail_on=failing)
        exit_with(report, render(report, overviews()))
    wanted = {check.name for check in selected}
    finish(replace(report, results=[r for r in report.results if r.name in wanted or r.change]), format, failing, bare)
