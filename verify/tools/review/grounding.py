"""Statements at fixed counts and sizes, with sums written out, and each value of an unknown function as a letter.

This forgets a little, and so only guides the search: no status rests on it.
"""

import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce

from ....theory.latex.reading.norms import DUAL, PRIMAL
from ....theory.terms.definitions import length
from ....theory.terms.equations import head_and_arguments
from ....theory.terms.propositions import FALSE, TRUE, conjunction, conjuncts, disjunction, range_of
from ....theory.terms.renaming import canonical, resized
from ....theory.terms.sorted_operations import zero_of
from ....theory.terms.term import (
    ONE,
    Term,
    add,
    all_subterms,
    call,
    mul,
    num,
    rebuild,
    replace,
    scope_of,
    subterms,
    sym,
)
from ...inputs.manuscript.shadow import is_plainly_nonnegative
from ...kernel.models import folding
from ...kernel.sequents.linear_form import linear_form

_ORDERS = {
    "<=": operator.le, "<": operator.lt, ">=": operator.ge, ">": operator.gt, "==": operator.eq, "!=": operator.ne,
}  # fmt: skip
_OPAQUE = ("index", "apply", "grad", "hessian", "proj")
_TOTALS = {"Sum": "add", "SumOver": "add", "Product": "mul", "ProductOver": "mul", "forall": "and", "exists": "or"}
_TOTALS |= {"Sup": "max", "MaxOver": "max", "Inf": "min", "MinOver": "min"}
AVERAGES = ("mean", "probability", "Var", "Cov", "Sup", "Inf", "MaxOver", "MinOver", "Integral", "SumOver")
_BEYOND, _MOST_TERMS, _TERMS_OF_A_SERIES = 1, 12, 2


class Grounding:
    def __init__(self, integers: Mapping[Term, int], sizes: frozenset[str], is_coarse: bool = False) -> None:
        """If it `is_coarse`, means, extrema and integrals become letters too, and nothing is left random."""
        self._is_coarse, self._averages, self._known = is_coarse, dict[Term, Term](), set[Term]()
        self._sizes = {symbol.name: n for symbol, n in integers.items() if symbol.name in sizes}
        self._numbers = {symbol: num(n) for symbol, n in integers.items() if symbol.name not in sizes}
        self._last = max([2, *integers.values()]) + _BEYOND
        self._written: dict[Term, Term] = {}

    def written_out(self, term: Term) -> Term:
        term = euclidean(term)
        return self.simplified(replace(resized(term, self._sizes) if term.sizes else term, self._numbers))

    def take_as_known(self, statement: Term) -> None:
        """What stands outside every mean in the step, as a starting point does, is its own mean."""
        written = self.folded(replace(resized(statement, self._sizes), self._numbers))
        self._known = _random_terms(written, AVERAGES)

    def simplified(self, term: Term) -> Term:
        return self._coarsened(self.folded(term), frozenset()) if self._is_coarse else self.folded(term)

    def _coarsened(self, term: Term, bound: frozenset[str]) -> Term:
        if term.op == "sym":
            return sym(term.name, term.sort.randomised(False))
        if term.op == "surely":
            return self._coarsened(term.args[0], bound)
        if term.op not in AVERAGES or not term.free.isdisjoint(bound) or not term.sort.is_linear:
            inner = bound | {term.args[1].name} if scope_of(term) else bound
            return rebuild(term, (self._coarsened(arg, inner) for arg in term.args))
        return self._by_pieces(linear_form().term(_unconditional(term)))

    def _by_pieces(self, form: Term) -> Term:
        if form.op not in AVERAGES:
            return (
                self._coarsened(form, frozenset())
                if scope_of(form) or not form.args
                else rebuild(form, map(self._by_pieces, form.args))
            )
        if form.op == "mean" and _random_terms(form.args[0], ()) <= self._known:
            return self._coarsened(form.args[0], frozenset())
        letter = sym(f"average_{len(self._averages)}", form.sort.randomised(False))
        letter = self._averages.setdefault(canonical(form), letter)
        return call("abs", letter) if is_plainly_nonnegative(form) and not form.sort.size else letter

    def folded(self, term: Term) -> Term:
        if term.args and term not in self._written:
            self._written[term] = (
                self._binder(term) if scope_of(term) else _joined(term, [*map(self.folded, term.args)])
            )
        return self._written.get(term, term)

    def _binder(self, term: Term) -> Term:
        body, variable = term.args[:2]
        is_counted = term.op in ("Sum", "Product") or (term.op in _TOTALS and variable.sort.whole)
        if not is_counted or (values := self._values(term)) is None:
            return rebuild(term, map(self.folded, term.args))
        parts, op = [self.folded(replace(body, {variable: k})) for k in values], _TOTALS[term.op]
        if op in ("and", "or"):
            return conjunction(*parts) if op == "and" else disjunction(*parts)
        if op in ("add", "mul"):
            return reduce(add if op == "add" else mul, parts) if parts else zero_of(body.sort) if op == "add" else ONE
        return call(op, *parts) if len(parts) > 1 else parts[0] if parts else term

    def _values(self, binder: Term) -> list[Term] | None:
        """Of its variable, if numbers alone decide them. A series of unknown terms is cut short."""
        condition, variable = range_of(binder), binder.args[1]
        tests = {k: self.folded(replace(condition, {variable: num(k)})) for k in range(-1, _MOST_TERMS + 2)}
        if not set(tests.values()) <= {TRUE, FALSE}:
            return None
        values = [k for k, test in tests.items() if test is TRUE]
        if binder.op in ("forall", "exists"):
            return [num(k) for k in values if k <= self._last and (k >= 0 or _MOST_TERMS + 1 not in values)]
        if _MOST_TERMS + 1 not in values:
            return [*map(num, values)] if values or condition is not TRUE else None
        is_endless = self.folded(replace(condition, {variable: num(10**9)})) is TRUE
        has_unknowns = any(symbol.sort.argument for symbol in binder.args[0].symbols)
        firsts = [k for k in values if k > 0 or -1 not in values][:_TERMS_OF_A_SERIES]
        return [*map(num, firsts)] if is_endless and has_unknowns else None


class Letters:
    """For the values of unknown functions. Two whose arguments are equal by the `equations` get one letter."""

    def __init__(self, equations: Iterable[Term]) -> None:
        self._named: dict[Term, Term] = {}
        self._letters: dict[Term, Term] = {}
        self._values: dict[Term, Term] = {}
        for equation in (x for x in equations if x.op == "==" and not x.sort.random):
            sides = [replace(side, self._values) for side in equation.args]
            for name, value in (sides, sides[::-1]):
                if (name.op == "sym" or is_opaque(name)) and name not in all_subterms(value):
                    self._values = {x: replace(y, {name: value}) for x, y in self._values.items()} | {name: value}
                    break

    def _key(self, term: Term) -> Term:
        if term.op == "index" and term.args[1].value is not None:
            return term
        head, point = term.args
        return canonical(rebuild(term, (head, linear_form().term(replace(point, self._values)))))

    def __call__(self, term: Term, bound: frozenset[str] = frozenset()) -> Term:
        """Of a term that is written out. What is random, or lies in reach of a variable, stays as it is."""
        is_closed = term.free.isdisjoint(bound)
        if not term.args or (is_closed and term in self._named):
            return self._named.get(term, term)
        if is_closed and is_opaque(term):
            found = self._letters.setdefault(self._key(term), sym(f"value_{len(self._letters)}", term.sort))
        else:
            inner = bound | {term.args[1].name} if scope_of(term) else bound
            found = rebuild(term, (self(arg, inner) for arg in term.args))
        if is_closed:
            self._named[term] = found
        return found


def _random_terms(term: Term, closed: Sequence[str]) -> set[Term]:
    nodes = subterms(term, children=lambda node: () if node.op in (*closed, "index") else node.args)
    return {node for node in nodes if node.op in ("sym", "index") and node.sort.random}


def _unconditional(average: Term) -> Term:
    """Authors rarely write all that a mean is conditional on."""
    if average.op != "mean":
        return average
    return call("mean", average.args[0], *(x for x in average.args[1:] if x.sort.kind == "truth"))


def euclidean(term: Term) -> Term:
    """With that norm in place of an unknown one."""
    if term.free.isdisjoint((PRIMAL, DUAL)):
        return term
    args = [*map(euclidean, term.args)]
    return length(args[1]) if term.op == "apply" and args[0].name in (PRIMAL, DUAL) else rebuild(term, args)


def has_averages(term: Term) -> bool:
    return any(node.op in AVERAGES for node in all_subterms(term))


def is_opaque(term: Term) -> bool:
    is_value = term.op in _OPAQUE and term.sort.is_linear and not term.sort.random
    return is_value and (term.op == "proj" or head_and_arguments(term.args[0])[0].op == "sym")


def _joined(term: Term, args: list[Term]) -> Term:
    op, values = term.op, [arg.value for arg in args]
    if None not in values and op in _ORDERS:
        return TRUE if _ORDERS[op](*values) else FALSE
    if None not in values and op in ("add", "mul"):
        return folding.folded(op, *args)
    if op == "and":
        return FALSE if FALSE in args else conjunction(*args)
    if op == "or":
        return TRUE if TRUE in args else disjunction(*args)
    if op == "not" and args[0] is FALSE:
        return TRUE
    if op == "implies" and args[0] in (TRUE, FALSE):
        return args[1] if args[0] is TRUE else TRUE
    return args[0] if op == "surely" and not args[0].sort.random else rebuild(term, args)


def parts_of(statement: Term) -> Iterator[Term]:
    """Its conjuncts, also of what holds almost surely."""
    for part in conjuncts(statement):
        is_split = part.op == "surely" and part.args[0].op == "and"
        yield from (_joined(part, [x]) for x in conjuncts(part.args[0])) if is_split else (part,)
