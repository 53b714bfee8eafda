"""Rules that evaluate or bound a sum or a product whose limits are symbols.

Each shows its side conditions, which make `part op value` true wherever `part` is defined, and ends with `_estimated`.
"""

from fractions import Fraction
from math import factorial
from typing import Literal

from ....numerics.certified.derivative import derivative
from ....theory.terms.definedness import is_integer
from ....theory.terms.relation import Relation, below, equal, positive
from ....theory.terms.term import ONE, OO, ZERO, Term, add, call, fresh_name, is_infinite, mul, replace, subterms, sym
from ..goal import Goal, Regular, require
from ..limits.at_infinity import TRUSTS
from ..normal.context import context_of
from ..parameters import Text
from ..scope import Scope
from ..theorem import rule
from .binders import MAX_WRITTEN_TERMS
from .classical import citing, instance_of

Comparison = Literal["<", "<=", "==", ">=", ">"]
_BERNOULLI = {2: Fraction(1, 6), 4: Fraction(-1, 30), 6: Fraction(1, 42)}
_WORDS = {"<": "below", "<=": "at most", "==": "equal to", ">=": "at least", ">": "above"}


def _estimated(goal: Goal, part: Term, op: str, value: Term) -> list[Goal]:
    """The part gives way to its value, or to a new variable with that bound."""
    require(part in subterms(goal.relation.gap), "that is no part of the target")
    plain, s = context_of(goal).normal.simplified(value), sym(fresh_name("s", goal.names | value.free))
    rest = goal.showing(goal.relation.map(lambda side: replace(side, {part: plain if op == "==" else s})))
    return [goal.defined(value), rest if op == "==" else rest.assuming(Relation(s, op, plain))]


def as_index(goal: Goal, term: Term) -> Term:
    """Simplified, unless that hides that it is an integer."""
    plain = context_of(goal).normal.simplified(term)
    return plain if context_of(goal).is_integer(plain) else term


def ends_of(scope: Scope) -> tuple[Term, Term]:
    """The first index and the last."""
    require(not scope.is_integral and not is_infinite(scope.lower), "this is about sums and products that start")
    require(scope.upper is OO or not is_infinite(scope.upper), "the limits are the wrong way round")

    def rounded(end: Term, rounding: str) -> Term:
        is_whole = context_of(scope.goal).is_integer(end)
        return end if end is OO else as_index(scope.goal, end if is_whole else call(rounding, end))

    return rounded(scope.lower, "ceiling"), rounded(scope.upper, "floor")


def _piece(scope: Scope, start: Term, stop: Term) -> tuple[Term, list[Relation]]:
    """The terms from `start` to `stop`, and what that needs. A few backward ones count negatively, as Karr has it."""
    normal, join = context_of(scope.goal).normal, add if scope.part.op == "Sum" else mul
    count = None if stop is OO else normal.form(stop - start + 1).value
    if count is None or abs(count) > MAX_WRITTEN_TERMS:
        order = [] if stop is OO else [below(start, stop + 1)]
        first, last = as_index(scope.goal, start), stop if stop is OO else as_index(scope.goal, stop)
        return scope.of(scope.body, first, last), order
    value = join(*(scope.at(normal.simplified(start + j)) for j in range(min(int(count), 0), max(int(count), 0))))
    return (value if count >= 0 else -value if join is add else 1 / value), []


def _outside(scope: Scope, first: Term, last: Term, least: int = 0) -> tuple[list[Term], list[Goal]]:
    """What the whole has beside the terms from `first` to `last`, of which there are at least `least`."""
    goal, (start, stop) = scope.goal, ends_of(scope)
    scope.require_constant(first, last)
    require(not is_infinite(first) and (last is stop if is_infinite(last) else True), "the range is too long")
    pieces = [_piece(scope, start, first - 1), *([] if last is OO else [_piece(scope, last + 1, stop)])]
    facts = [is_integer(end) for end in (first, last) if end is not OO and not context_of(goal).is_integer(end)]
    facts += [below(a, b + 1) for a, b in ((start, stop), (first + least, last)) if b is not OO]
    facts += [fact for _, needs in pieces for fact in needs]
    empty = ZERO if scope.part.op == "Sum" else ONE
    defined = [goal.defined(end) for end in (first, last) if end.args]
    goals = [*scope.limits_are_defined(), *defined, *goal.establish(*dict.fromkeys(facts))]
    return [piece for piece, _ in pieces if piece is not empty], goals


def _between(scope: Scope, first: Term, last: Term, whole: bool) -> Goal:
    goal, x = scope.goal, scope.x
    bounds = [below(first, x), *([] if last is OO else [below(x, last)])]
    return Goal(goal.given, goal.target, goal.integers | {x.name} if whole else goal.integers).assuming(*bounds)


def _at_last(scope: Scope, term: Term, last: Term) -> Term:
    value = scope.limit(term) if last is OO else scope.at(last, term)
    require(not is_infinite(value), "the estimate is infinite")
    return value


def _trusts_limits(last: Term, **_: object) -> str:
    return TRUSTS if last is OO else ""


def _telescoping(part: Term, op: str, primitive: Term, like: Term | None, factor: Term, **_: object) -> str:
    sources = [] if primitive is ZERO else [f"the increment of {primitive}"]
    if like is not None:
        sources.append(f"a term of {like}" if factor is ONE else f"{factor} times a term of {like}")
    return f"Each term of {part} is {_WORDS[op]} {' plus '.join(sources) or 0}."


@rule(_telescoping, method="telescoping", trusts=_trusts_limits)
def telescope(
    goal: Goal,
    part: Term,
    op: Comparison,
    first: Term,
    last: Term,
    primitive: Term,
    like: Term | None,
    factor: Term,
    shift: int,
) -> list[Goal]:
    """From `first` to `last`, term k compares with primitive(k) - primitive(k - 1) + factor*like[k + shift]."""
    scope = Scope(goal, part)
    require(part.op == "Sum" and (like is None or like.op == "Sum"), "this is about sums")
    pieces, goals = _outside(scope, first, last, least=int(op in ("<", ">")))
    x, before = scope.x, as_index(goal, first - 1)
    growth = scope.at(x + 1, primitive) - primitive
    if primitive is not ZERO:
        goals.append(_between(scope, before, last, whole=True).defined(primitive))
        pieces += [_at_last(scope, primitive, last), -scope.at(before, primitive)]
    if like is not None:
        scope.require_constant(like, factor)
        other = Scope(goal, like)
        extra, needs = _outside(other, first + shift, last if last is OO else last + shift)
        growth, goals = growth + factor * other.at(x + (1 + shift)), goals + needs
        pieces.append(factor * add(like, *(-piece for piece in extra)))
    steps = _between(scope, before, last if last is OO else as_index(goal, last - 1), whole=True)
    goals.append(steps.showing(Relation(scope.at(x + 1), op, growth)))
    return [*dict.fromkeys(goals), *_estimated(goal, part, op, add(*pieces))]


def _against_integral(part: Term, first: Term, primitive: Term, order: int, **_: object) -> str:
    how = "as its terms are monotone" if abs(order) == 1 else f"by Euler-Maclaurin summation of order {order}"
    return f"From the index {first} on, compare {part} with the integral {primitive}, {how}."


@rule(_against_integral, method="comparison with an integral", trusts=_trusts_limits)
def euler_maclaurin(
    goal: Goal, part: Term, op: Comparison, first: Term, last: Term, primitive: Term, order: Literal[-1, 1, 2, 4, 6]
) -> list[Goal]:
    """The remainder has the sign of B_order times that derivative (DLMF 2.10.1).

    Order 1 keeps the first term whole, and the remainder has the slope's sign; order -1 keeps the last, for the other.
    """
    scope, strict = Scope(goal, part), op in ("<", ">")
    require(part.op == "Sum" and op != "==", "this bounds a sum")
    pieces, goals = _outside(scope, first, last, least=2 if strict else 1)
    name, inside, slopes = scope.x.name, _between(scope, first, last, whole=False), [scope.body]
    for _ in range(abs(order)):
        slopes.append(context_of(inside).normal.simplified(derivative(slopes[-1], name)))
        goals += [inside.showing(Regular(slopes[-2], "differentiable", name)), inside.defined(slopes[-1])]
    goals += [inside.showing(Regular(primitive, "differentiable", name))]
    goals += inside.establish(equal(derivative(primitive, name), scope.body))
    way = (1 if op[0] == ">" else -1) * (1 if _BERNOULLI.get(order, order) > 0 else -1)
    goals.append(inside.showing(positive(way * slopes[-1], strict)))
    corrected = add(primitive, *(_BERNOULLI[j] / factorial(j) * slopes[j - 1] for j in range(2, order, 2)))
    share = {1: 0, -1: 1}.get(order, Fraction(1, 2))
    pieces += [
        _at_last(scope, corrected + share * scope.body, last),
        scope.at(first, (1 - share) * scope.body - corrected),
    ]
    return [*dict.fromkeys(goals), *_estimated(goal, part, op, add(*pieces))]


@rule("Write out the {count} terms of {part}.")
def short_range(goal: Goal, part: Term, count: int) -> list[Goal]:
    scope = Scope(goal, part)
    start, stop = ends_of(scope)
    require(0 <= count <= MAX_WRITTEN_TERMS and stop is not OO, "there are too many terms")
    length = equal(stop + 1, start + count) if count else below(stop + 1, start)
    value, _ = _piece(scope, start, start + (count - 1))
    return [*scope.limits_are_defined(), *goal.establish(length), *_estimated(goal, part, "==", value)]


@rule("Take the factors of {inner} out of {part}.")
def peel(goal: Goal, part: Term, inner: Term) -> list[Goal]:
    scope, other = Scope(goal, part), Scope(goal, inner)
    scope.require_constant(inner)
    require(part.op == inner.op == "Product" and other.at(scope.x) is scope.body, "the factors differ")
    require(OO not in (scope.upper, other.upper), "this is about finite products")
    pieces, goals = _outside(scope, *ends_of(other))
    return [*other.limits_are_defined(), *goals, *_estimated(goal, part, "==", mul(inner, *pieces))]


@rule("Write {part} as the exponential of a sum of logarithms.")
def sum_of_logarithms(goal: Goal, part: Term) -> list[Goal]:
    scope = Scope(goal, part)
    require(part.op == "Product" and ends_of(scope)[1] is not OO, "this is about finite products")
    value = call("exp", call("Sum", call("log", scope.body), scope.x, scope.lower, scope.upper))
    return _estimated(goal, part, "==", value)  # The value is defined only if each factor is positive.


@rule(lambda **given: f"Use {citing(**given)}.", method="classical facts", trusts=citing)
def classical_sum(goal: Goal, fact: Text, link: int, values: dict[str, Term]) -> list[Goal]:
    """One relation of the fact has the sum alone on its left."""
    relations, conditions = instance_of(goal, fact, values)
    require(0 <= link < len(relations), "the fact has no such relation")
    return [*conditions, *_estimated(goal, relations[link].lhs, relations[link].op, relations[link].rhs)]
