"""Taking in one sentence: what each formula adds to the facts, and what each step may assume."""

import re
from dataclasses import replace

from ..syntax.symbols import DEFINITION
from .assertions import Assertion, gap
from .citing import Result
from .cues import CONDITIONS, Mention
from .derivations import Derivation, conditions_of
from .drafts import Draft
from .induction import induction_hypothesis
from .memory import Entry, Kind
from .moods import Parse
from .quantifiers import Frame
from .remembering import Remembering
from .roles import UNSURE, kind_of
from .scenes import Role
from .stages import Records, Stage

_INTRODUCES = re.compile(r"let|fix|consider|given|pick|take|there .*")
_DEFINING_SIGN = re.compile(r":=|\\(coloneqq?|triangleq|doteq|defeq|eqdef)\b|\{[^=]{0,12}(def|triangle)\W*\{?=")


def _runs_over_lines(derivation: Derivation, chain: list[int]) -> bool:
    """As a calculation does. What is supposed is a range or a sandwich, which has two links or stands on one line."""
    links = [derivation.links[k] for k in chain]
    has_lines = sum(token.text == "\\\\" for token in derivation.display.tokens) >= len(chain) - 1
    return has_lines and len(derivation.chains) == 1 and (len(chain) > 2 or links[0].sign.text == "=")


class SentenceReader(Remembering):
    def __init__(self, parse: Parse, stage: Stage, records: Records) -> None:
        super().__init__(parse, stage, records)
        self.made: dict[Mention, list[Entry]] = {}  # As they may be cited.
        self.drafts: dict[Mention, list[Draft]] = {}

    def read(self) -> None:
        self.records.turn += 1
        self._otherwise(self.stage.cases.negated)
        if supposed := induction_hypothesis(self.parse, self.stage, self.records):
            self.conditions.suppose(supposed, self.parse.sentence.location, "supposed")
            if not any(mention.formula.display for mention in self.parse.mentions):
                return
        self.withdraw_properties()
        for mention in self.parse.mentions:
            self.pin(mention)
        for mention in self._in_order():
            self.conditions.end_others(mention)
            for condition in mention.before:
                if not condition.formula.display:
                    self.conditions.open(condition)
            self._take(mention)
        for condition in self.parse.leading:
            if not condition.formula.display:
                self.conditions.open(condition)

    def _otherwise(self, denied: list[Entry]) -> None:
        if denied:
            said = denied[0].assertion
            is_read = len(denied) == 1 and said.form == "relation" and not said.general
            negation = replace(said, body=f"(not {said.body})", row=(), subject="") if is_read else gap("otherwise")
            self.conditions.suppose([negation], self.parse.sentence.location, "supposed")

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

    def _kind(self, mention: Mention, said: Assertion, is_marked: bool = False) -> Kind | None:
        return kind_of(mention, said, self.stage, self.memory, is_marked)

    def _take(self, mention: Mention) -> None:
        self.made[mention] = []
        self.conditions.note_problem(mention)
        if display := mention.formula.display:
            self._display(mention, self.records.survey.derivations[id(display)])
        else:
            said, is_marked = self.conditions.said(mention), bool(_DEFINING_SIGN.search(mention.formula.text))
            if _INTRODUCES.fullmatch(mention.cue) and mention.mood in ("define", "exists"):
                self.introduce(said)
            frame = self.conditions.frame(mention)
            for k, own in enumerate(said):
                is_claimed = mention.cue == "named" and own.item in self.conditions.predicated
                kind = self._kind(replace(mention, mood="assert") if is_claimed else mention, own, is_marked and not k)
                self.made[mention] += self.note(mention, own, kind, frame, mention.formula.location)
        self.keep_ranges(mention)

    def _display(self, mention: Mention, derivation: Derivation) -> None:
        stage, location = self.stage, mention.formula.location
        if derivation.is_programme:
            for k in range(max(len(derivation.links), 1)):
                self._draft(mention, derivation, k, "assumption")
            return
        mention.is_hedged |= derivation.is_hedged
        for condition in mention.after:
            self.conditions.rebind(self.conditions.subjects(condition), is_explicit=False)
        frame = self.conditions.frame(mention)
        is_given = mention.mood in ("define", "where", "assume") or stage.kind in (
            "definition",
            "assumption",
            "algorithm",
        )
        if not derivation.links:
            self._draft(mention, derivation, 0, "definition" if is_given else "step")
        for said in derivation.unread:
            self.made[mention] += self.note(
                mention, said, "assumption" if is_given else "result", frame, location, derivation
            )
        for said in derivation.braced:
            if not self.memory.mentions(said.subject):
                self.note(replace(mention, mood="where", cue="where"), said, "definition", Frame(), location)
        made: dict[int, list[Entry]] = {}
        for chain in derivation.chains:
            made |= dict.fromkeys(chain, self._chain(mention, derivation, chain, frame.copied()))
            self.made[mention] += made[chain[0]]
        for label in derivation.labels:
            meant = [entry for k in derivation.labelled.get(label, ()) for entry in made[k]] or self.made[mention]
            result = Result(conclusions=[*dict.fromkeys(meant)], owner=stage.owner, turn=self.records.turn)
            own = (entry for entry in self.memory.entries if entry.kind == "assumption" and entry.is_binding)
            result.supposed = [entry for entry in own if stage.kind == "proof" and not entry.is_passing]
            self.records.labelled[label] = replace(result, is_goal=mention.mood in UNSURE)
            stage.labels.append(label)

    def _chain(self, mention: Mention, derivation: Derivation, chain: list[int], frame: Frame) -> list[Entry]:
        links, own_chain = derivation.links, derivation.chain_of(chain[0])
        location = links[chain[0]].sign.token.place
        ranges = self._take_clauses(mention, derivation, chain, frame)
        rest = replace(mention, mood="assert") if self._is_worked(mention, derivation, chain) else mention
        stated = {k: self._link(mention, rest, derivation, k, chain) for k in chain}
        for k in chain:
            kinds = {kind for _, _, kind in stated[k]}
            is_assumed = "assumption" in kinds or kinds == {"sort"} or (rest.mood == "recall" and len(chain) == 1)
            role = "definition" if "definition" in kinds or links[k].defined else "assumption" if is_assumed else "step"
            self._draft(mention, derivation, k, role, is_asserted=rest is not mention)
        made: list[Entry] = []
        for k in chain:
            at, drawn = links[k].sign.token.place, derivation.drawn[k]
            # An equation between two middle terms adds nothing if it is true, and misleads if it is not.
            is_idle = drawn and links[k].sign.text == "="
            for own, said, kind in stated[k] if not is_idle else ():
                made += self.note(own, said, kind, frame, at, own_chain, is_minor=len(chain) > 1 and kind == "result")
            for said in drawn:
                kind = self._kind(rest, said)
                kind = "result" if kind == "definition" else kind
                made += self.note(rest, said, kind, frame, at, own_chain, is_minor=k != chain[-1])
        for own in ranges if mention.mood not in ("reason", "assume") and not derivation.has_loose_quantifiers else ():
            if not self.conditions.narrows(own):
                self.conditions.keep_range(own, location)
        return made

    def _is_worked(self, mention: Mention, derivation: Derivation, chain: list[int]) -> bool:
        """A chain of several links is worked out here, whatever the words before it announce."""
        first = derivation.links[chain[0]]
        is_range = len(chain) == 2 and len(first.rhs) == 1 and first.sign.text != "="
        if len(chain) == 1 or is_range or self.stage.kind in ("definition", "assumption"):
            return False
        if mention.mood in ("assume", *CONDITIONS):
            return self.stage.kind in ("proof", "text") and _runs_over_lines(derivation, chain)
        return mention.mood in ("define", "where", "recall") or (
            mention.mood in ("goal", "doubt", "exists") and len(chain) > 2
        )

    def _link(
        self, mention: Mention, rest: Mention, derivation: Derivation, position: int, chain: list[int]
    ) -> list[tuple[Mention, Assertion, Kind | None]]:
        """Only the link that opens a chain can define, unless a sign says so. The others are in the mood of `rest`."""
        link, found = derivation.links[position], list[tuple[Mention, Assertion, Kind | None]]()
        is_marked = link.sign.text == DEFINITION and not link.is_by_definition
        is_opening = position == chain[0] and (position > 0 or not derivation.continued)
        for said in derivation.stated[position]:
            is_calculated = rest is not mention and mention.mood in ("assume", *CONDITIONS)
            is_an_update = said.head and said.head.is_shifted
            may_define = mention.mood not in UNSURE and (is_an_update or not is_calculated)
            own = mention if is_opening and said.head and may_define else rest
            is_defined = any(entry.kind == "definition" for entry in self.memory.about(said.subject))
            own = replace(own, mood="assert") if own.mood == "plain" and len(chain) > 1 and is_defined else own
            kind = self._kind(own, said, is_marked)
            found.append((own, said, "result" if kind == "definition" and not (is_opening or is_marked) else kind))
        return found

    def _take_clauses(
        self, mention: Mention, derivation: Derivation, chain: list[int], frame: Frame
    ) -> list[Assertion]:
        """Adds to the frame the conditions that stand in the display, and returns those that are ranges."""
        ranges: list[Assertion] = []
        for condition in dict.fromkeys(own for k in chain for own in conditions_of(derivation.links[k])):
            if condition.is_definition:
                where = replace(mention, mood="where", cue="where", after=[], before=[], is_joined=False)
                for said in condition.assertions:
                    self.note(where, said, self._kind(where, said), Frame(), mention.formula.location)
            elif condition.names:
                self.conditions.rebind({*condition.names}, condition.is_explicit)
                frame.names |= self.conditions.bound({*condition.names}, condition.is_explicit)
                ranges += condition.assertions
            else:
                frame.conditions += condition.assertions
        frame.ranges += ranges
        return ranges

    def _draft(
        self, mention: Mention, derivation: Derivation, position: int, role: Role, is_asserted: bool = False
    ) -> None:
        conditions = self.conditions
        own = [
            conditions.entry(said, "assumption", condition.formula.location)
            for condition in mention.after
            for said in conditions.said(condition)
        ]
        chain = derivation.chain_of(position) if derivation.links else derivation
        draft = Draft(derivation, position, role, self.memory.entries, self.memory.local, chain, own)
        draft.wanted = {goal.body for goal in self.stage.goals}
        draft.is_meant_false = mention.mood == "deny" or self.stage.cases.is_absurd
        if mention.is_only_likely:
            draft.doubt("it is claimed only with some probability")
        elif mention.mood in ("goal", "doubt", "exists") and not is_asserted:
            draft.doubt(f"it stands after '{mention.cue}', and is not claimed to follow here")
        self.records.drafts.append(draft)
        self.drafts.setdefault(mention, []).append(draft)
