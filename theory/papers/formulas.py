"""Each paper's claims files: `formulas.toml` for what SymPy cannot write, and `theorems.toml` for long proofs."""

import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..formula.claim_reader import read_claim
from ..formula.declarations import Declarations
from ..formula.lemma_names import using
from ..terms.claim import AnyClaim, SortedClaim


def entries(paper: str, file: str = "formulas") -> dict[str, dict[str, Any]]:
    text = (Path(__file__).parent / paper / f"{file}.toml").read_text(encoding="utf-8")
    return {entry["name"]: entry for entry in tomllib.loads(text)["claim"]}


def claim_of(entry: dict[str, Any]) -> AnyClaim:
    declared = Declarations(**{key: entry.get(key, ()) for key in ("given", "constants", "declare")})
    return read_claim(entry["statement"], declared, entry.get("steps", ()))


def formulas(paper: str) -> dict[str, AnyClaim]:
    return {name: claim_of(entry) for name, entry in entries(paper).items()}


def with_lemmas(paper: str, stated: dict[str, dict[str, Any]]) -> dict[str, AnyClaim]:
    """Each claim holds the earlier ones that it uses, under their full names. Any other lemma is the library's."""
    made: dict[str, AnyClaim] = {}
    for name, entry in stated.items():
        claim = using(claim_of(entry), entry.get("use", ()), entry.get("declare", ()))
        if isinstance(claim, SortedClaim):
            uses = (replace(u, name=made[u.name].name, claim=made[u.name]) if u.name in made else u for u in claim.uses)
            claim = replace(claim, uses=tuple(uses))
        made[name] = replace(claim, name=f"{paper}.{name}", by=entry.get("by", ""))
    return made
