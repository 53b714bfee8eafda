"""Relations, connectives and quantifiers, in three-valued logic; and extrema, which rest on quantifiers."""

import math
from collections.abc import Callable

from ....theory.terms.propositions import conjunction, conjuncts
from ....theory.terms.relation import below
from ....theory.terms.renaming import canonical
from ....theory.terms.sorted_operations import RELATIONS
from ....theory.terms.symbol_roles import leaf
from ....theory.terms.term import Term, call, is_infinite, num
from ..goal import RejectedError, require
from .cases import NoValueError
from .folding import minus, over, plus, times
from .sets import Listed, contains, distinct_members
from .tensors import are_equal, each, identity, is_positive, is_symmetric, shaped
from .world import FACTS, VALUES, Bound, Value, Wanted, World, at, handles

MAX_TERMS = 4096  # Of a range that is taken one value at a time.


@handles(FACTS, "true")
def _true(_world: World, _node: Term, _bound: Bound, wanted: Wanted) -> bool:
    return wanted.value


@handles(FACTS, "not")
def _negation(world: World, node: Term, bound: Bound, wanted: Wanted) -> bool:
    return world.shows(node.args[0], bound, wanted.opposite)


@handles(FACTS, "and", "or", "implies")
def _connective(world: World, node: Term, bound: Bound, wanted: Wanted) -> bool:
    parts = (call("not", node.args[0]), node.args[1]) if node.op == "implies" else node.args
    enough = all if wanted.value == (node.op == "and") else any
    return enough(world.shows(part, bound, wanted) for part in parts)


@handles(FACTS, "sym", "index", "apply")
def _event(world: World, node: Term, bound: Bound, wanted: Wanted) -> bool:
    return world.value(node, bound) == wanted.value


@handles(VALUES, "true", "not", "and", "or", "in", *RELATIONS)
def _truth_value(world: World, node: Term, bound: Bound) -> bool:
    """Of the statement that a model gives for an event."""
    return world.truth(node, bound)


def _are_alike(world: World, node: Term, a: Value, b: Value, wanted: bool) -> bool:
    """Whether two functions, sequences or sets are shown to be equal, or to differ."""
    arguments, sort = leaf(node.args[0].sort)
    if sort.kind == "set" and sort.inner.is_linear and isinstance(a, Listed) and isinstance(b, Listed):
        return wanted == all(contains(world, s, x) for s, other in ((a, b), (b, a)) for x in other.members)
    require(sort.is_linear, f"{node} cannot be decided")
    if wanted:
        return world.everywhere(arguments, lambda *xs: are_equal(world.cases, at(a, *xs), at(b, *xs)))
    points = zip(*(world.picks("", argument) for argument in arguments), strict=False)
    return any(not are_equal(world.cases, at(a, *xs), at(b, *xs)) for xs in points)


@handles(FACTS, *RELATIONS)
def _relation(world: World, node: Term, bound: Bound, wanted: Wanted) -> bool:
    op, sort, cases = node.op, node.args[0].sort, world.cases
    if any(map(is_infinite, node.args)):
        return FACTS["is finite"](world, next(x for x in node.args if not is_infinite(x)), bound, wanted) or False
    a, b = world.arguments(node, bound)
    if sort.kind == "real":
        # The case that is wanted is run first, so that the goal is the relation itself.
        return cases.holds(a, op if wanted.value else _NEGATIONS[op], b)
    if not sort.is_linear:
        return _are_alike(world, node, a, b, wanted.value == (op == "=="))
    if op in ("==", "!="):
        return are_equal(cases, a, b) == (wanted.value == (op == "=="))
    small, large = (a, b) if "<" in op else (b, a)
    are_symmetric = is_symmetric(cases, a) and is_symmetric(cases, b)
    return (are_symmetric and is_positive(cases, each(minus, large, small), "=" not in op)) == wanted.value


_NEGATIONS = {"<=": ">", ">=": "<", "<": ">=", ">": "<=", "==": "!=", "!=": "=="}


def _value_of_limit(world: World, limit: Term, bound: Bound) -> Term:
    try:
        return world.value(limit, bound)
    except NoValueError:
        raise RejectedError(f"the limit {limit} is undefined") from None


def limits(world: World, variable: Term, condition: Term, bound: Bound) -> tuple[list[Term], list[Term]]:
    """The values of the lower and of the upper bounds that the condition puts on a number."""
    lower, upper = [], []
    for fact in conjuncts(condition) if variable.sort.kind == "real" else ():
        if fact.op in ("<=", "<", ">=", ">") and not any(map(is_infinite, fact.args)):
            small, large = fact.args if "<" in fact.op else fact.args[::-1]
            for own, other, found in ((large, small, lower), (small, large, upper)):
                if own is variable and variable.name not in other.free:
                    found.append(_value_of_limit(world, other, bound))
    return lower, upper


def finite_range(world: World, binder: Term, bound: Bound, distinct: bool = False) -> list[Bound] | None:
    """All the ways to bind the variable that meet the condition, if they are plainly finitely many."""
    _, variable, condition = binder.args
    facts, values = conjuncts(condition), None
    for fact in facts:
        if fact.op == "in" and fact.args[0] is variable and variable.name not in fact.args[1].free:
            members = world.value(fact.args[1], bound)
            if isinstance(members, Listed):
                values = distinct_members(world, fact.args[1], bound) if distinct else members.members
                if variable.sort.whole:
                    values = [x for x in values if world.cases.holds(world.cases.apply("floor", x), "==", x)]
                condition = conjunction(*(other for other in facts if other is not fact))
                break
    if values is None and variable.sort.whole:
        ends = limits(world, variable, condition, bound)
        lows, highs = ([x.value for x in side if x.value is not None] for side in ends)
        if lows and highs:
            low, high = math.ceil(max(lows)), math.floor(min(highs))
            require(high - low < MAX_TERMS, f"a range has at most {MAX_TERMS:,} values")
            values = [num(k) for k in range(low, high + 1)]
    if values is None:
        return None
    return [inner for x in values if world.condition(condition, inner := {**bound, variable.name: x})]


def tried_range(world: World, binder: Term, bound: Bound) -> list[Bound]:
    """Some of the ways to bind the variable: the model's picks, and the ends of a range or of a ball's axes."""
    _, variable, condition = binder.args
    ends = [end for side in limits(world, variable, condition, bound) for end in side]
    if variable.sort.whole:
        ends = [end for end in ends if world.cases.holds(world.cases.apply("floor", end), "==", end)]
    for fact in (fact for fact in conjuncts(condition) if fact.op in ("<=", "==")):
        size, radius = fact.args
        if (
            size.op in ("norm", "pnorm", "abs")
            and size.args[0] is variable
            and variable.name not in radius.free
            and not is_infinite(radius)
            and not variable.sort.whole
        ):
            sizes, length = world.sizes(variable.sort), _value_of_limit(world, radius, bound)
            ends += [shaped(sizes, row) for end in (length, -length) for row in identity(math.prod(sizes), end)]
    values = [*world.picks(variable.name, variable.sort), *ends]
    return [inner for x in values if world.condition(condition, inner := {**bound, variable.name: x})]


def throughout(world: World, binder: Term, bound: Bound, check: Callable[[Bound], bool]) -> bool:
    """Whether the check passes wherever the binder's condition holds."""
    _, variable, condition = binder.args
    if (ways := finite_range(world, binder, bound)) is not None:
        return all(map(check, ways))

    def at_value(x: Value) -> bool:
        inner = {**bound, variable.name: x}
        return not world.condition(condition, inner) or check(inner)

    return world.every(variable.sort, at_value)


@handles(FACTS, "forall", "exists")
def _quantifier(world: World, node: Term, bound: Bound, wanted: Wanted) -> bool:
    def shows(inner: Bound) -> bool:
        return world.shows(node.args[0], inner, wanted)

    if wanted.value == (node.op == "forall"):
        return throughout(world, node, bound, shows)
    ways = finite_range(world, node, bound)
    return any(map(shows, tried_range(world, node, bound) if ways is None else ways))


@handles(VALUES, "SumOver", "ProductOver")
def _aggregate(world: World, node: Term, bound: Bound) -> Value:
    ways = finite_range(world, node, bound, distinct=True)
    if ways is None:
        raise RejectedError("a sum with a condition needs a finite range")
    values = [world.value(node.args[0], inner) for inner in ways]
    return times(*values) if node.op == "ProductOver" else each(plus, world.zero(node.sort), *values)


def _limit_of(world: World, node: Term, bound: Bound, op: str) -> Term | None:
    """The value of a supremum that the model approaches, and does not attain."""
    (body, variable, condition), cases = node.args, world.cases
    given = next((term for own, term in world.model.limits if canonical(own) is canonical(node)), None)
    if given is None or node.op not in ("Sup", "Inf") or variable.sort.kind != "real":
        return None

    def is_near(n: Term) -> bool:
        x = approach(n)[0]
        inner, slack = {**bound, variable.name: x}, over(num(1 if op == "<=" else -1), n)
        is_member = not variable.sort.whole or cases.holds(cases.apply("floor", x), "==", x)
        is_member = is_member and world.condition(condition, inner)
        return is_member and cases.holds(minus(limit, slack), op, world.value(body, inner))

    try:
        approach = world.value(given, {})
        limit = approach(num(1))[1]
    except NoValueError:
        raise RejectedError("the limit is undefined") from None
    require(cases.always(is_near, [True], lambda n: [below(num(1), n)]), "the points do not approach the limit")
    return limit


@handles(VALUES, "Sup", "Inf", "MaxOver", "MinOver")
def _extremum(world: World, node: Term, bound: Bound) -> Term:
    body, is_largest = node.args[0], node.op in ("Sup", "MaxOver")
    op, ways = "<=" if is_largest else ">=", finite_range(world, node, bound)
    if ways == [] and node.op.endswith("Over"):
        raise NoValueError
    best = _limit_of(world, node, bound, op) if ways is None else None
    if best is None:
        values = [world.value(body, inner) for inner in (tried_range(world, node, bound) if ways is None else ways)]
        require(values, "a supremum is taken to be finite, so it needs a point")
        best = world.cases.apply("max" if is_largest else "min", *values)
    if ways is None:
        is_bound = throughout(world, node, bound, lambda inner: world.cases.holds(world.value(body, inner), op, best))
        require(is_bound, "the extremum is not at a point that the model picks")
    return best
