"""Each paper's `formulas.toml`: a claims file, for the statements that SymPy cannot write."""

import tomllib
from pathlib import Path
from typing import Any

from ..formula.claim_reader import read_claim
from ..formula.declarations import Declarations
from ..terms.claim import AnyClaim


def entries(paper: str) -> dict[str, dict[str, Any]]:
    text = (Path(__file__).parent / paper / "formulas.toml").read_text(encoding="utf-8")
    return {entry["name"]: entry for entry in tomllib.loads(text)["claim"]}


def claim_of(entry: dict[str, Any]) -> AnyClaim:
    declared = Declarations(**{key: entry.get(key, ()) for key in ("given", "constants", "declare")})
    return read_claim(entry["statement"], declared, entry.get("steps", ()))


def formulas(paper: str) -> dict[str, AnyClaim]:
    return {name: claim_of(entry) for name, entry in entries(paper).items()}
