"""Tactics that settle signs which the normal form waits on: of factors, and inside abs, min, max and powers."""

from collections.abc import Iterator
from itertools import combinations

from ....theory.terms.relation import Relation, positive
from ....theory.terms.term import ZERO, Term, call, num, subterms
from ...kernel.goal import Goal
from ...kernel.normal.context import Context, context_of
from ...kernel.normal.polynomial import form_term
from ...kernel.normal.signs import NEGATIVE, NONZERO, POSITIVE
from ...kernel.rules.logic import cases, lemma, weaken
from ...kernel.theorem import Theorem
from ..toolkit.prover import Prover, attempt
from ..toolkit.samples import is_plausible, observed_signs, points_of, values
from ..toolkit.variable_bounds import linear_root
from .core import Continuation, against_zero, core_of, open_factors, prove_core, restate, total
from .mirror import by_mirroring


def is_linear(term: Term) -> bool:
    return any(linear_root(term, name) for name in term.free)


def is_settled(goal: Goal, test: Relation) -> bool:
    context = context_of(goal)
    return bool({test, test.negated()} & set(goal.given)) or context.shows(test) or context.shows(test.negated())


def split(goal: Goal, prover: Prover, test: Relation, then: Continuation | None = None) -> Theorem | None:
    if is_settled(goal, test):
        return None
    step = attempt(goal, cases, test=test)
    prove = then or prover.prove
    first = step and prove(goal.assuming(test))
    if not step or not first:
        return None
    other = goal.assuming(test.negated())
    second = by_mirroring(other, prover, goal.assuming(test)) or prove(other)
    return second and prover.finish(step, first, second)


def knowing_sign(
    goal: Goal, prover: Prover, term: Term, strict: bool, then: Continuation | None = None
) -> Theorem | None:
    """Go on with the sign of `term` as a hypothesis: proved if it seems fixed, and by cases otherwise."""
    seen = observed_signs(term, points_of(goal))
    fact = positive(-term if seen == {-1} else term, strict)
    if len(seen) < 2 and fact not in goal.given and prover.prove(goal.showing(fact)):
        step = attempt(goal, lemma, fact=fact)
        return step and prover.finish(step, last=then)
    return split(goal, prover, fact, then) if len(seen) == 2 or is_linear(term) else None


def by_factors(goal: Goal, prover: Prover) -> Theorem | None:
    factors = open_factors(goal)
    if not factors or core_of(goal) or goal.relation.op == "!=":
        return None
    if goal.relation.op == "==":
        zeros = (base for base, _ in factors if not observed_signs(base, points_of(goal)))
        facts = (Relation(base, "==", ZERO) for base in zeros)
        return next((prover.by(goal, lemma, fact=fact) for fact in facts if fact != goal.target), None)
    base, exponent = factors[0]
    return knowing_sign(goal, prover, base, strict=goal.relation.is_strict or exponent < 0)


def by_strict_sign(goal: Goal, prover: Prover) -> Theorem | None:
    """A term is non-zero because it is positive, or negative."""
    gap = goal.relation.gap
    if goal.relation.op != "!=":
        return None
    if not core_of(goal) and (factors := open_factors(goal)):
        fact = Relation(factors[0][0], "!=", ZERO)
        return prover.by(goal, lemma, fact=fact) if fact not in goal.given else None
    seen = observed_signs(gap, points_of(goal))
    if len(seen) != 1:
        return None
    return restate(goal, prover, positive(gap if 1 in seen else -gap), num(min(seen)), lambda g: prove_core(g, prover))


def _kinks(term: Term) -> Iterator[tuple[Term, bool]]:
    """Terms whose sign would simplify the normal form, innermost first, and whether it must be strict."""
    for node in subterms(term):
        if node.op == "abs":
            yield node.args[0], False
        elif node.op in ("min", "max"):
            yield from ((a - b, False) for a, b in combinations(node.args, 2))
        elif node.op == "pow" and node.args[1].value is None and node.args[0].free:
            yield node.args[0], True


def _plainest(context: Context, term: Term) -> Term:
    """A term of the same sign: exp(x) - exp(y) becomes x - y."""
    form = context.normal.form(term)
    if len(form.powers) > 1:
        return form_term(form)
    parts = context.normal.terms(form)
    if len(parts) == 2 and any(base.op == "exp" for part in parts for base, _ in part.powers):
        rising, falling = sorted(parts, key=lambda part: -part.coefficient)
        if context.form_signs(rising) == POSITIVE and context.form_signs(falling) == NEGATIVE:
            parts = context.normal.terms(context.normal.form(call("log", -form_term(rising) / form_term(falling))))
    return total(parts)


def open_kink(goal: Goal) -> tuple[Term, bool] | None:
    context = context_of(goal)
    for term, strict in _kinks(context.normal.simplified(goal.relation.gap)):
        signs = context.signs(term)
        if signs >= NONZERO or (strict and 0 in signs and len(signs) > 1):
            return _plainest(context, term), strict
    return None


def by_kinks(goal: Goal, prover: Prover) -> Theorem | None:
    kink = open_kink(goal)
    if kink is None:
        return None
    term, strict = kink

    def resolved(branch: Goal) -> Theorem | None:
        """Each side of |f| <= g holds without knowing the sign of f, and is easier to prove so."""
        target = Relation(context_of(branch).normal.simplified(goal.relation.gap), against_zero(goal.relation), ZERO)
        if not is_linear(term) and is_plausible(goal.showing(target)) and _is_defined(goal.showing(target)):
            free = prove_core(goal.showing(target), prover)
            step = attempt(branch.showing(target), weaken, given=goal.given)
            return free and step and prover.finish(step, free) and restate(branch, prover, target)
        return prover.prove(branch)

    if not strict and not is_linear(term) and (theorem := split(goal, prover, positive(term, False), resolved)):
        return theorem
    return knowing_sign(goal, prover, term, strict) if strict or is_linear(term) or prover.work > 0 else None


def _is_defined(goal: Goal) -> bool:
    return all(value.is_finite() for value in values(goal.relation.gap, points_of(goal)))
