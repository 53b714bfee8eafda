"""What is said of a step when its claim was decided, and the step itself was not."""

from ....theory.errors import did_you_mean
from ....theory.latex.reading.names import Unknown
from ....theory.latex.reading.steps import Reading
from ....theory.terms.claim import AnyClaim, free_names
from ....theory.terms.relation import Relation
from ....theory.terms.term import ZERO
from ...records.result import Reason, Result


def misspellings(claim: AnyClaim) -> tuple[str, ...]:
    """A hypothesis on `epsilon` says nothing of `varepsilon`, which a counterexample is then free to choose."""
    stated, assumed = free_names(claim.statement), free_names(claim.given)
    hints = {name: did_you_mean(name, stated - assumed) for name in sorted(assumed - stated)}
    return tuple(f"{name} occurs only in the hypotheses{hint}" for name, hint in hints.items() if hint)


def failing_point(result: Result) -> str:
    return ", ".join(f"{name} = {value}" for name, value in (result.path or result.witness or {}).items())


def legend(unknowns: tuple[Unknown, ...]) -> tuple[str, ...]:
    named = [f"{term.name} for {term.latex}" for term in unknowns]
    return (f"outside the language: {'; '.join(named)}",) if named else ()


def missing_relation(reading: Reading, place: str) -> str:
    """Terms that stand unchanged on both sides play no part."""
    involved: set[str] = set()
    for part in reading.claim.statement:
        sides = part.sides if isinstance(part, Relation) else (*part.args, ZERO)[:2]
        left, right = (set(side.args if side.op == "add" else (side,)) for side in sides)
        involved = involved.union(*(summand.free for summand in left ^ right))
    unknowns = [term for term in reading.unknowns if term.name in involved] or reading.unknowns
    terms, why = [term.latex for term in unknowns], next((term.why for term in unknowns if term.why), "")
    wanted = f"a relation between {', '.join(terms[:-1])} and {terms[-1]}" if terms[1:] else f"a fact about {terms[0]}"
    remedy = f"it was not read, as {why}" if why else "if there is one, state it as a hypothesis"
    return f"the step is false unless {wanted} rules out {place}; {remedy}"


def withdrawn(result: Result, word: str, sentence: str) -> Result:
    kept = {name: getattr(result, name) for name in ("location", "expect", "declare", "given", "integers")}
    return Result(result.name, "undecided", result.statement, reason=Reason(word, sentence), **kept)
