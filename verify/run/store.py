"""A folder of certificates. It may hold other files too, and those are never touched."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...theory.errors import InputError
from ...theory.formula.reader import read_relations
from ...theory.source import read_source
from ...theory.terms.claim import SortedClaim
from ..kernel.certificate import describe
from ..kernel.goal import Holds
from ..records.protocol import Check
from ..records.report import UnsavedError
from .certificates import FORMAT, digest, file_name, file_text
from .files import write_text

_KEYS = {"format", "name", "claim", "steps", "digest"}
_OPENING = re.compile(r'\{\n "format": (\d{1,9}),\n "name": "')


def _content(text: str) -> dict[str, Any] | None:
    """None unless it is a certificate. Of one that was cut off, or has merge markers, only the format is known."""
    try:
        content = json.loads(text)
    except (ValueError, RecursionError):
        return {"format": int(opening[1])} if (opening := _OPENING.match(text)) else None
    is_ours = isinstance(content, dict) and content.keys() >= _KEYS and type(content["format"]) is int
    return content if is_ours else None


@dataclass(frozen=True)
class Store:
    """The certificates of a run's checks, by the checks' positions."""

    folder: Path
    names: Sequence[str]

    @staticmethod
    def of(folder: Path, names: Iterable[str]) -> "Store":
        uses: Counter[str] = Counter()
        distinct: list[str] = []
        for name in names:
            uses[name] += 1
            distinct.append(name if uses[name] == 1 else f"{name} ({uses[name]})")
        return Store(folder, distinct)

    def _path(self, position: int) -> Path:
        return self.folder / file_name(self.names[position])

    def __getitem__(self, position: int) -> str | None:
        try:
            return read_source(self._path(position)) if os.path.isfile(self._path(position)) else None
        except InputError:
            return None

    def _obstacle(self, position: int) -> str:
        """Why the file that is there, if there is one, must be left as it is."""
        path = self._path(position)
        if not os.path.lexists(path):
            return ""
        content = None if path.is_symlink() else _content(self[position] or "")
        if content is None:
            return "boundcheck did not write this file, so will not replace it; move it, or rename the claim"
        if content["format"] > FORMAT:
            return "a later version of boundcheck wrote this certificate, so this one will not replace it"
        return ""

    def is_about(self, position: int, check: Check) -> bool:
        """Whether the saved certificate is whole, and names what the check now claims. It is not replayed."""
        content = _content(self[position] or "") or {}
        if not isinstance(saved := content.get("claim"), dict) or content["digest"] != digest(content):
            return False
        heading, claim = check.heading(), getattr(check, "claim", None)
        if "obligations" in saved:
            return saved.get("statement") == heading.statement
        if isinstance(claim, SortedClaim):
            return saved | {"verdict": "proved"} == describe(Holds(claim))
        try:
            stated = {"statement": [*map(str, read_relations(heading.statement))], "integers": [*heading.integers]}
        except InputError:
            return False
        # A check that is no one claim, such as a step that uses a lemma, may prove its statement from further facts.
        if claim is not None:
            constants = {constant.name: [*constant.parameters] for constant in claim.constants}
            stated |= {"given": [*heading.given], "constants": constants}
        return all(saved.get(key) == value for key, value in stated.items())

    def save(self, position: int, certificate: Mapping[str, Any]) -> None:
        text, path = file_text(self.names[position], certificate), self._path(position)
        if text == self[position]:
            return
        if obstacle := self._obstacle(position):
            raise UnsavedError(obstacle, str(path))
        try:
            write_text(path, text)
        except InputError as error:
            raise UnsavedError(f"cannot keep certificates here: {error.cause}", str(self.folder)) from None

    def discard(self, position: int) -> None:
        """Remove the certificate of a claim that is no longer established."""
        path = self._path(position)
        try:
            if os.path.lexists(path) and not self._obstacle(position):
                path.unlink()
        except OSError as error:
            raise UnsavedError(f"cannot remove this stale certificate: {error.strerror}", str(path)) from None
