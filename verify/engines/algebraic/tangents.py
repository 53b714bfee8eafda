"""The tangent-line method, for sums f(a) + g(b) + ... under one constraint of the same shape. Any functions will do."""

from collections.abc import Iterator
from fractions import Fraction

from ....numerics.certified.arb import fraction
from ....numerics.certified.derivative import derivative
from ....theory.terms.relation import Relation, equal
from ....theory.terms.term import ONE, Term, add, call, has_binder, num, substitute, sym
from ...kernel.goal import Goal
from ...kernel.normal.context import context_for, context_of
from ...kernel.normal.polynomial import form_term
from ...kernel.normal.signs import POSITIVE
from ...kernel.rules.algebra import combine
from ...kernel.theorem import Theorem
from ..toolkit.prover import Prover, attempt, instance
from ..toolkit.roots import roots
from ..toolkit.samples import is_plausible
from ..toolkit.variable_bounds import bounds_on, linear_root
from .recognition import addends, one_variable_parts

_X = sym("x")
_MAX_DENOMINATOR = 1000
Part = tuple[Term, Relation]


def _additive(goal: Goal, fact: Relation) -> Relation | None:
    """The hypothesis as a sum of functions of one variable each; a product is turned into one by logarithms."""
    context = context_of(goal)
    if one_variable_parts(fact.gap):
        return fact
    if not all(context.signs(side) == POSITIVE for side in fact.sides):
        return None
    normal = context.normal
    logs = fact.map(lambda side: add(*map(form_term, normal.terms(normal.form(call("log", side))))))
    return logs if one_variable_parts(logs.gap) else None


def _separated(goal: Goal, constraint: Relation) -> tuple[Term, list[Part]] | None:
    """The gap with each term in one variable, as b + c is 1 - a on a simplex, and the equations that this takes."""
    terms, equations = [], []
    lines = {name: linear_root(constraint.gap, name) for name in sorted(constraint.free) if constraint.op == "=="}
    for term in addends(goal.relation.gap):
        solved = (substitute(term, {name: line[1]}) for name, line in lines.items() if line and name in term.free)
        options = map(context_for(()).normal.simplified, solved)
        plain = term if len(term.free) < 2 else next((option for option in options if len(option.free) < 2), None)
        if plain is None:
            return None
        terms.append(plain)
        if plain is not term:
            equations.append((ONE, equal(term, plain)))
    return add(*terms), equations


def _ends(goal: Goal, name: str) -> list[Relation]:
    """Evident bounds on the variable, said of x."""
    context, x = context_of(goal), sym(name)
    own = tuple(fact for fact in goal.given if fact.free == x.free)
    found = list(own)
    box = context.range(x)
    for end, way, ops in ((box.lo, 1, (">", ">=")), (box.hi, -1, ("<", "<="))):
        near = fraction(end).limit_denominator(_MAX_DENOMINATOR) if end.is_finite() else None
        values = () if near is None else (near, near - Fraction(way, _MAX_DENOMINATOR))
        options = (Relation(x, op, num(value)) for value in values for op in ops)
        bound = next(filter(context.shows, options), None)
        found += [bound] if bound and not context_for(own).shows(bound) else []
    return [bound.substitute({name: _X}) for bound in found]


def _lines(f: Term, g: Term, total: Term, ends: list[Relation]) -> Iterator[tuple[Term, Term]]:
    """Points x and slopes for which f - slope*g may be least at x: where all variables are equal, or by the chord."""
    context = context_for(tuple(ends))
    for point in roots(total, "x", context):
        yield point, substitute(derivative(f, "x") / derivative(g, "x"), {"x": point})
    limits = {bound.way: {"x": bound.value} for bound in bounds_on("x", tuple(ends), frozenset())}
    if (lo := limits.get(1)) and (hi := limits.get(-1)):
        yield lo["x"], (substitute(f, hi) - substitute(f, lo)) / (substitute(g, hi) - substitute(g, lo))


def _along(goal: Goal, prover: Prover, constraint: Relation, gap: Term, equations: list[Part]) -> Theorem | None:
    fs, gs = one_variable_parts(gap) or {}, one_variable_parts(constraint.gap) or {}
    if not fs or fs.keys() != gs.keys():
        return None
    simplified = context_for(()).normal.simplified
    pairs = {name: [substitute(part[name], {name: _X}) for part in (fs, gs)] for name in fs}
    first, total = min(fs), substitute(constraint.gap, dict.fromkeys(fs, _X))
    for point, raw in _lines(pairs[first][0], pairs[first][1], total, _ends(goal, first)):
        prover.spend(2 * len(fs))
        if not context_for(()).range(raw).hi.is_finite():
            continue
        slope, lemmas = simplified(raw), {}
        for name, (f, g) in pairs.items():
            height = simplified(substitute(f - slope * g, {"x": point}))
            lemmas[name] = Goal(tuple(_ends(goal, name)), Relation(f, ">=", slope * g + height))
        if not all(map(is_plausible, lemmas.values())):
            continue
        facts = {name: lemma.relation.substitute({"x": sym(name)}) for name, lemma in lemmas.items()}
        step = attempt(goal, combine, parts=(*equations, (slope, constraint), *((ONE, f) for f in facts.values())))
        uses = (prover.finish(instance(goal.showing(facts[n]), g, {"x": sym(n)})) for n, g in lemmas.items())
        if step and all(uses):
            return prover.finish(step)
    return None


def by_tangent_lines(goal: Goal, prover: Prover) -> Theorem | None:
    target = goal.relation
    if len(target.free) < 2 or not target.is_inequality or has_binder(target.gap):
        return None
    for fact in goal.given:
        constraint = _additive(goal, fact) if fact.free == target.free and fact.op != "!=" else None
        separated = constraint and _separated(goal, constraint)
        if constraint and separated and (theorem := _along(goal, prover, constraint, *separated)):
            return theorem
    return None
