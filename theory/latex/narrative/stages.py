"""The state of a walk through a manuscript, and how far what is said at a point of it reaches."""

import re
from dataclasses import dataclass, field

from ..syntax.nodes import Row
from .assertions import Assertion
from .cases import Cases
from .citing import Result
from .derivations import Derivation
from .drafts import Draft
from .memory import ANY_HEADING, DERIVATION, PARAGRAPH, SECTION, Entry, Kind, Memory
from .moods import Parse
from .notation import COUNTERS, POINTS
from .outline import Passage
from .scenes import BlockKind

_LASTS = re.compile(
    r"throughout|from now on|henceforth|in (the (rest|sequel|remainder)|what follows|this (paper|work|chapter))"
    r"|(always|will|shall) assume",
    re.IGNORECASE,
)
_IN_PASSING = re.compile(
    r"^(for|as an) (example|instance)|\bexperiments\b|(previous|prior|earlier|existing) (works?|analys|results)"
    r"|† (\w+ )?(assume|require)",
    re.IGNORECASE,
)
_SIGN = re.compile(r"\$([^=<>]+(>|\\ge) ?[012]|0(<|\\le)[^<]+(<|\\le) ?1)\$")
_START = re.compile(r"\$([01]\\le|\w\\ge ?[01]\$)")


@dataclass
class Survey:
    """What is known of the whole text, partly from a first walk."""

    parts: dict[Passage, list[Parse | Passage]]
    derivations: dict[int, Derivation]  # By the identity of the display.
    labelled: dict[str, Result] = field(default_factory=dict)
    reused: set[str] = field(default_factory=set)  # The symbols that the running text gives several meanings.
    optional: set[Passage] = field(default_factory=set)  # The assumptions that some theorem asks for by name.
    cites: dict[object, set[str]] = field(default_factory=dict)

    def rests_on(self, theorem: object, others: tuple[object, ...]) -> bool:
        reached, pending = set[object](), [theorem]
        while pending:
            cited = (own for label in self.cites.get(pending.pop(), ()) if (own := self.labelled.get(label)))
            new = {(own.statement or own).passage for own in cited} - reached
            reached, pending = reached | new, [*pending, *new]
        return not reached.isdisjoint(others)


@dataclass
class Records:
    """What one walk collects."""

    survey: Survey
    memory: Memory = field(default_factory=Memory)
    drafts: list[Draft] = field(default_factory=list)
    labelled: dict[str, Result] = field(default_factory=dict)
    results: dict[Passage, Result] = field(default_factory=dict)
    theorems: list[Result] = field(default_factory=list)
    proving: list[Result] = field(default_factory=list)  # The outermost first.
    asked: set[Passage] = field(default_factory=set)
    domains: dict[str, Row] = field(default_factory=dict)  # Of the functions, the latest last.
    meanings: dict[str, set[str]] = field(default_factory=dict)
    laws: dict[str, list[Entry]] = field(default_factory=dict)  # Of the letters that a definition averages over.
    carried: list[Entry] = field(default_factory=list)  # What the last sentence cited, if it had no display.
    cites: dict[object, set[str]] = field(default_factory=dict)  # The labels that each one's proof cites.
    turn: int = 0
    section_start: int = 0  # The turn at which the appendix began, or else the section.

    def result(self, label: str) -> Result | None:
        return self.labelled.get(label) or self.survey.labelled.get(label)

    @property
    def proved(self) -> tuple[object, ...]:
        return tuple(result.passage for result in self.proving)


@dataclass(eq=False)
class Stage:
    """A statement, a proof, or the running text under one heading."""

    kind: BlockKind
    owner: Passage
    cases: Cases
    level: int = ANY_HEADING  # The reach of what it assumes,
    widest: int = ANY_HEADING  # and of what it defines.
    goals: list[Assertion] = field(default_factory=list)  # What is yet to be proved.
    is_inductive: bool = False
    is_setting: bool = False  # It is under a heading such as "Preliminaries".
    # Of a theorem:
    conclusions: list[Entry] = field(default_factory=list)
    concluding: set[object] = field(default_factory=set)  # The formulas that those come from.
    labels: list[str] = field(default_factory=list)  # Of its displays.
    supposed: list[Entry] = field(default_factory=list)  # The conditions of all its cases, open or not.
    is_only_likely: bool = False

    def gives_an_example(self, said: Assertion) -> bool:
        """An average of terms f_i is the objective, wherever it is defined."""
        is_generic = said.head and said.head.parameters and said.subject in ("f", "g", "h")
        return (
            bool(is_generic) and self.kind == "text" and not self.is_setting and f"{said.subject}[]" not in said.symbols
        )

    def reach(self, said: Assertion, kind: Kind, words: str, is_displayed: bool) -> int:
        """Letters are reused, so only notation and what is said to last outlive their section."""
        if self.kind == "proof" or self.kind == "assumption":
            return self.widest
        if kind == "result":
            is_identity = any(node.is_sign("=") for node in said.row)
            return PARAGRAPH if not is_displayed else ANY_HEADING if is_identity else DERIVATION
        if kind != "sort" and self.kind == "text" and _IN_PASSING.search(words):
            return DERIVATION
        if kind == "assumption" and _LASTS.search(words):
            return self.widest
        if kind == "assumption" and re.search(r"[Ww]e (\w+ )?assume", words):
            return min(self.level, SECTION)
        if kind == "sort":
            is_plain = said.body.startswith("real") or said.body.split()[0].split("(")[0] == "vector"
            return self.level if is_plain and said.subject not in POINTS else self.widest
        if kind == "definition":
            if said.subject in POINTS and not re.search("[Dd]efine|[Dd]enote", words):
                return DERIVATION
            is_value = said.letters <= {said.subject} or (len(said.subject) == 1 and said.subject.islower())
            return self.level if is_value and not said.general else self.widest
        is_sign = said.is_range and said.subject not in POINTS and _SIGN.fullmatch(said.body)
        if is_sign or starts_a_count(said):
            return self.widest
        is_passing = not said.symbols.isdisjoint(POINTS) or re.search(
            r"[Tt]here (exists?|is|are)|[Tt]ake|[Pp]ick", words
        )
        return DERIVATION if is_passing and self.kind == "text" else self.level


def starts_a_count(said: Assertion) -> bool:
    """Whether it says where a counter starts, which holds wherever that counter is used."""
    return said.is_range and said.subject in COUNTERS and bool(_START.match(said.body))
