"""`boundcheck recheck`."""

from pathlib import Path
from typing import Annotated

import typer

from .. import options


def recheck(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR", help="A folder of certificates, or one of them.")],
    format: options.Format = options.Formats.text,
    timeout: options.Timeout = 120,
    jobs: options.Jobs = None,
) -> None:
    """Replay saved certificates through the kernel, with no search."""
    from ...run import rechecking
    from ..running import finish, progress_bar

    files = rechecking.certificate_files(folders)
    with progress_bar(len(files)) as progress:
        report = rechecking.recheck(files, timeout, jobs, progress)
    finish(report, format, report.fail_on)
