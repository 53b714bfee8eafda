"""Taking in one sentence: what each formula adds to the facts, and what each step may assume."""

import re
from dataclasses import replace

from ..syntax.nodes import latex
from ..syntax.symbols import DEFINITION
from .assertions import Assertion, gap, sort
from .citing import Result
from .cues import CONDITIONS, Mention
from .derivations import Derivation, conditions_of
from .drafts import Draft
from .generalising import let_for, quoted_letters
from .induction import induction_hypothesis
from .memory import Entry, Kind
from .moods import Parse
from .notation import index_rows
from .quantifiers import Conditions, Frame
from .roles import UNSURE, is_a_case, kind_of
from .scenes import Role
from .stages import Records, Stage, starts_a_count

_INTRODUCES = re.compile(r"let|fix|consider|given|pick|take|there .*")
_OF_AN_ALGORITHM = re.compile(r"iterat|generat|produc|output|comput|return|defined|as (in|above|before)")
_DEFINING_SIGN = re.compile(r":=|\\(coloneqq?|triangleq|doteq|defeq|eqdef)\b|\{[^=]{0,12}(def|triangle)\W*\{?=")


def _is_an_assignment(said: Assertion) -> bool:
    """As `x = x - g`, which is no equation."""
    return not said.head and len(said.row) > 2 and said.row[0].is_name and said.row[1].is_sign("=")


class SentenceReader:
    def __init__(self, parse: Parse, stage: Stage, records: Records) -> None:
        self.parse, self.stage, self.records, self.memory = parse, stage, records, records.memory
        self.conditions = Conditions(parse, stage, records)
        self.made: dict[Mention, list[Entry]] = {}  # As they may be cited.
        self.drafts: dict[Mention, list[Draft]] = {}

    def read(self) -> None:
        self.records.turn += 1
        self._otherwise(self.stage.cases.negated)
        if supposed := induction_hypothesis(self.parse, self.stage, self.records):
            self.conditions.suppose(supposed, self.parse.sentence.location, "supposed")
            if not any(mention.formula.display for mention in self.parse.mentions):
                return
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
                self._introduce(said)
            frame = self.conditions.frame(mention)
            for k, own in enumerate(said):
                kind = self._kind(mention, own, is_marked and not k)
                self.made[mention] += self._note(mention, own, kind, frame, mention.formula.location)
        self._keep_ranges(mention)

    def _introduce(self, said: list[Assertion]) -> None:
        """After "let x be a vector", x is no longer what it was."""
        if any(own.head for own in said) or _OF_AN_ALGORITHM.search(self.parse.text):
            return
        is_described = any(own.form == "gap" and ": the " in own.body for own in said)
        for own in said if not is_described else ():
            name = next(iter(own.symbols), "") if own.form == "sort" else own.subject
            earlier = self.memory.about(name)
            is_old = any(entry.owner is self.stage.owner and not entry.is_passing for entry in earlier)
            is_sorted = own.form == "sort" and "set" not in own.body.split()
            is_ranged = own.is_range and self.stage.kind == "theorem"
            if (is_sorted and self.stage.kind == "proof") or ((is_sorted or is_ranged) and not is_old):
                self.memory.introduce(name, self.records.turn)

    def _note(
        self, mention: Mention, said: Assertion, kind: Kind | None, frame: Frame, location: str, chain: object = None
    ) -> list[Entry]:
        stage, memory, entry = self.stage, self.memory, self.conditions.entry
        if kind == "assumption" and stage.kind == "algorithm" and _is_an_assignment(said):
            said = said.as_gap()
        if kind == "definition" and said.subject in frame.names:
            return []
        whole = frame.round(said, self._bound(mention, said, kind, frame))
        if kind is None:
            stage.goals += [whole] if mention.mood == "goal" else []
            return [entry(whole, "result", location, chain)] if mention.mood == "goal" else []
        if kind == "assumption" and (mention.mood in CONDITIONS or is_a_case(mention, stage)):
            return self.conditions.suppose([whole], location, "flow" if mention.mood in CONDITIONS else "supposed")
        if mention.mood == "exists" and frame.names and kind != "sort":
            whole = whole.as_gap()  # What exists may depend on the bound letters.
        is_likely = mention.is_only_likely and kind == "result"
        forms = [whole] if is_likely else self.conditions.forms(mention, whole, kind)
        entries = [entry(form, kind, location, chain) for form in forms]
        if kind == "result" and stage.kind == "theorem":
            stage.concluding.add(mention.formula)
            stage.conclusions.append(entries[0])
            stage.is_only_likely |= is_likely
            return entries[:1]
        if is_likely:
            memory.add(entry(whole.as_gap(), kind, location, chain))
        elif kind == "definition":
            self.conditions.note_call(said.row[:2])
            memory.define(replace(entries[0], let=let_for(said, entries[0].assertion)), entries[1:])
        else:
            is_in_force = kind == "result" and whole.general and frame.ranges == frame.standing and not frame.conditions
            memory.add(*entries, *([entry(said, kind, location, chain)] if is_in_force else []))
        self._note_iterates(said, location)
        return entries

    def _bound(self, mention: Mention, said: Assertion, kind: Kind | None, frame: Frame) -> set[str]:
        if kind == "definition" and said.head:
            return frame.names & {*said.indices, *(node.stem for node in said.head.parameters)}
        if mention.mood == "reason" and not mention.formula.display:
            return frame.names | quoted_letters(
                self.memory, said, self.parse.text[max(mention.at - 40, 0) : mention.at]
            )
        return frame.names

    def _note_iterates(self, said: Assertion, location: str) -> None:
        """`x^{k+1} = ...` shows that the superscripts of x are indices."""
        node = said.head.node if said.head else None
        if node and node.sup in index_rows(node) and re.fullmatch(r"[a-z][-+]1", latex(node.sup)):
            declared = sort("sequence", node)
            item = replace(declared, body=f"{declared.body}^{latex(node.sup)[0]}", subject=f"{declared.subject}^")
            self.memory.add(self.conditions.entry(item, "sort", location))

    def _keep_ranges(self, mention: Mention) -> None:
        """The range after a statement goes on holding for the steps that prove it, or that start from it."""
        is_main = mention.formula.display is not None or self.stage.kind == "theorem"
        is_alone = all(own.after in ([], mention.after) for own in self.parse.mentions)
        is_kept = is_main and is_alone and mention.mood not in ("assume", *CONDITIONS)
        for condition in mention.after if mention.mood not in ("reason", "doubt", "deny") else ():
            for own in self.conditions.said(condition):
                is_range = not own.head and (condition.mood != "if" or self.stage.kind == "theorem")
                if own.form == "sort" or (is_range and (is_kept or starts_a_count(own))):
                    self.conditions.keep_range(own, condition.formula.location)

    def _display(self, mention: Mention, derivation: Derivation) -> None:
        stage, location = self.stage, mention.formula.location
        if derivation.is_programme:
            for k in range(max(len(derivation.links), 1)):
                self._draft(mention, derivation, k, "assumption")
            return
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
            self.made[mention] += self._note(
                mention, said, "assumption" if is_given else "result", frame, location, derivation
            )
        made: dict[int, list[Entry]] = {}
        for chain in derivation.chains:
            made |= dict.fromkeys(chain, self._chain(mention, derivation, chain, frame.copied()))
            self.made[mention] += made[chain[0]]
        for label in derivation.labels:
            meant = [entry for k in derivation.labelled.get(label, ()) for entry in made[k]] or self.made[mention]
            result = Result(conclusions=[*dict.fromkeys(meant)], owner=stage.owner, turn=self.records.turn)
            self.records.labelled[label] = replace(result, is_goal=mention.mood in UNSURE)
            stage.labels.append(label)

    def _chain(self, mention: Mention, derivation: Derivation, chain: list[int], frame: Frame) -> list[Entry]:
        links, own_chain = derivation.links, derivation.chain_of(chain[0])
        location = links[chain[0]].sign.token.place
        ranges = self._take_clauses(mention, derivation, chain, frame)
        # A chain of several links is worked out, whatever the words before it announce.
        is_between = len(chain) == 2 and len(links[chain[0]].rhs) == 1 and links[chain[0]].sign.text != "="
        is_worked = len(chain) > 1 and not is_between
        is_worked &= mention.mood in ("define", "where", "recall") or (
            mention.mood in ("goal", "doubt") and len(chain) > 2
        )
        is_worked &= self.stage.kind not in ("definition", "assumption")
        rest = replace(mention, mood="assert") if is_worked else mention
        stated: list[tuple[Mention, Assertion, Kind | None, str]] = []
        for k in chain:
            link, kinds = links[k], list[Kind | None]()
            is_marked = link.sign.text == DEFINITION and not link.is_by_definition
            is_opening = k == chain[0] and (k > 0 or not derivation.continued)
            for said in derivation.stated[k]:
                own = mention if is_opening and said.head and mention.mood not in UNSURE else rest
                is_defined = any(entry.kind == "definition" for entry in self.memory.about(said.subject))
                own = replace(own, mood="assert") if own.mood == "plain" and len(chain) > 1 and is_defined else own
                kind = self._kind(own, said, is_marked)
                kinds.append("result" if kind == "definition" and not (is_opening or is_marked) else kind)
                stated.append((own, said, kinds[-1], link.sign.token.place))
            is_assumed = "assumption" in kinds or {*kinds} == {"sort"} or (rest.mood == "recall" and len(chain) == 1)
            role = "definition" if "definition" in kinds or link.defined else "assumption" if is_assumed else "step"
            self._draft(mention, derivation, k, role, is_asserted=is_worked)
        for said in derivation.conclusion(chain):
            kind = self._kind(rest, said)
            stated.append((rest, said, "result" if kind == "definition" else kind, links[chain[-1]].sign.token.place))
        made = [entry for own, said, kind, at in stated for entry in self._note(own, said, kind, frame, at, own_chain)]
        for own in ranges if mention.mood not in ("reason", "assume") else ():
            self.conditions.keep_range(own, location)
        return made

    def _take_clauses(
        self, mention: Mention, derivation: Derivation, chain: list[int], frame: Frame
    ) -> list[Assertion]:
        """Adds to the frame the conditions that stand in the display, and returns those that are ranges."""
        ranges: list[Assertion] = []
        for condition in dict.fromkeys(own for k in chain for own in conditions_of(derivation.links[k])):
            if condition.is_definition:
                where = replace(mention, mood="where", cue="where", after=[], before=[], is_joined=False)
                for said in condition.assertions:
                    self._note(where, said, self._kind(where, said), Frame(), mention.formula.location)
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
        draft.is_meant_false = mention.mood == "deny" or self.stage.cases.is_absurd
        if mention.is_only_likely:
            draft.doubt("it is claimed only with some probability")
        elif mention.mood in ("goal", "doubt", "exists") and not is_asserted:
            draft.doubt(f"it stands after '{mention.cue}', and is not claimed to follow here")
        self.records.drafts.append(draft)
        self.drafts.setdefault(mention, []).append(draft)
