"""Finding the closed form of a sum, product, integral or derivative, one kernel rule at a time."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from .....numerics.certified.derivative import NoDerivativeError
from .....theory.terms.relation import below, nonnegative
from .....theory.terms.term import (
    MINUS_OO,
    ONE,
    OO,
    PI,
    ZERO,
    Term,
    binders_in,
    call,
    is_infinite,
    mul,
    replace,
    subterms,
)
from ....kernel.goal import Goal, Regular, RejectedError
from ....kernel.normal.context import context_of
from ....kernel.normal.signs import NONNEGATIVE, NONZERO, POSITIVE
from ....kernel.rules import binders as rules
from ....kernel.scope import Scope
from ....kernel.theorem import Rule
from ..coefficients import coefficients, separated, shape_of, summands
from ..kinks import kinks
from ..prover import attempt
from ..roots import roots
from ..samples import is_plausible, observed_signs, points_of, values
from .antiderivatives import find_primitive
from .partial_fractions import partial_fractions
from .table_lookup import guesses, ranges, recognised

Move = tuple[Rule, dict[str, Any]]

_DEPTH = 8
_MAX_EARLIER_TERMS = 3
_MAX_SUMMANDS = 12


@dataclass(frozen=True)
class Plan:
    """The first step, and the value that all the steps lead to."""

    rule: Rule
    parameters: dict[str, Any]
    value: Term


def about(goal: Goal, term: Term) -> Goal:
    """The hypotheses alone matter to a plan, so all goals about one term share it."""
    return goal.defined(term)


def _inside(scope: Scope) -> Goal:
    return about(scope.inside(), scope.body)


def is_reversed(scope: Scope) -> bool:
    if any(map(is_infinite, (scope.lower, scope.upper))):
        return scope.lower is OO or scope.upper is MINUS_OO
    return not is_plausible(scope.goal.showing(below(scope.lower, scope.upper)))


def _is_within(scope: Scope, point: Term) -> bool:
    """Whether it seems to lie strictly between the limits, at least sometimes."""
    gaps = [gap for gap in (point - scope.lower, scope.upper - point) if OO not in subterms(gap)]
    points = points_of(about(scope.goal, mul(point, *gaps)))
    return any(all(x > 0 for x in xs) for xs in zip(*(values(gap, points) for gap in [ONE, *gaps]), strict=True))


def _past_kinks(scope: Scope) -> list[Move] | None:
    inside = _inside(scope)
    context, x = context_of(inside), scope.x
    body = context.normal.simplified(scope.body)
    for node, test, branches in kinks(body):
        if x.name not in node.free or not context.signs(test) >= NONZERO:
            continue
        cuts = [root for root in roots(test, x.name, context) if _is_within(scope, root)]
        if cuts:
            return [(rules.split_range, {"at": cuts[0], "extend": False})]
        seen = observed_signs(test, points_of(inside))
        smooth = replace(body, {node: branches[seen == {-1}]})
        if context.normal.simplified(smooth) is not body:  # The normal form puts roots round absolute values.
            return [(rules.linearity, {"parts": ((ONE, smooth),)})] if len(seen) < 2 else []
    return None


def with_ends(scope: Scope, primitive: Term) -> Move:
    """An end is closed if the primitive has a value there."""

    def is_closed(end: Term) -> bool:
        with suppress(RejectedError):
            return not is_infinite(end) and bool(context_of(scope.goal).normal.form(scope.at(end, primitive)))
        return False

    return rules.antiderivative, {"primitive": primitive, "closed": (is_closed(scope.lower), is_closed(scope.upper))}


def _by_primitive(scope: Scope) -> Iterator[Move]:
    inside = _inside(scope)
    primitive = find_primitive(scope.body, scope.x, inside.given, inside.integers)
    if primitive is None:
        return
    context = context_of(inside)
    # A tangent in the primitive jumps where the integrand need not.
    cosines = [node for node in subterms(primitive) if node.op == "cos" and node not in subterms(scope.body)]
    jumps = [c for c in cosines if any(n.op == "div" and c in subterms(n.args[1]) for n in subterms(primitive))]
    cuts = [root for jump in jumps for root in roots(jump, scope.x.name, context) if _is_within(scope, root)]
    yield (rules.split_range, {"at": cuts[0], "extend": False}) if cuts else with_ends(scope, primitive)


def _change(shift: Term = ZERO, scale: Term = ONE, way: int = 1) -> Move:
    return rules.change_variable, {"shift": shift, "scale": scale, "way": way}


def _standard_ranges(scope: Scope) -> Iterator[Move]:
    """Towards the ranges of the classical integrals, and towards an integrand without parameters."""
    lower, upper, context = scope.lower, scope.upper, context_of(scope.goal)
    simplified = context.normal.simplified
    if lower is MINUS_OO:
        yield (rules.split_range, {"at": ZERO, "extend": False}) if upper is OO else _change(upper, way=-1)
    elif upper is OO and lower is not ZERO:
        yield _change(lower)
        if context.signs(lower) == POSITIVE and lower.free:
            yield _change(scale=lower)
    elif upper is OO and scope.part.free:
        inner = context_of(_inside(scope))
        shape, pools = shape_of(scope.body, scope.x, inner), guesses(scope.body, scope.x, inner)
        for size in (size for size in (*shape.rates.values(), *pools["c"], *pools["w"]) if size.free):
            scales = (simplified(call("abs", size) ** (-1 / q)) for q in pools["q"])
            yield from (_change(scale=scale) for scale in scales if context.signs(scale) == POSITIVE)
    elif upper is not OO:
        length = simplified(upper - lower)
        is_periodic = any(node.op in ("sin", "cos") for node in subterms(scope.body)) and length is not ONE
        if is_periodic and simplified(length / PI).value in (1, 2) or (simplified(lower + upper) is ZERO):
            yield rules.split_range, {"at": simplified((lower + upper) / 2), "extend": False}
        elif is_periodic and lower is not ZERO:
            yield _change(lower)
        elif (lower, upper) != (ZERO, ONE) and context.signs(length) <= NONNEGATIVE:
            yield _change(lower, length) if upper is not ZERO else _change(upper, length, -1)
        elif length is ONE:
            yield _change(ONE, way=-1)


def _term_by_term(scope: Scope) -> Iterator[Move]:
    context, x = context_of(_inside(scope)), scope.x
    constant, function = separated(context.normal.form(scope.body), x)
    if scope.body.free - x.free and not function.free - x.free:
        yield rules.linearity, {"parts": ((constant, function),)}
    parts = summands(scope.body, x, context)
    if not scope.is_integral:
        powers = shape_of(scope.body, x, context).powers
        rational = mul(*(base**n for base, n in powers.items() if coefficients(base, x, context)))
        fractions = partial_fractions(rational, x, context) or []
        if len(fractions) > 1:
            parts = [separated(context.normal.form(scope.body / rational * part), x) for part in fractions]
    if 1 < len(parts) <= _MAX_SUMMANDS:
        yield rules.linearity, {"parts": tuple(parts)}


def _integral_moves(scope: Scope) -> Iterator[Move]:
    if (moves := _past_kinks(scope)) is not None:
        yield from moves
        return
    simplified = context_of(scope.goal).normal.simplified
    limits = tuple(end if is_infinite(end) else simplified(end) for end in (scope.lower, scope.upper))
    if limits in ranges("Integral") and (found := recognised(scope.body, "Integral", limits, scope.x, _inside(scope))):
        yield rules.tabulated, {"instances": found}
    yield from _by_primitive(scope)
    yield from _term_by_term(scope)
    yield from _standard_ranges(scope)


def _series_moves(scope: Scope) -> Iterator[Move]:
    if scope.lower is MINUS_OO:
        yield (rules.split_range, {"at": ZERO, "extend": False}) if scope.upper is OO else _change(way=-1)
        return
    goal, x = scope.goal, scope.x
    from_zero = Goal((*goal.given, nonnegative(x)), Regular(scope.body), goal.integers | {x.name})
    for earlier in range(_MAX_EARLIER_TERMS + 1 if scope.part.op == "Sum" else 1):
        shift = context_of(goal).normal.simplified(scope.lower - earlier)
        if found := recognised(scope.at(x + shift), scope.part.op, (ZERO, OO), x, from_zero):
            if shift is not ZERO:
                yield _change(shift)
            elif earlier:
                yield rules.split_range, {"at": ZERO, "extend": True}
            else:
                yield rules.tabulated, {"instances": found}
            return
    if scope.part.op == "Sum":
        yield from _term_by_term(scope)


def _moves(goal: Goal, part: Term, depth: int) -> Iterator[Move]:
    if part.op == "Derivative":
        yield rules.differentiate, {}
        return
    scope = Scope(goal, part)
    if not scope.is_integral and not any(map(is_infinite, part.args[2:])):
        yield rules.write_out, {}
    elif scope.is_integral and is_reversed(scope):
        yield rules.reverse_range, {}
    elif any(scope.x.name in node.free for node in binders_in(scope.body)):
        if part.op != "Product" and (body := _closed_form(scope.inside(), scope.body, depth - 1, False)):
            yield rules.linearity, {"parts": ((ONE, body),)}
    else:
        yield from _integral_moves(scope) if scope.is_integral else _series_moves(scope)


def _closed_form(goal: Goal, term: Term, depth: int, allow_numbers: bool) -> Term | None:
    """With `allow_numbers`, a sum or integral without parameters counts as closed."""
    images = {}
    for part in binders_in(term):
        found = _plan(about(goal, part), part, depth)
        if found is None and not (allow_numbers and not part.free and context_of(goal).range(part).total):
            return None
        images[part] = found.value if found else part
    return replace(term, images)


@lru_cache(maxsize=4096)
def _plan(goal: Goal, part: Term, depth: int) -> Plan | None:
    with suppress(RejectedError, NoDerivativeError):
        for rule, parameters in _moves(goal, part, depth) if depth > 0 else ():
            step = attempt(goal, rule, part=part, **parameters)
            last = step.subgoals[-1] if step else None
            if isinstance(last, Goal) and isinstance(last.target, Regular):
                value = last.target.term
                if rule in (rules.differentiate, rules.write_out):
                    return Plan(rule, parameters, _closed_form(goal, value, depth - 1, True) or value)
                cost = 3 if rule is rules.change_variable and part.op == "Integral" else 1
                if closed := _closed_form(goal, value, depth - cost, bool(part.free)):
                    return Plan(rule, parameters, closed)
    return None


def plan(goal: Goal, part: Term) -> Plan | None:
    """Its parameters suit `goal`: they use the name that the kernel gives to the bound variable there."""
    name = part.args[1].name
    return _plan(goal.showing(Regular(part, "defined", name if name in goal.names else "")), part, _DEPTH)
