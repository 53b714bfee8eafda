"""What every entry of a paper's catalogue has."""

import sys
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path

from ....theory.errors import InputError
from ....theory.terms.claim import AnyClaim, Expectation
from ...records.making import note_made
from ...records.result import Result
from ...records.settings import Settings
from ..searches import counterexample_searches
from ..settle import Outcome, settle

_PACKAGE = Path(__file__).resolve().parents[3]


def _place_of_definition() -> str:
    """The line that called the constructor: relative to the package or the working directory, if it lies there."""
    frame = sys._getframe(2)
    path = Path(frame.f_code.co_filename)
    for root in (_PACKAGE, Path.cwd()):
        if path.is_relative_to(root):
            return f"{path.relative_to(root).as_posix()}:{frame.f_lineno}"
    return f"{path}:{frame.f_lineno}"


@dataclass(frozen=True)
class Entry:
    name: str
    _: KW_ONLY
    source: str = ""
    expect: Expectation = "holds"
    rests_on: tuple[str, ...] = ()  # The exact names of the checks that its proof uses.
    notes: tuple[str, ...] = ()
    location: str = field(default_factory=_place_of_definition)
    stored_in: Path | None = None  # The folder of a built-in paper's certificates.

    def __post_init__(self) -> None:
        if self.expect not in ("holds", "fails"):
            raise InputError(f"expect is 'holds' or 'fails', not {self.expect!r}", self.location)
        for key in ("rests_on", "notes"):
            texts = getattr(self, key)
            object.__setattr__(self, key, (texts,) if isinstance(texts, str) else tuple(texts))
        note_made(self)

    def settled(self, claim: AnyClaim, settings: Settings) -> Outcome:
        if self.stored_in and claim.by:
            return settle(claim, settings, counterexample_searches)
        if self.stored_in and claim.name:
            from ..stored_certificates import StoredCertificates

            settings = StoredCertificates(self.stored_in, claim).added_to(settings)
        return settle(claim, settings)

    def labelled(self, result: Result) -> Result:
        """`result` under this entry's name, with the entry's notes after its own."""
        return replace(
            result,
            name=self.name,
            source=self.source,
            expect="fails" if result.expect == "fails" else self.expect,
            rests_on=tuple(dict.fromkeys((*self.rests_on, *result.rests_on))),
            notes=result.notes + self.notes,
            location=self.location,
        )
