"""A table of numbers in a .npy or .csv file."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tokenize import TokenError

import numpy as np

from ....numerics.certified.array import Array
from ....numerics.papers.rademacher.kernel_model import MAX_NUMBERS, MAX_POINTS
from ....theory.errors import InputError
from ....theory.source import read_source

_SEPARATORS = ("\t", ";", ",", " ")  # The first of these in the last line separates the columns.
_COMMENT = re.compile(r" *#(\s.*)?")  # Without the space, it could be a spreadsheet's #DIV/0!.
_CONTENT = re.compile(r"[^\s;,]")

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


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each that is neither empty nor a comment, with its number."""
    text, number, end = read_source(path) + "\n", 1, 0
    while found := _CONTENT.search(text, end):
        number += text.count("\n", end, found.start())
        end = text.index("\n", found.start())
        line = text[text.rfind("\n", 0, found.start()) + 1 : end]
        if not _COMMENT.fullmatch(line):
            yield number, line.strip(" ")


def _rows(path: Path) -> Rows:
    """Each with its place. A table past the limits is refused before its cells are made."""
    lines = list(islice(_lines(path), MAX_POINTS + 2))
    if len(lines) > MAX_POINTS + 1:  # One may be a heading.
        raise InputError(f"the file has more than {MAX_POINTS:,} rows, which is the limit on points", str(path))
    separator = next((mark for mark in _SEPARATORS if lines and mark in lines[-1][1]), ",")
    if separator != " " and sum(line.count(separator) for _, line in lines[1:] or lines) > MAX_NUMBERS:
        raise InputError(f"the file holds more than {MAX_NUMBERS:,} numbers, which is the limit", str(path))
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
