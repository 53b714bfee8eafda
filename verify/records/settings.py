"""The options of a run that reach each check."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from ...theory.terms.claim import AnyClaim

if TYPE_CHECKING:
    from ..kernel.theorem import Theorem
    from .protocol import Check


@dataclass(frozen=True)
class Settings:
    timeout: float = 10.0  # Seconds for one check.
    seed: int = 0
    device: str = "auto"
    effort: Literal["normal", "thorough"] = "normal"
    certificates: Path | None = None
    mutant_timeout: float | None = None  # What a formula's mutants take their share of, if not `timeout`.
    # What the kernel has just replayed from this check's saved certificate, and so needs no search.
    known: "Mapping[AnyClaim, Theorem]" = field(default_factory=dict, compare=False, repr=False)
    # The checks of the run that some claim uses, by name.
    lemmas: "Mapping[str, Sequence[Check]]" = field(default_factory=dict, compare=False, repr=False)
