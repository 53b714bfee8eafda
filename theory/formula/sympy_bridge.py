"""SymPy statements to terms, as they stand, and terms to SymPy, for hints and for LaTeX."""

import re
from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy

from ..errors import InputError
from ..terms.operations import FUNCTIONS
from ..terms.relation import Relation
from ..terms.term import MINUS_OO, OO, PI, E, Term, add, call, div, mul, neg, num, power, sym
from .reader import check_relation, check_term, read_term
from .syntax import latin_name
from .vocabulary import applied

_CONSTANTS: dict[Any, Term] = {sympy.pi: PI, sympy.E: E, sympy.oo: OO, -sympy.oo: MINUS_OO}
_SYMPY_NAMES = {"abs": "Abs", "min": "Min", "max": "Max"}
# The strongest come first.
_SIGNS = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<=", "nonzero": "!="}


def from_sympy(expression: Any) -> Term:
    return check_term(_whole(sympy.sympify(expression, strict=True)))


@lru_cache(maxsize=1024)
def _variable(symbol: Any) -> Term:
    """Under the name that a formula would give it, since hypotheses and certificates may be text."""
    if not symbol.is_commutative:
        raise InputError(f"the SymPy symbol {symbol} does not commute, so it is no real number")
    variable = sym(latin_name(re.sub(r"[\\{}]", "", symbol.name)))
    with suppress(InputError):
        if read_term(variable.name) is variable:
            return variable
    raise InputError(f"a formula would not read {symbol.name!r} as a variable; give the SymPy symbol another name")


def _require_distinct(symbols: Iterable[Any]) -> None:
    seen: dict[Term, Any] = {}
    for symbol in symbols:
        if seen.setdefault(_variable(symbol), symbol) != symbol:
            raise InputError(f"two different SymPy symbols share the name {_variable(symbol)}")


def _whole(expression: Any) -> Term:
    _require_distinct(expression.free_symbols)
    for binder in expression.atoms(sympy.Sum, sympy.Product, sympy.Integral, sympy.Derivative):
        _require_distinct({*binder.args[0].free_symbols, *binder.variables, *binder.free_symbols})
    return _converted(expression)


def _converted(expression: Any) -> Term:
    if expression in _CONSTANTS:
        return _CONSTANTS[expression]
    if expression.is_Symbol:
        return _variable(expression)
    if expression.is_Rational:
        return num(Fraction(int(expression.p), int(expression.q)))
    if expression.is_Float:
        return num(Fraction(str(expression)))
    if expression.is_Add:
        return add(*map(_converted, expression.as_ordered_terms()))
    if expression.is_Mul or expression.is_Pow:
        return _quotient(sympy.Mul.make_args(expression))
    if isinstance(expression, sympy.Sum | sympy.Product | sympy.Integral):
        ranges = [tuple(map(_converted, limits.args)) for limits in expression.args[1:]]
        return applied(type(expression).__name__, [_converted(expression.function), *ranges])
    if isinstance(expression, sympy.Derivative):
        return applied("Derivative", [_converted(expression.expr), *map(_converted, expression.variables)])
    if isinstance(expression, sympy.core.function.AppliedUndef) or not expression.args:
        raise InputError(f"the SymPy expression {expression} has no meaning as a real formula")
    return applied(type(expression).__name__, list(map(_converted, expression.args)))


def _quotient(factors: tuple[Any, ...]) -> Term:
    """SymPy's product of powers, written as a fraction."""
    top: list[Term] = []
    bottom: list[Term] = []
    for factor in factors:
        if factor.is_Rational:
            top += [num(int(factor.p))] * (factor.p != 1)
            bottom += [num(int(factor.q))] * (factor.q != 1)
        elif factor.is_Pow and factor.exp.is_Rational and factor.exp < 0:
            bottom.append(_raised(factor.base, -factor.exp))
        else:
            top.append(_raised(factor.base, factor.exp) if factor.is_Pow else _converted(factor))
    numerator = neg(mul(*top[1:])) if top and top[0].value == -1 else mul(*top)
    return div(numerator, mul(*bottom)) if bottom else numerator


def _raised(base: Any, exponent: Any) -> Term:
    if exponent == 1:
        return _converted(base)
    if exponent == sympy.S.Half:
        return call("sqrt", _converted(base))
    return power(_converted(base), _converted(exponent))


def relations_from_sympy(statement: Any) -> tuple[Relation, ...]:
    """A SymPy relation, or an `And` of them."""
    if isinstance(statement, sympy.And):
        return tuple(relation for part in statement.args for relation in relations_from_sympy(part))
    if not isinstance(statement, sympy.core.relational.Relational):
        raise InputError(
            f"expected a SymPy relation, not {statement!r}; where SymPy decides a comparison as it builds it, "
            "pass evaluate=False, as in Le(a, b, evaluate=False), and write equations with Eq"
        )
    relation: Any = statement
    return (check_relation(Relation(_whole(relation.lhs), relation.rel_op, _whole(relation.rhs))),)


def assumptions(*expressions: Any) -> tuple[list[Relation], list[str]]:
    """The hypotheses and the integers that SymPy symbols carry, as in `Symbol("n", integer=True, positive=True)`."""
    given: list[Relation] = []
    symbols = sorted({symbol for expression in expressions for symbol in expression.free_symbols}, key=str)
    _require_distinct(symbols)
    for symbol in symbols:
        own = symbol.assumptions0
        signs = [sign for sign in _SIGNS if own.get(sign)][:1]
        stated = sympy.Dummy(real=True, **dict.fromkeys(signs + ["integer"] * bool(symbol.is_integer), True))
        if not own.items() <= stated.assumptions0.items() or (symbol.is_complex and not symbol.is_real):
            raise InputError(f"of the assumptions on {symbol}, only being real, whole or of one sign can be stated")
        given += (Relation(_variable(symbol), _SIGNS[sign], num(0)) for sign in signs)
    return given, [_variable(symbol).name for symbol in symbols if symbol.is_integer]


def to_sympy(term: Term, symbols: dict[str, Any] | None = None) -> Any:
    """SymPy rewrites as it builds, so the result is a hint and never a basis for a verdict."""
    if term.value is not None:
        return sympy.Rational(term.value.numerator, term.value.denominator)
    args = [to_sympy(arg, symbols) for arg in term.args]
    match term.op:
        case "sym":
            return (symbols or {}).get(term.name, sympy.Symbol(term.name, real=True))
        case "pi" | "E" | "oo":
            return getattr(sympy, term.op)
        case "add":
            return sympy.Add(*args)
        case "mul":
            return sympy.Mul(*args)
        case "neg":
            return -args[0]
        case "div":
            return args[0] / args[1]
        case "pow":
            return args[0] ** args[1]
        case "Derivative":
            return sympy.diff(args[0], args[1]).subs(args[1], args[2])
    function = getattr(sympy, _SYMPY_NAMES.get(term.op, term.op))
    return function(*args) if term.op in FUNCTIONS else function(args[0], tuple(args[1:]))
