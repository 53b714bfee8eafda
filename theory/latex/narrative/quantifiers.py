"""The conditions of a sentence: which letters they bind, and how they come into force."""

import re
from dataclasses import dataclass, field, replace

from ..reading.names import identity
from ..syntax.nodes import Row
from .assertions import Assertion, gap
from .cases import Case, Span
from .cues import Mention
from .descriptions import descriptions
from .generalising import generalised, is_a_formula, pinned
from .memory import PARAGRAPH, Entry, Kind
from .moods import Parse
from .notation import COUNTERS, has_shift, head_of, symbol
from .phrases import CALLED, OBJECTIVE
from .plain_formulas import Content, content_of
from .sentences import just_before, source
from .stages import Records, Stage, starts_a_count
from .stock_phrases import stock_assertions

_PROBLEM = re.compile(
    r"(\\label *\{[^{}]*\}|\W"
    r"|\\(text|mathrm|mathop|operatorname)\b)*\\?min(imi[sz]e)?\W*(\\limits )?_ *\{ *[^{}]{0,12}?"
    r"(\\in (?P<space>(\{[^{}]*\}|[^{}])*))?\}(\W|\\(q?quad|left|[bB]igl?)\b)*?(?P<name>\\?[A-Za-z]+) *(\\left *)?\("
)
_SET_UNDER = re.compile(r"\\underset *(\{(?:[^{}]|\{[^{}]*\})*\}) *\{[^{}]*\{?\\?min[a-z ]*\}+")
_LONGEST_PROBLEM = 80  # Tokens before its objective.
_BEFORE_A_SUBJECT = re.compile(
    r"\b(if|when(ever)?|and|that|event|^on|^under|condition\w+ on|case|assuming|once) (the \w+ )?$", re.IGNORECASE
)
_DESCRIBED = re.compile(r"-|(,? (and )?§)* (is|are)\b")
_NO_VARIABLE = re.compile(r"(\w+ )?(function|set|random) ")


def _is_a_subject(text: str, at: int) -> bool:
    """Whether a formula that states nothing is what a condition speaks of, and no mere part of a description."""
    return bool(_BEFORE_A_SUBJECT.search(just_before(text, at))) and not _DESCRIBED.match(text, at + 1)


@dataclass
class Frame:
    """The conditions of one formula."""

    conditions: list[Assertion] = field(default_factory=list)
    ranges: list[Assertion] = field(default_factory=list)
    names: set[str] = field(default_factory=set)  # The letters that the ranges bind.
    standing: list[Assertion] = field(default_factory=list)  # Those of the ranges that stay in force.

    def copied(self) -> "Frame":
        return Frame([*self.conditions], [*self.ranges], {*self.names}, [*self.standing])

    def round(self, said: Assertion, names: set[str]) -> Assertion:
        """`said` under the conditions, for all values of `names`."""
        bound = [own for own in self.ranges if not own.symbols.isdisjoint(names)]
        free = [own for own in self.ranges if own not in bound and own not in self.standing]
        return said.given([*self.conditions, *free]).for_all(names, bound)


class Conditions:
    def __init__(self, parse: Parse, stage: Stage, records: Records) -> None:
        self.parse, self.stage, self.records, self.memory = parse, stage, records, records.memory
        self._said: dict[Mention, list[Assertion]] = {}
        self.predicated: set[str] = set()  # The items that a verb says of a formula, as against an adjective.
        self._opened: set[Mention] = set()
        self._cases: dict[Mention, bool] = {}
        self._supposed: set[Mention] = set()
        self._case: Case | None = None

    def entry(self, said: Assertion, kind: Kind, location: str, chain: object = None) -> Entry:
        stage, kind = self.stage, "sort" if said.form == "sort" else kind
        is_reused = said.subject in self.records.survey.reused and stage.level > stage.widest
        if stage.kind in ("text", "algorithm") and kind in ("definition", "sort"):
            self.records.meanings.setdefault(said.subject, set()).add(said.body)
        return Entry(
            said,
            kind,
            location,
            stage.owner,
            self.records.turn,
            stage.reach(said, kind, self.parse.text, is_displayed=chain is not None),
            under=stage.cases.conditions,
            chain=chain,
            is_standing=stage.kind == "assumption",
            is_binding=stage.kind in ("proof", "theorem"),
            is_an_example=kind == "definition" and stage.gives_an_example(said),
            is_fading=is_reused and stage.kind in ("text", "algorithm"),
        )

    def said(self, mention: Mention) -> list[Assertion]:
        """By the formula, and by the words that describe it."""
        if mention not in self._said:
            found = self._formula(mention)
            is_silent = not mention.content.assertions and all(own.form == "sort" for own in found)
            if (
                is_silent
                and mention.mood == "if"
                and (mention.cue == "or" or _is_a_subject(self.parse.text, mention.at))
            ):
                found = [*found, gap(self.parse.sentence.quoted(mention.start).split(",")[0])]
            self._said[mention] = [own.as_gap() for own in found] if mention.cue in ("or", "not") else found
        return self._said[mention]

    def _formula(self, mention: Mention) -> list[Assertion]:
        sentence, content, domains = self.parse.sentence, mention.content, self.records.domains
        if display := mention.formula.display:
            derivation = self.records.survey.derivations[id(display)]
            return [own for stated in derivation.stated for own in stated] or derivation.unread
        if not mention.formula.text:
            return [gap(sentence.quoted(mention.at).split(",")[0])]
        found, names = list(content.assertions), [own.subject for own in content.ranges]
        for own in found:
            if own.form == "sort" and "function" in own.body.split():
                domains.pop(own.subject, None)
                domains[own.subject] = own.row
        for subject in content.subjects:
            self.note_call(subject)
        for description in descriptions(sentence, mention.at) if content.subjects else ():
            for subject in content.subjects:
                said = [own.for_all(names, content.ranges) for own in stock_assertions(subject, description, domains)]
                self.predicated.update(own.item for own in said if description.is_predicate)
                found += said
        return found

    def note_call(self, row: Row) -> None:
        """`\\ell(w, z)` shows which arguments a property of the bare letter is about."""
        if (head := head_of(row)) and head.parameters:
            self.records.domains[identity(head.node) + CALLED] = row

    def note_problem(self, mention: Mention) -> None:
        """`\\min_{x \\in C} f(x)`, by itself, says where "a minimiser" of f is sought."""
        display = mention.formula.display
        text = source(display.tokens[:_LONGEST_PROBLEM]) if display else mention.formula.text
        match = _PROBLEM.match(_SET_UNDER.sub(r"\\min _\1", text)) if "min" in text else None
        spaces, function = (
            (content_of(match["space"] or "\\mathbb{R}"), content_of(match["name"])) if match else (Content(),) * 2
        )
        if spaces.subjects and function.subjects and function.subjects[0][0].is_name:
            self.records.domains[identity(function.subjects[0][0])] = spaces.subjects[0]
            self.records.domains[OBJECTIVE] = function.subjects[0]

    def subjects(self, condition: Mention) -> set[str]:
        """The letters that a range is about, other than functions and sets."""
        content, said = condition.content, self.said(condition)
        if condition.mood == "if" or (condition.is_joined and content.states and not content.is_range):
            return set()
        is_limit = re.search(r"\b(up to|until|through|than|before)\b", self.parse.text[condition.start : condition.at])
        if is_limit or (condition.mood == "for" and not said):
            return set()
        names = {symbol(row[0]) for row in content.subjects if len(row) == 1 and row[0].is_name}
        names |= {own.subject for own in content.assertions if own.is_range}
        names -= {own.subject for own in said if own.head or own.form == "property" or _NO_VARIABLE.match(own.body)}
        return {name for name in names - self.records.domains.keys() if name.replace("_", "").isalnum()}

    def frame(self, mention: Mention) -> Frame:
        frame = Frame()
        for condition in (*mention.before, *mention.after):
            said, is_before = self.said(condition), condition in mention.before
            if condition.mood == "if" or self._is_a_case(condition):
                frame.conditions += [] if is_before else said
                continue
            ranges = [own for own in said if own.form != "gap" or condition.content.states]
            frame.ranges += ranges
            frame.standing += ranges if is_before else []
            frame.names |= self.bound(self.subjects(condition), is_explicit=condition.mood == "all")
        return frame

    def bound(self, names: set[str], is_explicit: bool) -> set[str]:
        """After a bare "for", a letter that has a value here is not bound."""
        return names if is_explicit else names - pinned(self.memory, names)

    def _is_a_case(self, condition: Mention) -> bool:
        """As "for $t = 0$" is, and "for $x > b$" in a proof about a given x."""
        if condition not in self._cases:
            said = self.said(condition)
            is_value = any(own.head and own.letters <= {own.subject} for own in said)
            self._cases[condition] = is_value or (condition.mood == "for" and any(map(self.narrows, said)))
        return self._cases[condition]

    def narrows(self, bounds: Assertion) -> bool:
        """Whether it is a range within that of a letter which the proof is about."""
        if self.stage.kind != "proof" or not bounds.is_range or bounds.subject in COUNTERS:
            return False
        own = [entry for entry in self.memory.about(bounds.subject) if entry.owner in self.memory.local]
        is_given = any(entry.kind == "assumption" and not entry.is_passing for entry in own)
        return is_given and all(entry.assertion.item != bounds.item for entry in own)

    def open(self, condition: Mention) -> None:
        """Brings into force a condition that governs all that follows it."""
        if condition in self._opened:
            return
        self._opened.add(condition)
        said, location = self.said(condition), condition.formula.location
        if condition.mood == "if" or self._is_a_case(condition):
            is_stated = self.stage.kind == "theorem"
            forms = (self.forms(condition, own, "assumption") if is_stated else [own] for own in said)
            self.suppose([form for own in forms for form in own], location, "flow")
            self._supposed.add(condition)
            return
        self.rebind(self.subjects(condition), is_explicit=condition.mood == "all")
        for own in said:
            self.keep_range(own, location)

    def end_others(self, mention: Mention) -> None:
        """In "if A then B, while if C then D", A is over before D."""
        if mention.before and self._supposed and self._supposed.isdisjoint(mention.before):
            self.stage.cases.close_from(self._case)
            self._supposed.clear()

    def forms(self, mention: Mention, said: Assertion, kind: Kind) -> list[Assertion]:
        """A hypothesis on `x_t` may be on one term only, as it is if the conclusion is on `x_{t+1}`."""
        stage = self.stage
        if kind == "result" and stage.is_inductive and stage.kind == "proof":
            return [said]  # It may rest on the induction hypothesis, stated or not.
        if kind != "assumption":
            is_quoted = stage.kind != "theorem" and (mention.mood in ("reason", "recall") or is_a_formula(said))
            is_apart = stage.kind == "proof" and not said.indices
            fixed = frozenset[str]().union(*(goal.symbols for goal in stage.goals)) if is_apart else said.symbols
            return generalised(self.memory, said, kind, frozenset() if is_quoted else fixed)
        if stage.kind == "proof":
            is_notation = mention.mood in ("define", "where") and any(node.is_sign("=") for node in said.row)
            fixed = frozenset[str]() if is_notation else said.symbols
            return [said] if mention.mood in ("assume", "exists") else generalised(self.memory, said, kind, fixed)
        goals = stage.goals if stage.kind == "theorem" else []
        shared = (goal for goal in goals if any("[" in name for name in goal.symbols & said.symbols))
        if not has_shift(said.row) and any(goal.indices & said.indices and has_shift(goal.row) for goal in shared):
            return [said]
        is_supposed = mention.mood in ("assume", "if")
        fixed = frozenset[str]().union(*(goal.symbols for goal in goals)) if is_supposed else said.symbols
        general, *others = generalised(self.memory, said, kind, fixed)
        if general != said and any(goal.indices & said.indices & {*general.general} for goal in goals):
            return [general.hedged(), said]  # The conclusion's index may be the only one that is meant.
        return [general, *others]

    def rebind(self, names: set[str], is_explicit: bool) -> None:
        """A quantifier ends the range that an earlier one gave its letter."""
        for name in sorted(names):
            self.stage.cases.end_rivals(frozenset({name}), only_values=True)
            self.memory.end_range(name, self.records.turn)
            is_own = any(entry.owner in self.memory.local for entry in self.memory.about(name))
            if is_explicit and name not in COUNTERS and not is_own:
                self.memory.introduce(name, self.records.turn)

    def keep_range(self, said: Assertion, location: str) -> None:
        if said.indices and not said.head and self.stage.kind != "proof":  # As in "for any sequence $g_t \in [0, 1]$".
            said = generalised(self.memory, said, "assumption", said.symbols)[0]
        entry = replace(self.entry(said, "definition" if said.head else "assumption", location), is_passing=True)
        if self.stage.kind == "theorem" and not self.stage.conclusions:
            entry = replace(entry, is_passing=False)  # Before the first conclusion, it is a hypothesis like any other.
        if self.stage.kind in ("text", "algorithm") and said.form != "sort" and not starts_a_count(said):
            entry = replace(entry, reach=PARAGRAPH)
        if said.head:
            self.memory.define(entry)
        else:
            self.memory.add(entry)

    def suppose(self, said: list[Assertion], location: str, span: Span) -> list[Entry]:
        cases = self.stage.cases
        if self._case not in cases.open or (self._case and self._case.span == "flow" != span):
            for own in said:
                cases.end_rivals(own.symbols)
            is_marked = span != "flow" and cases.open and cases.open[-1].span in ("marked", "absurd")
            self._case = cases.open[-1] if is_marked else cases.begin(span, len(self.records.drafts))
        assert self._case
        entries = self.memory.suppose(
            [replace(self.entry(own, "assumption", location), is_binding=True) for own in said]
        )
        self._case.entries += entries
        self.stage.supposed += entries if self.stage.kind == "theorem" else []
        return entries
