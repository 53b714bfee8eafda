"""A paper's entries name each other without its prefix, and their names say where the paper has them."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..records.protocol import Check

_KINDS = {
    "thm": "Theorem", "lem": "Lemma", "prop": "Proposition", "cor": "Corollary", "rem": "Remark", "sec": "Section"
}  # fmt: skip


def _source(name: str, citation: str) -> str:
    match = re.match(r"(\w+)-((?:[a-e]\.)?\d+(?:\.\d+)?)", name)
    if not match:
        return f"supplied here, for {citation}"
    place = f"({match[2]})" if match[1] == "eq" else f"{_KINDS[match[1]]} {match[2].upper()}"
    return f"{citation}, {place}"


def named(paper: str, citation: str, entries: Iterable[Any]) -> list[Check]:
    """The entries, with their full names and their sources."""
    return [
        replace(
            entry,
            name=f"{paper}.{entry.name}",
            source=entry.source or _source(entry.name, citation),
            rests_on=tuple(f"{paper}.{name}" for name in entry.rests_on),
            stored_in=Path(__file__).parent / paper / "certificates",
        )
        for entry in entries
    ]
