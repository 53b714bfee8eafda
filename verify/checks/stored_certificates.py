"""Certificates that ship with a paper. The kernel replays each that is used, and one that fails is searched for anew.

A file holds only steps. It names the lemmas that they apply, each of which has its own file, is cited, or is the
library's. So one lemma can be proved again without those that use it.
"""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...theory.library.entries import library
from ...theory.terms.claim import AnyClaim, SortedClaim, lemmas_within
from ..engines.reasoning.stored_proofs import lemma_theorem, library_lemmas_in, steps_text
from ..kernel.certificate import replay
from ..kernel.citation import cited
from ..kernel.goal import Fails, Holds, RejectedError, Statement
from ..kernel.sequents.granted import sequent_of
from ..kernel.theorem import Theorem
from ..records.settings import Settings

_ENDINGS = {Holds: "proved", Fails: "refuted"}


class StoredCertificates:
    """Those of one claim and of its lemmas."""

    def __init__(self, folder: Path, claim: AnyClaim) -> None:
        self._folder, self._claim = folder, claim
        # One with hidden constants is proved within each claim that uses it, which chooses their values.
        self.lemmas = {x.name: x for x in lemmas_within(claim) if isinstance(x, SortedClaim) and not x.constants}
        self._replayed: dict[str, Theorem] = {}

    def path(self, name: str, goal: Statement) -> Path:
        return self._folder / f"{name}.{_ENDINGS.get(type(goal), 'lemma')}.json"  # pyright: ignore[reportArgumentType]

    def _replay(self, name: str, goal: Statement) -> Theorem | None:
        with suppress(FileNotFoundError, RejectedError):
            return replay({"steps": json.loads(self.path(name, goal).read_text(encoding="utf-8"))}, goal, self.lemma)

    def lemma(self, name: str) -> Theorem | None:
        if name not in self.lemmas:
            return lemma_theorem(name) if name in library() else None
        claim = self.lemmas[name]
        if name not in self._replayed and (
            theorem := cited(name, claim) if claim.by else self._replay(name, sequent_of(claim))
        ):
            self._replayed[name] = theorem
        return self._replayed.get(name)

    def verdict(self) -> Theorem | None:
        claim = self._claim
        return self._replay(claim.name, Holds(claim)) or self._replay(claim.name, Fails(claim))

    def added_to(self, settings: Settings) -> Settings:
        """Without the claim's own certificate, those of its lemmas still save their searches."""
        verdict = self.verdict()
        known = {claim: theorem for name, claim in self.lemmas.items() if (theorem := self.lemma(name))}
        return replace(settings, known={**known, **({self._claim: verdict} if verdict else {}), **settings.known})

    def save(self, name: str, theorem: Theorem) -> None:
        own = {proof.goal: used for used in self.lemmas if used != name and (proof := self.lemma(used))}
        named = library_lemmas_in(theorem) | {part: own[part.goal] for part in theorem.walk() if part.goal in own}
        self._folder.mkdir(exist_ok=True)
        self.path(name, theorem.goal).write_text(steps_text(theorem, named), encoding="utf-8")
