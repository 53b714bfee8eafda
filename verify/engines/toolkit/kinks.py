"""Where a term changes its formula or its behaviour: at kinks, poles, and the turns of waves."""

from collections.abc import Iterator
from itertools import combinations

from ....theory.terms.definedness import domain
from ....theory.terms.term import BINDERS, Term, call, subterms
from ...kernel.goal import Goal
from ...kernel.normal.context import Context, context_of
from ...kernel.normal.polynomial import form_term
from ...kernel.normal.signs import NEGATIVE, NONZERO, POSITIVE
from .coefficients import total
from .open_factors import plain_gap

_MAX_FEATURE_SIZE = 60


def kinks(term: Term) -> Iterator[tuple[Term, Term, tuple[Term, Term]]]:
    """Innermost first: a subterm, a term whose sign decides it, and its values where that is positive and negative."""
    for node in subterms(term):
        if node.op == "abs":
            yield node, node.args[0], (node.args[0], -node.args[0])
        for a, b in combinations(node.args, 2) if node.op in ("min", "max") else ():
            rests = [[arg for arg in node.args if arg is not lost] for lost in (a, b)]
            without_a, without_b = (call(node.op, *rest) if len(rest) > 1 else rest[0] for rest in rests)
            yield node, a - b, (without_a, without_b) if node.op == "min" else (without_b, without_a)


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
    """The innermost term whose sign would simplify the normal form, and whether that sign must be strict."""
    context, gap = context_of(goal), plain_gap(goal)
    tests = [(node, test) for node, test, _ in kinks(gap)]
    for node in subterms(gap):
        strict = node.op == "pow" and node.args[1].value is None and bool(node.args[0].free)
        for term in [node.args[0]] if strict else [test for own, test in tests if own is node]:
            signs = context.signs(term)
            if signs >= NONZERO or (strict and 0 in signs and len(signs) > 1):
                return _plainest(context, term), strict
    return None


def features(*terms: Term) -> list[Term]:
    """Small terms whose zeros are those of the given ones, poles, kinks or the centres of needles; then lesser ones."""
    nodes = [node for node in subterms(*terms) if node.free and node.op not in BINDERS]
    found = list(terms)
    for node in nodes:
        found += [fact.gap for fact in domain(node)[0]]
        if node.op in ("abs", "pow", "floor", "ceiling", "sin", "atan", "tanh"):
            found.append(node.args[0])
        elif node.op in ("min", "max"):
            found.append(node.args[0] - node.args[-1])
    found += [node for node in nodes if node.op in ("add", "log", "cos")]
    return [term for term in dict.fromkeys(found) if term.free and 1 < term.size <= _MAX_FEATURE_SIZE]
