"""`boundcheck table`."""

from pathlib import Path
from typing import Annotated

import typer

from .. import options


def table(
    inputs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="NAME_OR_FILE",
            help="A built-in table (by default all of them), a tables file, or a file of claims for its verdicts.",
        ),
    ] = None,
    out: options.Out = Path("tables"),
    bare: options.Bare = False,
    timeout: options.MixedTimeout = None,
    jobs: options.Jobs = None,
    seed: options.Seed = 0,
    device: options.Device = options.Devices.auto,
    certificates: options.Certificates = None,
) -> None:
    """Write LaTeX tables of bounds and verdicts."""
    from ....numerics.search.device_owner import device_kind
    from ...records.settings import Settings
    from ...run.runner import Runner
    from ..running import progress_bar, run_with_progress
    from ..table_files import Plan, write_tables

    files = [item for item in dict.fromkeys(inputs or ()) if Path(item).suffix.lower() in (".toml", ".tex", ".py")]
    selectors = [item for item in inputs or [""] if item not in files]
    timeout = timeout or (options.PAPER_SECONDS[options.Efforts.normal] if selectors else Settings.timeout)
    plan = Plan(Settings(timeout, seed, str(device), certificates=certificates))
    if selectors:
        plan.add_built_in(selectors)
    for file in files:
        plan.add_file(Path(file))
    if selectors or device == "cuda":
        device_kind(str(device))
    runner = Runner(plan.settings, jobs, explain=False)
    tables = plan.from_results(lambda collection: run_with_progress(runner, collection))
    with progress_bar(len(plan)) as progress:
        tables += plan.built(jobs, progress)
    print(*write_tables(tables, out, bare, plan.files), sep="\n")
    for error in plan.unsaved:
        raise error
