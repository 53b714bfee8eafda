"""A walk through a manuscript's sections, theorems and proofs, which gives each the facts that are in force in it."""

import re
from dataclasses import dataclass, field, replace

from ..syntax.tokens import Token
from .cases import Cases
from .citing import Result
from .drafts import Draft
from .gathering import Records, SentenceReader, Stage
from .memory import CHAPTER, DERIVATION, SECTION, Entry
from .moods import Mention, Parse
from .outline import Passage, plain
from .reasons import outside_results, pointers, properties_named
from .sentences import REFERENCE, sentences

_SETTING = re.compile(r"prelim|notation|set-? ?up|setting|background|problem|model|assumption|formulation|introd", re.I)
_SAME_HYPOTHESES = re.compile(r"assumptions?|conditions?|setting|hypothes[ie]s|notation|setup|as in\b", re.IGNORECASE)
_AS_BEFORE = re.compile(
    r"same (assumption|condition|setting|hypothes)|(previous|preceding|above) (theorem|lemma|prop)|^if .* in addition",
    re.I,
)
_EARLIER_RESULT = re.compile(
    r"(previous|preceding|above|last) (lemma|theorem|prop|claim|cor)|(lemma|theorem|claim) above|by the (lemma|claim)",
    re.I,
)
_RANGE = re.compile(rf"{REFERENCE}\)? ?(-+|–|to|through) ?\(?{REFERENCE}")
_FURTHER = re.compile(r"in addition|further|moreover|also|additionally", re.IGNORECASE)
_SECTIONS_OF_A_COURSE = 14  # With more, and no chapters, each section is taken for a lecture with its own letters.


@dataclass
class Survey:
    """What is known of the whole text, partly from a first walk."""

    parts: dict[Passage, list[Parse | Passage]]
    labelled: dict[str, Result] = field(default_factory=dict)
    optional: set[Passage] = field(default_factory=set)  # The assumptions that some theorem asks for by name.


class Walk:
    def __init__(self, root: Passage, survey: Survey, records: Records) -> None:
        self.survey, self.records, self.memory = survey, records, records.memory
        self.results: dict[Passage, Result] = {}
        self.proving: list[Result] = []
        self.unproved: Result | None = None
        self.theorems: list[Result] = []
        self.asked: set[Passage] = set()
        self.carried: list[Entry] = []  # What the last sentence cited, if it had no display.
        self.sections: list[tuple[int, list[Entry]]] = []  # Those that are proofs, with what was in force before each.
        appendix = next((k for k, p in enumerate(root.parts) if isinstance(p, Token) and p.text == "\\appendix"), None)
        levels = [part.level for part in root.parts[:appendix] if isinstance(part, Passage) and part.kind == "heading"]
        self.widest = SECTION if CHAPTER not in levels and levels.count(SECTION) > _SECTIONS_OF_A_COURSE else CHAPTER
        self.is_setting = True
        self.memory.local = (root,)
        self._parts(root, Stage("text", root, Cases(self.memory), self.widest, self.widest))

    def _parts(self, passage: Passage, stage: Stage) -> None:
        for part in self.survey.parts[passage]:
            if isinstance(part, Parse):
                self._sentence(part, stage)
            elif part.kind == "heading":
                stage = self._heading(part, stage) if passage.kind == "text" else stage
            elif part.original:
                self.unproved = self.results.get(part.original)
            else:
                self._passage(part, stage)
        if stage.kind != "theorem":
            stage.cases.close_all()

    def _heading(self, heading: Passage, stage: Stage) -> Stage:
        stage.cases.close_all()
        while self.sections and self.sections[-1][0] >= heading.level:
            self.memory.entries = self.sections.pop()[1]
            self.proving.pop()
        self.memory.keep(lambda entry: entry.reach < heading.level or entry.owner in self._proved_owners())
        if heading.level <= self.widest:
            self.records.domains.clear()
        title = plain(heading.title)
        self.is_setting = bool(_SETTING.search(title)) or (self.is_setting and heading.level > SECTION)
        is_proof = bool(re.search(r"\bproofs? (of|for)\b", title, re.IGNORECASE))
        named = self._named_in(heading) if is_proof else []
        if len(named) == 1:
            self.sections.append((heading.level, self.memory.entries))
            self._enter_proof(named[0])
        self.unproved = None if len(named) == 1 or heading.level <= SECTION else self.unproved
        self.memory.local = (*self._proved_owners(), heading)
        level = self.widest if self.is_setting and not self.sections else max(heading.level, SECTION)
        stage = Stage(
            "proof" if self.sections else "text",
            heading,
            Cases(self.memory),
            level,
            level if self.sections else self.widest,
        )
        stage.goals = [entry.assertion for result in self.proving for entry in result.conclusions]
        return stage

    def _proved_owners(self) -> tuple[object, ...]:
        return tuple(result.passage for result in self.proving)

    def _result(self, label: str) -> Result | None:
        return self.records.labelled.get(label) or self.survey.labelled.get(label)

    def _named_in(self, passage: Passage) -> list[Result]:
        labels = [
            label for sentence in sentences(passage.title) for own in sentence.references.values() for label in own
        ]
        found = [self._result(label) for label in labels or [plain(passage.title)]]
        wholes = [self.results.get(own.owner, own) if isinstance(own.owner, Passage) else own for own in found if own]
        return list(dict.fromkeys(own for own in wholes if own.passage and own.passage.kind == "theorem"))

    def _enter_proof(self, theorem: Result) -> None:
        """What was in force at the statement counts, with any notation that the text has added since."""
        context = {*theorem.context}
        taken = {(entry.kind == "sort", entry.assertion.subject) for entry in theorem.context}
        added = [
            entry
            for entry in self.memory.entries
            if entry not in context and not entry.is_standing and entry.kind != "result"
            if (entry.kind == "sort", entry.assertion.subject) not in taken
            if entry.kind != "assumption" or entry.assertion.is_range or entry.assertion.form == "gap"
        ]
        used = {name for entry in theorem.context if entry.let for name in entry.assertion.symbols}
        self.memory.entries = theorem.context + [
            replace(e, let="") if e.assertion.subject in used else e for e in added
        ]
        self.proving.append(theorem)

    def _passage(self, passage: Passage, outer: Stage) -> None:
        memory, domains = self.memory, dict(self.records.domains)
        if passage.kind != "algorithm" and outer.kind == "text":
            outer.cases.close_all()
        before, local, proving = memory.entries, memory.local, list(self.proving)
        stage = Stage(passage.kind, passage, Cases(memory), outer.widest, outer.widest)
        if passage.kind in ("theorem", "proof") and outer.kind == "text":
            memory.keep(lambda entry: entry.reach < DERIVATION)
        if passage.kind == "proof":
            theorem = next(iter(self._named_in(passage)), None) or self.unproved
            if theorem and theorem.passage not in self._proved_owners():
                self._enter_proof(theorem)
                self.records.domains = domains | theorem.domains
            self.unproved = None
            stage.goals = [entry.assertion for result in self.proving for entry in result.conclusions]
        memory.local = (*(local if outer.kind != "text" else ()), *self._proved_owners(), passage)
        self._parts(passage, stage)
        result = self._result_of(passage, stage)
        if passage.kind == "proof":
            self.unproved = None
        if passage.kind not in ("assumption", "algorithm"):
            memory.entries, self.records.domains = before, domains
        memory.local, self.proving = local, proving
        if passage.kind == "definition":
            for entry in result.hypotheses:
                if entry.kind == "definition":
                    memory.define(entry)
        elif passage.kind == "theorem":
            self.unproved = result
            self.theorems.append(result)
            if outer.kind == "proof":
                memory.add(*(replace(e, owner=outer.owner, under=outer.cases.conditions) for e in result.cited(memory)))

    def _result_of(self, passage: Passage, stage: Stage) -> Result:
        if passage.kind == "theorem":
            self._settle_hypotheses(passage, stage)
        entries = self.memory.entries
        own = [
            entry
            for entry in entries
            if entry.owner is passage and (entry.kind != "result" or passage.kind != "theorem")
        ]
        result = Result(
            passage, own, stage.conclusions, entries, dict(self.records.domains), is_only_likely=stage.is_only_likely
        )
        self.results[passage] = result
        for part in self.survey.parts[passage] if passage.kind not in ("proof", "remark") else ():
            for label in part.sentence.labels if isinstance(part, Parse) else ():
                self.records.labelled[label] = result
        for labelled in self.records.labelled.values() if stage.conclusions else ():
            labelled.statement = result if labelled.owner is passage else labelled.statement
        return result

    def _settle_hypotheses(self, passage: Passage, stage: Stage) -> None:
        """A condition of one conclusion alone is none of the proof's, which may be at another."""
        conclusions = stage.conclusions
        shared = [c for c in conclusions[0].under if all(c in own.under for own in conclusions)] if conclusions else []
        sentences = [part for part in self.survey.parts[passage] if isinstance(part, Parse)]
        if not conclusions and not any(re.search(r"\biff\b|only if|equivalent", own.text) for own in sentences):
            shared = list(stage.cases.conditions)
        for k, conclusion in enumerate(conclusions):
            own = [condition.assertion for condition in conclusion.under if condition not in shared]
            conclusions[k] = replace(conclusion, assertion=conclusion.assertion.given(own), under=())
        partial = {condition for own in stage.supposed for condition in [own] if condition not in shared}
        turns = {entry.turn for entry in conclusions}
        kept: list[Entry] = []
        for entry in self.memory.entries + [entry for entry in stage.supposed if entry not in self.memory.entries]:
            is_partial = entry in partial or any(condition in partial for condition in entry.under)
            is_partial |= entry.owner is passage and entry.is_passing and len(turns) > 1 and entry.turn >= min(turns)
            is_unsure = is_partial and entry.kind != "sort"
            kept.append(
                replace(
                    entry,
                    assertion=entry.assertion.as_gap() if is_unsure else entry.assertion,
                    under=(),
                    let="" if is_unsure else entry.let,
                    is_passing=entry.is_passing or is_unsure,
                )
                if entry.under or is_unsure
                else entry
            )
        self.memory.entries = kept

    def _sentence(self, parse: Parse, stage: Stage) -> None:
        sentence, drafts = parse.sentence, self.records.drafts
        is_further = stage.kind == "theorem" and (
            _FURTHER.search(parse.text[:40]) or not re.search(r"\b([Ii]f|When|Otherwise)\b", parse.text)
        )
        if is_further and not sentence.opening.strip("\n"):
            stage.cases.is_at_an_item = False
        else:
            stage.cases.before(sentence, len(drafts))
        if stage.kind in ("theorem", "assumption"):
            self._import(parse, stage)
        reader, first = SentenceReader(parse, stage, self.records), len(drafts)
        reader.read()
        stage.supposed += (
            [entry for entry in stage.cases.conditions if entry not in stage.supposed]
            if stage.kind == "theorem"
            else []
        )
        if sentence.opening.rstrip("\n").endswith("•") and stage.kind in ("text", "proof"):
            made = [entry for entries in reader.made.values() for entry in entries]
            self.records.labelled.update(
                {label: Result(conclusions=made, turn=self.records.turn) for label in sentence.labels}
            )
        cited = (
            {
                at: self._cited(labels, parse.references.get(at, "plain"), parse, stage)
                for at, labels in sentence.references.items()
            }
            if stage.kind != "theorem"
            else {}
        )
        if (earlier := _EARLIER_RESULT.search(parse.text)) and stage.kind != "theorem":
            last = next((own for own in reversed(self.theorems[-4:]) if own.passage not in self._proved_owners()), None)
            cited[earlier.start()] = last.cited(self.memory) if last else []
        for mention, own in reader.drafts.items():
            self._give_reasons(mention, own, reader, cited, stage)
        self.carried = [] if reader.drafts else [entry for entries in cited.values() for entry in entries]
        if (start := stage.cases.after(sentence)) is not None:
            for draft in drafts[start if start >= 0 else first :]:
                draft.is_meant_false = True

    def _import(self, parse: Parse, stage: Stage) -> None:
        """The assumptions, algorithms and equations that a statement names are among its hypotheses."""
        references = parse.sentence.references
        found = [own for labels in references.values() for label in labels if (own := self._result(label))]
        if _RANGE.search(parse.text):
            assumptions = [own for own in self.results.values() if own.passage and own.passage.kind == "assumption"]
            positions = [k for k, own in enumerate(assumptions) if own in found]
            found += assumptions[positions[0] : positions[-1]] if positions else []
        if _AS_BEFORE.search(parse.text) and self.theorems and not found:
            found.append(self.theorems[-1])
        asked = {own.passage for own in found if own.passage and own.passage.kind == "assumption"}
        if asked and stage.kind == "theorem" and not _FURTHER.search(parse.text):
            self.asked |= asked
            self.memory.keep(
                lambda entry: entry.owner not in self.survey.optional or entry.kind in ("sort", "definition")
            )
        for result in found:
            is_theorem = result.passage is not None and result.passage.kind == "theorem"
            if result.passage is stage.owner or result.owner is stage.owner or result.is_goal:
                continue
            if is_theorem and not (_SAME_HYPOTHESES.search(parse.text) or _AS_BEFORE.search(parse.text)):
                continue
            given = result.hypotheses if result.passage else [own for own in result.conclusions if own.kind != "result"]
            for entry in given if not (result.passage and result.passage.kind == "definition") else ():
                entry = replace(entry, owner=stage.owner, under=(), chain=None)
                self.memory.define(entry) if entry.kind == "definition" else self.memory.add(entry)

    def _cited(self, labels: list[str], mood: str, parse: Parse, stage: Stage) -> list[Entry]:
        found: list[Entry] = []
        proved = self._proved_owners()
        wanted = {goal.body for result in self.proving for goal in (entry.assertion for entry in result.conclusions)}
        for label in labels:
            result = self._result(label)
            if not result or mood in ("goal", "doubt", "deny"):
                continue
            is_ahead = label not in self.records.labelled or result.turn == self.records.turn
            is_own = result.passage in proved or result.owner in proved
            is_settled = mood == "reason" and not any(
                "induct" in own.text.lower() for own in self.survey.parts.get(stage.owner, ()) if isinstance(own, Parse)
            )  # type: ignore
            for entry in result.hypotheses if is_own and result.passage else result.cited(self.memory):
                is_unproved = (
                    is_own
                    or (result.is_goal and not is_settled)
                    or (is_ahead and not (result.passage or result.statement) and result.turn != self.records.turn)
                )
                if entry.kind != "result" or not (is_unproved or entry.assertion.body in wanted):
                    closed = [own.assertion for own in entry.under if own not in self.memory.entries]
                    found.append(
                        replace(entry, assertion=entry.assertion.given(closed), let="")
                        if entry not in self.memory.entries
                        else entry
                    )
        return found

    def _give_reasons(
        self, mention: Mention, drafts: list[Draft], reader: SentenceReader, cited: dict[int, list[Entry]], stage: Stage
    ) -> None:
        parse, derivation = reader.parse, drafts[0].derivation
        if not derivation.links:
            return
        displays = [own.at for own in parse.mentions if own.formula.display]
        start = max((at + 1 for at in displays if at < mention.at), default=0)
        end = min((at for at in displays if at > mention.at), default=len(parse.text))
        spans = [(start, {draft.position for draft in drafts}), *pointers(parse.sentence, mention.at + 1, derivation)]
        reasons = dict(cited) | {
            own.at: made for own, made in reader.made.items() if own.mood in ("reason", "recall") and own is not mention
        }
        for draft in drafts:
            note, words = derivation.notes[draft.position], ""
            for (first, meant), (last, _) in zip(spans, [*spans[1:], (end, set[int]())], strict=True):
                if draft.position in meant and first < end:
                    words += parse.text[first:last]
                    draft.cited.update(entry for at, own in reasons.items() if first <= at < last for entry in own)
            own = self._cited(note.references, "reason", parse, stage)
            others = (
                self._cited([label for other in derivation.notes for label in other.references], "reason", parse, stage)
                if len(drafts) < 20
                else []
            )
            draft.cited.update(own)
            known = {*draft.entries}
            extra = [*self.carried, *others, *(entry for entries in cited.values() for entry in entries), *own]
            draft.nearest[:0] = [
                entry
                for entry in extra
                if entry not in known
                and entry.chain is not draft.chain
                and not (entry.kind == "result" and entry.turn == self.records.turn and entry.owner is stage.owner)
            ]
            for pattern in properties_named(words + note.words):
                draft.cited.update(
                    e for e in draft.entries if e.assertion.form == "property" and re.search(pattern, e.assertion.body)
                )
            for name in outside_results(f"{words} {note.words}"):
                draft.doubt(name)
