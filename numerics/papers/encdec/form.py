"""Targets as sums of monomials, where exponential weights cancel exactly and derivatives stay small.

A form equals its term wherever the term is defined. Its derivatives hold off the kinks, which have measure zero.
"""

import operator
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from typing import Any

from ....theory.terms.term import (
    ONE,
    ZERO,
    PrivateOperation,
    Term,
    add,
    call,
    mul,
    num,
    replace,
    substitute,
    subterms,
    sym,
)
from ...certified.arb import fraction
from ...certified.derivative import derivative
from ...certified.enclosure import enclose
from ...certified.interval import Interval

T, S = sym("t"), sym("s")
KINKS = ("abs", "sign", "floor")
_MAX_COEFFICIENT_BITS = 4096

# Atoms with their exponents. An atom is a symbol, a constant, a function's value, or a sum kept whole.
Monomial = frozenset[tuple[Term, Fraction]]


class Special(PrivateOperation):
    """The operation of a term, for a function of one argument that the formula language lacks."""

    def slope(self) -> "Special":
        raise NotImplementedError


def _joined(*monomials: Iterable[tuple[Term, Fraction]]) -> Monomial:
    powers: dict[Term, Any] = {}
    for atom, power in (pair for monomial in monomials for pair in monomial):
        powers[atom] = powers.get(atom, 0) + power
    for x in {atom.args[0] for atom in powers if atom.op in ("abs", "sign")}:
        size, sign, plain = call("abs", x), call("sign", x), powers.get(x, 0)
        if plain % 1 == 0 and (size in powers or plain):
            total, signs = powers.pop(x, 0) + powers.pop(size, 0), powers.pop(sign, 0) + plain
            powers |= {x: total} if (total + signs) % 2 == 0 else {size: total, sign: signs}
    reduced = ((atom, power % 2 if atom.op == "sign" else power) for atom, power in powers.items())
    return frozenset(pair for pair in reduced if pair[1])


class Form:
    def __init__(self, parts: Iterable[tuple[Monomial, Fraction]] = ()) -> None:
        collected: dict[Monomial, Fraction] = {}
        for monomial, coefficient in parts:
            collected[monomial] = collected.get(monomial, 0) + coefficient
        self.parts = {monomial: collected[monomial] for monomial in sorted(collected, key=hash) if collected[monomial]}

    def __hash__(self) -> int:
        return hash(self.term)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Form) and self.term is other.term

    def __add__(self, other: "Form") -> "Form":
        return Form([*self.parts.items(), *other.parts.items()])

    def __mul__(self, other: "Form") -> "Form":
        return Form((_joined(a, b), x * y) for a, x in self.parts.items() for b, y in other.parts.items())

    def __neg__(self) -> "Form":
        return self * constant(-1)

    @cached_property
    def term(self) -> Term:
        return add(*(_monomial_term(*part) for part in self.parts.items()))

    @cached_property
    def factored(self) -> Term:
        """With common factors taken out, which makes intervals tighter."""
        if not self.parts:
            return ZERO
        coefficient, powers = as_monomial(self)
        return _monomial_term(frozenset(powers.items()), coefficient)

    @property
    def value(self) -> Fraction | None:
        """The rational number that the form is, if it is one."""
        return None if any(self.parts) else sum(self.parts.values(), Fraction(0))

    @cached_property
    def kinks(self) -> list[Term]:
        return [node for node in subterms(self.term) if node.op in KINKS and node.free]

    def derivative(self, name: str, order: int = 1) -> "Form":
        return _derivative(self.derivative(name, order - 1), name) if order else self

    def at(self, **values: Term) -> "Form":
        return form_of(substitute(self.term, values))

    def branch(self, enclosure: Callable[[Term], Interval]) -> "Form":
        """Without the kinks that miss the inside of a region, where `enclosure` gives the range of a term."""
        sides = ((kink, _side(kink, enclosure(kink.args[0]))) for kink in self.kinks)
        settled = tuple((kink, side) for kink, side in sides if side is not None)
        return _on_sides(self, settled).branch(enclosure) if settled else self

    @cached_property
    def jumps(self) -> list[Term]:
        """The signs and floors across which the form is not known to be continuous."""
        return [kink for kink in self.kinks if kink.op == "floor" or (kink.op == "sign" and not self._joins(kink))]

    def _joins(self, sign: Term) -> bool:
        # Other signs may change at the same place, so nothing is assumed of them.
        others = {kink: sym(f"_{i}") for i, kink in enumerate(self.kinks) if kink.op == "sign"}
        try:
            above, below = (form_of(replace(self.term, others | {sign: side})) for side in (ONE, -ONE))
            return not form_of(replace((above + -below).term, solved(sign.args[0], ZERO))).parts
        except ArithmeticError:
            return False


def constant(value: Fraction | int) -> Form:
    return Form([(frozenset(), Fraction(value))])


def power_of(atom: Term, power: Fraction | int = 1) -> Form:
    return Form([(_joined([(atom, Fraction(power))]), Fraction(1))])


def product(forms: Iterable[Form]) -> Form:
    return reduce(operator.mul, forms, constant(1))


def _slopes(x: Term) -> dict[Term, Fraction]:
    """The coefficients of t and s that are not zero, if x is affine with rational ones."""
    slopes = {variable: form_of(x).derivative(variable.name).value for variable in (T, S)}
    affine = None not in slopes.values() and not form_of(x).kinks
    return {variable: slope for variable, slope in slopes.items() if slope} if affine else {}


def solved(x: Term, value: Term) -> dict[Term, Term]:
    """Replacements that hold where x equals `value`."""
    for variable, slope in _slopes(x).items():
        return {variable: (value - substitute(x, {variable.name: 0})) / slope}
    return {x: value}


def _side(kink: Term, x: Interval) -> int | None:
    """The sign of the argument, or its floor, if that is one number almost everywhere in the region."""
    if not x.total:
        return None
    if kink.op != "floor":
        return 1 if x.lo >= 0 else -1 if x.hi <= 0 else None
    if not (x.is_bounded and abs(x.lo) < 2**53):
        return None
    low = fraction(x.lo) // 1
    return low if x.hi < low + 1 or (x.hi == low + 1 and _slopes(kink.args[0])) else None


@lru_cache(maxsize=4096)
def _on_sides(form: Form, sides: tuple[tuple[Term, int], ...]) -> Form:
    return form_of(
        replace(form.term, {kink: side * (kink.args[0] if kink.op == "abs" else ONE) for kink, side in sides})
    )


def _monomial_term(monomial: Monomial, coefficient: Fraction) -> Term:
    """Factors in one variable come first, so that a grid pays for them once a row."""
    factors, divisors, exponent = [] if coefficient == 1 else [num(coefficient)], [], []
    for atom, power in sorted(monomial, key=lambda pair: hash(pair[0])):
        if atom.op == "exp":
            scaled = atom.args[0] if power == 1 else power * atom.args[0]
            if atom.args[0].op == "sym" or not atom.free:
                factors.append(call("exp", scaled))
            else:
                exponent.append(scaled)
        else:
            (factors if power > 0 else divisors).append(atom if abs(power) == 1 else atom ** abs(power))
    if exponent:
        factors.append(call("exp", add(*exponent)))
    top = mul(*sorted(factors, key=lambda factor: (len(factor.free), sorted(factor.free))))
    return top / mul(*divisors) if divisors else top


@lru_cache(maxsize=8192)
def _derivative(form: Form, name: str) -> Form:
    return Form(
        (_joined(monomial, [(atom, Fraction(-1))], inner), coefficient * power * factor)
        for monomial, coefficient in form.parts.items()
        for atom, power in monomial
        if name in atom.free
        for inner, factor in _atom_derivative(atom, name).parts.items()
    )


@lru_cache(maxsize=8192)
def _atom_derivative(atom: Term, name: str) -> Form:
    if atom.op in ("sym", "sign"):
        return constant(atom.op == "sym")
    if atom.op in ("add", "mul", "neg", "div", "pow"):
        return form_of(atom).derivative(name)
    x = atom.args[-1]
    if any(arg.free for arg in atom.args[:-1]):
        return form_of(derivative(atom, name))
    if isinstance(atom.op, Special):
        outer = call(atom.op.slope(), x)
    elif atom.op == "abs":
        outer = call("sign", x)
    else:
        outer = substitute(derivative(call(atom.op, *atom.args[:-1], sym("x")), "x"), {"x": x})
    return form_of(outer) * form_of(x).derivative(name)


def _common_powers(form: Form) -> dict[Term, Fraction]:
    """What to take out of a sum: the atoms that every part has, and the slowest exponential if there is one."""
    parts = [dict(monomial) for monomial in form.parts]
    powers = {atom: [part.get(atom, Fraction(0)) for part in parts] for part in parts for atom in part}
    common = {atom: min(found) for atom, found in powers.items() if min(found) > 0 or len(set(found)) == 1}
    slowest = {atom: max(found) for atom, found in powers.items() if atom.op == "exp" and atom.args[0].op == "sym"}
    dominant = any(all(part.get(atom, 0) == rate for atom, rate in slowest.items()) for part in parts)
    return common | slowest if dominant else common


def _without(form: Form, coefficient: Fraction, powers: Mapping[Term, Fraction]) -> Form:
    return form * Form([(frozenset((atom, -power) for atom, power in powers.items()), 1 / coefficient)])


def as_monomial(form: Form) -> tuple[Fraction, dict[Term, Fraction]]:
    """The coefficient and the atoms of a form that is not zero, with a sum as one atom."""
    if len(form.parts) == 1:
        ((monomial, coefficient),) = form.parts.items()
        return coefficient, dict(monomial)
    common = _common_powers(form)
    rest = _without(form, Fraction(1), common)
    leading = next(iter(rest.parts.values()))
    return leading, dict(_joined(common.items(), [(_without(rest, leading, {}).term, Fraction(1))]))


def _number_power(base: Fraction, power: Fraction) -> Form:
    bits = max(abs(base.numerator), base.denominator).bit_length() - 1
    small = power.denominator == 1 and bits * abs(power) <= _MAX_COEFFICIENT_BITS
    return constant(base**power.numerator) if small else constant(1) if base == 1 else power_of(num(base), power)


def raised(form: Form, power: Fraction) -> Form:
    if not form.parts or not power:
        return constant(Fraction(0) ** (power.numerator))
    coefficient, powers = as_monomial(form)
    if power.denominator == 1:
        return _number_power(coefficient, power) * product(power_of(a, p * power) for a, p in powers.items())
    positive = {atom: p for atom, p in powers.items() if atom.op in ("exp", "pi") or atom in (T, S)}
    rest = _without(form, abs(coefficient), positive)
    outside = _number_power(abs(coefficient), power) * product(power_of(a, p * power) for a, p in positive.items())
    if rest.value == 1:
        return outside
    match [pair for monomial in rest.parts for pair in monomial]:
        case [(atom, inner)] if list(rest.parts.values()) == [1]:
            return outside * power_of(_magnitude(atom) if inner % 2 == 0 else atom, inner * power)
    return outside * power_of(rest.term, power)


def _magnitude(atom: Term) -> Term:
    return atom if atom in (T, S) or atom.op in ("exp", "abs", "pi", "cosh") else call("abs", atom)


def _absolute(x: Form) -> Form:
    if not x.parts:
        return x
    coefficient, powers = as_monomial(x)
    atoms = ((atom if p % 1 else _magnitude(atom), p) for atom, p in powers.items() if atom.op != "sign")
    return constant(abs(coefficient)) * product(power_of(atom, p) for atom, p in atoms)


def _exponential(x: Form) -> Form:
    return product(power_of(call("exp", _monomial_term(monomial, Fraction(1))), c) for monomial, c in x.parts.items())


def _product(factors: list[Form]) -> Form:
    """A sum is multiplied out by constants only: intervals and derivatives both do better on it whole."""
    if sum(bool(factor.term.free) for factor in factors) <= 1 and sum(len(f.parts) > 1 for f in factors) <= 1:
        return product(factors)
    return product(raised(factor, Fraction(1)) for factor in factors)


def _function(op: str, args: list[Form]) -> Form:
    x = args[-1]
    if op == "sign" and x.value is not None:
        return constant(-1 if x.value < 0 else 1)
    if op in ("sinh", "cosh") and len({slope > 0 for slope in _slopes(x.term).values()}) == 1:
        return (_exponential(x) + _exponential(-x) * constant(1 if op == "cosh" else -1)) * constant(Fraction(1, 2))
    order = args[0].value if op.startswith("bessel") else None
    if order is not None and order < 0 and (op == "besselk" or order % 1 == 0):
        return _function(op, [-args[0], x]) * constant(-1 if op == "besselj" and order % 2 else 1)
    node = call(op, *(arg.term for arg in args))
    if x.value is not None and len(args) == 1 and not isinstance(op, Special):
        value = enclose(node)
        if value.total and value.is_point and abs(value.lo) < 2**53 and (value.lo * 2**20).is_integer():
            return constant(fraction(value.lo))
    return power_of(node)


@lru_cache(maxsize=16384)
def form_of(term: Term) -> Form:
    """Raises an `ArithmeticError` if the term is nowhere defined for a reason that shows."""
    if term.value is not None:
        return constant(term.value)
    args = [form_of(arg) for arg in term.args]
    match term.op:
        case "sym" | "pi":
            return power_of(term)
        case "E":
            return _exponential(constant(1))
        case "add":
            return Form(part for arg in args for part in arg.parts.items())
        case "neg":
            return -args[0]
        case "mul":
            return _product(args)
        case "div":
            return _product([args[0], raised(args[1], Fraction(-1))])
        case "sqrt":
            return raised(args[0], Fraction(1, 2))
        case "pow" if args[1].value is not None:
            return raised(args[0], args[1].value)
        case "pow":
            return _exponential(args[1] if term.args[0].op == "E" else args[1] * _function("log", args[:1]))
        case "exp":
            return _exponential(args[0])
        case "abs":
            return _absolute(args[0])
        case "factorial":
            return _function("gamma", [args[0] + constant(1)])
        case "ceiling":
            return -_function("floor", [-args[0]])
        case "min" | "max":
            side, half = constant(1 if term.op == "max" else -1), constant(Fraction(1, 2))
            return reduce(lambda a, b: (a + b + side * _absolute(a + -b)) * half, args)
    return _function(term.op, args)
