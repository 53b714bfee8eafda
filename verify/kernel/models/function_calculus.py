"""Derivatives of a model's functions, and their convexity, smoothness and Lipschitz constants.

A formula is made of smooth operations and the kinks abs, max and min, so it is locally Lipschitz, and almost everywhere
its derivative is that of the branch that is taken. A bound on the derivative of every branch, where it is taken,
therefore bounds all differences. If each kink is max(0, u) raised to a whole power above 1, the formula is
differentiable, every branch has its gradient, and the same argument applies to the gradient.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from math import prod

from ....theory.terms.definedness import conditions
from ....theory.terms.relation import Relation
from ....theory.terms.sort import Sort
from ....theory.terms.term import BINDERS, ONE, ZERO, Term, num, signed_terms, subterms
from ..goal import RejectedError
from .cases import BreakError, Cases, NoValueError
from .folding import degree, folded, minus, plus, replaced, slope, square, times, total
from .sets import Listed, contains, projection_onto
from .sums_and_integrals import branch
from .tensors import Matrix, Tensor, each, entries, identity, inner, is_positive, shaped, transposed
from .world import FACTS, VALUES, Bound, Value, Wanted, World, at, handles

_KINKS = ("abs", "max", "min")
_NEVER_SMOOTH = frozenset({"floor", "ceiling", *BINDERS})


@dataclass(frozen=True)
class Formula:
    """A function of `variables`, which is defined everywhere and smooth but for its kinks."""

    value: Tensor
    variables: list[Term]

    @property
    def names(self) -> frozenset[str]:
        return frozenset(variable.name for variable in self.variables)

    @property
    def order(self) -> float:
        """How many continuous derivatives it has, at least."""
        parts = entries(self.value)
        uses = [(node, arg) for node in subterms(*parts) for arg in node.args] + [(ONE, part) for part in parts]
        kinked = [(node, arg) for node, arg in uses if arg.op in _KINKS and not arg.free.isdisjoint(self.names)]
        return min((_softened(node, kink) for node, kink in kinked), default=math.inf)

    def branch_at(self, cases: Cases, point: list[Term]) -> Tensor:
        images, done = dict(zip(self.variables, point, strict=True)), dict[Term, Term]()
        for node in subterms(*entries(self.value)):
            args = [done[arg] for arg in node.args] if node.op not in BINDERS else []
            if not args or node.free.isdisjoint(self.names):
                done[node] = node
            elif node.op in _KINKS:
                done[node] = branch(cases, node.op, args, [replaced(arg, images) for arg in args])
            else:
                done[node] = folded(node.op, *args)
        return each(done.__getitem__, self.value)

    def derivatives(self, cases: Cases, point: list[Term], order: int) -> Matrix:
        """Of the branch that is taken at the point: a row for each entry, or for order 2 the Hessian."""
        rows = entries(self.branch_at(cases, point))
        if order == 2:
            rows = [slope(rows[0], x) for x in self.variables]
        images = dict(zip(self.variables, point, strict=True))
        cases.spend(len(rows) * len(point) * max(row.size for row in rows) // 4)
        return tuple(tuple(replaced(slope(row, x), images) for x in self.variables) for row in rows)


def _softened(node: Term, kink: Term) -> int:
    power = node.args[1].value if node.op == "pow" else None
    is_ramp = kink.op == "max" and len(kink.args) == 2 and ZERO in kink.args
    return int(power) - 1 if power and power > 1 and power.denominator == 1 and (is_ramp or kink.op == "abs") else 0


def formula_of(world: World, function: Value, sorts: list[Sort]) -> Formula | None:
    """None if it has cases, or is not known to be smooth between its kinks."""
    cases, counts = world.cases, [prod(world.sizes(sort)) for sort in sorts]
    with cases.scope([False] * sum(counts)) as scope:
        variables = iter(scope.variables)
        try:
            value = at(function, *(shaped(world.sizes(sort), variables) for sort in sorts))
        except NoValueError:
            return None
        except BreakError as error:
            if error.scope is not scope:
                raise
            return None
        formula, needed = Formula(value, scope.variables), list[Relation]()
        for node in subterms(*entries(value)):
            if node.op not in _KINKS and node.args and not node.free.isdisjoint(formula.names):
                if node.op in _NEVER_SMOOTH:
                    return None
                for name in sorted(node.free & formula.names):
                    needed += conditions(node, "differentiable", name)[0]
        return formula if all(cases.evident(fact) for fact in dict.fromkeys(needed)) else None


def _derivative(world: World, function: Value, sort: Sort, point: Tensor, order: int) -> Matrix:
    formula = formula_of(world, function, [sort])
    if formula is None or formula.order < order:
        raise RejectedError("the function is not known to be differentiable")
    return formula.derivatives(world.cases, entries(point), order)


@handles(VALUES, "grad", "hessian")
def _gradient(world: World, node: Term, bound: Bound) -> Tensor:
    function, point = world.arguments(node, bound)
    rows = _derivative(world, function, node.args[0].sort.domain, point, 1 if node.op == "grad" else 2)
    return shaped(world.sizes(node.sort), entries(rows))


@handles(VALUES, "Derivative")
def _rate(world: World, node: Term, bound: Bound) -> Tensor:
    body, variable, point = node.args
    function = lambda x: world.value(body, {**bound, variable.name: x})  # noqa: E731
    return shaped(
        world.sizes(node.sort), entries(_derivative(world, function, variable.sort, world.value(point, bound), 1))
    )


def _at_every_point(cases: Cases, formula: Formula, order: int, check: Callable[[Matrix], bool]) -> bool:
    return cases.always(lambda *x: check(formula.derivatives(cases, [*x], order)), [False] * len(formula.variables))


def _is_convex_by_form(cases: Cases, term: Term, names: frozenset[str]) -> bool:
    """Sums, positive multiples and maxima of affine functions and their absolute values."""
    if degree(term, names) <= 1:
        return True
    if term.op in ("add", "max"):
        return all(_is_convex_by_form(cases, arg, names) for arg in term.args)
    negated, term = (True, term.args[0]) if term.op == "neg" else (False, term)
    factors = term.args if term.op == "mul" else (term,)
    moving = [factor for factor in factors if not factor.free.isdisjoint(names)]
    weight = times(num(-1 if negated else 1), *(factor for factor in factors if factor not in moving))
    if len(moving) > 1 or not cases.holds(weight, ">=", ZERO):
        return False
    if moving[0].op == "abs":
        return degree(moving[0].args[0], names) <= 1
    return moving[0].op in ("add", "max") and _is_convex_by_form(cases, moving[0], names)


def _is_convex(
    cases: Cases, formula: Formula, sign: int, modulus: Term, inside: Callable[[list[Term]], bool] | None = None
) -> bool | None:
    """Whether sign*f - modulus/2*|x|^2 is, everywhere or `inside` a convex set."""
    parts = [times(num(sign), part) for part in signed_terms(formula.value)]
    kinked = [part for part in parts if Formula(part, formula.variables).order < 1]
    if not all(_is_convex_by_form(cases, part, formula.names) for part in kinked):
        return _has_rising_slopes(cases, Formula(total(parts), formula.variables), modulus)
    rest = Formula(total(part for part in parts if part not in kinked), formula.variables)
    floor = identity(len(formula.variables), modulus)
    # A set may lie within a seam, where the branch that is taken says nothing. On the line such a set is one point.
    if inside and len(rest.variables) > 1 and rest.order < math.inf:
        inside = None

    def bends_up(*x: Term) -> bool:
        if inside and not inside([*x]):
            return True
        return is_positive(cases, each(minus, rest.derivatives(cases, [*x], 2), floor))

    return cases.always(bends_up, [False] * len(rest.variables))


def _has_rising_slopes(cases: Cases, formula: Formula, modulus: Term) -> bool | None:
    """On the line, a locally Lipschitz function is convex if its derivative increases almost everywhere."""
    if len(formula.variables) > 1:
        return None

    def rises(x: Term, y: Term) -> bool:
        if cases.holds(x, ">=", y):
            return True
        low, high = (formula.derivatives(cases, [point], 1)[0][0] for point in (x, y))
        return cases.holds(minus(high, low), ">=", times(modulus, minus(y, x)))

    return cases.always(rises, [False, False])


@handles(FACTS, "convex", "concave", "strongly_convex")
def _convexity(world: World, node: Term, bound: Bound, wanted: Wanted) -> bool | None:
    function, *rest = world.arguments(node, bound)
    modulus = rest.pop(0) if node.op == "strongly_convex" else ZERO
    formula = formula_of(world, function, [node.args[0].sort.domain]) if wanted.value else None
    if formula is None or (rest and projection_onto(world, rest[0]) is None):
        return None
    if rest and isinstance(rest[0], Listed):  # It is one point.
        return True
    sizes = world.sizes(node.args[0].sort.domain)
    inside = (lambda x: contains(world, rest[0], shaped(sizes, x))) if rest else None
    return _is_convex(world.cases, formula, -1 if node.op == "concave" else 1, modulus, inside)


def _has_norm_within(cases: Cases, rows: Matrix, limit: Term) -> bool:
    rows = rows if len(rows) <= len(rows[0]) else transposed(rows)
    if len(rows[0]) == 1:
        return cases.holds(rows[0][0], "<=", limit) and cases.holds(rows[0][0], ">=", -limit)
    gram = tuple(tuple(inner(a, b) for b in rows) for a in rows)
    return is_positive(cases, each(minus, identity(len(rows), square(limit)), gram))


@handles(FACTS, "lipschitz", "smooth")
def _lipschitz(world: World, node: Term, bound: Bound, wanted: Wanted) -> bool | None:
    (function, limit), cases = world.arguments(node, bound), world.cases
    formula = formula_of(world, function, [node.args[0].sort.domain]) if wanted.value else None
    if formula is None or (node.op == "smooth" and formula.order < 1):
        return None
    if not cases.holds(limit, ">=", ZERO):
        return False
    if node.op == "lipschitz":
        return _at_every_point(cases, formula, 1, lambda rows: _has_norm_within(cases, rows, limit))
    edge = identity(len(formula.variables), limit)
    return _at_every_point(
        cases, formula, 2, lambda h: all(is_positive(cases, each(f, edge, h)) for f in (plus, minus))
    )


@handles(FACTS, "continuous")
def _continuity(world: World, node: Term, bound: Bound, wanted: Wanted) -> bool | None:
    sort, domains = node.args[0].sort, list[Sort]()
    while sort.kind == "function":
        sort, domains = sort.inner, [*domains, sort.domain]
    return True if wanted.value and formula_of(world, world.value(node.args[0], bound), domains) else None


@handles(FACTS, "increasing", "decreasing")
def _monotony(world: World, node: Term, bound: Bound, wanted: Wanted) -> bool | None:
    function, sort, cases = world.value(node.args[0], bound), node.args[0].sort.domain, world.cases
    op = ">=" if node.op == "increasing" else "<="
    if wanted.value and sort.whole:
        return world.every(sort, lambda k: cases.holds(function(plus(k, ONE)), op, function(k)))
    formula = formula_of(world, function, [sort]) if wanted.value else None
    return formula and _at_every_point(cases, formula, 1, lambda rows: cases.holds(rows[0][0], op, ZERO))


@handles(FACTS, "subgradient")
def _subgradient(world: World, node: Term, bound: Bound, wanted: Wanted) -> bool | None:
    """A quadratic lies above a plane that touches it if that is its tangent plane, and it is convex."""
    (g, function, x), cases = world.arguments(node, bound), world.cases
    formula = formula_of(world, function, [node.args[1].sort.domain]) if wanted.value else None
    if formula is None or degree(formula.value, formula.names) > 2:
        return None
    tangent = formula.derivatives(cases, entries(x), 1)[0]
    return all(cases.holds(a, "==", b) for a, b in zip(tangent, entries(g), strict=True)) and _is_convex(
        cases, formula, 1, ZERO
    )
