"""A term seen as a function of one variable: its factors, and its coefficients if it is a polynomial."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from ....theory.terms.term import ONE, ZERO, Term, add, call, mul, num, substitute
from ...kernel.normal.context import Context
from ...kernel.normal.polynomial import (
    Form,
    Monomial,
    Rational,
    collected,
    form_term,
    ordered,
    polynomial_term,
    rational_term,
)
from ...kernel.normal.signs import NONPOSITIVE

_MAX_DEGREE = 60
_MAX_SHIFT = 12


@dataclass(frozen=True)
class Shape:
    """constant * prod(base^exponent) * exp(sum(rate * monomial)) * prod(step^x), where only keys depend on x."""

    constant: Term
    powers: dict[Term, Term] = field(default_factory=dict)
    rates: dict[Term, Term] = field(default_factory=dict)
    step: Term = ONE  # From powers whose constant bases may be negative, as in a series.


def total(summands: Iterable[Form]) -> Term:
    return polynomial_term(collected(summands))


def grouped(summands: Iterable[Form], is_key: Callable[[Term, Rational], bool]) -> dict[Monomial, list[Form]]:
    """Collect summands by the powers that `is_key` picks out. Each group holds what multiplies its key."""
    groups: dict[Monomial, list[Form]] = {}
    for coefficient, powers in summands:
        key = frozenset(item for item in powers if is_key(*item))
        groups.setdefault(key, []).append(Form(coefficient, powers - key))
    return groups


def separated(form: Form, x: Term) -> tuple[Term, Term]:
    """The factors that are free of x, and the others."""
    constant, moving = form.split(lambda base, _: x.name in base.free)
    return form_term(constant), form_term(moving)


def summands(term: Term, x: Term, context: Context) -> list[tuple[Term, Term]]:
    """The term multiplied out, as distinct functions of x with their constant factors."""
    normal = context.normal
    constant, moving = separated(normal.form(term), x)
    groups: dict[Term, list[Term]] = {}
    for factor, function in (separated(part, x) for part in normal.terms(normal.form(moving))):
        groups.setdefault(function, []).append(factor)
    return [(normal.simplified(constant * add(*factors)), function) for function, factors in groups.items()]


@lru_cache(maxsize=4096)
def coefficients(term: Term, x: Term, context: Context) -> list[Term] | None:
    """From the constant one up, if the term is a polynomial in x."""
    found: dict[int, Term] = {}
    for factor, function in summands(term, x, context):
        is_power = function.op == "pow" and function.args[0] is x
        degree = 0 if function is ONE else 1 if function is x else function.args[1].value if is_power else None
        if degree is None or degree not in range(_MAX_DEGREE):
            return None
        found[int(degree)] = factor
    return [found.get(degree, ZERO) for degree in range(max(found) + 1)]


def slope(term: Term, x: Term, context: Context) -> Term | None:
    line = coefficients(term, x, context)
    return line[1] if line and len(line) == 2 else None


@lru_cache(maxsize=4096)
def shape_of(term: Term, x: Term, context: Context) -> Shape:
    normal = context.normal
    constant, moving = separated(normal.form(term), x)
    constants, steps, powers, rates = [constant], [], dict[Term, Term](), dict[Term, Term]()

    def record(table: dict[Term, Term], key: Term, value: Term) -> None:
        table[key] = normal.simplified(table.get(key, ZERO) + value)

    for base, exponent in ordered(normal.form(moving).powers):
        n = rational_term(exponent)
        if base.op == "exp":
            rate, key = separated(normal.form(base.args[0]), x)
            record(*((powers, key.args[0]) if key.op == "log" else (rates, key)), rate * n)
        elif base.op == "pow" and x.name not in base.args[1].free:
            record(powers, base.args[0], base.args[1] * n)
        elif base.op == "pow" and x.name not in base.args[0].free and (step := slope(base.args[1], x, context)):
            steps.append(base.args[0] ** (step * n))
            constants.append(substitute(base, {x.name: 0}) ** n)
        elif base.op == "log" and exponent.denominator == 1 and context.signs(base) <= NONPOSITIVE:
            record(powers, call("abs", base), n)
            constants.append(num(-1) ** n)
        else:
            record(powers, base, n)
    kept = [{key: value for key, value in table.items() if value is not ZERO} for table in (powers, rates)]
    return Shape(normal.simplified(mul(*constants)), kept[0], kept[1], normal.simplified(mul(*steps)))


def ratio_of(shape: Shape, x: Term) -> Term:
    """Of the geometric factor in a series."""
    return shape.step * call("exp", shape.rates.get(x, ZERO))


def natural(term: Term) -> int:
    """The positive integer that the term is, or 0."""
    return int(term.value) if term.value is not None and term.value in range(1, _MAX_DEGREE) else 0


def whole_number(term: Term, context: Context) -> int | None:
    """The small integer that the term simplifies to, such as the shift between two arguments."""
    value = context.normal.form(term).value
    return int(value) if value is not None and value.denominator == 1 and abs(value) <= _MAX_SHIFT else None
