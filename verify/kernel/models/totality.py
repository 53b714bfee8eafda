"""Showing that a model has what the language takes for granted: total values, derivatives, and finite totals."""

from contextlib import suppress
from functools import lru_cache

from ....theory.terms.claim import SortedClaim
from ....theory.terms.definitions import definition, length
from ....theory.terms.propositions import TRUE, between
from ....theory.terms.sorted_operations import RELATIONS
from ....theory.terms.symbol_roles import derivative_orders, is_unbounded, leaf
from ....theory.terms.term import ONE, ZERO, Term, add, all_subterms, call, is_infinite, mul, scope_of
from ..goal import require
from .cases import NoValueError
from .finite_outcomes import Space
from .folding import degree, total
from .function_calculus import formula_of
from .sets import Listed, is_inhabited
from .sums_and_integrals import CONTINUOUS
from .truth_values import throughout
from .world import Bound, Value, World, at

_TOTAL = CONTINUOUS | {
    *RELATIONS, "floor", "list", "dot", "norm", "true", "not", "and", "or", "indicator", "index", "function",
    "sequence", "members", "Zero", "Ones", "Id", "outer", "transpose", "trace",
}  # fmt: skip
_MULTILINEAR = ("neg", "mul", "dot", "outer", "entrywise", "trace", "transpose", "diag")
_BOUNDED, _LINEAR, _POLYNOMIAL, _EXPONENTIAL, _FASTER = range(5)


@lru_cache(maxsize=1024)
def _is_plainly_total(value: Term) -> bool:
    return all(
        node.op in _TOTAL
        or (node.op == "Piecewise" and len(node.args) == 3)
        or (node.op == "div" and bool(node.args[1].value))
        or (node.op == "pow" and node.args[1].sort.whole and (node.args[1].value or 0) > 0)
        for node in all_subterms(value)
    )


def _is_total(world: World, name: str, value: Value, sort: Value) -> bool:
    arguments, last = leaf(sort)

    def is_defined(*xs: Value) -> bool:
        found = at(value(), *xs)
        if last.kind != "set":
            return True
        is_deep = isinstance(found, Listed) and not last.inner.is_linear
        members_are_total = not is_deep or all(_is_total(world, name, lambda f=f: f, last.inner) for f in found.members)
        return members_are_total and is_inhabited(world, name, found)

    return world.everywhere(arguments, lambda *xs: Space(world).always(lambda: is_defined(*xs)))


def require_total(world: World) -> None:
    """Each law is one, each value is defined for all arguments, and each set has a member."""
    cases, model = world.cases, world.model
    for law in (law for _, law in model.draws if law):

        def is_law(*indices: Term, law: Term = law) -> bool:
            chances = at(world.value(law, {}), *indices)
            return all(cases.holds(p, ">=", ZERO) for p in chances) and cases.holds(total(chances), "==", ONE)

        require(cases.always(lambda law=law, f=is_law: world.everywhere(leaf(law.sort)[0], f)), f"{law} is no law")
    for name, value in (*model.values.items(), *model.picks):
        if not _is_plainly_total(value):
            is_total = cases.always(lambda n=name, v=value: _is_total(world, n, lambda: world.value(v, {}), v.sort))
            require(is_total, f"{name} must be defined everywhere, and a set must have a member")


def _is_differentiable(world: World, value: Value, sort: Value, order: int) -> bool:
    if sort.kind == "sequence":
        return world.every(sort.domain, lambda k: _is_differentiable(world, lambda: value()(k), sort.inner, order))

    def at_outcome() -> bool:
        if sort.kind != "set":
            formula = formula_of(world, value(), leaf(sort)[0])
            return formula is not None and formula.order >= order
        found = value()
        members = found.members if isinstance(found, Listed) else []
        return bool(members) and all(_is_differentiable(world, lambda f=f: f, sort.inner, order) for f in members)

    return Space(world).always(at_outcome)


def majorant(term: Term) -> Term:
    """A number that bounds every term of its expansion, up to a constant factor."""
    op, args = term.op, term.args
    if op == "add" or op in _MULTILINEAR:
        return (add if op == "add" else mul)(*map(majorant, args))
    if op == "div":
        return majorant(args[0]) / call("abs", args[1])
    if op == "pow" and args[1].value is not None and args[1].value > 0:
        return majorant(args[0]) ** args[1]
    if op in ("norm", "frobenius", "abs", "entry"):
        return majorant(args[0])
    if op in ("Sum", "SumOver", "Integral") or (op == "mean" and not definition(term)):
        return call("abs", call(op, majorant(args[0]), *args[1:]))
    meaning = definition(term) if op in ("Var", "Cov") else None
    return majorant(meaning) if meaning else length(term)


def _growth(term: Term, names: frozenset[str]) -> int:
    """How fast it can grow in these variables. Up to `_EXPONENTIAL`, it has a mean under normal laws."""
    if term.free.isdisjoint(names) or term.op in ("sin", "cos", "tanh", "atan", "erf"):
        return _BOUNDED
    if degree(term, names) <= 1:
        return _LINEAR
    rates = [_growth(arg, names) for arg in term.args]
    if term.op in ("add", "neg", "abs", "max", "min", "sqrt", "floor", "ceiling"):
        return max(rates)
    if term.op == "div" and term.args[1].free.isdisjoint(names):
        return rates[0]
    if term.op == "mul":
        return max(rates) if sum(rate > _BOUNDED for rate in rates) <= 1 else max(*rates, _POLYNOMIAL)
    if term.op == "pow" and term.args[1].value is not None and term.args[1].value > 0:
        return max(rates[0], _POLYNOMIAL)
    return _EXPONENTIAL if term.op in ("exp", "cosh", "sinh") and rates[0] <= _LINEAR else _FASTER


class _Audit:
    """Visits each written total, for every value of the variables around it and at every outcome."""

    def __init__(self, world: World) -> None:
        self.world = world
        has_normal = any(law is None for _, law in world.model.draws)
        self.totals = {"Integral", "Sup", "Inf", *(("mean", "Var", "Cov") if has_normal else ())}

    def _is_total(self, node: Term) -> bool:
        if node.op in ("SumOver", "ProductOver", "MaxOver", "MinOver"):
            return is_unbounded(*node.args[1:])
        return node.op in self.totals or (node.op in ("Sum", "Product") and any(map(is_infinite, node.args[2:])))

    def passes(self, node: Term, bound: Bound, is_exempt: bool = False) -> bool:
        if not any(map(self._is_total, all_subterms(node))):
            return True
        if node.op in ("Var", "Cov") and (meaning := definition(node)):
            return self.passes(meaning, bound, is_exempt)
        if self._is_total(node) and not is_exempt and not self._at_outcomes(node, lambda: self._is_finite(node, bound)):
            return False
        compared = node.op in RELATIONS and any(map(is_infinite, node.args))
        outside = all(self.passes(arg, bound, compared) for arg in node.args[scope_of(node) :])
        return outside and (not scope_of(node) or self._passes_inside(node, bound))

    def _at_outcomes(self, node: Term, check: Value) -> bool:
        return Space(self.world).always(check) if node.sort.random else check()

    def _passes_inside(self, node: Term, bound: Bound) -> bool:
        body, variable, *rest = node.args
        if not any(map(self._is_total, all_subterms(*node.args[: scope_of(node)]))):
            return True
        condition = rest[0] if scope_of(node) == 3 else TRUE
        if node.op in ("Sum", "Product") and all(variable.name not in end.free for end in rest):
            condition = between(variable, *rest)
        if condition.sort.random or any(map(self._is_total, all_subterms(condition))):
            body, condition = call("and", call("defined", body), condition), TRUE
        everywhere = call("forall", TRUE, variable, condition)
        return throughout(self.world, everywhere, bound, lambda inner: self.passes(body, inner))

    def _is_finite(self, node: Term, bound: Bound) -> bool:
        """Or else undefined, by a division or the like within it."""
        world, size = self.world, majorant(node) if node.op in ("Sum", "Integral", "mean") else node
        if node.op == "mean" and self._grows_slowly(majorant(node.args[0]), bound):
            return True
        with suppress(NoValueError):
            world.value(size if node.op != "mean" else call("mean", majorant(node.args[0])), bound)
        return True

    def _grows_slowly(self, size: Term, bound: Bound) -> bool:
        cases, depth = self.world.cases, len(self.world.cases.scopes)
        answers = []

        def record() -> bool:
            with suppress(NoValueError):
                names = frozenset(x.name for scope in cases.scopes[depth:] for x in scope.variables)
                answers.append(_growth(self.world.value(size, bound), names) < _FASTER)
            return True

        return Space(self.world).always(record) and all(answers)


def require_granted(world: World, claim: SortedClaim) -> None:
    for name, order in derivative_orders(claim).items():
        symbol = claim.symbols[name]
        is_smooth = _is_differentiable(world, lambda x=symbol: world.value(x, {}), symbol.sort, order)
        require(is_smooth, f"{name} must be differentiable everywhere")
    audit = _Audit(world)
    require(all(audit.passes(part, {}) for part in claim.parts), "a written total is not known to be finite")
