"""Arithmetic on scalar terms that are known to be defined, with exact numbers worked out."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache

from gmpy2 import iroot

from ....numerics.certified.derivative import derivative
from ....theory.terms.term import BINDERS, ONE, ZERO, Term, add, call, mul, num
from ..goal import require

MAX_BITS = 50_000  # Of one exact number.
_AT_ZERO = {"exp": ONE, "cos": ONE, "cosh": ONE} | dict.fromkeys(("sin", "tan", "sinh", "tanh", "atan", "erf"), ZERO)
_EXACT = {"abs": abs, "floor": math.floor, "ceiling": math.ceil, "min": lambda *x: min(x), "max": lambda *x: max(x)}


def _bits(value: Fraction) -> int:
    return value.numerator.bit_length() + value.denominator.bit_length()


def _number(value: Fraction | int) -> Term:
    require(_bits(Fraction(value)) <= MAX_BITS, f"a model's numbers have at most {MAX_BITS:,} bits")
    return num(value)


def total(terms: Iterable[Term]) -> Term:
    constant, rest = Fraction(0), []
    for part in (part for term in terms for part in (term.args if term.op == "add" else (term,))):
        if part.value is None:
            rest.append(part)
        elif part is not ZERO:
            constant += part.value
    return add(*rest, _number(constant)) if constant else add(*rest)


def plus(*terms: Term) -> Term:
    return total(terms)


def minus(a: Term, b: Term) -> Term:
    return ZERO if a is b else total((a, -b))


def times(*factors: Term) -> Term:
    if ZERO in factors:
        return ZERO
    constant, rest = Fraction(1), []
    for factor in factors:
        if factor.value is None:
            rest.append(factor)
        elif factor is not ONE:
            constant *= factor.value
    if rest and abs(constant) == 1:
        return mul(*rest) if constant > 0 else -mul(*rest)
    return mul(_number(constant), *rest)


def over(top: Term, bottom: Term) -> Term:
    if bottom.value is not None:
        return times(num(1 / bottom.value), top)
    return ZERO if top is ZERO else ONE if top is bottom else top / bottom


def raised(base: Term, exponent: Term) -> Term:
    x, n = base.value, exponent.value
    if n is None or n in (0, 1):
        return ONE if n == 0 or base is ONE else base if n == 1 else base**exponent
    if base.op == "sqrt" and n % 2 == 0:
        return raised(base.args[0], num(n / 2))
    if x is not None and abs(n.numerator) * _bits(x) <= MAX_BITS and n.denominator <= MAX_BITS:
        if n.denominator == 1:
            return num(x**n.numerator)
        (top, is_exact), (bottom, is_also) = (iroot(part, n.denominator) for part in (x.numerator, x.denominator))
        if is_exact and is_also:
            return num(Fraction(int(top), int(bottom)) ** n.numerator)
    return call("sqrt", base) if n == Fraction(1, 2) else base**exponent


def square(x: Term) -> Term:
    return raised(x, num(2))


def root(x: Term) -> Term:
    if x.op == "pow" and x.args[1].value == 2:
        return folded("abs", x.args[0])
    return raised(x, num(Fraction(1, 2)))


_ARITHMETIC = {"add": plus, "mul": times, "div": over, "pow": raised, "sqrt": root, "neg": lambda x: -x}


def folded(op: str, *args: Term) -> Term:
    if op in _ARITHMETIC:
        return _ARITHMETIC[op](*args)
    if op in _EXACT and all(arg.value is not None for arg in args):
        return num(_EXACT[op](*(arg.value for arg in args)))
    if op in ("min", "max") and len(set(args)) == 1:
        return args[0]
    if op == "log" and (args[0] is ONE or args[0].op == "exp"):
        return ZERO if args[0] is ONE else args[0].args[0]
    return _AT_ZERO[op] if op in _AT_ZERO and args[0] is ZERO else call(op, *args)


def replaced(term: Term, images: Mapping[Term, Term]) -> Term:
    """The result must be defined. Binders may not hold what is replaced."""
    done, names = dict(images), frozenset[str]().union(*(old.free for old in images))

    def visit(node: Term) -> Term:
        if node not in done:
            require(node.op not in BINDERS or node.free.isdisjoint(names), "a sum or integral is in the way")
            done[node] = folded(node.op, *map(visit, node.args)) if node.args and node.op not in BINDERS else node
        return done[node]

    return visit(term)


def slope(term: Term, variable: Term) -> Term:
    return replaced(derivative(term, variable.name), {})


@lru_cache(maxsize=4096)
def degree(term: Term, names: frozenset[str]) -> float:
    """As a polynomial in these variables; infinite if it is not written as one."""
    if term.free.isdisjoint(names) or term.op == "sym":
        return int(term.name in names)
    degrees = [degree(arg, names) for arg in term.args]
    if term.op in ("add", "neg") or (term.op == "div" and not degrees[1]):
        return max(degrees)
    if term.op == "pow" and (n := term.args[1].value) is not None and n.denominator == 1 and n > 0:
        return degrees[0] * int(n)
    return sum(degrees) if term.op == "mul" else math.inf


def coefficients(polynomial: Term, variable: Term) -> list[Term]:
    """From the constant one up."""
    found = []
    for order in range(int(degree(polynomial, variable.free)) + 1):
        found.append(over(replaced(polynomial, {variable: ZERO}), num(math.factorial(order))))
        polynomial = slope(polynomial, variable)
    return found
