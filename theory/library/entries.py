"""The library's files, which are claims files with a few more keys.

| key | meaning |
|---|---|
| `defines` | it is part of the meaning of that operation, and is trusted |
| `by` | it is a theorem that is cited from there, and is trusted |
| `when` | patterns; the search tries the lemma where a term matches each. With none, it is used only by name. |
| `use` | names of lemmas with no `when` that the search for its stored proof needs |
| `for` | words, each of which is put for `ANY` in `declare`, to give one lemma named `NAME-WORD` |

An entry with neither `defines` nor `by` is trusted for nothing: it has a stored proof.
"""

import json
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from ..formula.declarations import Declarations
from ..formula.sorted_reader import sorted_claim
from ..formula.syntax import parse, parse_statement
from ..terms.claim import SortedClaim
from ..terms.term import Term


@dataclass(frozen=True)
class Lemma:
    name: str
    entry: dict[str, Any]

    @property
    def trust(self) -> str:
        """How a result lists it; nothing if it has a proof."""
        if "by" in self.entry:
            return f"{self.name} (cited)"
        return f"the definition of {self.entry['defines']}" if "defines" in self.entry else ""

    @property
    def listing(self) -> str:
        """As an entry of a claims file."""
        entry = self.entry
        source = {"by": f"the definition of {entry['defines']}"} if "defines" in entry else {}
        keys = ("declare", "integers", "given", "statement", "by")
        fields = {"name": self.name} | {key: entry[key] for key in keys if entry.get(key)} | source
        lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in fields.items())
        return "\n".join(["[[claim]]" + ("" if self.trust else "  # It has a stored proof."), *lines])

    @cached_property
    def _read(self) -> SortedClaim:
        entry = self.entry
        declared = Declarations(integers=entry.get("integers", ()), declare=entry.get("declare", ()))
        given, steps = ([*map(parse_statement, entry.get(key, ()))] for key in ("given", "steps"))
        patterns = [parse(text) for text in entry.get("when", ())]
        return sorted_claim([parse_statement(entry["statement"])], given, declared, steps, patterns)

    @cached_property
    def claim(self) -> SortedClaim:
        steps = self._read.steps[: len(self.entry.get("steps", ()))]
        return replace(self._read, name=self.name, source=self.entry.get("by", ""), steps=steps)

    @property
    def patterns(self) -> tuple[Term, ...]:
        return self._read.steps[len(self.entry.get("steps", ())) :]


def _lemmas() -> Iterator[Lemma]:
    for path in sorted(Path(__file__).parent.glob("*.toml")):
        for entry in tomllib.loads(path.read_text(encoding="utf-8"))["claim"]:
            if "for" not in entry:
                yield Lemma(entry["name"], entry)
            for word in entry.get("for", ()):
                declare = [text.replace("ANY", word) for text in entry["declare"]]
                yield Lemma(f"{entry['name']}-{word}", entry | {"declare": declare})


@cache
def library() -> dict[str, Lemma]:
    return {lemma.name: lemma for lemma in _lemmas()}
