"""A theorem in words. Nothing here is trusted: formulas are tidied for the reader."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from ...numerics.certified.derivative import derivative
from ...theory.terms.relation import Relation
from ...theory.terms.term import (
    BINDERS,
    ONE,
    OO,
    ZERO,
    Term,
    add,
    call,
    has_minus_sign,
    is_infinite,
    mul,
    rebuild,
    substitute,
    subterms,
)
from ..kernel.citation import names_cited
from ..kernel.goal import Goal, Regular, RejectedError
from ..kernel.normal.context import context_of
from ..kernel.rules.monotonicity import Segment
from ..kernel.theorem import Step, Theorem, worded

_MAX_LINES = 40
_MAX_WIDTH = 300
_TRIVIAL_SIZE = 7
_SUPPORTING = ("algebra", "Arb", "cases")


def _lemmas(theorem: Theorem) -> set[Theorem]:
    named = (part for part in theorem.walk() if part.step.rule.name == "use_lemma" and part.step.parameters["name"])
    return {part.premises[0] for part in named}


def _citing(theorem: Theorem) -> str:
    cited = names_cited(theorem)
    return f"; citing {', '.join(cited)}" if cited else ""


def method_of(theorem: Theorem) -> str:
    """The main methods of a proof. Algebra and Arb are named only when they did it alone."""
    if theorem.step.rule.name == "sorted_holds":  # The rest is a model of the hypotheses.
        return (method_of(theorem.premises[-1]) or "algebra") + _citing(theorem)
    if theorem.step.rule.name == "at_witness":
        return theorem.step.rule.method + _citing(theorem)
    # The model in an obligation's proof is no counterexample.
    obligations = {part for part in theorem.premises if part.step.rule.name == "sorted_holds"}
    parts = theorem.walk(stop_at=_lemmas(theorem) | obligations)
    methods = list(filter(None, dict.fromkeys(part.step.rule.method for part in parts)))
    return ", ".join([method for method in methods if method not in _SUPPORTING] or methods[:1])


def _tidy(term: Term) -> Term:
    """Undo what normal forms do to powers: exp(x)^2 is exp(2*x), and exp(a*log(x)) is x^a."""
    term = rebuild(term, map(_tidy, term.args))
    if term.op in ("pow", "sqrt") and term.args[0].op == "exp":
        exponent = term.args[0].args[0]
        return call("exp", term.args[1] * exponent if term.op == "pow" else exponent / 2)
    factors = term.args[0].args if term.op == "exp" and term.args[0].op == "mul" else ()
    logarithms = [factor for factor in factors if factor.op == "log"]
    if len(logarithms) == 1:
        return logarithms[0].args[0] ** mul(*(factor for factor in factors if factor.op != "log"))
    return term


def _readable(relation: Relation) -> Relation:
    """With what is subtracted moved to the other side."""
    if relation.rhs is ZERO and relation.lhs.op == "add":
        parts = relation.lhs.args
        lhs = add(*(part for part in parts if not has_minus_sign(part)))
        relation = Relation(lhs, relation.op, add(*(-part for part in parts if has_minus_sign(part))))
    return relation.map(_tidy)


def _simplified(term: Term, goal: Goal) -> Term:
    with suppress(RejectedError):
        return _tidy(context_of(goal).normal.simplified(term))
    return term


def _segment(step: Step) -> Segment:
    assert isinstance(step.goal, Goal)
    return Segment(step.goal, *(step.parameters[key] for key in ("variable", "lower", "upper", "facts")))


def _at_end(segment: Segment, way: int) -> str:
    (end, kind), name = segment.lower if way == 1 else segment.upper, segment.variable
    if kind == "open":
        value = segment.limit(way)
        return f"tends to {value if is_infinite(value) else _tidy(value)} as {name} -> {_tidy(end)}"
    return f"is {_simplified(substitute(segment.gap, {name: end}), segment.outside)} at {name} = {_tidy(end)}"


def _monotone(step: Step) -> str:
    segment, way = _segment(step), step.parameters["way"]
    slope = _simplified(derivative(segment.gap, segment.variable), segment.inside)
    change = (
        "does not depend on" if segment.goal.relation.op == "==" else "increases in" if way == 1 else "decreases in"
    )
    return (
        f"{_tidy(segment.gap)} {change} {segment.variable}, its derivative being {slope}, and {_at_end(segment, way)}."
    )


def _rises_then_falls(step: Step) -> str:
    segment, slope = _segment(step), step.parameters["slope"]
    sign = "is" if step.parameters["weight"] is ONE else "has the sign of"
    return (
        f"{_tidy(segment.gap)} rises and then falls in {segment.variable}, as its derivative {sign} the decreasing "
        f"{_tidy(slope)}. It {_at_end(segment, 1)} and {_at_end(segment, -1)}."
    )


# Sentences that name the function in question, so they need no statement of the goal before them.
_SELF_CONTAINED: dict[str, Callable[[Step], str]] = {"monotone": _monotone, "rises_then_falls": _rises_then_falls}


def _tidied(value: Any) -> Any:
    if isinstance(value, Term | Relation):
        return _tidy(value) if isinstance(value, Term) else _readable(value)
    return tuple(map(_tidied, value)) if type(value) is tuple else value


def _said(step: Step) -> str:
    return worded(step.rule.says, {name: _tidied(value) for name, value in step.parameters.items()})


def _is_routine(theorem: Theorem) -> bool:
    """What a paper would pass over: definedness, and signs that can be read off."""
    goal = theorem.goal
    if not isinstance(goal, Goal):
        return False
    if isinstance(goal.target, Regular):
        return not any(node.op in BINDERS and OO in node.args for node in subterms(goal.target.term))
    is_small = isinstance(goal.target, Relation) and goal.target.gap.size <= _TRIVIAL_SIZE
    plain = ("", "algebra", "z3") if is_small else ("", "algebra")
    return all(part.step.rule.method in plain for part in theorem.walk())


def _is_restatement(theorem: Theorem) -> bool:
    name, parameters = theorem.step.rule.name, theorem.step.parameters
    is_bookkeeping = name in ("weaken", "lemma") or (name == "combine" and len(parameters["parts"]) == 1)
    return is_bookkeeping and all(map(_is_routine, theorem.premises[:-1]))


def _lines(theorem: Theorem, parent: Goal | None, indent: str, told: set[Theorem]) -> Iterator[str]:
    posed = theorem.goal
    while _is_restatement(theorem):
        theorem = theorem.premises[-1]
    goal, step = theorem.goal, theorem.step
    premises = [premise for premise in theorem.premises if not _is_routine(premise) and premise not in told]
    if step.rule.name == "holds" and not premises:
        premises = list(theorem.premises[-1:])
    told.update(premises)
    special = _SELF_CONTAINED.get(step.rule.name)
    sentence = special(step) if special else _said(step)
    if step.rule.name == "generalise" and isinstance(goal, Goal) and step.parameters["target"] == goal.target:
        sentence, premises = (sentence, premises) if premises else ("This is the other case, by symmetry.", [])
    if sentence and isinstance(goal, Goal) and isinstance(posed, Goal):
        is_case = parent is not None and posed.target == parent.target
        new = [str(_readable(fact)) for fact in posed.given if parent and fact not in parent.given]
        shown = _readable(goal.target) if isinstance(goal.target, Relation) else goal.target
        heading = "" if special or (parent and goal.target == parent.target) else f"{shown}: "
        sentence = (f"{'If' if is_case else 'For'} {', '.join(new)}: " if new else "") + heading + sentence
        parent = goal
    if sentence:
        yield indent + sentence
    for premise in premises:
        yield from _lines(premise, parent, indent + "  " if len(premises) > 1 and sentence else indent, told)


def _scalar_method(theorem: Theorem) -> str:
    """What it took to close a step's scalar goals, beyond algebra."""
    methods = (method_of(premise) for premise in theorem.premises if isinstance(premise.goal, Goal))
    return ", ".join(dict.fromkeys(method for method in methods if method and method not in _SUPPORTING))


def _sequent_lines(theorem: Theorem) -> list[str]:
    from .explain_sequents import Narrator, with_plain_names

    narrator = Narrator(_scalar_method)
    narrator.conclude(theorem)
    return with_plain_names(narrator.lines)


def explanation_of(theorem: Theorem) -> tuple[str, ...]:
    is_sorted = theorem.step.rule.name == "sorted_holds"
    told = _sequent_lines(theorem.premises[-1]) if is_sorted else _lines(theorem, None, "", set())
    lines = list(islice(told, _MAX_LINES + 1))
    if len(lines) > _MAX_LINES:
        lines[-1] = "The certificate has the remaining steps."
    return tuple(line if len(line) <= _MAX_WIDTH else line[: _MAX_WIDTH - 3] + "..." for line in lines)
