"""Recognising a positive semidefinite kernel from its formula. A kernel that is not recognised may still be one.

The rules are the closure properties of such kernels and of conditionally negative definite ones, with Schoenberg's
theorem that exp(-u) is positive definite exactly when u is of the second kind.
"""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from ....theory.terms.term import ONE, Term, mul, neg, signed_terms, substitute, sym
from ...certified.arrays.interval_arrays import enclose_arrays


def _sign(constant: Term) -> int:
    """0 unless it is certainly positive or negative."""
    value = enclose_arrays(constant, {})
    return int(value.lo > 0) - int(value.hi < 0)


def _without_constants(term: Term) -> tuple[int, Term]:
    """The sign of the term's constant factor, and the rest."""
    if not term.free:
        return _sign(term), ONE
    if term.op == "neg":
        sign, rest = _without_constants(term.args[0])
        return -sign, rest
    if term.op == "div" and not term.args[1].free:
        sign, rest = _without_constants(term.args[0])
        return sign * _sign(term.args[1]), rest
    if term.op == "mul":
        signs, rests = zip(*map(_without_constants, term.args), strict=True)
        varying = [rest for rest in rests if rest.free]
        return (0 if 0 in signs else (-1) ** signs.count(-1)), mul(*varying)
    return 1, term


def _as_power(term: Term) -> tuple[Term, Fraction]:
    if term.op == "sqrt":
        return term.args[0], Fraction(1, 2)
    if term.op == "pow" and term.args[1].value is not None:
        return term.args[0], term.args[1].value
    return term, Fraction(1)


class _Rules:
    def __init__(self, xs: Sequence[str], ts: Sequence[str]) -> None:
        self.xs, self.ts = set(xs), set(ts)
        self.renaming = {x: sym(t) for x, t in zip(xs, ts, strict=True)}

    def definite(self, term: Term) -> bool:
        sign, term = _without_constants(term)
        if sign <= 0 or not term.free:
            return sign > 0
        if term.op == "add":
            return all(map(self.definite, term.args))
        if term.op == "mul":
            of_x, of_t, mixed = self._sorted(term.args)
            return Counter(of_x) == Counter(of_t) and all(map(self.definite, mixed))
        if term.op == "div":
            base, exponent = _as_power(term.args[1])
            return self.definite(term.args[0]) and exponent > 0 and self._distance(base)
        if term.op == "exp":
            return self._exponent(term.args[0], 1)
        if term.op == "cos":
            return self._difference(term.args[0])
        base, exponent = _as_power(term)
        if exponent < 0:
            return self._distance(base)
        return base is not term and exponent.denominator == 1 and self.definite(base)

    def _sorted(self, parts: Sequence[Term]) -> tuple[list[Term], list[Term], list[Term]]:
        """Those in x alone, renamed to t; those in t alone; and the others."""
        of_x = [part for part in parts if part.free and part.free <= self.xs]
        of_t = [part for part in parts if part.free and part.free <= self.ts]
        mixed = [part for part in parts if part not in of_x + of_t]
        return [substitute(part, self.renaming) for part in of_x], of_t, mixed

    def _exponent(self, term: Term, outer_sign: int) -> bool:
        """Whether the term times the sign is conditionally positive definite."""
        if not term.free:
            return True
        sign, term = _without_constants(term)
        sign *= outer_sign
        if term.op == "add":
            return all(self._exponent(part, sign) for part in term.args)
        return self.definite(term) if sign > 0 else sign < 0 and self._distance(term)

    def _distance(self, term: Term) -> bool:
        """Whether it is conditionally negative definite, and nowhere negative."""
        sign, term = _without_constants(term)
        if sign <= 0 or not term.free:
            return sign > 0
        if term.op == "add":
            return all(map(self._distance, term.args))
        base, exponent = _as_power(term)
        if exponent == 2 and self._difference(base):
            return True
        if 0 < exponent <= 2 and self._length(base):
            return True
        return base is not term and 0 < exponent <= 1 and self._distance(base)

    def _length(self, term: Term) -> bool:
        """Whether it is the square root of a `_distance`."""
        sign, term = _without_constants(term)
        if sign > 0 and term.op == "abs":
            return self._difference(term.args[0])
        return sign > 0 and term.op == "sqrt" and self._distance(term.args[0])

    def _difference(self, term: Term) -> bool:
        """Whether it is u(x) - u(t) for some u."""
        of_x, of_t, mixed = self._sorted(signed_terms(_without_constants(term)[1]))
        return not mixed and Counter(of_x) == Counter(map(neg, of_t))


def is_positive_definite(kernel: Term, xs: Sequence[str], ts: Sequence[str]) -> bool:
    """For a kernel that is defined and bounded on its box."""
    return _Rules(xs, ts).definite(kernel)
