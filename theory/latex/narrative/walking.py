"""A walk through a manuscript's sections, theorems and proofs, which gives each the facts that are in force in it."""

import re
from dataclasses import replace
from itertools import takewhile

from ..syntax.tokens import Token
from .assertions import Assertion
from .cases import Cases
from .citing import Result
from .gathering import SentenceReader
from .hypotheses import FURTHER, conclusions_ahead, enter_proof, import_named, settle
from .memory import CHAPTER, DERIVATION, SECTION, Entry
from .moods import Parse
from .outline import Passage
from .sentences import ITEM, just_after, sentences
from .stages import Records, Stage
from .support import Support
from .text_parts import plain

_SETTING = re.compile(r"prelim|notation|set-? ?up|setting|background|problem|model|assumption|formulation|introd", re.I)
_ASIDE = re.compile(
    r"experiment|empirical (results|eval|stud)|numerical|simulation|discussion|related|prior work|example", re.I
)
_PROOF = re.compile(r"\bproofs? (of|for)\b", re.IGNORECASE)
_ANOTHER_CASE = re.compile(r"\b([Ii]f|When|Otherwise)\b")
_OF_A_RESULT = re.compile(r"\bof (?:the )?(?:main )?(theorem|lemma|proposition|corollary|claim) ?([A-Z]?\.?\d)?", re.I)
_SECTIONS_OF_A_COURSE = 14  # With more, and no chapters, each section is taken for a lecture with its own letters.


class Walk:
    def __init__(self, root: Passage, records: Records) -> None:
        self.records, self.memory, self.parts = records, records.memory, records.survey.parts
        self.unproved: Result | None = None  # The theorem that a proof with no title is of.
        self.settled: set[Result | None] = set()  # The theorems whose proofs have begun.
        self.sections: list[tuple[int, list[Entry]]] = []  # Those that are proofs, with what was in force before each.
        self.titles: dict[int, str] = {}  # Of the open headings, by level.
        appendix = next((k for k, p in enumerate(root.parts) if isinstance(p, Token) and p.text == "\\appendix"), None)
        self.appendix = {part for part in root.parts[appendix or len(root.parts) :] if isinstance(part, Passage)}
        self.is_in_appendix = False
        levels = [part.level for part in root.parts[:appendix] if isinstance(part, Passage) and part.kind == "heading"]
        self.widest = SECTION if CHAPTER not in levels and levels.count(SECTION) > _SECTIONS_OF_A_COURSE else CHAPTER
        self.memory.local = (root,)
        self._parts(root, Stage("text", root, Cases(self.memory), self.widest, self.widest))

    def _parts(self, passage: Passage, stage: Stage) -> None:
        for part in self.parts[passage]:
            if isinstance(part, Parse):
                self._sentence(part, stage)
            elif part.kind == "heading":
                stage = self._heading(part, stage) if passage.kind == "text" else stage
            elif part.original:
                self.unproved = self.records.results.get(part.original)
            else:
                self._passage(part, stage)
        if stage.kind != "theorem":
            stage.cases.close_all()

    def _heading(self, heading: Passage, stage: Stage) -> Stage:
        records, memory, title = self.records, self.memory, plain(heading.title)
        stage.cases.close_all()
        while self.sections and self.sections[-1][0] >= heading.level:
            memory.entries = self.sections.pop()[1]
            records.proving.pop()
        memory.keep(lambda entry: bool(self.sections) or entry.reach < heading.level)
        if not _PROOF.search(title):
            memory.doubt_examples()
        if heading.level <= SECTION:
            memory.end_section()
        if heading.level <= SECTION and not self.is_in_appendix:
            records.section_start, self.is_in_appendix = records.turn, heading in self.appendix
        if heading.level <= self.widest:
            records.domains.clear()
        self.titles = {level: own for level, own in self.titles.items() if level < heading.level} | {
            heading.level: title
        }
        named = self._named_in(heading) if _PROOF.search(title) else []
        if len(named) == 1:
            self.sections.append((heading.level, memory.entries))
            enter_proof(named[0], records)
        self.unproved = None if len(named) == 1 or heading.level <= SECTION else self.unproved
        memory.local = (*(memory.local if len(self.sections) > len(named) else ()), *records.proved, heading)
        level, titles = max(heading.level, SECTION), " ".join(own for at, own in self.titles.items() if at >= SECTION)
        if self.sections:
            return Stage("proof", heading, Cases(memory), level, level, self._wanted())
        widest = level if _ASIDE.search(titles) else self.widest
        is_setting = bool(_SETTING.search(titles))
        return Stage("text", heading, Cases(memory), widest if is_setting else level, widest, is_setting=is_setting)

    def _wanted(self) -> list[Assertion]:
        return [entry.assertion for result in self.records.proving for entry in result.conclusions]

    def _named_in(self, passage: Passage) -> list[Result]:
        labels = [label for own in sentences(passage.title) for group in own.references.values() for label in group]
        found = [
            own.statement or own for label in labels or [plain(passage.title)] if (own := self.records.result(label))
        ]
        return [own for own in dict.fromkeys(found) if own.kind == "theorem"]

    def _passage(self, passage: Passage, outer: Stage) -> None:
        records, memory = self.records, self.memory
        if passage.kind != "algorithm" and outer.kind == "text":
            outer.cases.close_all()
        before, local, proving, domains = memory.entries, memory.local, [*records.proving], dict(records.domains)
        stage = Stage(
            passage.kind,
            passage,
            Cases(memory),
            outer.level if passage.kind == "algorithm" else outer.widest,
            outer.widest,
        )
        if passage.kind in ("theorem", "proof") and outer.kind == "text":
            memory.keep(lambda entry: entry.reach < DERIVATION)
        if passage.kind == "proof":
            self._begin_proof(stage, outer)
        elif passage.kind == "theorem":
            stage.goals = conclusions_ahead(stage, records)
        memory.local = (*(local if outer.kind != "text" else ()), *records.proved, passage)
        self._parts(passage, stage)
        result = self._result_of(stage)
        said_before = (entry.assertion for entry in before if entry.owner is outer.owner and entry.kind == "result")
        result.ranges = [own for said in said_before for own in said.conditions if own.is_range]
        if passage.kind not in ("assumption", "algorithm"):
            memory.entries, records.domains = before, domains
        memory.local, records.proving = local, proving
        self._after(result, outer)

    def _begin_proof(self, stage: Stage, outer: Stage) -> None:
        """One that stands inside its statement has the hypotheses already."""
        theorem = next(iter(self._named_in(stage.owner)), None) or self._meant_by(plain(stage.owner.title))
        self.settled.add(theorem)
        if theorem and theorem.passage not in self.records.proved and outer.kind != "theorem":
            enter_proof(theorem, self.records)
        self.unproved, stage.goals = None, self._wanted() + (outer.goals if outer.kind == "theorem" else [])

    def _meant_by(self, title: str) -> Result | None:
        """A title such as "Proof of Theorem 2" has no label, and tells only if one result of that name is waiting."""
        if not self.unproved or not (named := _OF_A_RESULT.search(title)):
            return self.unproved
        theorems = reversed(self.records.theorems)
        alike = (own for own in theorems if own.passage and own.passage.name.lower().startswith(named[1].lower()))
        found = list(takewhile(lambda own: own not in self.settled, alike))
        return found[0] if len(found) == 1 or (found and not named[2]) else None

    def _after(self, result: Result, outer: Stage) -> None:
        """What a passage leaves in force in the text round it."""
        if result.kind == "proof":
            self.unproved = None
        elif result.kind == "definition":
            for entry in (own for own in result.hypotheses if own.kind == "definition"):
                self.memory.define(entry)
            for name in (own.assertion.subject for own in result.hypotheses if "random" in own.assertion.body.split()):
                about = (own for own in result.hypotheses if own.assertion.subject.removesuffix("[]") == name)
                self.records.laws[name] = [own for own in about if own.assertion.form in ("sort", "property")]
        elif result.kind == "theorem":
            self.unproved = result
            self.records.theorems.append(result)
            for entry in result.cited(self.memory) if outer.kind == "proof" else ():
                if entry.kind in ("result", "definition"):
                    self.memory.add(replace(entry, owner=outer.owner, under=outer.cases.conditions))

    def _result_of(self, stage: Stage) -> Result:
        records, passage = self.records, stage.owner
        if passage.kind == "theorem":
            settle(stage, records)
        entries = self.memory.entries
        own = [entry for entry in entries if entry.owner is passage and not entry.is_partial]
        result = Result(passage, own, stage.conclusions, entries, dict(records.domains))
        result.is_only_likely, records.results[passage] = stage.is_only_likely, result
        if passage.kind not in ("proof", "remark"):
            statement = (part.sentence for part in self.parts[passage] if isinstance(part, Parse))
            records.labelled.update({label: result for own in statement for label in own.labels})
            for label in stage.labels:
                records.labelled[label].statement = result
        return result

    def _sentence(self, parse: Parse, stage: Stage) -> None:
        records, sentence, first = self.records, parse.sentence, len(self.records.drafts)
        stage.is_inductive |= "induct" in parse.text.lower()
        goes_on = FURTHER.search(just_after(parse.text, 0)) or not _ANOTHER_CASE.search(parse.text)
        if stage.kind == "theorem" and goes_on and not sentence.opening.strip("\n"):
            stage.cases.is_at_an_item = False
        else:
            stage.cases.before(sentence, first)
        if stage.kind in ("theorem", "assumption"):
            import_named(parse, stage, records)
        reader = SentenceReader(parse, stage, records)
        reader.read()
        if sentence.opening.rstrip("\n").endswith(ITEM) and stage.kind in ("text", "proof"):
            item = Result(conclusions=[entry for own in reader.made.values() for entry in own], turn=records.turn)
            records.labelled.update(dict.fromkeys(sentence.labels, item))
        Support(reader).give()
        if (start := stage.cases.after(sentence, first)) is not None:
            for draft in records.drafts[start:]:
                draft.is_meant_false = True
