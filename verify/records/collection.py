"""What was read from the user's input."""

from dataclasses import dataclass, field
from pathlib import Path

from ...theory.errors import InputError
from .protocol import Check


@dataclass
class Collection:
    checks: list[Check] = field(default_factory=list)
    errors: list[InputError] = field(default_factory=list)  # What could not be read. It does not stop the checks.
    notes: list[str] = field(default_factory=list)  # Closing lines of the report.
    included: set[Path] = field(default_factory=set)  # The other files that a manuscript was read from, resolved.

    def extend(self, other: "Collection") -> None:
        self.checks += other.checks
        self.errors += other.errors
        self.notes += other.notes
        self.included |= other.included
