"""The expansion of a term, operation by operation. It holds at the large values where the term is defined."""

from contextlib import suppress
from fractions import Fraction
from functools import reduce
from math import factorial

from ....numerics.certified.derivative import NoDerivativeError, derivative
from ....theory.terms.definedness import conditions
from ....theory.terms.term import BINDERS, PI, Term, call, mul, rebuild, substitute
from ..goal import require
from ..normal.context import Context
from ..normal.polynomial import Form, form_term
from ..normal.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NULL, POSITIVE
from .asymptotic_forms import EXPANDED_AS, REMAINDER, at_infinity, at_singularity
from .series import ARGUMENT, UNIT, VARIABLE, Generator, Monomial, Scale, Series, constant, generated, number, wobbles

_MAX_MULTIPLIED_POWER = 6


class Expander(Scale):
    """Each power series is cut after `order` terms. With `whole`, the variable takes only whole values."""

    def __init__(self, context: Context, order: int, whole: bool = False) -> None:
        super().__init__(context)
        self.order, self.whole = order, whole
        self._done: dict[Term, Series] = {VARIABLE: constant(number(1), generated(0))}

    def __call__(self, term: Term) -> Series:
        if term not in self._done:
            self._done[term] = self._expand(term) if VARIABLE.name in term.free else constant(self.normal.form(term))
        return self._done[term]

    def _expand(self, term: Term) -> Series:
        assert term.op not in BINDERS  # `accumulation.py` adds those.
        args, u = term.args, term.args[-1]
        match term.op:
            case "add":
                return self.sum(*map(self, args))
            case "mul":
                return reduce(self.product, map(self, args))
            case "neg":
                return self.scaled(self(u), -1)
            case "div":
                return self.product(self(args[0]), self(u**-1))
            case "pow":
                return self._varying_power(term) if VARIABLE.name in u.free else self._power(self(args[0]), u)
            case "exp":
                return self._exp(u)
            case "log":
                return self._log(self(u))
            case "abs":
                return self._abs(self(u))
            case "min" | "max":
                return self(reduce(lambda a, b: self._extremum(a, b, 1 if term.op == "max" else -1), args))
            case "floor":
                return self._floor(term)
            case "binomial":
                require(all(self.signs(self(z + 1)) == POSITIVE for z in (*args, args[0] - u)), "a pole may be met")
        if term.op in EXPANDED_AS:
            return self(EXPANDED_AS[term.op](*args))
        if term.op == REMAINDER:
            return self.bound(self(u).monomials)
        require(VARIABLE.name not in args[0].free or len(args) == 1, "an order moves with the variable")
        return self._function(term)

    def _power(self, a: Series, exponent: Term) -> Series:
        p = self.normal.form(exponent)
        if p.value is not None and p.value in range(_MAX_MULTIPLIED_POWER):
            return reduce(self.product, [a] * int(p.value), constant(number(1)))
        if self.context.signs(exponent) == POSITIVE and (self.top(a) is None or 0 in self.signs(a)):
            return self.bound(self.raised(m, p) for m in a.monomials)
        c, m, h = self.factored(a)
        require(
            self.coefficient_signs(c) == POSITIVE or self.context.is_integer(form_term(p)), "a base may be negative"
        )
        binomials = [mul(*(exponent - j for j in range(k))) / factorial(k) for k in range(self.order)]
        first = constant(self.normal.form(form_term(c) ** exponent), self.raised(m, p))
        return self.product(first, self.power_series([*map(self.normal.form, binomials)], h)) if h.monomials else first

    def _varying_power(self, term: Term) -> Series:
        base, exponent = term.args
        signs = self.signs(self(base))
        require(signs in (POSITIVE, NEGATIVE), "the sign of a base is not known")
        size = self._exp(exponent * call("log", min(signs) * base))
        return size if signs == POSITIVE else self.product(size, self.wobble((-1) ** exponent))

    def _exp(self, u: Term) -> Series:
        a = self(u)
        large = {m: c for m, c in a.terms.items() if self.growth(m) > 0 and not wobbles(form_term(c))}
        rest = a.without(UNIT, *large)
        if not self.is_small(rest):
            self.exponents[u] = a
            return constant(number(1), generated(u))
        size = self.normal.form(call("exp", form_term(a.terms.get(UNIT, number(0)))))
        first = constant(size, frozenset((_exponential(m), c) for m, c in large.items()))
        return self.product(
            first, self.power_series([number(Fraction(1, factorial(k))) for k in range(self.order)], rest)
        )

    def _log(self, a: Series) -> Series:
        c, m, h = self.factored(a)
        require(self.coefficient_signs(c) == POSITIVE, "a logarithm's argument may be negative")
        tail = self.power_series([number(0), *(number(Fraction(-((-1) ** k), k)) for k in range(1, self.order))], h)
        return self.sum(constant(self.normal.form(call("log", form_term(c)))), self.logarithm(m), tail)

    def _abs(self, a: Series) -> Series:
        signs, m = self.signs(a), self.top(a)
        if signs in (POSITIVE, NEGATIVE, NULL):
            return self.scaled(a, min(signs))
        if m is None:
            return self.bound(a.monomials)
        size = self.normal.form(call("abs", form_term(a.terms[m])))
        return self.sum(constant(size, m), self.bound(a.without(m).monomials))

    def _extremum(self, a: Term, b: Term, way: int) -> Term:
        signs = self.signs(self(way * (a - b)))
        return a if signs <= NONNEGATIVE else b if signs <= NONPOSITIVE else (a + b + way * call("abs", a - b)) / 2

    def _floor(self, term: Term) -> Series:
        (u,) = term.args
        value = self.finite_limit(self(u))
        if value is not None:
            whole = self.normal.simplified(call("floor", value))
            signs = self.signs(self(u - whole))
            if signs <= NONNEGATIVE or signs == NEGATIVE:
                return self(whole - 1 if signs == NEGATIVE else whole)
        return self.sum(self(u - Fraction(1, 2)), self.scaled(self.wobble(term), Fraction(1, 2)))

    def _function(self, term: Term) -> Series:
        *orders, u = term.args
        value = self.finite_limit(self(u))
        if value is None and term.op in ("sin", "cos"):
            slope = form_term(self(u).terms.get(generated(0), number(0)))
            turns = self.normal.form(slope / (2 * PI)).value
            is_periodic = self.whole and turns and turns.denominator == 1
            return self(call(term.op, u - slope * VARIABLE)) if is_periodic else self.wobble(term)
        if value is None:
            return self(at_infinity(term, self.divergence(self(u)), self.order, self.context))
        f = rebuild(term, (*orders, ARGUMENT))
        at = {ARGUMENT.name: value}
        ways = conditions(f, "differentiable", ARGUMENT.name)
        if not any(all(self.context.shows(fact.substitute(at)) for fact in way) for way in ways):
            return self(at_singularity(term, value, self.order, self.context))
        # Each of these functions is analytic wherever it is differentiable.
        coefficients: list[Form] = []
        with suppress(NoDerivativeError):
            for k in range(1, self.order + 1):
                coefficients.append(self.normal.form(substitute(f, at)))
                f = self.normal.simplified(derivative(f, ARGUMENT.name) / k)
                self.charge(f.size)
        return self.power_series(coefficients, self(u).without(UNIT))

    def written(self, m: Monomial) -> Term:
        def of(g: Generator) -> Term:
            if isinstance(g, int):
                return call("log", of(g - 1)) if g else VARIABLE
            return call("exp", g if isinstance(g, Term) else self.written(g))

        factors = (of(g) if exponent.value == 1 else of(g) ** form_term(exponent) for g, exponent in m)
        return mul(*sorted(factors, key=str))


def _exponential(m: Monomial) -> Generator:
    (g, exponent), *others = m
    return g - 1 if isinstance(g, int) and g > 0 and exponent.value == 1 and not others else m
