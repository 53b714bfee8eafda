"""The proofs of the library's lemmas. The kernel replays each that is used, and it joins the certificate."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from ....theory.library.entries import library
from ...kernel.certificate import replay, steps_of
from ...kernel.goal import RejectedError, Sequent
from ...kernel.rules.sequent_logic import quote_lemma, use_lemma
from ...kernel.sequents.granted import sequent_of
from ...kernel.theorem import Theorem

FOLDER = Path(__file__).with_name("proofs")


@cache
def lemma_sequent(name: str) -> Sequent:
    return sequent_of(library()[name].claim, is_trusted=bool(library()[name].trust))


def is_available(name: str) -> bool:
    """Without replaying anything. It is false only while the library's proofs are being found."""
    return bool(library()[name].trust) or (FOLDER / f"{name}.json").exists()


@cache
def lemma_theorem(name: str) -> Theorem | None:
    """None if it is neither trusted nor has a proof that replays."""
    if library()[name].trust:
        return Theorem(quote_lemma(lemma_sequent(name), name=name))
    try:
        steps = json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))
        return replay({"steps": steps}, lemma_sequent(name), lemma_theorem)
    except (FileNotFoundError, RejectedError):
        return None


def library_lemmas_in(theorem: Theorem) -> dict[Theorem, str]:
    uses = (part for part in theorem.walk() if part.step.rule is use_lemma)
    return {part.premises[0]: used for part in uses if (used := part.step.parameters["name"]) in library()}


def steps_text(theorem: Theorem, named: Mapping[Theorem, str]) -> str:
    steps = (json.dumps(step, separators=(",", ":")) for step in steps_of(theorem, named))
    return "[\n" + ",\n".join(steps) + "\n]\n"


def store(name: str, theorem: Theorem) -> None:
    (FOLDER / f"{name}.json").write_text(steps_text(theorem, library_lemmas_in(theorem)), encoding="utf-8")
    lemma_theorem.cache_clear()


def forget_proof(name: str) -> None:
    (FOLDER / f"{name}.json").unlink(missing_ok=True)
    lemma_theorem.cache_clear()
