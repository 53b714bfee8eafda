"""A table of numbers in a .npy or .csv file."""

import csv
import re
from pathlib import Path
from tokenize import TokenError

import numpy as np

from ....numerics.certified.array import Array
from ....theory.errors import InputError
from ....theory.source import read_source

_SEPARATORS = ("\t", ";", ",", " ")  # The first of these in the last line separates the columns.
_SKIPPED = re.compile(r"[\s;,]*|#(\s.*)?")  # Without the space, it could be a spreadsheet's #DIV/0!.

Rows = list[tuple[str, list[str]]]


def read_table(path: Path) -> Array:
    readers = {".npy": _read_npy, ".csv": _read_csv}
    if path.suffix.lower() not in readers:
        raise InputError("a data file's name must end in .npy or .csv", str(path))
    return readers[path.suffix.lower()](path)


def _read_npy(path: Path) -> Array:
    """A memory map holds only plain numbers, so no pickle is loaded, and its size is known before it is read."""
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except OSError as error:
        raise InputError(f"cannot read: {error.strerror}", str(path)) from None
    except (ValueError, OverflowError, TokenError) as error:
        raise InputError(f"not an array of numbers written by numpy.save: {error}", str(path)) from None


def _is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True


def _rows(path: Path) -> Rows:
    """Each row that is neither empty nor a comment, with its place."""
    lines = [(number, line.strip(" ")) for number, line in enumerate(read_source(path).splitlines(), 1)]
    lines = [(number, line) for number, line in lines if not _SKIPPED.fullmatch(line)]
    separator = next((mark for mark in _SEPARATORS if lines and mark in lines[-1][1]), ",")
    rows = []
    for number, line in lines:
        try:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise InputError(f"not valid CSV: {error}", f"{path}:{number}") from None
        rows.append((f"{path}:{number}", [cell.strip() for cell in cells]))
    return rows


def _layout(rows: Rows) -> tuple[Rows, list[int]]:
    """The rows below any heading, and the columns that hold data."""
    place, first = rows[0]
    columns = [j for j in range(len(first)) if any(cells[j] for _, cells in rows)]
    # pandas and R leave the heading of their row labels empty, and pandas numbers the columns that have no names.
    names = [first[j] for j in columns]
    labelled = len(names) > 1 and not names[0]
    headings = names[1:] if labelled else names
    numbered = headings == [str(j) for j in range(len(headings))]
    if numbered and not labelled:
        cause = f"{','.join(names[:4])} could be the columns' numbers or a row of data"
        raise InputError(f"{cause}; delete the line, or write its first number as 0.0", place)
    if not numbered and any(_is_number(name.replace(",", "")) for name in names):
        return rows, columns
    columns = columns[1:] if labelled else columns
    for letter in "xt":
        variables = [f"{letter}{j}" for j in range(1, len(columns) + 1)]
        if set(variables) <= set(first):
            return rows[1:], [first.index(name) for name in variables]
    return rows[1:], columns


def _read_csv(path: Path) -> Array:
    rows, columns = _rows(path), []
    for place, cells in rows:
        if len(cells) != len(rows[0][1]):
            raise InputError(f"this row has {len(cells)} columns, but the first has {len(rows[0][1])}", place)
    if any(any(cells) for _, cells in rows):
        rows, columns = _layout(rows)
    if not (rows and columns):
        raise InputError("the file holds no numbers", str(path))
    for place, cells in rows:
        for j in columns:
            if not _is_number(cells[j]):
                hint = "; write numbers with a decimal point and no commas" if "," in cells[j] else ""
                raise InputError(f"column {j + 1} holds {cells[j][:40]!r}, which is not a number{hint}", place)
    return np.array([[float(cells[j]) for j in columns] for _, cells in rows])
