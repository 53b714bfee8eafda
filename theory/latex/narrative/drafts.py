"""A scene while its facts are still being gathered."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..reading.clauses import Clause
from ..reading.links import Link
from .assertions import Assertion, gap
from .derivations import Derivation
from .functionals import instances
from .memory import Entry
from .notation import INDICES
from .scenes import Fact, Gap, Role, Scene

_COMPLEX = re.compile(r"\\(in|to|rightarrow) ?\\mathbb\{C\}|: (\w+ ){0,3}complex\b")
_TERM = re.compile(r"(\[\])+$|_(\d+|[A-Z]|\{.*)$")


@dataclass(eq=False)
class Draft:
    derivation: Derivation
    position: int
    role: Role
    entries: list[Entry]
    local: tuple[object, ...]
    chain: object
    nearest: list[Entry]  # Those that its own sentence gives it, and that do not stay in force.
    cited: set[Entry] = field(default_factory=set)
    gaps: list[Gap] = field(default_factory=list)
    is_meant_false: bool = False
    wanted: set[str] = field(default_factory=set)  # What its proof is yet to prove.

    @cached_property
    def claim(self) -> Assertion:
        return next(reversed(self.derivation.stated[self.position]), gap(""))

    def doubt(self, text: str) -> None:
        if self.derivation.links:
            location = self.derivation.links[self.position].sign.token.place
            self.gaps.append(Gap(text, location, self.claim.letters, is_cited=True))

    def scene(self) -> Scene:
        display, links = self.derivation.display, self.derivation.links
        if not links:
            return Scene(display, [], 0, self.role, problem=self.derivation.problem)
        found: dict[str, Fact | Gap] = {}
        cited = {entry.assertion.item for entry in self.cited}
        allowed = [entry for entry in (*self.entries, *self.nearest) if self._is_allowed(entry)]
        entries = self._bearing([*allowed, *instances(allowed, self.claim.row)])
        defined = {entry.assertion.subject for entry in entries if entry.kind == "definition" and entry.assertion.head}
        for entry in reversed(entries):
            said = entry.assertion
            is_idle = said.form == "gap" and (said.subject in defined or not (said.letters or entry in self.cited))
            if not is_idle and (said.item not in found or entry.let):
                found[said.item] = entry.seen(said.item in cited, entry.owner in self.local)
        links = self._refused_if_complex(entries)
        facts = tuple(view for view in found.values() if isinstance(view, Fact))
        gaps = (*dict.fromkeys(self.gaps), *(view for view in found.values() if isinstance(view, Gap)))
        return Scene(display, links, self.position, self.role, facts, gaps, self.is_meant_false)

    def _refused_if_complex(self, entries: list[Entry]) -> list[Link]:
        """What holds of real numbers, such as that a square is not negative, must not be proved of complex ones."""
        links, used = self.derivation.links, _families(self.claim.symbols)
        for said in (entry.assertion for entry in entries if entry.assertion.form == "gap"):
            if _COMPLEX.search(said.body) and _family(said.subject) in used:
                refusal = Clause("refusal", text=f"{said.subject} is complex, and complex numbers are not read")
                own = links[self.position]
                return [replace(own, clauses=[*own.clauses, refusal]) if link is own else link for link in links]
        return links

    def _is_allowed(self, entry: Entry) -> bool:
        """No link of the step's own chain, and no mere announcement of the step, of its chain or of its theorem."""
        said = entry.assertion
        if entry.kind == "result" and (entry.chain is None or said.is_hedged) and said.body in self._shown:
            return False
        is_a_preview = entry.kind in ("result", "definition") and entry.owner not in self.local
        return entry.chain is not self.chain and not (is_a_preview and said.body in self.wanted)

    @cached_property
    def _shown(self) -> set[str]:
        chain = next(chain for chain in self.derivation.chains if self.position in chain)
        return {self.claim.body, *(said.body for said in self.derivation.drawn[chain[-1]]), *self.wanted}

    def _bearing(self, entries: list[Entry]) -> list[Entry]:
        """From outside the proof come only the facts on symbols that it uses, directly or through other such facts."""
        own = {entry for entry in entries if entry.owner in self.local or entry in self.cited}
        used = _families(self.claim.symbols.union(*(entry.assertion.symbols for entry in own if entry.kind != "sort")))
        used |= _families(frozenset(f"{name}[]" for name in self.derivation.averaged))
        stems = {name.split("_")[0].rstrip("[") for name in used}
        waiting = [entry for entry in entries if entry not in own and entry.kind != "sort"]
        while near := [entry for entry in waiting if not used.isdisjoint(_topics(entry))]:
            own.update(near)
            waiting = [entry for entry in waiting if entry not in own]
            used |= _families(frozenset[str]().union(*(entry.assertion.symbols for entry in near)))
        stems = stems.union(*(entry.assertion.letters for entry in own), *(entry.assertion.general for entry in own))
        return [
            entry for entry in entries if entry in own or (entry.kind == "sort" and entry.assertion.letters <= stems)
        ]


def _family(symbol: str) -> str:
    """One name for `x_t`, `x_1`, `x_{t,i}` and `x_S`."""
    return _TERM.sub("[", symbol)


def _families(symbols: frozenset[str]) -> set[str]:
    """An entry `p_i` brings in what is said of p."""
    return {name for symbol in symbols for name in (_family(symbol), _family(symbol).rstrip("["))}


def _topics(entry: Entry) -> set[str]:
    said = entry.assertion
    if said.subject and (entry.kind == "definition" or said.form in ("property", "gap") or said.is_range):
        return {_family(said.subject), *(() if entry.kind == "definition" else [_family(said.subject).rstrip("[")])}
    return _families(said.symbols - INDICES)
