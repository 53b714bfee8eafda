"""Orders of magnitude, with explicit constants: what relations say about the logarithms of their terms' sizes.

Products become sums, and a sum of k terms lies within log(k) of its largest, so power laws are linear arithmetic. Every
constraint here is true at each point where the terms are defined and the context's hypotheses hold.
"""

from fractions import Fraction
from functools import cache, reduce
from itertools import product as cartesian
from math import ceil
from typing import NamedTuple

from ....numerics.certified.arb import Ball, ball, fraction
from ....theory.formula.claim_reader import make_claim
from ....theory.terms.relation import Relation
from ....theory.terms.term import Term, mul, num, signed_terms
from ..normal.context import Context
from ..normal.polynomial import Exact, prime_powers
from ..normal.signs import NONNEGATIVE, NONPOSITIVE, Signs, opposite, plus, times

_GRID = 2**24
_MAX_LOGARITHM = 2**20
_TANGENTS = [Fraction(4) ** j for j in (-2, -1, 0, 1, 2, 3, 4, 6, 10)]
_RATIOS = (1, 2, 4, 16, 256)
_COMPARISONS = {-1: "<", 0: "=", 1: ">"}
# The sizes of elementary functions of u, near their zeros and far out.
ENVELOPES = {
    "floor": "floor(u) <= u < floor(u) + 1",
    "ceiling": "u <= ceiling(u) < u + 1",
    "sin": "abs(sin(u)) <= abs(u)",
    "atan": "min(abs(u), 1)/2 <= abs(atan(u)) <= abs(u)",
    "tanh": "min(abs(u), 1)/2 <= abs(tanh(u)) <= abs(u)",
    "erf": "min(abs(u), 1)/2 <= abs(erf(u)) <= 2*abs(u)",
    "cosh": "exp(abs(u))/2 <= cosh(u) <= exp(abs(u))",
    "sinh": "min(abs(u), 1)*exp(abs(u))/4 <= abs(sinh(u)) <= min(abs(u), 1)*exp(abs(u))",
    "log": "min(u, 1)*abs(log(u)) <= abs(u - 1) <= max(u, 1)*abs(log(u))",
    "exp": "min(exp(u), 1)*abs(u) <= abs(exp(u) - 1) <= max(exp(u), 1)*abs(u)",
}


class Size(NamedTuple):
    """Both are SMT-LIB text."""

    is_zero: str
    log: str  # Of the absolute value; anything, where that is zero.


Part = tuple[Size, Signs]


@cache
def _envelope(op: str) -> tuple[Relation, ...]:
    return make_claim(ENVELOPES[op]).statement if op in ENVELOPES else ()


def literal(value: Exact) -> str:
    return (
        f"(/ (- 0.0 {-value.numerator}.0) {value.denominator}.0)"
        if value < 0
        else f"(/ {value.numerator}.0 {value.denominator}.0)"
    )


def _any(*options: str) -> str:
    return f"(or false {' '.join(options)})"


class Magnitudes:
    """Builds a query in SMT-LIB text, which holds no name of the user's."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.lines: list[str] = []
        self._sizes: dict[Term, Size] = {}
        self._known_signs: dict[Term, Signs] = {}
        self._values: dict[Term, str] = {}
        self._logarithms: dict[Term | Fraction | int, str] = {}
        self._multiplied: dict[str, list[str]] = {}
        self._pairs: list[tuple[str, Size]] = []

    def _fresh(self, sort: str = "Real") -> str:
        name = f"v{len(self.lines)}"
        self.lines.append(f"(declare-const {name} {sort})")
        return name

    def _assert(self, *formulas: str) -> None:
        self.lines += (f"(assert {formula})" for formula in formulas)

    def _bound_logarithm(self, log: str, lo: Ball, hi: Ball) -> None:
        for end, way in ((lo, -1), (hi, 1)):
            if end > 0 and abs(end.log()) < _MAX_LOGARITHM:
                bound = Fraction(ceil(fraction((way * end.log()).upper()) * _GRID), _GRID)
                self._assert(f"(<= (* {literal(way)} {log}) {literal(bound)})")

    def _log(self, value: Fraction | int) -> str:
        """One unknown for each prime, so that log(4) is exactly 2*log(2)."""
        if value not in self._logarithms:
            factors = prime_powers(Fraction(value))
            for prime in (prime for prime, _ in factors if prime not in self._logarithms):
                self._logarithms[prime] = self._fresh()
                self._bound_logarithm(self._logarithms[prime], *[ball(prime.value or 0)] * 2)
            self._logarithms[value] = (
                f"(+ 0.0 {' '.join(f'(* {literal(n)} {self._logarithms[p]})' for p, n in factors)})"
            )
        return self._logarithms[value]

    def _at_most(self, a: Size, b: Size, factor: int = 1) -> str:
        return f"(or {a.is_zero} (and (not {b.is_zero}) (<= {a.log} (+ {b.log} {self._log(factor)}))))"

    def _at_most_sum(self, a: Size, parts: list[Size]) -> str:
        return _any(a.is_zero, *(self._at_most(a, part, len(parts)) for part in parts))

    def _balance(self, parts: list[Part], strict: bool = False) -> None:
        """The parts add up to at least zero, so those that pull down are no larger than all that may pull up."""
        rising = [size for size, signs in parts if not signs <= NONPOSITIVE]
        self._assert(*(self._at_most_sum(size, rising) for size, signs in parts if signs <= NONPOSITIVE))
        if strict:
            self._assert(_any(*(f"(not {size.is_zero})" for size in rising)))

    def _cancel(self, parts: list[Part]) -> None:
        """The parts add up to zero."""
        self._balance(parts)
        self._balance([(size, opposite(signs)) for size, signs in parts])
        for i, (size, signs) in enumerate(parts):
            if not (signs <= NONNEGATIVE or signs <= NONPOSITIVE):
                self._assert(self._at_most_sum(size, [other for other, _ in parts[:i] + parts[i + 1 :]]))

    def _signs(self, term: Term) -> Signs:
        """Also from the term as it is written: the normal form of log(1 + x/y) is a difference."""
        if term not in self._known_signs:
            signs = self.context.signs(term)
            if len(signs) > 1:
                signs &= self.context.range(term).signs
                if term.op == "log":
                    signs &= self.context.signs(term.args[0] - 1)
                elif term.op == "neg":
                    signs &= opposite(self._signs(term.args[0]))
                elif term.op in ("add", "mul", "div"):
                    signs &= reduce(plus if term.op == "add" else times, map(self._signs, term.args))
            self._known_signs[term] = signs
        return self._known_signs[term]

    def _parts(self, term: Term) -> list[Part]:
        return [(self.size(part), self._signs(part)) for part in signed_terms(term)]

    def assume(self, fact: Relation) -> None:
        if fact.op == "!=":
            self._assert(f"(not {self.size(fact.gap).is_zero})")
        elif fact.op == "==":
            self._cancel(self._parts(fact.gap))
        else:
            self._balance(self._parts(fact.gap), fact.is_strict)

    def size(self, term: Term) -> Size:
        if term.value is not None:
            return Size("false" if term.value else "true", self._log(abs(term.value) or 1))
        if term.op in ("neg", "abs"):
            return self.size(term.args[0])
        if term not in self._sizes:
            is_zero = self._fresh("Bool") if 0 in self._signs(term) else "false"
            size = self._sizes[term] = Size(is_zero, self._fresh())
            extent = abs(self.context.range(term))
            self._bound_logarithm(size.log, extent.lo, extent.hi)
            if self.context.is_integer(term):
                self._assert(f"(or {is_zero} (>= {size.log} 0.0))")
            self._describe(term, size)
            for fact in _envelope(term.op) if term.free else ():
                self.assume(fact.substitute({"u": term.args[0]}))
        return self._sizes[term]

    def _equate(self, size: Size, is_zero: str, log: str) -> None:
        self._assert(f"(= {size.is_zero} {is_zero})", f"(or {is_zero} (= {size.log} {log}))")

    def _describe(self, term: Term, size: Size) -> None:
        args = term.args
        match term.op:
            case "add":
                self._cancel([*self._parts(term), (size, opposite(self._signs(term)))])
                self._equate(size, *self.size(self.context.normal.simplified(term)))
            case "mul":
                zeros, logs = zip(*map(self.size, args), strict=True)
                self._equate(size, _any(*zeros), f"(+ {' '.join(logs)})")
            case "div":
                top, bottom = map(self.size, args)
                self._assert(f"(not {bottom.is_zero})")
                self._equate(size, top.is_zero, f"(- {top.log} {bottom.log})")
            case "pow" | "sqrt":
                base, power = self.size(args[0]), self.value(args[1] if args[1:] else num(Fraction(1, 2)))
                self._equate(size, f"(and {base.is_zero} (distinct {power} 0.0))", self._multiple(power, base.log))
            case "exp":
                self._equate(size, "false", self.value(args[0]))
            case "log" if term.free:
                self.value(term)
            case "min" | "max":
                ties = (f"(and {self._at_most(size, s)} {self._at_most(s, size)})" for s in map(self.size, args))
                self._assert(_any(*ties))
                for arg in args:
                    self.assume(Relation(term, "<=" if term.op == "min" else ">=", arg))

    def _multiple(self, power: str, log: str) -> str:
        """Their product. With a symbolic power, z3 is told outright that multiplying by it keeps an order."""
        product, two = f"(* {power} {log})", self._log(2)
        if power in self._values.values():
            for other in self._multiplied.setdefault(power, []):
                for (a, b), doublings in cartesian(((log, other), (other, log)), range(3)):
                    before = f"(<= {a} (+ {b} (* {doublings}.0 {two})))"
                    after = f"(<= (* {power} {a}) (+ (* {power} {b}) (* {doublings}.0 {power} {two})))"
                    self._assert(f"(=> (and (>= {power} 0.0) {before}) {after})")
            self._multiplied[power].append(log)
        return product

    def value(self, term: Term) -> str:
        """The term itself, not its logarithm: needed for exponents and for the values of logarithms."""
        if (number := self.context.normal.form(term).value) is not None:
            return literal(number)
        if term not in self._values:
            value = self._values[term] = self._fresh()
            self._assert(_any(*(f"({_COMPARISONS[sign]} {value} 0.0)" for sign in sorted(self._signs(term)))))
            if not self._describe_value(term, value):
                self._pair(f"(ite (< {value} 0.0) (- {value}) {value})", self.size(term))
        return self._values[term]

    def _describe_value(self, term: Term, value: str) -> bool:
        """Whether it is only a multiple of another value, so that nothing more is to be learnt from its size."""
        first, last = (term.args[0], term.args[-1]) if term.args else (term, term)
        match term.op:
            case "add":
                self._assert(f"(= {value} (+ {' '.join(map(self.value, term.args))}))")
                return False
            case "log":
                self._assert(f"(= {value} {self.size(first).log})", f"(not {self.size(first).is_zero})")
                return False
            case "neg":
                self._assert(f"(= {value} (- {self.value(first)}))")
            case "mul" if first.value is not None:
                self._assert(f"(= {value} (* {self.value(first)} {self.value(mul(*term.args[1:]))}))")
            case "div" if last.value is not None:
                self._assert(f"(= (* {self.value(last)} {value}) {self.value(first)})")
            case _:
                return False
        return True

    def _pair(self, value: str, size: Size) -> None:
        """`size.log` is the logarithm of `value`. The logarithm increases, and lies below its tangents."""
        self._assert(f"(= {size.is_zero} (= {value} 0.0))")
        for a in _TANGENTS:
            self._assert(f"(or {size.is_zero} (<= (+ {size.log} 1.0) (+ (* {literal(1 / a)} {value}) {self._log(a)})))")
            self._assert(f"(=> (>= {value} {literal(a)}) (>= {size.log} {self._log(a)}))")
        for other in self._pairs:
            for (p, a), (q, b) in ((other, (value, size)), ((value, size), other)):
                self._assert(*(f"(= (<= {p} (* {k}.0 {q})) {self._at_most(a, b, k)})" for k in _RATIOS))
        self._pairs.append((value, size))

    @property
    def is_linear(self) -> bool:
        return not self._multiplied

    def __str__(self) -> str:
        return "\n".join(self.lines)
