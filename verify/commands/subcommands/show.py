"""`boundcheck show`."""

from pathlib import Path
from typing import Annotated

import typer

from ....theory.errors import InputError, did_you_mean
from .. import options


def show(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A claim's name, such as encdec.thm-4.2.")],
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="The file that holds it, unless it is built in.")
    ] = None,
    timeout: options.MixedTimeout = None,
    jobs: options.Jobs = None,
    seed: options.Seed = 0,
    device: options.Device = options.Devices.auto,
    certificates: options.Certificates = None,
) -> None:
    """Explain one claim: its statement, premises and proof."""
    from ...inputs.arguments import read_file, refuse_own_claims
    from ...papers import catalogue, unknown_name
    from ...records.collection import Collection
    from ...records.settings import Settings
    from ...reports.story import story
    from ...run.premises import with_premises
    from ...run.runner import Runner
    from ..running import run_with_progress

    if not file:
        refuse_own_claims([name])
    source = read_file(file) if file else Collection([*catalogue([name]).values()])
    known = {check.name: check for check in source.checks}
    if name not in known:
        if source.errors:
            raise source.errors[0]
        raise (
            InputError(f"no claim is named {name!r}{did_you_mean(name, known)}", str(file))
            if file
            else unknown_name(name)
        )
    timeout = timeout or (Settings.timeout if file else options.PAPER_SECONDS[options.Efforts.normal])
    runner = Runner(Settings(timeout, seed, str(device), certificates=certificates), jobs)
    report = run_with_progress(runner, Collection(with_premises([known[name]], known)))
    if report.unreadable:
        raise report.unreadable[0]
    if report.unfinished:
        raise typer.Exit(report.status)
    print(story(name, {result.name: result for result in report.results}, known))
    if report.errors:
        raise report.errors[0]
