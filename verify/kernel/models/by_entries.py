"""A claim about vectors and diagonal matrices of one size, restated for the sequences of their entries.

The size is then an integer like any other, and can grow. Whatever refutes the new claim refutes the old one.
"""

from dataclasses import replace

from ....theory.terms.claim import SortedClaim
from ....theory.terms.definitions import definition
from ....theory.terms.propositions import between, compare, for_all
from ....theory.terms.sort import INTEGER, REAL, Sort, mapping
from ....theory.terms.sorted_operations import RELATIONS
from ....theory.terms.term import ONE, OO, ZERO, Term, all_subterms, call, fresh_name, mul, rebuild, scope_of, sym
from ..goal import RejectedError, require

_PARTIAL = {"inv": lambda x: ONE / x, "matrix_sqrt": lambda x: call("sqrt", x), "matrix_log": lambda x: call("log", x)}
# Those that act on each entry of their arguments of this size, and keep their other arguments.
_LINEAR = ("add", "neg", "div", "Sum", "SumOver", "Integral", "Piecewise")


class _Restating:
    def __init__(self, claim: SortedClaim, size: str) -> None:
        self.size, self.count = size, sym(size, INTEGER)
        self.names = {node.name for node in all_subterms(*claim.parts)} | {size}

    def _index(self) -> Term:
        self.names.add(name := fresh_name("i", self.names))
        return sym(name, INTEGER)

    def _sort(self, sort: Sort) -> Sort:
        if sort.kind == "sequence":
            return mapping("sequence", sort.domain, self._sort(sort.inner))
        require(set(sort.size) == {self.size}, f"a {sort} cannot grow")
        return mapping("sequence", INTEGER, REAL.randomised(sort.random))

    def _sequence(self, term: Term) -> Term:
        if term.op == "index":
            return call("index", self._sequence(term.args[0]), self.plain(term.args[1]))
        require(term.op == "sym", f"{term} has no formula for its entries")
        return sym(term.name, self._sort(term.sort))

    def entry(self, term: Term, i: Term) -> Term:
        """Of a vector, or on a matrix's diagonal. Some entry is undefined exactly if the term is."""
        op, args = term.op, term.args
        require(set(term.sort.size) == {self.size}, f"{term} cannot grow")

        def part(arg: Term) -> Term:
            return self.entry(arg, i) if arg.sort.size else self.plain(arg)

        if op in ("Zero", "Ones", "Id"):
            return ZERO if op == "Zero" else ONE
        if op in ("mul", "entrywise", "diag", "transpose"):
            return mul(*map(part, args))
        if op in _LINEAR or (op == "mean" and not any(arg.sort.sizes for arg in args[1:])):
            return rebuild(term, map(part, args))
        if op == "matrix_power":
            return part(args[0]) ** part(args[1])
        if op in _PARTIAL or op in ("matrix_exp", "expm"):
            return _PARTIAL[op](part(args[0])) if op in _PARTIAL else call("exp", part(args[0]))
        return call("index", self._sequence(term), i)

    def _number(self, op: str, args: tuple[Term, ...], i: Term) -> Term:
        x, everywhere = self.entry(args[0], i), between(i, ONE, self.count)

        def total(body: Term) -> Term:
            return call("Sum", body, i, ONE, self.count)

        match op:
            case "dot":
                return total(x * self.entry(args[1], i))
            case "norm" | "frobenius":
                return call("sqrt", total(x**2))
            case "pnorm" if args[1] is not OO:
                p = self.plain(args[1])
                return call("Piecewise", total(call("abs", x) ** p) ** (ONE / p), compare(p, ">=", ONE))
            case "pnorm" | "operator_norm":
                return call("MaxOver", call("abs", x), i, everywhere)
            case "eigmax" | "eigmin":
                return call("MaxOver" if op == "eigmax" else "MinOver", x, i, everywhere)
            case "trace" | "rank":
                return total(x if op == "trace" else call("indicator", compare(x, "!=", ZERO)))
            case "det":
                return call("Product", x, i, ONE, self.count)
        raise RejectedError(f"{op} has no formula in the entries")

    def plain(self, term: Term) -> Term:
        """A number or a statement."""
        op, args = term.op, term.args
        require(self.size not in term.sort.sizes, f"{term} cannot grow")
        require(not scope_of(term) or self.size not in args[1].sort.sizes, "a bound variable cannot grow")
        if not any(self.size in arg.sort.sizes for arg in args):
            return rebuild(term, map(self.plain, args))
        i = self._index()
        if op == "dim":
            require(args[0].op == "sym", "dim is taken of a symbol")
            return self.count
        if op == "entry":
            require(len(args) == 2 and args[0].op in ("sym", "index"), "only a symbol's entries can be taken")
            place = self.plain(args[1])
            return call("Piecewise", self.entry(args[0], place), between(place, ONE, self.count))
        if op == "symmetric":
            return self.plain(definition(term) or term)
        if op not in RELATIONS:
            return self._number(op, args, i)
        # A quantifier that is false at one entry would hide that another is undefined.
        is_total = not any(node.op in (*_PARTIAL, "matrix_power") for node in all_subterms(term))
        require(is_total and op != "!=", f"{term} has no formula in the entries")
        return for_all(compare(self.entry(args[0], i), op, self.entry(args[1], i)), i, between(i, ONE, self.count))


def by_entries(claim: SortedClaim, size: str) -> SortedClaim:
    require(size in claim.sizes, f"{size} is no size")
    restating = _Restating(claim, size)
    statement, given = (tuple(map(restating.plain, parts)) for parts in (claim.statement, claim.given))
    restated = SortedClaim(statement, (*given, compare(restating.count, ">=", ONE)))
    # Entries past the size must not give a constant more to depend on.
    require(all(size not in claim.symbols[name].sort.sizes for name in claim.parameters), "a parameter cannot grow")
    return replace(restated, constants=claim.constants)
