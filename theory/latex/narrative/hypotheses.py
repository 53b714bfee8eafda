"""A theorem's hypotheses: those that it names from elsewhere, and those that its proof may use."""

import re
from dataclasses import replace

from .assertions import Assertion
from .citing import Result
from .memory import Entry
from .moods import Parse
from .sentences import REFERENCE
from .stages import Records, Stage

FURTHER = re.compile(r"in addition|further|moreover|also|additionally", re.IGNORECASE)
_SAME = re.compile(r"assumptions?|conditions?|setting|hypothes[ie]s|notation|setup|as in\b", re.IGNORECASE)
_AS_BEFORE = re.compile(
    r"same (assumption|condition|setting|hypothes)|(assumption|condition|setting|hypothes)\w* of the (previous"
    r"|preceding|above)"
    r"|^if .* in addition",
    re.IGNORECASE,
)
_DEFINED_BY = re.compile(
    rf"(defined|given|generated|updated?|iterates|rule) (as )?(by|in|according to)? ?\(?{REFERENCE}"
)
_RANGE = re.compile(rf"{REFERENCE}\)? ?(-+|–|to|through) ?\(?{REFERENCE}")
_BOTH_WAYS = re.compile(r"\biff\b|only if|equivalent")


def conclusions_ahead(stage: Stage, records: Records) -> list[Assertion]:
    """Without their conditions, before the statement is read."""
    found: list[Assertion] = []
    for parse in records.survey.parts[stage.owner]:
        for mention in parse.mentions if isinstance(parse, Parse) else ():
            if mention.mood in ("plain", "assert"):
                display = mention.formula.display
                stated = records.survey.derivations[id(display)].stated if display else [mention.content.assertions]
                found += [own for link in stated for own in link]
    return found


def import_named(parse: Parse, stage: Stage, records: Records) -> None:
    """The assumptions, algorithms and equations that a statement names are among its hypotheses."""
    memory, references = records.memory, parse.sentence.references
    named = [(at, own) for at, labels in references.items() for label in labels if (own := records.result(label))]
    found = [own for at, own in named if parse.references.get(at) != "deny"]
    waived = {own.passage for _, own in named if own not in found and own.kind == "assumption"}
    memory.keep(lambda entry: entry.owner not in waived or entry.kind in ("sort", "definition"))
    if _RANGE.search(parse.text):
        assumptions = [own for own in records.results.values() if own.kind == "assumption"]
        positions = [k for k, own in enumerate(assumptions) if own in found]
        found += assumptions[positions[0] : positions[-1]] if positions else []
    if _AS_BEFORE.search(parse.text) and not found:
        found += records.theorems[-1:]
    asked = {own.passage for own in found if own.passage and own.kind == "assumption"}
    if asked and stage.kind == "theorem" and not FURTHER.search(parse.text):
        records.asked |= asked
        memory.keep(lambda entry: entry.owner not in records.survey.optional or entry.kind in ("sort", "definition"))
    for result in found:
        is_itself = stage.owner in (result.passage, result.owner)
        if is_itself or result.is_goal or result.kind == "definition":
            continue
        if result.kind == "theorem" and not (_SAME.search(parse.text) or _AS_BEFORE.search(parse.text)):
            continue
        for entry in result.hypotheses if result.passage else result.conclusions:
            own = replace(entry, owner=stage.owner, under=(), chain=None)
            if entry.kind == "definition" or (
                entry.assertion.head and result.kind == "display" and _DEFINED_BY.search(parse.text)
            ):
                own = replace(own, kind="definition")
                memory.define(own)
            elif entry.kind != "result":
                memory.add(own)


def settle(stage: Stage, records: Records) -> None:
    """A condition of one conclusion alone is none of the proof's, which may be at another."""
    conclusions, memory = stage.conclusions, records.memory
    is_two_way = any(_BOTH_WAYS.search(own.text) for own in records.survey.parts[stage.owner] if isinstance(own, Parse))
    shared = {*stage.cases.conditions} if not conclusions and not is_two_way else set[Entry]()
    if conclusions:
        shared = {*conclusions[0].under}.intersection(*(own.under for own in conclusions))
    for k, conclusion in enumerate(conclusions):
        own = [condition.assertion for condition in conclusion.under if condition not in shared]
        conclusions[k] = replace(conclusion, assertion=conclusion.assertion.given(own), under=())
    partial = {*stage.supposed} - shared

    def settled(entry: Entry) -> Entry:
        is_one_range = entry.owner is stage.owner and entry.is_passing and len(stage.concluding) > 1
        if entry.kind != "sort" and (is_one_range or entry in partial or partial.intersection(entry.under)):
            return replace(entry, assertion=entry.assertion.as_gap(), under=(), let="", is_partial=True)
        return replace(entry, under=()) if entry.owner is stage.owner and entry.under else entry

    closed = [entry for entry in stage.supposed if entry not in memory.entries]
    memory.entries = [settled(entry) for entry in (*memory.entries, *closed)]


def enter_proof(theorem: Result, records: Records) -> None:
    """What was in force at the statement counts, with any notation that the text has added since."""
    taken = {(entry.kind == "sort", entry.assertion.subject) for entry in theorem.context}
    used = {name for entry in theorem.context if entry.let for name in entry.assertion.symbols}
    added: list[Entry] = []
    for entry in records.memory.entries:
        said = entry.assertion
        is_notation = (
            entry.kind in ("sort", "definition") and not entry.is_standing and entry.turn > records.section_start
        )
        if is_notation and (entry.kind == "sort", said.subject) not in taken:
            added.append(replace(entry, let="") if said.subject in used else entry)
    first = next((k for k, entry in enumerate(theorem.context) if entry.owner is theorem.passage), len(theorem.context))
    # The range of the theorem's letter lasts through the proof, whatever the quantifiers in that.
    own = [replace(entry, is_passing=False) if entry.is_passing else entry for entry in theorem.context[first:]]
    records.memory.entries = theorem.context[:first] + added + own
    records.domains = records.domains | theorem.domains
    records.proving.append(theorem)
