"""A paper's claims files: every TOML file in its folder. A claim may `use` one of any of them, or of the library.

`${MODULE.NAME}` in a formula stands for that SymPy expression of the paper's package. So the bound that the kernel
proves and the bound that a sampled check evaluates are written once.
"""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..formula.claim_reader import read_claim
from ..formula.declarations import Declarations
from ..formula.lemma_names import as_sorted, using
from ..formula.sympy_bridge import from_sympy
from ..terms.claim import AnyClaim, SortedClaim

_FORMULA_KEYS = ("statement", "given", "declare", "constants", "steps", "use")
_KEYS = {"name", "by", *_FORMULA_KEYS}
_REFERENCE = re.compile(r"\$\{(\w+)\.(\w+)\}")


def _filled(value: str | list[str], paper: str) -> Any:
    def formula(reference: re.Match[str]) -> str:
        return f"({from_sympy(getattr(import_module(f'.{paper}.{reference[1]}', __package__), reference[2]))})"

    return _REFERENCE.sub(formula, value) if isinstance(value, str) else [_filled(text, paper) for text in value]


def entries(paper: str) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {}
    for path in sorted((Path(__file__).parent / paper).glob("*.toml")):
        for entry in tomllib.loads(path.read_text(encoding="utf-8"))["claim"]:
            if entry["name"] in found:
                raise InputError(f"two claims are named {entry['name']}", str(path))
            if unknown := sorted(entry.keys() - _KEYS):
                raise InputError(f"{entry['name']} has the unknown key {unknown[0]}", str(path))
            found[entry["name"]] = entry | {key: _filled(entry[key], paper) for key in _FORMULA_KEYS if key in entry}
    return found


def claim_of(entry: Mapping[str, Any]) -> AnyClaim:
    declared = Declarations(**{key: entry.get(key, ()) for key in ("given", "constants", "declare")})
    return read_claim(entry["statement"], declared, entry.get("steps", ()))


class Formulas(dict[str, AnyClaim]):
    """By name, each read when it is first asked for. It holds the claims that it uses, under their full names."""

    def __init__(self, paper: str, stated: Mapping[str, Mapping[str, Any]] | None = None) -> None:
        super().__init__()
        self.paper, self.stated = paper, stated or entries(paper)

    def __missing__(self, name: str) -> AnyClaim:
        entry, full_name = self.stated[name], f"{self.paper}.{name}"
        try:
            claim = using(claim_of(entry), entry.get("use", ()), entry.get("declare", ()))
        except InputError as error:
            raise error.at(full_name) from None
        if isinstance(claim, SortedClaim):
            own = {use: as_sorted(self[use.name]) for use in claim.uses if use.name in self.stated}
            uses = (replace(use, name=own[use].name, claim=own[use]) if use in own else use for use in claim.uses)
            claim = replace(claim, uses=tuple(uses))
        self[name] = replace(claim, name=full_name, by=entry.get("by", ""))
        return self[name]
