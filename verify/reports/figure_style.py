"""How every figure looks, and how it reaches the disk. Nothing here touches pyplot or the caller's own settings."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...theory.errors import InputError
from ..run.files import atomic_path

# Okabe and Ito's palette, which stays distinct under the common forms of colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
PAGE_WIDTH_INCHES = 6.75

# No dates, so that equal figures are equal files.
_METADATA = {".pdf": {"CreationDate": None}, ".png": {}, ".svg": {"Date": None}}
_STYLE = {
    "font.family": "STIXGeneral",
    "mathtext.fontset": "stix",
    "font.size": 9,
    "axes.titlesize": 9,
    "figure.titlesize": 9,
    "figure.labelsize": 9,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.grid": True,
    "grid.color": "0.92",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.5,
    "savefig.dpi": 300,
    "pdf.fonttype": 42,  # Journals refuse Type 3 fonts.
    "svg.hashsalt": "boundcheck",
}


@dataclass(frozen=True)
class Plot:
    """A picture, the rows of its CSV file (all with the same keys), and what it shows, in sentences."""

    figure: Figure
    rows: Sequence[Mapping[str, object]]
    findings: Sequence[str] = ()


def styled() -> AbstractContextManager[Any]:
    """Draw inside `with styled():`."""
    return matplotlib.style.context(["default", _STYLE])


def panels(
    rows: int = 1, columns: int = 1, height: float = 2.6, width: float = PAGE_WIDTH_INCHES, **sharing: Any
) -> tuple[Figure, list[Axes]]:
    """A figure of the given size in inches, and its axes row by row."""
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)


def check_picture_path(path: Path) -> None:
    """Call this before long work whose picture will go to `path`."""
    if path.suffix.lower() not in _METADATA:
        raise InputError(f"a picture's name must end in one of {', '.join(_METADATA)}", str(path))


def prepare_folder(folder: Path) -> None:
    """Make the folder, and refuse it before any long work if it cannot be written."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"cannot write in this folder: {error.strerror}", str(folder)) from None


def save_picture(figure: Figure, path: Path, inputs: Iterable[Path] = ()) -> None:
    """Write one file, in the format that its suffix names."""
    check_picture_path(path)
    with styled(), atomic_path(path, inputs) as scratch:
        figure.savefig(scratch, metadata=_METADATA[path.suffix.lower()])


def save(plot: Plot, folder: Path, name: str) -> list[Path]:
    """Write NAME.pdf, NAME.png and NAME.csv, and return their paths."""
    pdf, png, data = (folder / f"{name}.{suffix}" for suffix in ("pdf", "png", "csv"))
    save_picture(plot.figure, pdf)
    save_picture(plot.figure, png)
    with atomic_path(data) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(plot.rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(plot.rows)
    return [pdf, png, data]
