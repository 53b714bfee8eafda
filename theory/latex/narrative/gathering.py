"""Taking in a passage sentence by sentence: what each formula adds to the facts, and what each step may assume."""

import re
from dataclasses import dataclass, field, replace

from ..syntax.nodes import Row, latex
from ..syntax.symbols import DEFINITION
from .assertions import Assertion, gap, sort
from .cases import Case, Cases
from .citing import Result
from .derivations import Derivation, conditions_of
from .descriptions import descriptions
from .drafts import Draft
from .memory import ANY_HEADING, DERIVATION, PARAGRAPH, Entry, Kind, Memory, let_for
from .moods import CONDITIONS, Mention, Parse
from .notation import COUNTERS, POINTS, index_rows, symbol
from .scenes import BlockKind, Role
from .stock_phrases import stock_assertions

_INTRODUCES = re.compile(r"let|fix|consider|given|for (all|any|every|each|arbitrary)|pick|take|there .*")
_OF_AN_ALGORITHM = re.compile(r"iterat|generat|sequence|produc|output|comput|return|defined|as (in|above|before)")
_LASTS = re.compile(
    r"throughout|from now on|henceforth|in (the (rest|sequel|remainder)|what follows)|we (\w+ )?assume", re.I
)
_UNSURE = ("goal", "doubt", "deny")


def _counts(said: Assertion) -> bool:
    """Whether it says where a counter starts, which holds wherever that counter is used."""
    return said.is_range and said.subject in COUNTERS and bool(re.match(r"\$([01]\\le|\w\\ge ?[01]\$)", said.body))


@dataclass(eq=False)
class Stage:
    """A statement, a proof, or the running text under one heading."""

    kind: BlockKind
    owner: object
    cases: Cases
    level: int = ANY_HEADING  # The reach of what it assumes,
    widest: int = ANY_HEADING  # and of what it defines.
    conclusions: list[Entry] = field(default_factory=list)
    goals: list[Assertion] = field(default_factory=list)
    supposed: list[Entry] = field(default_factory=list)  # The conditions of all its cases, open or not.
    is_only_likely: bool = False


@dataclass
class Records:
    """What one walk through the manuscript collects."""

    derivations: dict[object, Derivation]
    memory: Memory = field(default_factory=Memory)
    drafts: list[Draft] = field(default_factory=list)
    labelled: dict[str, Result] = field(default_factory=dict)
    domains: dict[str, Row] = field(default_factory=dict)  # Of the functions, the latest last.
    turn: int = 0


@dataclass
class _Frame:
    """The conditions of one formula."""

    conditions: list[Assertion] = field(default_factory=list)
    ranges: list[Assertion] = field(default_factory=list)
    names: set[str] = field(default_factory=set)

    def round(self, said: Assertion) -> Assertion:
        free = [own for own in self.ranges if own.symbols.isdisjoint(self.names) and own.symbols & said.symbols]
        return said.given([*self.conditions, *free]).for_all(self.names, [o for o in self.ranges if o not in free])


class SentenceReader:
    def __init__(self, parse: Parse, stage: Stage, records: Records) -> None:
        self.parse, self.stage, self.records, self.memory = parse, stage, records, records.memory
        self.made: dict[Mention, list[Entry]] = {}
        self.drafts: dict[Mention, list[Draft]] = {}
        self._said: dict[Mention, list[Assertion]] = {}
        self._case: Case | None = None

    def read(self) -> None:
        self.records.turn += 1
        if len(negated := self.stage.cases.negated) == 1 and negated[0].assertion.form == "relation":
            said = negated[0].assertion
            self._suppose([replace(said, body=f"(not ({said.item}))", row=(), subject="")], negated[0].location, "flow")
        elif negated:
            self._suppose([gap("otherwise")], negated[0].location, "flow")
        for mention in self._in_order():
            for condition in mention.before:
                self._open(condition)
            self._take(mention)
        for condition in self.parse.leading:
            self._open(condition)

    def _in_order(self) -> list[Mention]:
        """What a "where" or a "since" after a display says is needed before it."""
        ordered: list[Mention] = []
        at: int | None = None
        for mention in (own for own in self.parse.mentions if own.mood not in CONDITIONS or own.formula.display):
            if at is not None and self.parse.is_about(mention, ordered[at]):
                ordered.insert(at, mention)
                at += 1
            else:
                at = len(ordered) if mention.formula.display else None if mention.states else at
                ordered.append(mention)
        return ordered

    def _assertions(self, mention: Mention) -> list[Assertion]:
        if mention in self._said:
            return self._said[mention]
        formula, sentence = mention.formula, self.parse.sentence
        found = list(mention.content.assertions)
        if formula.display:
            found = [own for stated in self.records.derivations[id(formula.display)].stated for own in stated]
        for own in found:
            if own.form == "sort" and "function" in own.body.split():
                self.records.domains.pop(own.subject, None)
                self.records.domains[own.subject] = own.row
        for description in descriptions(sentence, mention.at) if formula.content.subjects else ():
            for subject in formula.content.subjects:
                names, ranges = [own.subject for own in formula.content.ranges], formula.content.ranges
                said = stock_assertions(subject, description, self.records.domains)
                found += [own.for_all(names, ranges) for own in said]
        if not formula.text and not formula.display:
            found = [gap(sentence.quoted(mention.at).split(",")[0])]
        if mention.cue in ("or", "not"):
            found = [own.as_gap() for own in found]
        self._said[mention] = found
        return found

    def _names(self, mention: Mention) -> set[str]:
        """Those that a quantifier binds. After a bare "for", a letter that has a value here is not one."""
        content = mention.content
        names = {symbol(row[0]) for row in content.subjects if len(row) == 1 and row[0].is_name}
        names |= {own.subject for own in content.assertions if own.is_range}
        names -= {own.subject for own in content.assertions if own.head}
        names = {name for name in names if "[" not in name and name.replace("_", "").isalnum()}
        if (mention.is_joined and content.states and not content.is_range) or not (
            content.assertions or mention.mood == "all"
        ):
            return set()
        said = self._assertions(mention)
        names -= {
            own.subject
            for own in said
            if own.form == "property" or re.match(r"(\w+ )?(function|set|random) ", own.body)
        }
        names -= self.records.domains.keys()
        return names if mention.mood == "all" else names - self.memory.pinned(gap(""), names)

    def _frame(self, mention: Mention) -> _Frame:
        frame = _Frame()
        for condition in (*mention.before, *mention.after):
            said = self._assertions(condition)
            if condition.mood == "if":
                frame.conditions += said if condition in mention.after else []
            else:
                frame.ranges += [own for own in said if own.form != "gap" or condition.content.states]
                frame.names |= self._names(condition)
        return frame

    def _open(self, condition: Mention) -> None:
        """Brings into force a condition that governs all that follows it."""
        if condition in self.made:
            return
        said, location = self._assertions(condition), condition.formula.location
        if condition.mood == "if":
            self.made[condition] = self._suppose(said, location, "flow")
            return
        for name in self._names(condition):
            self._end_range(name, is_new=condition.mood == "all")
        self.made[condition] = [self._range(own, location) for own in said]

    def _end_range(self, name: str, is_new: bool) -> None:
        earlier = self.memory.about(name)
        if any(entry.is_passing and entry.turn != self.records.turn for entry in earlier) or (
            is_new and name not in COUNTERS and not any(entry.owner in self.memory.local for entry in earlier)
        ):
            lasting = [e for e in earlier if e.owner in self.memory.local and not e.is_passing and e.kind != "result"]
            self.memory.introduce(name, self.records.turn, sparing=lasting)

    def _range(self, said: Assertion, location: str) -> Entry:
        entry = replace(self._entry(said, "definition" if said.head else "assumption", location), is_passing=True)
        if self.stage.kind == "text" and said.form != "sort" and not _counts(said):
            entry = replace(entry, reach=PARAGRAPH)
        self.memory.define(entry) if said.head else self.memory.add(entry)
        return entry

    def _suppose(self, said: list[Assertion], location: str, span: str) -> list[Entry]:
        cases = self.stage.cases
        if self._case not in cases.open:
            for own in said:
                cases.end_rivals(own.symbols)
            is_marked = cases.open and cases.open[-1].span in ("marked", "absurd") and span != "flow"
            self._case = (
                cases.open[-1]
                if is_marked
                else cases.begin("flow" if span == "flow" else "supposed", len(self.records.drafts))
            )
        assert self._case
        entries = [self._entry(own, "assumption", location) for own in said]
        if self.stage.kind == "theorem":  # Outside a proof, "if" too speaks of every term of a sequence.
            entries = [replace(e, assertion=self.memory.for_all_indices(e.assertion, "assumption")[0]) for e in entries]
        self._case.entries += self.memory.suppose(entries)
        return entries

    def _entry(self, said: Assertion, kind: Kind, location: str, chain: object = None) -> Entry:
        stage, kind = self.stage, "sort" if said.form == "sort" else kind
        reach = (
            stage.widest if kind in ("sort", "definition") or (kind == "assumption" and said.is_range) else stage.level
        )
        if stage.kind == "text":
            is_lone = len(said.subject) == 1 and said.subject.islower() and kind == "definition" and not said.general
            reach = max(reach, stage.level) if is_lone or said.form == "gap" else reach
            is_chosen = is_lone and said.subject in POINTS and not re.search("[Dd]efine|[Dd]enote", self.parse.text)
            reach = DERIVATION if is_chosen else reach
            reach = stage.widest if kind == "assumption" and _LASTS.search(self.parse.text) else reach
            if kind == "result":
                is_identity = any(node.is_sign("=") for node in said.row)
                reach = PARAGRAPH if chain is None else ANY_HEADING if is_identity else DERIVATION
        is_standing = stage.kind == "assumption"
        return Entry(
            said, kind, location, stage.owner, self.records.turn, reach, stage.cases.conditions, "", chain, is_standing
        )

    def _kind(self, mention: Mention, said: Assertion, is_marked: bool = False) -> Kind | None:
        """Nothing for what is only wanted, doubted or denied. `is_marked`: its sign says that it defines."""
        mood, stage, head = mention.mood, self.stage.kind, said.head
        if is_marked and head and mood != "deny":
            return "definition"
        if mood in _UNSURE or (mood == "exists" and stage == "theorem" and said.form != "sort"):
            return "definition" if head and mention.cue == "with" else None
        if mood == "instance":
            return "definition" if head and not self.memory.mentions(said.subject) else None
        if mood in ("assume", "exists", *CONDITIONS):
            is_value = (
                head
                and not head.arguments
                and mood in ("assume", "exists")
                and stage != "definition"
                and not self._is_a_case(mention)
            )
            return "definition" if is_value else "assumption"
        if mood in ("define", "where"):
            is_own = any(
                e.kind == "definition" and e.owner is self.stage.owner for e in self.memory.about(said.subject)
            )
            is_recalled = (
                self.memory.mentions(said.subject) if mention.cue == "named" else is_own and mention.cue == "with"
            )
            is_known = stage == "proof" and head and is_recalled and said.subject not in COUNTERS
            if (
                mention.formula.display
                and mention.is_joined
                and not head
                and not said.is_range
                and stage != "definition"
            ):
                return "result"
            is_value = head and (head.parameters or not head.arguments)
            return "result" if is_known else "definition" if is_value else "assumption"
        if stage in ("assumption", "definition", "algorithm"):
            return "definition" if head and stage != "assumption" else "assumption"
        if stage == "theorem":
            return "result"
        if head and (head.parameters or not head.arguments):
            is_defined = any(entry.kind == "definition" for entry in self.memory.about(said.subject))
            is_new = not self.memory.mentions(said.subject) and not any(
                said.subject in g.symbols for g in self.stage.goals
            )
            if mood in ("plain", "recall") and (
                is_new or (stage != "proof" and mood == "plain") or (mood == "recall" and not is_defined)
            ):
                return "definition"
            if head.is_shifted and not is_defined and (stage != "proof" or mood == "plain"):
                return "definition"
        return "result"

    def _is_a_case(self, mention: Mention) -> bool:
        is_supposed = mention.mood == "assume" and not re.match(
            "such|s\\.t|satisf|so |subject|for which|with", mention.cue
        )
        is_late = self.stage.kind == "theorem" and bool(self.stage.conclusions)
        is_open = bool(self.stage.cases.open) and self.stage.cases.open[-1].span in ("marked", "absurd")
        return is_supposed and (self.stage.kind == "proof" or is_late or is_open)

    def _take(self, mention: Mention) -> None:
        frame = self._frame(mention)
        if mention.formula.display:
            self._display(mention, self.records.derivations[id(mention.formula.display)], frame)
            return
        said = self._assertions(mention)
        if _INTRODUCES.fullmatch(mention.cue) and mention.mood in ("define", "exists"):
            self._introduce(said)
        self.made[mention] = self._note(
            mention,
            [
                (
                    own,
                    self._kind(
                        mention,
                        own,
                        ":=" in mention.formula.text.replace("\\coloneqq", ":=").replace("\\triangleq", ":="),
                    ),
                )
                for own in said
            ],
            frame,
            mention.formula.location,
        )
        self._keep_ranges(mention, is_displayed=False)

    def _introduce(self, said: list[Assertion]) -> None:
        if any(own.head or own.form == "gap" for own in said) or _OF_AN_ALGORITHM.search(self.parse.text):
            return
        for own in said:
            is_old = any(
                entry.owner is self.stage.owner and not entry.is_passing for entry in self.memory.about(own.subject)
            )
            if own.form == "sort" and not (is_old and self.stage.kind != "proof") and "set" not in own.body.split():
                self.memory.introduce(next(iter(own.symbols)), self.records.turn)
            elif own.is_range and self.stage.kind == "theorem" and not is_old:
                self.memory.introduce(own.subject, self.records.turn)

    def _note(
        self,
        mention: Mention,
        stated: list[tuple[Assertion, Kind | None]],
        frame: _Frame,
        location: str,
        chain: object = None,
    ) -> list[Entry]:
        """Returns the entries as they may be cited."""
        stage, made = self.stage, list[Entry]()
        for said, kind in stated:
            whole = frame.round(said)
            if kind is None:
                stage.goals += [whole] if mention.mood == "goal" else []
                made += [self._entry(whole, "result", location, chain)] if mention.mood == "goal" else []
                continue
            if kind == "assumption" and (self._is_a_case(mention) or mention.mood == "if"):
                made += self._suppose([whole], location, "flow" if mention.mood == "if" else "supposed")
                continue
            if mention.mood == "exists" and frame.names:
                whole = said = whole if said.form == "sort" else whole.as_gap()
            is_likely = mention.is_only_likely and kind == "result"
            forms = [whole] if is_likely else self.memory.for_all_indices(whole, kind)
            entries = [self._entry(form, kind, location, chain) for form in forms]
            made += entries[:1] if stage.kind == "theorem" else entries
            if kind == "result" and stage.kind == "theorem" and said.form != "sort":
                stage.conclusions.append(entries[0])
                stage.is_only_likely |= is_likely
            elif is_likely:
                self.memory.add(self._entry(whole.as_gap(), kind, location, chain))
            elif kind == "definition":
                self.memory.define(replace(entries[0], let=let_for(said, forms[0])))
                self.memory.add(*entries[1:] if not self.memory.entries[-1].let else ())
                self._note_iterates(said, location)
            else:
                is_in_force = kind == "result" and frame.names and not mention.after and not frame.conditions
                self.memory.add(
                    *entries, *([self._entry(said, kind, location, chain)] if is_in_force and mention.before else ())
                )
                self._note_iterates(said, location)
        return made

    def _note_iterates(self, said: Assertion, location: str) -> None:
        """`x^{k+1} = ...` shows that the superscripts of x are indices."""
        node = said.head.node if said.head else None
        if node and node.sup in index_rows(node) and re.fullmatch(r"[a-z][-+]1", latex(node.sup)):
            declared = sort("sequence", node)
            item = replace(declared, body=f"{declared.body}^{latex(node.sup)[0]}", subject=f"{declared.subject}^")
            self.memory.add(self._entry(item, "sort", location))

    def _keep_ranges(self, mention: Mention, is_displayed: bool) -> None:
        """The range after a statement goes on holding for the steps that prove it, or that start from it."""
        for condition in mention.after:
            for own in self._assertions(condition):
                is_first = self.stage.kind == "theorem" and mention.mood in ("plain", "assert")
                is_counter = _counts(own) and mention.mood != "reason"
                is_kept = is_first or is_counter or (is_displayed and mention.mood != "reason")
                if mention.mood != "reason" and (
                    own.form == "sort" or (is_kept and condition.mood != "if" and not own.head)
                ):
                    self._range(own, condition.formula.location)

    def _display(self, mention: Mention, derivation: Derivation, frame: _Frame) -> None:
        location = mention.formula.location
        self.made[mention], self.drafts[mention] = [], []
        if not derivation.links:
            is_given = mention.mood in ("define", "where", "assume") or self.stage.kind in (
                "definition",
                "assumption",
                "algorithm",
            )
            self._draft(mention, derivation, 0, "definition" if is_given else "step", frame)
            self.memory.add(
                *(
                    self._entry(own, "assumption" if is_given else "result", location, derivation)
                    for own in derivation.unread
                )
            )
        for name in {name for own in mention.after if own.mood != "if" for name in self._names(own)}:
            self._end_range(name, is_new=False)
        entries: dict[int, list[Entry]] = {}
        for chain in derivation.chains:
            made = self._chain(mention, derivation, chain, frame)
            entries |= dict.fromkeys(chain, made)
            self.made[mention] += made
        for label in derivation.labels:
            meant = [entry for k in derivation.labelled.get(label, ()) for entry in entries[k]]
            meant = meant if derivation.links else [self._entry(own, "result", location) for own in derivation.unread]
            self.records.labelled[label] = Result(
                conclusions=list(dict.fromkeys(meant)),
                is_goal=mention.mood in _UNSURE,
                owner=self.stage.owner,
                turn=self.records.turn,
            )
        self._keep_ranges(mention, is_displayed=True)

    def _chain(self, mention: Mention, derivation: Derivation, chain: list[int], frame: _Frame) -> list[Entry]:
        links, owner = derivation.links, derivation.chain_of(chain[0])
        location = links[chain[0]].sign.token.place
        frame = _Frame(list(frame.conditions), list(frame.ranges), set(frame.names))
        passing: list[Assertion] = []
        for condition in dict.fromkeys(own for k in chain for own in conditions_of(links[k])):
            if condition.is_definition:
                where = replace(mention, mood="where", cue="where", after=[], before=[])
                self._note(where, [(own, self._kind(where, own)) for own in condition.assertions], _Frame(), location)
            elif not condition.names:
                frame.conditions += condition.assertions
            else:
                names = condition.names - (
                    set() if condition.is_explicit else self.memory.pinned(gap(""), condition.names)
                )
                for name in names:
                    self._end_range(name, is_new=condition.is_explicit)
                frame.names |= names
                frame.ranges += condition.assertions
                passing += condition.assertions
        is_a_proof = len(chain) > 1 and not all(own.is_range for k in chain for own in derivation.stated[k])
        is_worked = is_a_proof and mention.mood not in (*CONDITIONS, "assume", "exists", "doubt", "deny")
        worked = (
            replace(mention, mood="assert")
            if is_worked and self.stage.kind not in ("definition", "assumption")
            else mention
        )
        stated: list[tuple[int, Mention, Assertion, Kind | None]] = []
        for k in chain:
            is_marked = links[k].sign.text == DEFINITION and not links[k].is_by_definition
            is_opening = k == chain[0] and derivation.start is derivation or k == chain[0] != 0
            kinds: list[Kind | None] = []
            for said in derivation.stated[k]:
                own = mention if is_opening and said.head and mention.mood != "goal" else worked
                kind = self._kind(own, said, is_marked)
                kind = "result" if kind == "definition" and not (is_opening or is_marked) else kind
                kinds.append(kind)
                stated.append((k, own, said, kind))
            role: Role = (
                "definition"
                if "definition" in kinds or links[k].defined
                else "assumption"
                if "assumption" in kinds
                else "step"
            )
            if role == "step" and mention.mood == "recall" and not is_a_proof:
                role = "assumption"
            self._draft(worked, derivation, k, role, frame)
        made: list[Entry] = []
        for k, own, said, kind in stated:
            made += self._note(own, [(said, kind)], frame, links[k].sign.token.place, owner)
        for said in derivation.conclusion(chain):
            kind = self._kind(worked, said)
            made += self._note(
                worked,
                [(said, kind and ("result" if kind == "definition" else kind))],
                frame,
                links[chain[-1]].sign.token.place,
                owner,
            )
        for own in passing if mention.mood != "reason" else ():
            self._range(own, location)
        return made

    def _draft(self, mention: Mention, derivation: Derivation, position: int, role: Role, frame: _Frame) -> None:
        chain = derivation.chain_of(position) if derivation.links else None
        own = [
            self._entry(said, "assumption", o.formula.location) for o in mention.after for said in self._assertions(o)
        ]
        draft = Draft(derivation, position, role, self.memory.entries, self.memory.local, chain, own)
        draft.is_meant_false = mention.mood == "deny" or self.stage.cases.is_absurd
        if mention.mood in ("goal", "doubt", "exists") or mention.is_only_likely:
            draft.doubt(
                "it is only said with some probability"
                if mention.is_only_likely
                else f"it is not asserted here: '{mention.cue}'"
            )
        self.records.drafts.append(draft)
        self.drafts.setdefault(next(m for m in self.parse.mentions if m.formula is mention.formula), []).append(draft)
