"""How long a supposition stays in force: to the end of a sentence, an item, a case or an argument by contradiction."""

import re
from dataclasses import dataclass, field
from typing import Literal

from .discourse import CASE
from .memory import PARAGRAPH, Entry, Memory
from .sentences import END_OF_LIST, ITEM, LIST, Sentence

# flow: while the sentences go on drawing consequences.  marked: from a heading such as "Case 1" to the next.
Span = Literal["flow", "item", "marked", "supposed", "absurd"]

_GOES_ON = re.compile(
    r"(hence|thus|then|therefore|consequently|so|this|it follows|in (this|that) case|as a (result|consequence)|which"
    r"|in particular|rearranging|plugging|substituting|indeed)\b(?!.*\b(both|either|all|any) cases?)",
    re.IGNORECASE,
)
_RIVAL = re.compile(
    r"otherwise|conversely|(for|to prove) the (converse|other|reverse)|on the other hand,? (if|suppose|assume|when)"
    r"|else\b|if (instead|not|on the other)"
    r"|((now|next|finally|second),? (we )?(suppose|assume|consider(?= §))"
    r"|(suppose|assume) (now|next|instead))(?!.*induct)",
    re.IGNORECASE,
)
_WIDENS = re.compile(
    r"(in|for) (the )?(general|opposite|contrary)\b|(\w+,? ){0,3}(remove|drop|lift) th\w+ (assumption|restriction)",
    re.I,
)
_THE_OTHER = re.compile(r"\b(treat|handle|turn to|deal with) the (other|remaining) (case|possibility)")
_ALL_CASES = re.compile(
    r"\b(both|either|all|any|each|two|three|these) (of the )?cases\b|in (either|any|each) case", re.I
)
_PART = re.compile(
    r"(part |proof of )?\(? ?([ivx]+|[a-h]|\d|§|implies|if|only if) ?\)|part \w\b|necessity|sufficiency", re.I
)
_ABSURD = re.compile(
    r"(for|by|towards?|to (get|reach|derive|obtain)|seeking)( the (sake|purpose) of| way of)?( a)? contradiction"
    r"|to the contrary|(suppose|assume) (not\b|otherwise|the (contrary|opposite))|ad absurdum"
    r"|(suppose|assume) (that )?th(e \w+|is) (is false|fails|does not hold|is not)",
    re.IGNORECASE,
)
_LONGEST_UNANNOUNCED = 6  # Steps from a supposition to a contradiction that the text did not say it was after.
_SETTLED = re.compile(
    r"(we are|we're) done|nothing to (prove|show)|(is|are|holds?) (trivial|obvious|immediate|clear)(ly)?( true)?$"
)
_CONTRADICTS = re.compile(
    r"contradict|is (absurd|impossible)|cannot (be|happen)$|contrary to (our|the)|violating", re.IGNORECASE
)


@dataclass(eq=False)
class Case:
    span: Span
    depth: int  # Of lists.
    first_scene: int
    entries: list[Entry] = field(default_factory=list)
    is_loose: bool = False  # It is only spoken of in passing, and ends with its paragraph.


class Cases:
    def __init__(self, memory: Memory) -> None:
        self.memory, self.depth = memory, 0
        self.open: list[Case] = []
        self.is_at_an_item = self.has_parts = False
        self.before_parts: list[Case] = []  # Those that were open at "(i)", and so last through "(ii)".
        self.negated: list[Entry] = []  # The conditions that this sentence's "otherwise" denies.

    @property
    def conditions(self) -> tuple[Entry, ...]:
        return tuple(entry for case in self.open for entry in case.entries)

    @property
    def is_absurd(self) -> bool:
        return any(case.span == "absurd" for case in self.open)

    def begin(self, span: Span, first_scene: int) -> Case:
        self.open.append(Case("item" if span == "flow" and self.is_at_an_item else span, self.depth, first_scene))
        return self.open[-1]

    def close_from(self, case: Case | None) -> list[Entry]:
        """Those that were opened within it end too."""
        closed: list[Entry] = []
        while case in self.open:
            last = self.open.pop()
            closed = [entry for entry in last.entries if entry.location] or closed
            self.memory.close(last.entries, is_false=last.span == "absurd", keeps_definitions=last.span == "flow")
        return closed

    def close_all(self) -> None:
        self.close_from(self.open[0] if self.open else None)

    def _first(self, *spans: Span, depth: int = 0) -> Case | None:
        return next((case for case in self.open if case.span in spans and case.depth >= depth), None)

    def _last(self, *spans: Span) -> Case | None:
        return next((case for case in reversed(self.open) if case.span in spans), None)

    def before(self, sentence: Sentence, first_scene: int) -> None:
        text, closed = sentence.text, list[Entry]()
        self.is_at_an_item = sentence.opening.rstrip("\n").endswith(ITEM)
        for mark in sentence.opening:
            if mark == LIST:
                for case in (case for case in self.open if case.span == "flow"):
                    case.span = "item"  # The opening of a list governs its items.
                self.depth += 1
            elif mark in (ITEM, END_OF_LIST):
                closed = self.close_from(self._first("flow", "item", "marked", "supposed", depth=self.depth)) or closed
                self.depth = max(self.depth - (mark == END_OF_LIST), 0)
        if END_OF_LIST in sentence.opening and not self.depth:
            self.close_from(self._first("item"))
        if "\n" in sentence.opening:
            self.memory.keep(lambda entry: entry.reach < PARAGRAPH)
            self.close_from(next((case for case in self.open if case.is_loose and len(case.entries) == 1), None))
        if not _GOES_ON.match(text):
            closed = self.close_from(self._first("flow")) or closed
        if _ALL_CASES.search(text) and "consider" not in text.lower():
            self.close_from(self._first("marked") or self._last("supposed"))
        if _WIDENS.match(text) or _THE_OTHER.search(text):
            self.close_from(self._last("supposed", "marked"))
        elif CASE.match(text):
            is_inner = bool(re.match("(in )?sub", text, re.IGNORECASE))
            self.close_from(self._first("marked", depth=self.depth) if not is_inner else self._inner_case())
            self.begin("marked", first_scene).entries.append(self.memory.marker())
            self.open[-1].is_loose = text.lower().startswith("in the") and "induct" not in text
        elif _RIVAL.match(text) and not closed:
            closed = self.close_from(self._last("supposed", "marked") if "consider" in text else self._last("supposed"))
        if _PART.match(text):
            self.close_from(
                next((case for case in self.open if case not in self.before_parts), None) if self.has_parts else None
            )
            self.before_parts, self.has_parts = [*self.open], True
        is_other = text.lower().startswith(("otherwise", "if not", "else"))
        self.negated = (closed or [self.memory.marker()]) if is_other else []
        if _ABSURD.search(text):
            self.begin("absurd", first_scene).entries.append(self.memory.marker())

    def _inner_case(self) -> Case | None:
        marked = [case for case in self.open if case.span == "marked"]
        return marked[1] if marked[1:] else None

    def end_rivals(self, symbols: frozenset[str], only_values: bool = False) -> None:
        """A second supposition on just the same letters is the other case."""
        for case in self.open:
            rivals = [entry.assertion for entry in case.entries if symbols and entry.assertion.symbols == symbols]
            is_value = any(own.head and own.letters <= {own.subject} for own in rivals)
            if is_value or (rivals and case.span == "supposed" and not only_values):
                self.close_from(case)
                return

    def after(self, sentence: Sentence, first_scene: int) -> int | None:
        """If it reaches a contradiction: the first scene that was on the way there."""
        if _SETTLED.search(sentence.text) and self.open and self.open[-1].span in ("flow", "supposed"):
            self.close_from(self.open[-1])
        if len(_CONTRADICTS.findall(sentence.text)) <= len(_CONTRADICTS.findall("".join(_announced(sentence.text)))):
            return None
        is_recent = self.open and first_scene - self.open[-1].first_scene <= _LONGEST_UNANNOUNCED
        case = self._last("absurd") or (self.open[-1] if is_recent else None)
        if case:
            case.span = "absurd"
            self.close_from(case)
        return case.first_scene if case else first_scene


def _announced(text: str) -> list[str]:
    return [match[0] for match in _ABSURD.finditer(text)]
