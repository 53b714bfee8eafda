"""What is in force at a point of the text, and what ends it."""

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from ..syntax.nodes import Node, latex, sides
from .assertions import Assertion, as_let, merged_sort, relation
from .notation import COUNTERS, index_rows, outside_scripts
from .plain_formulas import row_of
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
    hidden: "tuple[Entry, ...]" = ()  # What a case on a counter sets aside while it is open.
    _views: dict[tuple[bool, bool], Fact | Gap] = field(default_factory=dict, init=False)

    def seen(self, is_cited: bool, is_local: bool) -> Fact | Gap:
        if (view := self._views.get((is_cited, is_local))) is None:
            said = self.assertion
            if said.form == "gap":
                view = Gap(said.body, self.location, said.letters, is_cited)
            else:
                letters = said.letters
                view = Fact(self.let or said.item, self.location, self.kind, letters, is_cited, is_local)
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
            said, rest = entry.assertion, self.entries
            if entry.kind == "sort":
                old = next((e for e in rest if e.kind == "sort" and e.assertion.subject == said.subject), None)
                entry = replace(entry, assertion=merged_sort(old.assertion, said)) if old else entry
                entry = replace(entry, reach=min(old.reach, entry.reach)) if old else entry
                rest = [other for other in rest if other is not old]
            elif (same := next((e for e in rest if e.assertion.item == said.item), None)) is not None:
                if same.owner is entry.owner or (same.reach < entry.reach and entry.owner not in self.local):
                    continue
                if same.let:  # It keeps its place, before those that use it.
                    self.entries = [replace(same, owner=entry.owner) if other is same else other for other in rest]
                    continue
                rest = [other for other in rest if other is not same]
            self.entries = [*rest, entry]
        if len(self.entries) > MAX_ENTRIES:
            passing = [entry for entry in self.entries if entry.kind == "result"] or self.entries
            self.keep(lambda entry: entry is not passing[0])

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

    def introduce(self, symbol: str, turn: int, sparing: Container[Entry] = ()) -> None:
        """The letter now stands for something new, of which nothing that was said holds."""

        def is_kept(entry: Entry) -> bool:
            said = entry.assertion
            if entry.turn == turn or entry.is_standing or symbol not in said.symbols or entry in sparing:
                return True
            is_own = said.subject == symbol or (entry.kind == "sort" and entry.owner not in self.local)
            return not is_own and entry.kind != "result" and not (entry.kind == "assumption" and said.form == "gap")

        self._end_definition(symbol, turn)
        self.keep(is_kept)

    def _end_definition(self, symbol: str, turn: int) -> None:
        """With it goes whatever was said of the symbol since."""
        olds = (k for k, e in enumerate(self.entries) if e.kind == "definition" and e.assertion.subject == symbol)
        first = next((k for k in olds if self.entries[k].turn != turn), len(self.entries))
        self.entries = self.entries[:first] + [
            entry
            for entry in self.entries[first:]
            if entry.turn == turn
            or symbol not in entry.assertion.symbols
            or entry.kind == "sort"
            or entry.is_standing
            and entry.kind != "definition"
            or (entry.kind != "result" and entry.assertion.subject != symbol and entry.owner not in self.local)
        ]

    def define(self, entry: Entry) -> None:
        """A first value only makes a special case of what is known, and a second value ends the first."""
        said, symbol = entry.assertion, entry.assertion.subject
        if any(old.assertion.item == said.item for old in self.about(symbol)):
            self.add(entry)
            return
        self._end_definition(symbol, entry.turn)
        is_number = said.form == "relation" and said.letters <= {symbol}
        self.keep(
            lambda old: (
                old.assertion.subject != symbol
                or old.turn == entry.turn
                or old.kind == "result"
                or not (is_number and old.assertion.is_range and symbol in COUNTERS)
                and (old.owner in self.local or old.is_standing or old.assertion.form != "relation" or "[" in symbol)
            )
        )
        # A `let` is read before those that follow it, so none of the earlier may use it.
        is_used = any(old.let and symbol in old.assertion.symbols for old in self.entries)
        stem = symbol.split("[")[0]
        has_start = any(old.assertion.subject in (f"{stem}_0", f"{stem}_1") for old in self.entries)
        is_split = any(old.kind == "definition" for old in self.about(symbol))
        self.add(replace(entry, let="") if is_used or has_start or is_split else entry)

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

    def pinned(self, said: Assertion, names: Iterable[str]) -> set[str]:
        """Those of the letters that have a particular value here, or of which something is supposed."""
        found: set[str] = set()
        names = {*names}
        for entry in self.entries if names else ():
            other = entry.assertion
            if entry.kind in ("sort", "result") or other.symbols.isdisjoint(names) or other.item == said.item:
                continue
            if other.is_range and other.subject in names:
                continue
            is_local = entry.owner in self.local and not (other.is_range and entry.is_passing)
            if (is_local and not other.is_range) or (entry.kind == "definition" and other.subject in said.symbols):
                found |= other.symbols & names
        return found

    def for_all_indices(self, said: Assertion, kind: Kind) -> list[Assertion]:
        """What is said of `x_t` for no particular t is said for each t in its range."""
        head = said.head if kind != "assumption" else None
        names = {name for name in said.indices if name.islower() and name not in "nm"}
        if head and kind == "definition":
            own = {node.stem for row in index_rows(head.node) for node in row if node.is_name}
            names = {name for name in own if name in COUNTERS or name in _on_the_right(said)}
            names |= {node.stem for node in head.parameters}
        if not names or said.form in ("sort", "gap"):
            return [said]
        parameters = {node.stem for node in head.parameters} if head and kind == "definition" else set[str]()
        names = (names - self.pinned(said, names - parameters)) & said.symbols
        known = [e.assertion for e in self.entries if e.assertion.is_range and e.kind != "result"]
        ranges = [own for own in known if own.subject in names - parameters and not own.general]
        if kind == "definition":
            ranges = [lower for own in ranges if (lower := _lower_bound(own))]
        ranged = {own.subject for own in (*ranges, *said.conditions)}
        # Outside a subscript, an index with no stated range may make the formula undefined.
        unsafe = {node.stem for node in outside_scripts(said.row) if node.is_name} & names - ranged - parameters
        ranges += [relation(row_of(f"{name} \\ge 1")) for name in sorted(unsafe) if len(name) == 1]
        general = said.for_all(names, ranges)
        return [general, said] if names and (unsafe or kind == "result") else [general]


def let_for(said: Assertion, general: Assertion) -> str:
    """A definition that holds for all its indices and arguments can be written out wherever it is used."""
    head = said.head
    if not head or any(not _lower_bound(own) or own.subject not in COUNTERS for own in general.conditions):
        return ""
    own = [*head.parameters, *(node for row in index_rows(head.node) for node in row if node.is_name)]
    is_general = all(node.stem in general.general for node in own)
    return as_let(said) if is_general else ""


def _on_the_right(said: Assertion) -> set[str]:
    return {stem for stem in said.letters if stem in latex(sides(said.row)[-1])}


def _lower_bound(bounds: Assertion) -> Assertion | None:
    """A recursion may be taken to go on for ever."""
    parts, signs = sides(bounds.row), [node for node in bounds.row if node.is_relation]
    if len(signs) == 2 and signs[0].is_sign("\\le", "<"):
        return relation((*parts[1], Node("sign", "\\ge" if signs[0].text == "\\le" else ">"), *parts[0]))
    is_lower = signs and signs[0].is_sign("\\ge", ">") == (latex(parts[0]) == bounds.subject)
    return bounds if len(signs) == 1 and is_lower and not signs[0].is_sign("\\in") else None
