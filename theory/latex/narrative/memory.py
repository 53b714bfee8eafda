"""What is in force at a point of the text, and what ends it."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from ..syntax.nodes import letters, sides
from .assertions import Assertion, merged_sort
from .notation import COUNTERS
from .notation import symbol as symbol_of
from .scenes import Fact, Gap

Kind = Literal["sort", "assumption", "definition", "result"]

# How far an entry of the running text reaches: a heading of this level, or a higher one, ends it.
CHAPTER, SECTION, ANY_HEADING, DERIVATION, PARAGRAPH = 1, 2, 4, 5, 6
MAX_ENTRIES = 400


@dataclass(frozen=True, eq=False)
class Entry:
    assertion: Assertion
    kind: Kind
    location: str
    owner: object  # The statement, proof or stretch of running text that it stands in.
    turn: int = 0  # Counts the sentences. Entries of one turn do not end one another.
    reach: int = ANY_HEADING
    under: "tuple[Entry, ...]" = ()  # The open cases when it was said.
    let: str = ""
    chain: object = None  # The run of relations that it comes from.
    is_standing: bool = False  # It is from an assumption environment, which a new "let" does not end.
    is_passing: bool = False  # The range of a quantifier, which lasts only until the next on its letter.
    is_binding: bool = False  # It is from a statement, a proof or a case, and so may tie a letter to one value.
    is_fading: bool = False  # Its symbol has other meanings elsewhere, so it lasts for one more section at most.
    is_an_example: bool = False  # It defines a function whose letter the text may go on to use for any function.
    is_partial: bool = False  # It is a condition of only some of a theorem's conclusions.
    hidden: "tuple[Entry, ...]" = ()  # What a case on a counter sets aside while it is open.
    _views: dict[tuple[bool, bool], Fact | Gap] = field(default_factory=dict, init=False)

    def seen(self, is_cited: bool, is_local: bool) -> Fact | Gap:
        if (view := self._views.get((is_cited, is_local))) is None:
            said = self.assertion
            if said.form == "gap":
                view = Gap(said.body, self.location, said.letters, is_cited)
            else:
                letters = said.letters
                view = Fact(
                    self.let or said.item, self.location, self.kind, letters, is_cited, is_local, said.is_hedged
                )
            self._views[is_cited, is_local] = view
        return view


class Memory:
    def __init__(self) -> None:
        self.entries: list[Entry] = []  # The oldest first. The list is replaced, never changed, so it can be kept.
        self.local: tuple[object, ...] = ()  # The owners whose entries are the proof's own.

    def keep(self, is_kept: Callable[[Entry], bool]) -> None:
        self.entries = [entry for entry in self.entries if is_kept(entry)]

    def add(self, *entries: Entry) -> None:
        for entry in entries:
            if entry.kind == "assumption":
                self._end_sort(entry)
                self._end_ranges(entry)
            said, rest = entry.assertion, self.entries
            if entry.kind == "sort":
                old = next((e for e in rest if e.kind == "sort" and e.assertion.subject == said.subject), None)
                if old:
                    is_near = old.owner in self.local or old.is_standing
                    merged = merged_sort(old.assertion, said, is_near)
                    reach = min(old.reach, entry.reach) if merged.body == old.assertion.body else entry.reach
                    entry = replace(entry, assertion=merged, reach=reach)
                rest = [other for other in rest if other is not old]
            elif (same := next((e for e in rest if e.assertion.item == said.item), None)) is not None:
                is_older = same.owner is entry.owner or (same.reach < entry.reach and entry.owner not in self.local)
                if (is_older or said.is_hedged) and (said.is_hedged or not same.assertion.is_hedged):
                    continue
                if same.let:  # It keeps its place, before those that use it.
                    self.entries = [replace(same, owner=entry.owner) if other is same else other for other in rest]
                    continue
                rest = [other for other in rest if other is not same]
            self.entries = [*rest, entry]
        if len(self.entries) > MAX_ENTRIES:
            passing = [entry for entry in self.entries if entry.kind == "result"] or self.entries
            self.keep(lambda entry: entry is not passing[0])

    def end_section(self) -> None:
        self.entries = [
            replace(e, reach=max(e.reach, SECTION), is_fading=False) if e.is_fading else e for e in self.entries
        ]

    def doubt_examples(self, symbol: str | None = None) -> None:
        self.entries = [
            replace(entry, assertion=entry.assertion.hedged(), let="")
            if entry.is_an_example and not entry.assertion.is_hedged and symbol in (None, entry.assertion.subject)
            else entry
            for entry in self.entries
        ]

    def _end_sort(self, entry: Entry) -> None:
        """`-1 \\le g_t \\le 1` says that g_t is a number, whatever another part of the text made it."""
        name = entry.assertion.subject.removesuffix("[]")
        ordered = [
            side[0]
            for side in sides(entry.assertion.row)
            if len(side) == 1 and symbol_of(side[0]) == entry.assertion.subject
        ]
        is_number = ordered and any(node.is_sign("<", ">", "\\le", "\\ge") for node in entry.assertion.row)
        if is_number and letters(ordered[0].sub).isdisjoint("ijk"):
            tensors = (old for old in self.entries if old.kind == "sort" and old.assertion.subject == name)
            stale = {
                old for old in tensors if old.owner not in self.local and re.search("vector|matrix", old.assertion.body)
            }
            self.keep(lambda old: old not in stale)

    def _end_ranges(self, entry: Entry) -> None:
        """An interval or a set that a statement gives a letter replaces what other parts of the text gave it."""
        said = entry.assertion
        is_whole = len(sides(said.row)) > 2 or any(node.is_sign("\\in") for node in said.row)
        if is_whole and entry.is_binding and said.subject and said.subject not in COUNTERS:
            name = said.subject.split("[")[0] + "[" if "[" in said.subject else said.subject
            distant = (
                old for old in self.entries if old.kind == "assumption" and not (old.is_binding or old.is_standing)
            )
            stale = {
                old
                for old in distant
                if old.assertion.form == "relation" and re.sub(r"(\[\])+", "[", old.assertion.subject) == name
            }
            self.keep(lambda old: old not in stale or old.owner in self.local)

    def suppose(self, entries: list[Entry]) -> list[Entry]:
        """Returns the conditions of the case. One such as `t = 0` sets the usual range of t aside."""
        conditions: list[Entry] = []
        for entry in entries:
            said = entry.assertion
            if entry.kind == "sort":
                self.add(entry)
                continue
            is_value = said.head is not None and said.subject in COUNTERS
            hidden = tuple(old for old in self.about(said.subject) if is_value and old.assertion.is_range)
            conditions.append(replace(entry, hidden=hidden))
            self.entries = [*(old for old in self.entries if old not in hidden), conditions[-1]]
        return conditions

    def marker(self) -> Entry:
        """A condition that is not stated, under which all that follows is said."""
        return Entry(Assertion("a case that is named in words", "gap"), "assumption", "", None)

    def about(self, symbol: str) -> list[Entry]:
        return [entry for entry in self.entries if entry.assertion.subject == symbol and entry.kind != "sort"]

    def mentions(self, symbol: str) -> bool:
        return any(symbol in entry.assertion.symbols for entry in self.entries if entry.assertion.form == "relation")

    def introduce(self, symbol: str, turn: int) -> None:
        """The letter now stands for something new, of which nothing that was said holds."""

        def is_kept(entry: Entry) -> bool:
            said = entry.assertion
            if entry.turn == turn or entry.is_standing or symbol not in said.symbols:
                return True
            is_own = said.subject == symbol or (entry.kind == "sort" and entry.owner not in self.local)
            return not is_own and entry.kind != "result"

        self._end(symbol, turn, lambda entry: entry.kind == "definition")
        self.keep(is_kept)

    def end_range(self, symbol: str, turn: int) -> None:
        self._end(symbol, turn, lambda entry: entry.is_passing and entry.kind != "sort")

    def end_choice(self, symbol: str, turn: int, owner: object) -> None:
        self._end(symbol, turn, lambda entry: entry.kind == "assumption" and entry.owner is owner)

    def _end(self, symbol: str, turn: int, is_meant: Callable[[Entry], bool]) -> None:
        """With what was said of the symbol before this turn goes whatever has been drawn from it since."""

        def is_kept(entry: Entry) -> bool:
            said = entry.assertion
            if entry.turn == turn or entry.kind == "sort" or symbol not in said.symbols:
                return True
            if said.subject == symbol and (is_meant(entry) or (entry.owner is owner and said.form == "property")):
                return False
            return entry.kind != "result" and (entry.is_standing or not entry.is_binding or entry.owner is not owner)

        for k, old in enumerate(self.entries):
            if old.assertion.subject == symbol and old.turn != turn and is_meant(old):
                owner = old.owner
                self.entries = self.entries[:k] + [entry for entry in self.entries[k:] if is_kept(entry)]
                return

    def define(self, entry: Entry, instances: Iterable[Entry] = ()) -> None:
        """A first value only makes a special case of what is known, and a second value ends the first."""
        said, symbol = entry.assertion, entry.assertion.subject
        if any(old.assertion.item == said.item for old in self.about(symbol)):
            self.add(entry)
            return
        self._end(symbol, entry.turn, lambda old: old.kind == "definition")
        is_start = symbol in COUNTERS and said.letters <= {symbol}
        is_fresh = "[" not in symbol and entry.owner in self.local

        def is_outdated(old: Entry) -> bool:
            is_distant = is_fresh and old.owner not in self.local and not old.is_standing
            return old.assertion.is_range and old.assertion.subject == symbol and (is_start or is_distant)

        self.keep(lambda old: old.turn == entry.turn or not is_outdated(old))
        # A `let` is read before those that follow it, so none of the earlier may use it.
        is_used = any(old.let and symbol in old.assertion.symbols for old in self.entries)
        stem = symbol.split("[")[0]
        has_start = any(old.assertion.subject in (f"{stem}_0", f"{stem}_1") for old in self.entries)
        is_split = any(old.kind == "definition" for old in self.about(symbol))
        if entry.let and not (is_used or has_start or is_split):
            self.add(entry)
        else:
            self.add(replace(entry, let=""), *instances)

    def close(self, conditions: list[Entry], is_false: bool, keeps_definitions: bool) -> None:
        """What was said in a case still holds if the case does."""
        closed, kept = {*conditions}, list[Entry]()
        for condition in conditions:
            self.entries = [*condition.hidden, *self.entries]
        for entry in self.entries:
            own = [condition for condition in entry.under if condition in closed]
            if entry in closed or (own and is_false and entry.kind != "sort"):
                continue
            if own and entry.kind != "sort":
                is_stated = any(condition.location for condition in own)
                said = entry.assertion.given(c.assertion for c in own if c.location or not is_stated)
                if entry.kind != "result" and keeps_definitions and all(c.assertion.form != "relation" for c in own):
                    said = entry.assertion
                elif said.form == "gap" or entry.kind != "result":
                    continue
                entry = replace(entry, assertion=said, under=tuple(c for c in entry.under if c not in closed))
            kept.append(entry)
        self.entries = kept
