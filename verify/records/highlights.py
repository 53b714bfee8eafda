"""Which of a paper's claims matter most. It holds no status: those come from the results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class MainTheorem:
    """Its repair, if it has one, is the claim `NAME.corrected`."""

    name: str
    about: str
    repair: str = ""  # What the repair changes.


@dataclass(frozen=True)
class Overview:
    """Names are without the paper's prefix."""

    title: str
    theorems: Sequence[MainTheorem]
    faults: Mapping[str, str]  # Each substantive fault once, by its claim's name. Slips of notation are not among them.
