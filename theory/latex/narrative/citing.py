"""What a label stands for where it is cited."""

from dataclasses import dataclass, field, replace

from ..syntax.nodes import Row, walk
from .assertions import Assertion
from .memory import Entry, Memory
from .notation import INDICES, POINTS, is_plain
from .outline import Passage


@dataclass(eq=False)
class Result:
    """A theorem, an assumption or an algorithm, or a labelled display."""

    passage: Passage | None = None
    hypotheses: list[Entry] = field(default_factory=list)
    conclusions: list[Entry] = field(default_factory=list)
    context: list[Entry] = field(default_factory=list)  # All that was in force at its end.
    domains: dict[str, Row] = field(default_factory=dict)
    ranges: list[Assertion] = field(default_factory=list)  # Those under which the text just before it was said.
    owner: object = None  # Of a display.
    turn: int = 0
    is_only_likely: bool = False
    statement: "Result | None" = None  # Of which a display is a part.
    is_goal: bool = False
    supposed: list[Entry] = field(default_factory=list)  # For a display in a proof, by the proof and its theorem.

    @property
    def kind(self) -> str:
        return self.passage.kind if self.passage else "display"

    def cited(self, memory: Memory) -> list[Entry]:
        """Its hypotheses imply its conclusion, for all values of its own letters."""
        whole = self.statement or self
        if whole.kind != "theorem":
            return self.conclusions if self.statement or not self.passage else self.hypotheses
        if self.statement and all(entry.kind != "result" for entry in self.conclusions):
            return self.conclusions
        found: list[Entry] = []
        for conclusion in self.conclusions:
            own = set[str]() if whole.is_only_likely else _own_letters(conclusion.assertion, whole)
            own -= {entry.assertion.subject for entry in whole.hypotheses if _is_of_a_narrow_sort(entry, memory)}
            known = {entry.assertion.item for entry in memory.entries if own.isdisjoint(entry.assertion.symbols)}
            introduced = {entry.assertion.subject for entry in whole.hypotheses}
            premises = [*dict.fromkeys(bounds for bounds in whole.ranges if bounds.subject in own - introduced)]
            is_hedged = False  # By a hypothesis that was not read, and is not in force here.
            for entry in _bearing(whole.hypotheses, conclusion.assertion):
                said = entry.assertion
                if said.item in known:
                    continue
                if said.form in ("gap", "sort"):
                    is_new = said.form == "gap" or not any(e.assertion.subject == said.subject for e in memory.entries)
                    found += [entry] if is_new else []
                    is_hedged |= said.form == "gap" or (is_new and _is_a_narrow_guess(said))
                elif entry.kind == "definition" and own.isdisjoint(said.symbols) and not memory.about(said.subject):
                    found.append(replace(entry, let=""))
                else:
                    premises.append(said)
            general = conclusion.assertion.given(premises).for_all(own).hedged(is_hedged)
            found.append(replace(conclusion, assertion=general))
        return list(dict.fromkeys(found))


def _is_of_a_narrow_sort(entry: Entry, memory: Memory) -> bool:
    """A quantifier gives its letter the sort that it has where the theorem is cited, and never makes it random."""
    said = entry.assertion
    here = (other.assertion for other in memory.entries if other.kind == "sort")
    is_changed = said.body.startswith("integer") and any(own.subject == said.subject and own != said for own in here)
    return said.form == "sort" and (is_changed or said.body.startswith(("random", "event", "set")))


def _is_a_narrow_guess(said: Assertion) -> bool:
    """That a letter which is new here is whole, because the theorem's is."""
    return said.body.startswith("integer") and said.subject not in INDICES | {*"NdMH"}


def _bearing(hypotheses: list[Entry], conclusion: Assertion) -> list[Entry]:
    """Without the definitions that the conclusion does not come to use, and the ranges of its bound letters."""
    used = conclusion.symbols.union(*(e.assertion.symbols - {e.assertion.subject} for e in hypotheses))
    return [e for e in hypotheses if e.assertion.subject in used or not (e.kind == "definition" or e.is_passing)]


def _own_letters(conclusion: Assertion, theorem: Result) -> set[str]:
    """Those that its context ties to nothing. Beside sequences and functions, only points are free."""
    stated = [conclusion, *(entry.assertion for entry in theorem.hypotheses)]
    names = {node.stem for own in stated for node in walk(own.row) if node.kind == "letter" and is_plain(node)}
    names |= {name for own in stated for name in own.symbols if name.isalpha() and len(name) == 1}
    names &= frozenset[str]().union(*(own.symbols for own in stated)) - {"e", "pi", "Gamma", "I"}
    functions = {
        node.stem
        for own in stated
        for node, following in zip(walk(own.row), [*walk(own.row)][1:], strict=False)
        if node.is_name and following.is_bracket("(") and node.stem in _CALLED
    }
    functions |= {own.subject for own in stated if own.form == "property" or "function" in own.body.split()}
    tied = {
        name
        for entry in theorem.context
        if entry.kind != "sort" and (entry.assertion.form == "gap" or entry not in theorem.hypotheses)
        if entry.assertion.subject in conclusion.symbols and not entry.assertion.is_range
        for name in entry.assertion.symbols
    }
    is_pure = not functions and all(name in names or name in ("e_", "pi_", "Gamma") for name in conclusion.symbols)
    return (names if is_pure else names & POINTS) - functions - tied


_CALLED = frozenset({*"fghFGHLRW", "ell", "phi", "psi", "Phi", "Psi", "varphi"})
