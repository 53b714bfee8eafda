"""The factored normal form of a term.

A form is defined and equal to its term wherever the term is defined and the hypotheses hold. It may be defined in more
places. Only bases that are known to be non-negative get fractional exponents.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Protocol

from gmpy2 import mpq, mpz

from ....numerics.certified.interval import Interval
from ....theory.terms.term import BINDERS, Term, call, rebuild
from ..goal import RejectedError, require
from .polynomial import (
    NO_POWER,
    Form,
    Polynomial,
    Rational,
    atom,
    collected,
    common_powers,
    factored,
    form_term,
    is_alternating,
    polynomial_term,
    prime_powers,
    summands,
)
from .signs import NONNEGATIVE, NONPOSITIVE, Signs

Rewritten = Form | Term | None

_MAX_BITS = 30_000
_MAX_PRODUCTS = 60_000
_MAX_EXPANDED_POWER = 200
_ONE = Form(mpq(1))


class KnownSigns(Protocol):
    """What a normal form asks of the hypotheses. The answers use normal forms in turn."""

    def signs(self, term: Term) -> Signs: ...
    def form_signs(self, form: Form) -> Signs: ...
    def base_signs(self, base: Term) -> Signs: ...
    def is_integer(self, term: Term) -> bool: ...
    def range(self, term: Term) -> Interval: ...


class TooLargeError(RejectedError):
    pass


def _rational_power(value: Rational, n: Rational | mpz) -> Rational:
    if abs(value) == 1:
        return value ** int(n % 2)
    if max(value.numerator.bit_length(), value.denominator.bit_length()) * abs(n) > _MAX_BITS:
        raise TooLargeError("a number is too large to write out")
    return value ** int(n)


class Normaliser:
    def __init__(self, context: KnownSigns, functions: Mapping[str, Callable[..., Rewritten]]) -> None:
        self.context, self._functions = context, functions
        self.forms: dict[Term, Form] = {}
        self.polynomials: dict[Term, Polynomial] = {}  # The bases that are sums.
        self.negations: dict[Term, Term] = {}  # A sum that was turned round to be non-negative, and what it was.

    def form(self, term: Term) -> Form:
        if term not in self.forms:
            try:
                self.forms[term] = self._form(term)
            except TooLargeError:
                self.forms[term] = atom(term)  # Left as it is: any term can serve as an atom.
        return self.forms[term]

    def simplified(self, term: Term) -> Term:
        return form_term(self.form(term))

    def _form(self, term: Term) -> Form:
        if term.value is not None:
            return Form(mpq(term.value))
        if not term.args or term.op in BINDERS:
            return atom(term)
        args = [self.form(arg) for arg in term.args]
        match term.op:
            case "add":
                return self.sum(args)
            case "mul":
                return self.product(*args)
            case "neg":
                return args[0].scaled(-1)
            case "div":
                return self.product(args[0], self.power(args[1], mpq(-1)))
            case "pow" if args[1].value is not None:
                return self.power(args[0], args[1].value)
        tidy = rebuild(term, map(form_term, args))
        rewritten = self._functions[term.op](self, *args) if term.op in self._functions else None
        return atom(tidy) if rewritten is None else rewritten if isinstance(rewritten, Form) else self.form(rewritten)

    def product(self, *forms: Form) -> Form:
        coefficient, powers = mpq(1), {}
        for form in forms:
            coefficient *= form.coefficient
            for base, exponent in form.powers:
                powers[base] = powers[base] + exponent if base in powers else exponent
        if not coefficient:
            return Form(coefficient)
        for base in [base for base in powers if base.op in ("num", "abs", "pow")]:
            coefficient *= self._reduce(base, powers)
        return Form(coefficient, frozenset(item for item in powers.items() if item[1]))

    def _reduce(self, base: Term, powers: dict[Term, Rational]) -> Rational | int:
        """Take whole powers out of roots of numbers, absolute values and (-1)^n. Returns the number that comes out."""
        if base.value is not None:
            whole, powers[base] = divmod(powers[base], 1)
            return _rational_power(mpq(base.value), whole)
        if is_alternating(base) and powers[base].denominator == 1:
            powers[base] %= 2
        elif base.op == "abs":
            (inner,) = base.args
            step = 1 if self.context.base_signs(inner) <= NONPOSITIVE else 2
            count, powers[base] = divmod(powers[base], step)
            powers[inner] = powers.get(inner, 0) + mpq(count * step)
            return -1 if count * step % 2 else 1
        return 1

    def magnitudes(self, form: Form) -> list[tuple[Term, Rational]]:
        """Non-negative bases and exponents whose product is the absolute value of a non-zero form."""
        return prime_powers(abs(form.coefficient)) + [
            (base if self.context.base_signs(base) <= NONNEGATIVE else call("abs", base), exponent)
            for base, exponent in form.powers
            if not is_alternating(base)
        ]

    def absolute_power(self, form: Form, exponent: Rational) -> Form:
        return self.product(*(atom(base, own * exponent) for base, own in self.magnitudes(form)))

    def power(self, form: Form, exponent: Rational) -> Form:
        if not exponent:
            return _ONE
        if not form.coefficient:
            require(exponent > 0, "a term divides by zero")
            return form
        if exponent.denominator != 1:
            return self.absolute_power(form, exponent)
        powers = frozenset((base, own * exponent) for base, own in form.powers)
        return self.product(Form(_rational_power(form.coefficient, exponent), powers))

    def sum(self, forms: Iterable[Form]) -> Form:
        parts = collected(forms)
        if len(parts) < 2:
            return next(iter(summands(parts)), Form(mpq(0)))
        common = common_powers(parts)
        rest = (Form(c, _without(dict(powers), common)) for powers, c in parts.items())
        polynomial = self._on_the_circle(collected(part for form in rest for part in self.expanded(form)))
        if not polynomial:
            return Form(mpq(0))
        content, factors = factored(polynomial)
        bases = (self.power(self._base(factor), mpq(n)) for factor, n in factors)
        return self.product(Form(content, frozenset(common.items())), *bases)

    def expanded(self, form: Form) -> list[Form]:
        """The summands of a form, with whole positive powers of sums multiplied out."""
        sums = {base: int(exponent) for base, exponent in form.powers if exponent >= 1 and base in self.polynomials}
        if not sums:
            return [form] if form.coefficient else []
        if sum(sums.values()) > _MAX_EXPANDED_POWER:
            raise TooLargeError("a power is too large to expand")
        parts = [Form(form.coefficient, _without(dict(form.powers), sums))]
        for base, count in sums.items():
            factor = [Form(c, powers) for powers, c in self.polynomials[base].items()]
            for _ in range(count):
                if len(parts) * len(factor) * count > _MAX_PRODUCTS:
                    raise TooLargeError("a product is too large to expand")
                products = collected(part for a in parts for b in factor for part in self.expanded(self.product(a, b)))
                parts = [Form(c, powers) for powers, c in products.items()]
        return parts

    def terms(self, form: Form) -> list[Form]:
        """As `expanded`, in a fixed order."""
        return summands(collected(self.expanded(form)))

    def _on_the_circle(self, polynomial: Polynomial) -> Polynomial:
        """Use cos^2 = 1 - sin^2 where the sine and the cosine of one angle both occur."""
        sines = {base.args: base for powers in polynomial for base, _ in powers if base.op == "sin"}
        parts: list[Form] = []
        changed = False
        for powers, c in polynomial.items() if sines else ():
            form = Form(c, powers)
            cosine = next((base for base, n in powers if base.op == "cos" and n >= 2 and base.args in sines), None)
            if cosine is not None:
                form, changed = self.product(form, atom(cosine, -2)), True
                parts.append(self.product(form, atom(sines[cosine.args], 2)).scaled(-1))
            parts.append(form)
        return self._on_the_circle(collected(parts)) if changed else polynomial

    def _base(self, polynomial: Polynomial) -> Form:
        if len(polynomial) == 1:
            return summands(polynomial)[0]
        base = polynomial_term(polynomial)
        self.polynomials[base] = polynomial
        if not self.context.base_signs(base) <= NONPOSITIVE:
            return atom(base)
        negated = {powers: -coefficient for powers, coefficient in polynomial.items()}
        turned = polynomial_term(negated)
        self.polynomials[turned], self.negations[turned] = negated, base
        return atom(turned).scaled(-1)


def _without(powers: dict[Term, Rational], removed: Mapping[Term, Rational | int]) -> frozenset[tuple[Term, Rational]]:
    for base, exponent in removed.items():
        powers[base] = powers.get(base, NO_POWER) - exponent
    return frozenset(item for item in powers.items() if item[1])
