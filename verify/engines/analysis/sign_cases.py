"""Tactics that settle signs which the normal form waits on: of factors, and inside abs, min, max and powers."""

from ....theory.terms.relation import Relation, equal, positive
from ....theory.terms.term import ZERO, num, substitute, sym
from ...kernel.goal import Goal
from ...kernel.normal.context import context_of
from ...kernel.rules.logic import lemma, weaken
from ...kernel.theorem import Theorem
from ..toolkit.case_splits import is_linear, knowing_sign, split
from ..toolkit.kinks import open_kink
from ..toolkit.open_factors import core_of, open_factors, prove_core, restate, with_gap
from ..toolkit.prover import Prover
from ..toolkit.samples import is_plausible, observed_signs, points_of, values
from ..toolkit.variable_bounds import bounds_on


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


def by_kinks(goal: Goal, prover: Prover) -> Theorem | None:
    kink = open_kink(goal)
    if kink is None:
        return None
    term, strict = kink

    def resolved(branch: Goal) -> Theorem | None:
        """Each side of |f| <= g holds without knowing the sign of f, and is easier to prove so."""
        target = with_gap(goal.relation, context_of(branch).normal.simplified(goal.relation.gap))
        if not is_linear(term) and is_plausible(goal.showing(target)) and _is_defined(goal.showing(target)):
            free = prove_core(goal.showing(target), prover)
            kept = free and prover.by(branch.showing(target), weaken, free, given=goal.given)
            return kept and restate(branch, prover, target)
        return prover.prove(branch)

    if not strict and not is_linear(term) and (theorem := split(goal, prover, positive(term, False), resolved)):
        return theorem
    return knowing_sign(goal, prover, term, strict) if strict or is_linear(term) or prover.work > 0 else None


def _is_defined(goal: Goal) -> bool:
    return all(value.is_finite() for value in values(goal.relation.gap, points_of(goal)))


def by_closed_ends(goal: Goal, prover: Prover) -> Theorem | None:
    """Set apart an end at which the base of a symbolic power vanishes, as log(x)^k does at x = 1."""
    kink = open_kink(goal)
    base = kink[0] if kink and kink[1] else ZERO
    for name in sorted(base.free):
        for bound in bounds_on(name, goal.given, goal.integers):
            at_end = equal(substitute(base, {name: bound.value}), ZERO)
            if bound.way and not bound.strict and context_of(goal).shows(at_end):
                return split(goal, prover, Relation(sym(name), ">" if bound.way > 0 else "<", bound.value))
    return None
