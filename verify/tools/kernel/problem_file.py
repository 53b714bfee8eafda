"""A kernel problem in TOML."""

from pathlib import Path

from ....numerics.papers.rademacher.problem import Problem
from ....theory.errors import InputError
from ...inputs.toml_file import Entry, read_toml


def read_kernel_problem(path: Path | str) -> Problem:
    """The keys are `domain`, `kernel`, `weights` and `density`; the last is 1 if it is left out."""
    entry = Entry(read_toml(Path(path)).data, str(path))
    entry.allow("domain", "kernel", "density", "weights")
    for key in ("domain", "kernel", "weights"):
        if key not in entry.values:
            raise entry.error(f"{key!r} is missing")
    try:
        return Problem.of(**entry.values)
    except InputError as error:
        raise error.at(str(path)) from None
