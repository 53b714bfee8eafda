"""`boundcheck check`."""

from pathlib import Path
from typing import Annotated

import typer

from ....theory.errors import InputError
from .. import options


def check(
    inputs: Annotated[
        list[str], typer.Argument(metavar="CLAIM_OR_FILE", help="A formula, or a .toml, .tex or .py file.")
    ],
    given: options.Given = None,
    declare: options.Declare = None,
    integers: options.Integers = None,
    constants: options.Constants = None,
    format: options.Format = options.Formats.text,
    explain: options.Explain = False,
    effort: options.Effort = options.Efforts.normal,
    mutate: options.Mutate = False,
    timeout: options.EffortTimeout = None,
    jobs: options.Jobs = None,
    seed: options.Seed = 0,
    device: options.Device = options.Devices.auto,
    certificates: options.Certificates = None,
    fail_on: options.FailOn = None,
    scheduler: options.Scheduler = None,
    bare: options.Bare = False,
    survey: Annotated[
        bool, typer.Option("--survey", help="List a manuscript's unmarked displays, with comments to paste.")
    ] = False,
) -> None:
    """Check your own claims: formulas, claims files and manuscripts."""
    if survey:
        _survey(inputs, format)
        return
    from ...inputs.arguments import collect, is_path
    from ...run.runner import Runner
    from ..running import finish, run_with_progress, settings_for

    declared = options.declarations(given, integers, constants, declare)
    if declared and all(map(is_path, inputs)):
        raise InputError("--given, --declare, --integers and --constants apply to a formula; a file states its own")
    failing = options.failing_verdicts(fail_on)
    runner = Runner(settings_for(effort, timeout, seed, device, certificates), jobs, scheduler, explain, mutate)
    collection = collect(inputs, declared)
    finish(run_with_progress(runner, collection), format, failing, bare)


def _survey(inputs: list[str], format: str) -> None:
    import json
    from dataclasses import asdict

    from ...inputs.manuscript.survey import survey
    from ...reports.terminal import printable

    if format not in ("text", "json"):
        raise InputError("--survey prints text or json")
    for path in inputs:
        if not path.lower().endswith(".tex"):
            raise InputError("--survey reads .tex files", path)
    displays = [display for path in inputs for display in survey(Path(path))]
    if format == "json":
        print(json.dumps({"format": 1, "displays": [*map(asdict, displays)]}, indent=1))
        return
    for display in displays:
        print("\n".join(map(printable, str(display).split("\n"))))
    print(f"{sum(display.readable for display in displays)} of {len(displays)} displays with no comment can be read")
