"""A comparison of two terms."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from .term import MINUS_OO, OO, ZERO, Operand, Term, substitute

# The signs that `Relation.gap` may take when the relation holds.
_SIGNS = {"<=": {0, 1}, ">=": {0, 1}, "<": {1}, ">": {1}, "==": {0}, "!=": {-1, 1}}
_NEGATION = {"<=": ">", ">=": "<", "<": ">=", ">": "<=", "==": "!=", "!=": "=="}


@dataclass(frozen=True)
class Relation:
    lhs: Term
    op: str
    rhs: Term

    @property
    def sides(self) -> tuple[Term, Term]:
        """The smaller side, then the larger."""
        return (self.lhs, self.rhs) if self.op in ("<=", "<") else (self.rhs, self.lhs)

    @cached_property
    def gap(self) -> Term:
        """The larger side less the smaller. It is defined exactly where both sides are."""
        small, large = self.sides
        if self.is_inequality and (large is OO or small is MINUS_OO):
            return 0 * (small if large is OO else large) + 1
        return large if small is ZERO else -small if large is ZERO else large - small

    @property
    def signs(self) -> frozenset[int]:
        """The signs of `gap` that make the relation true."""
        return frozenset(_SIGNS[self.op])

    @property
    def is_inequality(self) -> bool:
        return self.op not in ("==", "!=")

    @property
    def is_strict(self) -> bool:
        return self.op in ("<", ">")

    @property
    def free(self) -> frozenset[str]:
        return self.lhs.free | self.rhs.free

    def negated(self) -> "Relation":
        return Relation(self.lhs, _NEGATION[self.op], self.rhs)

    def map(self, change: Callable[[Term], Term]) -> "Relation":
        return Relation(change(self.lhs), self.op, change(self.rhs))

    def substitute(self, values: Mapping[str, Operand]) -> "Relation":
        return self.map(lambda side: substitute(side, values))

    def __repr__(self) -> str:
        return f"{self.lhs} {self.op} {self.rhs}"


def positive(term: Term, strict: bool = True) -> Relation:
    return Relation(term, ">" if strict else ">=", ZERO)


def nonnegative(term: Term) -> Relation:
    return Relation(term, ">=", ZERO)


def nonzero(term: Term) -> Relation:
    return Relation(term, "!=", ZERO)


def below(small: Term, large: Term, strict: bool = False) -> Relation:
    return Relation(small, "<" if strict else "<=", large)


def equal(lhs: Term, rhs: Term) -> Relation:
    return Relation(lhs, "==", rhs)


FALSE = positive(ZERO)
