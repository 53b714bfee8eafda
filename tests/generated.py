"""Seeded random terms and points, for comparing the evaluators and the kernel with each other."""

import random
from fractions import Fraction

from boundcheck.numerics.certified.arb import precision
from boundcheck.numerics.certified.enclosure import enclose
from boundcheck.numerics.certified.interval import UNKNOWN, Interval, UndefinedError
from boundcheck.theory.terms.operations import FUNCTIONS
from boundcheck.theory.terms.term import PI, E, add, call, div, mul, neg, num, power, sym

VALUES = [Fraction(n, d) for n in range(-6, 7) for d in (1, 1, 2, 4)]
_COMMON = ["exp", "log", "sqrt", "abs", "sin", "cos", "min", "max", "floor", "gamma", "binomial"]


def random_term(rng, depth, names="xyn"):
    if depth == 0 or rng.random() < 0.1:
        return rng.choice([*map(sym, names * 2), num(rng.choice(VALUES)), num(rng.randint(0, 3)), rng.choice([PI, E])])

    def part():
        return random_term(rng, depth - 1, names)

    kind = rng.random()
    if kind < 0.5:
        return rng.choice([add, add, mul, div, lambda a, b: add(a, neg(b))])(part(), part())
    if kind < 0.65:
        return power(part(), rng.choice([part(), num(rng.choice(VALUES)), num(2)]))
    op = rng.choice(_COMMON if kind < 0.85 else list(FUNCTIONS))
    if op == "polygamma":
        return call(op, rng.randint(0, 2), part())
    return call(op, *(part() for _ in range(FUNCTIONS[op] or 2)))


def random_point(rng):
    return {"x": rng.choice(VALUES), "y": rng.choice(VALUES), "n": Fraction(rng.randint(-4, 5))}


def seeded(count):
    return [random.Random(seed) for seed in range(count)]


def value_at(term, point, bits=200):
    """None where the term is certainly undefined."""
    with precision(bits):
        try:
            value = enclose(term, {name: Interval.of(x) for name, x in point.items()})
        except UndefinedError:
            return None
    return value if value.is_bounded else UNKNOWN


def overlap(a, b):
    return a.lo <= b.hi and b.lo <= a.hi
