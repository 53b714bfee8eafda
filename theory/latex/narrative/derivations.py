"""A display as chains of relations, with what each link states and what the text says of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from string import ascii_lowercase

from ...errors import InputError
from ..reading.links import Link, contents
from ..syntax.cleaning import cleaned
from ..syntax.displays import Display
from ..syntax.nodes import Row, has_relation, latex
from ..syntax.symbols import BACKWARD, DEFINITION, FORWARD, IMPLICATIONS
from ..syntax.tokens import Stream, Token, spelling
from .assertions import Assertion, gap, relation
from .notation import letters_in
from .plain_formulas import content, content_of, overall_sign
from .sentences import ASSIGNS, REFERS, source

_LEADS = ("let", "define", "where", "with", "and", "then")
_AVERAGED = re.compile(r"\bE[} ]*(?:\\limits *)?_[{ ]*(?:\\(?:bm|boldsymbol|mathbf)[{ ]*)?\\?([A-Za-z]+)")
_LABELLED = ("\\overset", "\\stackrel", "\\underset")
_REMARKS = re.compile(r"\\(text[a-z]*|mbox|tag|(short)?intertext)")
_QUALIFIES = re.compile(
    r"'[^']*\b(for|if|when(ever)?|w\.?h?\.?p|probability|on|provided|unless|otherwise|or|not|large|small|some|s\.t"
    r"|subject"
    r"|such|up to|as|in (law|distribution|expectation))\b|^[^']*([<>]|\\(le|ge|in)\b)(?!.*(comma|bracket))"
)
_RESTRICTS = re.compile(
    r"\b(even|odd|eventually|infinitely|i\.o|w\.?h\.?p|to (be )?(show|prove)\w*|want\w*|goal"
    r"|claim(?= *\)|$)|false|wrong)\b"
)
_PROGRAMME = re.compile(r"(min|max|sup|inf|find).*\{[^{}]*\b(s\. ?t\b|subject\W+to|subj\.)", re.IGNORECASE)
_LONGEST_CONTINUATION = 50


@dataclass(eq=False)
class Derivation:
    display: Display
    earlier: "Derivation | None"  # The display before, which it may continue.
    links: list[Link] = field(default_factory=list)
    labelled: dict[str, list[int]] = field(default_factory=dict)
    problem: str = ""
    chains: list[list[int]] = field(default_factory=list)
    start: object = None  # Tells its first chain from others, and is shared with a chain that it continues.
    continued: list[Link] = field(default_factory=list)  # The links of that chain.

    def __post_init__(self) -> None:
        tokens = [token._replace(text=DEFINITION) if token.text in ASSIGNS else token for token in self.display.tokens]
        self.start = self
        try:
            if self.display.closing is None:
                raise InputError("this display is never closed")
            last = self.earlier.links[-1:] if self.earlier else []
            is_asserted = any(link.sign.text not in IMPLICATIONS for link in last)
            found = contents(tokens, self._last_link, guessing=True, after_assertion=is_asserted)
        except InputError as error:
            self.problem = error.cause
            return
        self.links, self.labelled = found.links, found.labels
        for k, link in enumerate(self.links):
            if k and link.lhs is self.links[k - 1].rhs:
                self.chains[-1].append(k)
            else:
                self.chains.append([k])

    def _last_link(self) -> Link | None:
        if not self.earlier or not self.earlier.links:
            return None
        earlier, self.start = self.earlier, self.earlier.chain_of(len(self.earlier.links) - 1)
        before = earlier.continued if len(earlier.chains) == 1 else []
        self.continued = [*before, *(earlier.links[k] for k in earlier.chains[-1])][-_LONGEST_CONTINUATION:]
        return earlier.links[-1]

    def chain_of(self, position: int) -> object:
        chain = next(chain for chain in self.chains if position in chain)
        return self.start if chain is self.chains[0] else self.links[chain[0]]

    def premise_of(self, position: int) -> object:
        """The chain that an arrow draws this link's from, if any."""
        first = next(chain[0] for chain in self.chains if position in chain)
        if not self.links[first].is_consequence:
            return None
        earlier, last = (self, first - 1) if first or not self.earlier else (self.earlier, len(self.earlier.links) - 1)
        return earlier.chain_of(last) if last >= 0 else None

    @cached_property
    def labels(self) -> list[str]:
        return re.findall(r"\\label *\{([^{}]*)\}", source(self.display.tokens))

    @cached_property
    def averaged(self) -> list[str]:
        """The letters under its expectations."""
        return [*dict.fromkeys(_AVERAGED.findall(source(self.display.tokens)))]

    @cached_property
    def is_programme(self) -> bool:
        """Whether it is an optimisation problem, whose relations are constraints."""
        return bool(_PROGRAMME.search(source(self.display.tokens)))

    @cached_property
    def has_loose_quantifiers(self) -> bool:
        """Whether a quantifier became part of a relation, or several bind one letter."""
        bound = re.findall(r"\\forall *(\\?[A-Za-z]+)", source(self.display.tokens))
        is_within = any(node.is_sign("\\forall") for link in self.links for node in link.lhs)
        return is_within or len({*bound}) < len(bound)

    @cached_property
    def is_hedged(self) -> bool:
        """Whether a mark or a remark may restrict it. A bare `(x > 0)` may be a reason or a condition."""
        return self.has_loose_quantifiers or any(
            note.mark in ("?", "!")
            or _RESTRICTS.search(note.words)
            or (any(clause.kind == "reason" for clause in link.clauses) and not note.words.strip())
            for link, note in zip(self.links, self.notes, strict=True)
        )

    @cached_property
    def unread(self) -> list[Assertion]:
        """A display with no links may give a sort, and one that cannot be split may hide a hypothesis."""
        text = " ".join(spelling(self.display.tokens).split())
        if not self.links and not self.problem:
            return list(
                content_of(re.sub(r"\\label *\{.*?\}|(\\[,;]|[ .,~])*$", "", source(self.display.tokens))).assertions
            )
        names = letters_in(source(self.display.tokens))
        return [Assertion(f"${text}$", "gap", names, names)] if self.problem else []

    @cached_property
    def braced(self) -> list[Assertion]:
        """What `\\underbrace{...}_{T_1}` says of T_1. A small letter there may only count the terms."""
        if not any(token.text.endswith("brace") for token in self.display.tokens) or self.problem:
            return []
        try:
            pairs = [(source(own.content), source(own.spanned)) for own in cleaned(self.display.tokens)[1]]
        except InputError:
            return []
        named = (
            f"{name} = {value}"
            for name, value in pairs
            if value and "dots" not in value and name not in ascii_lowercase
        )
        return [
            said
            for text in named
            for said in content_of(text).assertions[:1]
            if said.head and said.head.node.kind == "letter"
        ]

    @cached_property
    def stated(self) -> list[list[Assertion]]:
        """For each link, without its conditions."""
        return [_stated(link) for link in self.links]

    @cached_property
    def drawn(self) -> list[list[Assertion]]:
        """For each link but the first of its chain: from the start of the chain to its right side."""
        found: list[list[Assertion]] = []
        for chain in self.chains:
            links = [*(self.continued if chain is self.chains[0] else [])]
            for k in chain:
                links.append(self.links[k])
                found.append(_from_end_to_end(links) if links[1:] else [])
        return found

    @cached_property
    def notes(self) -> list["Note"]:
        """One for each link."""
        notes = [Note() for _ in self.links]
        lines = [link.sign.token.line for link in self.links]
        stream = Stream(self.display.tokens)
        for token in stream if notes else ():
            is_ahead = token.text in _LABELLED or token.text.endswith("intertext")
            if is_ahead or REFERS.fullmatch(token.text) or _REMARKS.fullmatch(token.text):
                stream.take("*")
                try:
                    inside = stream.argument()
                except InputError:
                    break
                for k in _links_near(token, self.links, lines, is_ahead):
                    notes[k].add(token, inside)
        return notes


@dataclass
class Note:
    """What stands beside a link."""

    references: list[str] = field(default_factory=list)
    words: str = ""
    mark: str = ""  # Over its sign, as the a of `\overset{(a)}{\le}`.

    def add(self, command: Token, inside: list[Token]) -> None:
        text = source([command, command._replace(text="{"), *inside, command._replace(text="}")])
        for labels in re.findall(rf"(?:{REFERS.pattern})[ *]*\{{([^{{}}]*)\}}", text):
            self.references += [label.strip() for label in labels.split(",")]
        if command.text in _LABELLED:
            self.mark = bare_mark(source(inside))
        words = re.sub(rf"({REFERS.pattern}|\\hyperref)[ *]*(\{{[^{{}}]*\}}|\[.*?\])|\$.*?\$", " ", text)
        self.words += " " + re.sub(r"\\(?!cite)[A-Za-z]+|[{}~]", " ", words)


def bare_mark(text: str) -> str:
    return re.sub(r"\\(text|math)[a-z]*|[(){}$ ]", "", text).replace("\\star", "*").replace("\\ast", "*")


def _links_near(token: Token, links: list[Link], lines: list[int], is_ahead: bool) -> list[int]:
    """A label comes before its sign, and a remark after the links of its line."""
    if is_ahead:
        return [k for k, link in enumerate(links) if link.sign.token.start >= token.start][:1]
    line = max((own for own in lines if own <= token.line), default=lines[0])
    return [k for k, own in enumerate(lines) if own == line]


def _is_plain(link: Link) -> bool:
    """Whether nothing beside it qualifies it in a way that is not read."""
    doubts = (clause.text for clause in link.clauses if clause.kind == "doubt")
    return not any(map(_QUALIFIES.search, doubts)) and not any(
        own.kind in ("chance", "refusal") for own in link.clauses
    )


def _stated(link: Link) -> list[Assertion]:
    row = (*_without_lead(link.lhs), link.sign, *link.rhs)
    if not link.lhs or not link.rhs:
        return []
    if link.sign.text in FORWARD | BACKWARD:
        found = _implication(*((link.lhs, link.rhs) if link.sign.text in FORWARD else (link.rhs, link.lhs)))
    elif link.sign.text in IMPLICATIONS:
        found = _implication(link.lhs, link.rhs) + _implication(link.rhs, link.lhs)
    elif link.defined:
        found = [relation((*link.defined[0], link.sign, *link.defined[1]))]
    else:
        found = list(content(row).assertions)
    return found if _is_plain(link) else [own if own.form == "sort" else own.as_gap() for own in found]


def _from_end_to_end(links: list[Link]) -> list[Assertion]:
    signs, start = [link.sign for link in links], _without_lead(links[0].lhs)
    if not start or not all(map(_is_plain, links)):
        return []
    if all(sign.text in FORWARD for sign in signs):
        return _implication(start, links[-1].rhs)
    sign = overall_sign(signs)
    return [own for own in content((*start, sign, *links[-1].rhs)).assertions if own.letters] if sign else []


def _without_lead(side: Row) -> Row:
    is_led = len(side) > 1 and side[0].kind == "word" and side[0].text.lower() in _LEADS
    return side[1:] if is_led else side


def _implication(premise: Row, consequence: Row) -> list[Assertion]:
    conditions = content(premise).assertions if has_relation(premise) else [gap(latex(premise), premise)]
    return [own.given(conditions) for own in content(consequence).assertions]


@dataclass(frozen=True)
class Condition:
    assertions: tuple[Assertion, ...]
    names: frozenset[str]  # Those that it quantifies.
    is_explicit: bool  # It says "for all".
    is_definition: bool


def conditions_of(link: Link) -> Iterator[Condition]:
    words = ""
    for clause in link.clauses:
        said = " ".join(node.text for node in clause.source if node.kind == "text").lower()
        words = said if said.strip(" ,") not in ("", "and") else words
        if clause.kind in ("condition", "range", "definition"):
            found = content(clause.row)
            names = frozenset(latex(row).lstrip("\\") for row in found.subjects if len(row) == 1)
            names |= {own.subject for own in found.assertions if own.is_range}
            is_case = bool(re.search(r"\b(if|when(ever)?|provided|where|assuming)\b", words))
            is_definition = not re.search(r"\b(if|when|for)", words) and any(own.head for own in found.assertions)
            is_explicit = bool(re.search("all|any|every|each", words)) or "\\dots" in latex(clause.row)
            yield Condition(found.assertions, frozenset() if is_case else names, is_explicit, is_definition)
