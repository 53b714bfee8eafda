"""A kernel problem in TOML."""

from pathlib import Path
from typing import Any

from ....numerics.papers.rademacher.kernel_model import KernelModel
from ....numerics.papers.rademacher.problem import Problem
from ....theory.errors import InputError
from ...inputs.toml_file import Entry, read_toml
from .data_files import read_table

_FORMULAS, _DATA = ("density", "weights"), ("points", "coefficients")


def read_kernel_problem(path: Path | str) -> Problem | KernelModel:
    """With the `kernel` come a `domain`, `weights` and perhaps a `density`, or else `points` and `coefficients`."""
    entry = Entry(read_toml(Path(path)).data, str(path))
    entry.allow("domain", "kernel", *_FORMULAS, *_DATA)
    data = [key for key in _DATA if key in entry.values]
    if data and (formulas := [key for key in _FORMULAS if key in entry.values]):
        raise entry.error(f"{data[0]!r} gives the measure as data and {formulas[0]!r} as a formula; keep one kind")
    for key in ("kernel", *_DATA) if data else ("domain", "kernel", "weights"):
        if key not in entry.values:
            raise entry.error(f"{key!r} is missing")
    values = {**entry.values, **{key: _table(entry.values[key], Path(path).parent) for key in data}}
    try:
        return KernelModel.of(**values) if data else Problem.of(**values)
    except InputError as error:
        raise error.at(str(path)) from None


def _table(value: Any, folder: Path) -> Any:
    """A file's name, from the problem's own folder, or the numbers themselves."""
    return read_table(folder / value) if isinstance(value, str) else value
