"""Sets of possible signs, and their arithmetic."""

from functools import cache

from gmpy2 import mpq

Signs = frozenset[int]

ANY: Signs = frozenset({-1, 0, 1})
POSITIVE, NEGATIVE, NULL = frozenset({1}), frozenset({-1}), frozenset({0})
NONNEGATIVE, NONPOSITIVE, NONZERO = POSITIVE | NULL, NEGATIVE | NULL, POSITIVE | NEGATIVE


def sign_of(number: mpq) -> Signs:
    return POSITIVE if number > 0 else NEGATIVE if number < 0 else NULL


@cache
def times(a: Signs, b: Signs) -> Signs:
    return frozenset(x * y for x in a for y in b)


@cache
def plus(a: Signs, b: Signs) -> Signs:
    return ANY if -1 in times(a, b) else frozenset(x or y for x in a for y in b)


def opposite(a: Signs) -> Signs:
    return times(a, NEGATIVE)


def raised(a: Signs, exponent: mpq | int) -> Signs:
    """The signs of a power with a non-zero rational exponent, where it is defined."""
    a = a if exponent > 0 else a & NONZERO
    if exponent.denominator != 1:
        return a & NONNEGATIVE
    return a if exponent.numerator % 2 else frozenset(map(abs, a))
