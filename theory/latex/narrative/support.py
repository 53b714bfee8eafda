"""What a sentence cites in support of its displays."""

import re
from dataclasses import replace

from .citing import Result
from .cues import Mention, Mood
from .derivations import Derivation
from .drafts import Draft
from .gathering import SentenceReader
from .memory import Entry
from .reasons import outside_results, pointers, properties_named

_EARLIER_RESULT = re.compile(
    r"(previous|preceding|above|last) (lemma|theorem|proposition|claim|corollary)|(lemma|theorem|claim) above"
    r"|(by|from|using) (the|this) (lemma|claim)",
    re.IGNORECASE,
)
_NEAREST_THEOREMS = 4
_LONGEST_SHARING = 20  # Links of a display, up to which each also gets what the others cite.


class Support:
    def __init__(self, reader: SentenceReader) -> None:
        self.reader, self.parse, self.stage, self.records = reader, reader.parse, reader.stage, reader.records
        self.memory = self.records.memory
        self.cited: dict[int, list[Entry]] = {}  # By the offset of the reference.

    def give(self) -> None:
        parse, records = self.parse, self.records
        if self.stage.kind != "theorem":
            for at, labels in parse.sentence.references.items():
                self.cited[at] = self._labelled(labels, parse.references.get(at, "plain"))
            earlier = [own for own in records.theorems[-_NEAREST_THEOREMS:] if own.passage not in records.proved]
            if (match := _EARLIER_RESULT.search(parse.text)) and earlier:
                self.cited[match.start()] = self._usable(earlier[-1], "reason", is_ahead=False)
        for mention, drafts in self.reader.drafts.items():
            if drafts[0].derivation.links:
                self._give_to(mention, drafts)
        everything = [entry for entries in self.cited.values() for entry in entries]
        records.carried = [] if self.reader.drafts else everything
        for entry in everything if self.stage.kind == "proof" else ():
            said = entry.assertion
            if entry.kind == "definition" and not any(e.kind == "definition" for e in self.memory.about(said.subject)):
                self.memory.add(replace(entry, owner=self.stage.owner, under=(), let=""))

    def _labelled(self, labels: list[str], mood: Mood) -> list[Entry]:
        for theorem in self.records.proved if mood not in ("goal", "doubt", "deny") else ():
            self.records.cites.setdefault(theorem, set()).update(labels)
        found = [(label, self.records.result(label)) for label in labels if mood not in ("goal", "doubt", "deny")]
        is_met = self.records.labelled.__contains__
        return [entry for label, own in found if own for entry in self._usable(own, mood, not is_met(label))]

    def _usable(self, result: Result, mood: Mood, is_ahead: bool) -> list[Entry]:
        """Never the conclusion that is being proved, a goal that may still be open, or a step that is yet to come."""
        records, proved = self.records, self.records.proved
        is_own = result.passage in proved or result.owner in proved
        is_open = result.is_goal and (mood != "reason" or self.stage.is_inductive or result.turn == records.turn)
        is_unproved = is_own or is_open or (is_ahead and not (result.passage or result.statement))
        wanted = {entry.assertion.body for theorem in records.proving for entry in theorem.conclusions}
        whole, found = result.statement or result, list[Entry]()
        is_unproved |= is_ahead and records.survey.rests_on(whole.passage, proved)
        known = {own.assertion.item for own in self.memory.entries}
        is_foreign = any(own.assertion.item not in known for own in result.supposed)
        is_foreign |= whole.is_only_likely and not any(theorem.is_only_likely for theorem in records.proving)
        for entry in result.hypotheses if is_own and result.passage else result.cited(self.memory):
            said = entry.assertion
            if entry.kind == "result" and (is_unproved or said.body in wanted):
                continue
            if entry.kind == "assumption" and whole.kind == "definition" and mood != "reason":
                continue  # The proof may be about to check that part of the definition.
            if entry not in self.memory.entries:
                closed = (own.assertion for own in entry.under if own.assertion.item not in known)
                entry = replace(
                    entry, assertion=said.given(closed).hedged(is_foreign and entry.kind == "result"), let=""
                )
            found.append(entry)
        return found

    def _give_to(self, mention: Mention, drafts: list[Draft]) -> None:
        parse, derivation = self.parse, drafts[0].derivation
        displays = [own.at for own in parse.mentions if own.formula.display]
        start = max((at + 1 for at in displays if at < mention.at), default=0)
        end = min((at for at in displays if at > mention.at), default=len(parse.text))
        spans = [
            (start, {draft.position for draft in drafts}),
            *pointers(parse.sentence, mention.at + 1, end, derivation),
        ]
        limits = [*(first for first, _ in spans[1:]), end]
        made = self.reader.made.items()
        reasons = self.cited | {
            own.at: found for own, found in made if own.mood in ("reason", "recall") and own is not mention
        }
        noted = [self._labelled(note.references, "reason") for note in derivation.notes]
        shared = [*self.records.carried, *(entry for entries in self.cited.values() for entry in entries)]
        shared += [entry for entries in noted for entry in entries] if len(drafts) < _LONGEST_SHARING else []
        shared += self._laws(derivation)
        for draft in drafts:
            words = derivation.notes[draft.position].words
            for (first, meant), last in zip(spans, limits, strict=True):
                if draft.position in meant:
                    words += " " + parse.text[first:last]
                    draft.cited.update(entry for at, own in reasons.items() if first <= at < last for entry in own)
            draft.cited.update(noted[draft.position])
            if premise := derivation.premise_of(draft.position):
                draft.cited.update(entry for entry in draft.entries if entry.chain is premise)
            known = {*draft.entries}
            draft.nearest[:0] = [
                own for own in (*shared, *noted[draft.position]) if own not in known and self._is_earlier(own)
            ]
            self._name_properties(draft, words)
            for name in outside_results(words):
                draft.doubt(name)

    def _laws(self, derivation: Derivation) -> list[Entry]:
        """`E_\\sigma` averages over what it did in its definition, unless the text says otherwise."""
        unknown = (name for name in derivation.averaged if not self.memory.about(f"{name}[]"))
        return [entry for name in unknown for entry in self.records.laws.get(name, ())]

    def _is_earlier(self, entry: Entry) -> bool:
        return entry.kind != "result" or entry.turn != self.records.turn or entry.owner is not self.stage.owner

    def _name_properties(self, draft: Draft, words: str) -> None:
        """The step cites `convex(f)` if it says "by convexity"."""
        for pattern in properties_named(words):
            for entry in draft.entries:
                said = entry.assertion
                if said.form == "property" and said.letters & draft.claim.letters and re.search(pattern, said.body):
                    draft.cited.add(entry)
