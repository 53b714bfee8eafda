"""The proofs of the library's lemmas. The kernel replays each that is used, and it joins the certificate."""

import json
from functools import cache
from pathlib import Path

from ....theory.library.lemmas import Lemma
from ...kernel.certificate import replay
from ...kernel.theorem import Theorem

FOLDER = Path(__file__).with_name("proofs")


def stored_proof(lemma: Lemma) -> Theorem | None:
    """Of the lemma's sequent."""
    return _replayed(lemma.name)


@cache
def _replayed(name: str) -> Theorem | None:
    path = FOLDER / f"{name}.json"
    return replay(json.loads(path.read_text(encoding="utf-8"))).premises[-1] if path.exists() else None
