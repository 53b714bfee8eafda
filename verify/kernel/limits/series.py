"""Asymptotic expansions with remainders, as one variable tends to infinity and the others stay fixed.

Every statement is about all large values of the variable; how large may depend on the parameters. Monomials are only
partly ordered, because their exponents may be symbolic, and what cannot be compared is never dropped.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import NamedTuple, TypeVar

from gmpy2 import mpq

from ....theory.terms.term import Term, call, sym
from ..goal import require
from ..normal.context import Context
from ..normal.polynomial import Exact, Form, form_term, monic
from ..normal.signs import ANY, NEGATIVE, NULL, POSITIVE, Signs, plus

# A monomial is a product of generators with fixed real exponents, so it is positive. A generator is k, for the
# variable's k-fold logarithm; a large monomial M, for exp(M); or a term u that has no finite expansion, for exp(u).
Monomial = frozenset[tuple["Generator", Form]]
Generator = int | Monomial | Term

K = TypeVar("K")
UNIT: Monomial = frozenset()
# No formula can spell these names, so no goal and no parameter of a rule can hold them: see `require_name`.
VARIABLE, ARGUMENT, _WOBBLE = sym("#x"), sym("#y"), "~"
_MAX_WORK, _SUM_WORK = 6_000, 10


class Series(NamedTuple):
    """The sum of `terms`, plus O(the sum of `error`). Coefficients are bounded, and constant unless they wobble."""

    terms: dict[Monomial, Form]
    error: frozenset[Monomial] = frozenset()

    @property
    def monomials(self) -> list[Monomial]:
        return [*self.terms, *self.error]

    def without(self, *monomials: Monomial) -> "Series":
        return Series({m: c for m, c in self.terms.items() if m not in monomials}, self.error)


def number(value: Exact) -> Form:
    return Form(mpq(value))


def constant(value: Form, monomial: Monomial = UNIT) -> Series:
    return Series({monomial: value} if value.coefficient else {})


def generated(generator: Generator) -> Monomial:
    return frozenset({(generator, number(1))})


def wobbles(term: Term) -> bool:
    return any(name.startswith(_WOBBLE) for name in term.free)


class Scale:
    """The arithmetic of series."""

    def __init__(self, context: Context) -> None:
        self.context, self.normal = context, context.normal
        self.exponents: dict[Term, Series] = {}  # For each generator that is a term.
        self._growth: dict[Monomial, int] = {UNIT: 0}
        self._wobbles: dict[Term, Term] = {}
        self._work = 0

    def charge(self, work: int) -> None:
        self._work += work
        require(self._work < _MAX_WORK, "the expansion is too long")

    @property
    def is_exhausted(self) -> bool:
        return self._work >= _MAX_WORK

    def wobble(self, key: Term) -> Series:
        """Stands for one quantity in [-1, 1] that may move with the variable."""
        angle = self._wobbles.setdefault(key, sym(f"{_WOBBLE}{len(self._wobbles)}"))
        return constant(self.normal.form(call("sin", angle)))

    def _plus(self, a: Form, b: Form) -> Form:
        if a.powers != b.powers:
            self.charge(_SUM_WORK + sum(base.size for base, _ in a.powers | b.powers))
            return self.normal.sum((a, b))
        return monic(a.powers).scaled(a.coefficient + b.coefficient)

    def _times(self, a: Form, b: Form) -> Form:
        return (
            self.normal.product(a, b)
            if a.powers and b.powers
            else (a.scaled(b.coefficient) if a.powers else b.scaled(a.coefficient))
        )

    def _merged(self, items: Iterable[tuple[K, Form]]) -> dict[K, Form]:
        total: dict[K, Form] = {}
        for key, value in items:
            total[key] = self._plus(total[key], value) if key in total else value
        return {key: value for key, value in total.items() if value.coefficient}

    def joined(self, *monomials: Monomial) -> Monomial:
        self.charge(1)
        return frozenset(self._merged(item for m in monomials for item in m).items())

    def raised(self, m: Monomial, exponent: Form) -> Monomial:
        return frozenset((g, self._times(own, exponent)) for g, own in m if exponent.coefficient)

    def logarithm(self, m: Monomial) -> Series:
        def of(g: Generator) -> Series:
            if isinstance(g, Term):
                return self.exponents[g]
            return constant(number(1), generated(g + 1) if isinstance(g, int) else g)

        return self.sum(*(self.product(constant(exponent), of(g)) for g, exponent in m))

    def growth(self, m: Monomial) -> int:
        """1 if the monomial surely tends to infinity, -1 if to zero; else 0."""
        if m not in self._growth:
            if all(isinstance(g, int) for g, _ in m):
                signs = self.context.form_signs(min(m)[1])
                self._growth[m] = min(signs) if signs in (POSITIVE, NEGATIVE) else 0
            else:
                self._growth[m] = self.divergence(self.logarithm(m))
        return self._growth[m]

    def is_below(self, a: Monomial, b: Monomial) -> bool:
        """Whether a = o(b)."""
        return a != b and self.growth(self.joined(a, self.raised(b, number(-1)))) < 0

    def bound(self, monomials: Iterable[Monomial]) -> Series:
        """O(the sum of the monomials)."""
        found = set(monomials)
        return Series({}, frozenset(m for m in found if not any(self.is_below(m, other) for other in found)))

    def _series(self, terms: Iterable[tuple[Monomial, Form]], error: Iterable[Monomial]) -> Series:
        error = self.bound(error).error
        kept = ((m, c) for m, c in terms if m not in error and not any(self.is_below(m, e) for e in error))
        return Series(self._merged(kept), error)

    def sum(self, *parts: Series) -> Series:
        return self._series((item for p in parts for item in p.terms.items()), (m for p in parts for m in p.error))

    def product(self, a: Series, b: Series) -> Series:
        terms = ((self.joined(m, n), self._times(c, d)) for m, c in a.terms.items() for n, d in b.terms.items())
        return self._series(
            terms, (self.joined(e, m) for p, q in ((a, b), (b, a)) for e in p.error for m in q.monomials)
        )

    def scaled(self, a: Series, factor: Exact) -> Series:
        return self.product(a, constant(number(factor)))

    def is_small(self, a: Series) -> bool:
        return all(self.growth(m) < 0 for m in a.monomials)

    def power_series(self, coefficients: Sequence[Form], h: Series) -> Series:
        """f(h), for a function that is this polynomial plus O(the next power) near 0."""
        require(self.is_small(h), "a term is not known to tend to zero")
        error = self.bound(self.raised(m, number(len(coefficients))) for m in self.bound(h.monomials).error)
        powers = [constant(number(1))]
        for _ in coefficients[1:]:
            powers.append(self.sum(self.product(powers[-1], h), error))
        return self.sum(error, *map(self.product, map(constant, coefficients), powers))

    def coefficient_signs(self, c: Form) -> Signs:
        """Without 0 only if the coefficient stays away from zero."""
        near_zero = any(wobbles(base) and 0 in self.context.range(base).signs for base, _ in c.powers)
        return self.context.form_signs(c) | (NULL if near_zero else frozenset())

    def _firm(self, a: Series) -> list[Monomial]:
        return [m for m, c in a.terms.items() if self.coefficient_signs(c) in (POSITIVE, NEGATIVE)]

    def signs(self, a: Series) -> Signs:
        """From the terms that no term of sure size outgrows. If those agree in sign, the others cannot change it."""
        firm = self._firm(a)
        top = [m for m in a.monomials if not any(self.is_below(m, other) for other in firm)]
        each = (ANY if m in a.error else self.coefficient_signs(a.terms[m]) for m in top)
        return reduce(plus, each, NULL)

    def divergence(self, a: Series) -> int:
        """1 or -1 if the series surely tends to that infinity; else 0."""
        signs = self.signs(a)
        return min(signs) if signs in (POSITIVE, NEGATIVE) and any(self.growth(m) > 0 for m in self._firm(a)) else 0

    def top(self, a: Series) -> Monomial | None:
        """The monomial of a term, if it outgrows all the others and the error."""
        return next((m for m in a.terms if all(self.is_below(n, m) for n in a.without(m).monomials)), None)

    def factored(self, a: Series) -> tuple[Form, Monomial, Series]:
        """c, m and h with a = c*m*(1 + h), where c stays away from zero and h tends to zero."""
        m = self.top(a)
        require(m is not None and 0 not in self.coefficient_signs(a.terms[m]), "a leading term is not known")
        assert m is not None
        inverse = constant(self.normal.power(a.terms[m], mpq(-1)), self.raised(m, number(-1)))
        return a.terms[m], m, self.product(a.without(m), inverse)

    def finite_limit(self, a: Series) -> Term | None:
        value = form_term(a.terms.get(UNIT, number(0)))
        return value if self.is_small(a.without(UNIT)) and not wobbles(value) else None
