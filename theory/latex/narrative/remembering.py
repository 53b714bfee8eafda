"""Putting one assertion in the memory, under its conditions and as generally as the text means it."""

import re
from dataclasses import replace

from ..syntax.nodes import Node, latex, sides
from .assertions import Assertion, gap, sort
from .cues import CONDITIONS, Mention
from .generalising import let_for, quoted_letters
from .hedging import names_a_plain_range
from .memory import DERIVATION, Entry, Kind
from .moods import Parse
from .notation import INDICES, index_rows, indices, symbol, written
from .quantifiers import Conditions, Frame
from .roles import is_a_case
from .sentences import just_before
from .stages import Records, Stage, starts_a_count

_OF_AN_INDEX = re.compile(
    r"\b(for(?= some | at least | all but )|last|first|final|this|that|particular|best|worst|each|every|any|all)"
    r"((?: [a-z-]+){1,3}) $",
    re.IGNORECASE,
)
_SPECIALISES = re.compile("choice|(sett|tak|choos|pick|putt|substitut|plugg)ing")
_WITHDRAWN = re.compile(
    r"\b(?:non-?|not (?:necessarily |be |assumed )?|no longer )((?:strongly )?convex|smooth|lipschitz)", re.I
)
_OF_A_FEW = re.compile(
    r"\b(there (is|exists?)|most|some|many|one|distinct|different|selected|chosen|played|optimal) (\w+ ){0,2}$", re.I
)
_IS_CHOSEN = re.compile(r" (be (\w+ ){0,3})?(such that|satisfying|with §|for which)")
_OF_AN_ALGORITHM = re.compile(r"iterat|generat|produc|output|comput|return|defined|as (in|above|before)")


def _is_particular(words: re.Match[str]) -> bool:
    if words[1].lower() in ("for", "each", "every", "any", "all"):
        return not names_a_plain_range(words[2]) and not re.search(r"\b(we|have|and|that|is|of|over|to)\b", words[2])
    return words[2].strip() in ("round", "step", "iteration", "time", "index", "arm")


def _is_an_assignment(said: Assertion) -> bool:
    """As `x = x - g`, which is no equation."""
    return not said.head and len(said.row) > 2 and said.row[0].is_name and said.row[1].is_sign("=")


def _is_an_outcome(said: Assertion) -> bool:
    """As `Y = y`, an event on which something is conditioned. As a fact it would make Y a constant."""
    if len(said.row) != 3 or not said.row[1].is_sign("="):
        return False
    variable, _, value = said.row
    is_plain = variable.kind == value.kind == "letter" and not (variable.sup or value.sup)
    return is_plain and variable.text in "UVWXYZ" and value.text == variable.text.lower()


class Remembering:
    def __init__(self, parse: Parse, stage: Stage, records: Records) -> None:
        self.parse, self.stage, self.records, self.memory = parse, stage, records, records.memory
        self.conditions = Conditions(parse, stage, records)

    def introduce(self, said: list[Assertion]) -> None:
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
            if own.is_range and self.stage.kind == "proof" and re.match("(Now|Next),? ", self.parse.text):
                self.memory.end_choice(name, self.records.turn, self.stage.owner)
            if (is_sorted and self.stage.kind == "proof") or ((is_sorted or is_ranged) and not is_old):
                self.memory.introduce(name, self.records.turn)

    def withdraw_properties(self) -> None:
        """After "f need not be convex", an earlier assumption that it is has ended."""
        names = {
            symbol(row[0]) for own in self.parse.mentions for row in own.content.subjects if row and row[0].is_name
        }
        for word in _WITHDRAWN.findall(self.parse.text):
            ended = {
                entry
                for name in names
                for entry in self.memory.about(name)
                if entry.assertion.form == "property" and word.lower().replace(" ", "_") in entry.assertion.body
            }
            self.memory.keep(lambda entry, ended=ended: entry not in ended)

    def pin(self, mention: Mention) -> None:
        """What is said after "for some i" or "at the last step t" is not said of every index."""
        text = self.parse.text
        words = _OF_AN_INDEX.search(just_before(text, mention.at))
        is_particular = (
            mention.mood == "exists"
            or (words and _is_particular(words))
            or (mention.mood == "assume" and self.stage.kind == "proof" and not mention.states)
            or _OF_A_FEW.search(just_before(text, mention.at))
            or (mention.mood in ("define", "assume") and _IS_CHOSEN.match(text, mention.at + 1))
        )
        for row in mention.content.subjects if is_particular else ():
            if len(row) == 1 and latex(row).lstrip("\\") in INDICES:
                pinned = self.conditions.entry(
                    gap(f"{written(row)} is a particular one", row), "assumption", mention.formula.location
                )
                self.memory.add(replace(pinned, is_binding=True, reach=DERIVATION))

    def note(
        self,
        mention: Mention,
        said: Assertion,
        kind: Kind | None,
        frame: Frame,
        location: str,
        chain: object = None,
        is_minor: bool = False,
    ) -> list[Entry]:
        """Returns the entries as they may be cited. One that `is_minor` is kept only as it stands."""
        stage, memory, entry = self.stage, self.memory, self.conditions.entry
        is_assigned = stage.kind == "algorithm" or ":=" in mention.formula.text
        if kind == "assumption" and is_assigned and _is_an_assignment(said):
            memory.introduce(symbol(said.row[0]), self.records.turn)
            said = said.as_gap()
        if _is_an_outcome(said) or self._lies_on_a_segment(mention, said):
            said = said.as_gap()
        if kind == "assumption" and said.form == "property" and stage.kind == "theorem":
            memory.doubt_examples(said.subject)
        said = said.hedged(self._is_hedged(mention, kind))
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
        forms = (
            [whole]
            if is_likely or (is_minor and stage.kind != "theorem")
            else self.conditions.forms(mention, whole, kind)
        )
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

    def _lies_on_a_segment(self, mention: Mention, said: Assertion) -> bool:
        """Between vectors, `z \\in [x, y]` compares nothing, and does not make z a number."""

        def is_vector(node: Node) -> bool:
            sorts = (entry.assertion for entry in self.memory.entries if entry.kind == "sort")
            return "\\mathbf" in node.marks or any(
                "vector" in own.body and symbol(node) in own.symbols for own in sorts
            )

        return "\\in" in mention.formula.text and any(
            len(own.row) == 5
            and own.row[1].is_relation
            and own.row[3].is_relation
            and own.subject == said.subject
            and any(end.kind == "letter" and is_vector(end) for end in own.row[::4])
            for own in mention.content.assertions
        )

    def _is_hedged(self, mention: Mention, kind: Kind | None) -> bool:
        if kind != "result" and self.stage.conclusions and _SPECIALISES.match(mention.cue):
            return True  # As in "Taking $c = 1$ gives", which the proof of the general bound may not use.
        display = mention.formula.display
        derivation = self.records.survey.derivations[id(display)] if display else None
        if derivation and derivation.has_loose_quantifiers:
            return True
        is_stated = self.stage.kind in ("theorem", "assumption", "definition")
        if derivation and is_stated and any(link.is_consequence for link in derivation.links):
            return True  # In a statement, an arrow between lines may be an implication.
        if kind == "definition":
            is_unmarked = mention.mood == "plain" and self.stage.kind == "proof"
            return mention.is_hedged and (
                is_unmarked or (mention.cue in ("with", "named") and self.stage.kind == "theorem")
            )
        is_likely = mention.is_only_likely and self.stage.kind == "assumption"
        return mention.is_hedged or is_likely or (mention.is_announced and kind == "result")

    def _bound(self, mention: Mention, said: Assertion, kind: Kind | None, frame: Frame) -> set[str]:
        if kind == "definition" and said.head:
            return frame.names & {*indices(sides(said.row)[0]), *(node.stem for node in said.head.parameters)}
        if mention.mood == "reason" and not mention.formula.display:
            return frame.names | quoted_letters(self.memory, said, just_before(self.parse.text, mention.at))
        return frame.names

    def _note_iterates(self, said: Assertion, location: str) -> None:
        """`x^{k+1} = ...` shows that the superscripts of x are indices."""
        node = said.head.node if said.head else None
        if node and node.sup in index_rows(node) and re.fullmatch(r"[a-z][-+]1", latex(node.sup)):
            declared = sort("sequence", node)
            item = replace(declared, body=f"{declared.body}^{latex(node.sup)[0]}", subject=f"{declared.subject}^")
            self.memory.add(self.conditions.entry(item, "sort", location))

    def keep_ranges(self, mention: Mention) -> None:
        """The range after a statement goes on holding for the steps that prove it, or that start from it."""
        is_main = mention.formula.display is not None or self.stage.kind == "theorem"
        is_alone = all(own.after in ([], mention.after) for own in self.parse.mentions)
        is_kept = is_main and is_alone and mention.mood not in ("assume", *CONDITIONS)
        for condition in mention.after if mention.mood not in ("doubt", "deny") else ():
            said = self.conditions.said(condition)
            for own in said if mention.mood != "reason" else [own for own in said if own.body.startswith("integer")]:
                is_range = not own.head and (condition.mood != "if" or self.stage.kind == "theorem")
                if own.form == "sort" or (
                    is_range and (is_kept or starts_a_count(own)) and not self.conditions.narrows(own)
                ):
                    self.conditions.keep_range(own, condition.formula.location)
