"""Complexities and errors that are finite binomial sums. Each "sum" is R_n times sqrt(n)."""

from fractions import Fraction
from itertools import pairwise
from math import comb, factorial

from ...certified.arb import arb, ball, precision
from ...certified.interval import Interval


def complexity_of(signed_sum: Fraction, n: int) -> Interval:
    with precision(128):
        return Interval.of(ball(signed_sum) / arb(n).sqrt())


def constant_sum(n: int) -> Fraction:
    """For K = 1: the mean distance of a random walk from its start."""
    return Fraction(n * comb(n - 1, (n - 1) // 2), 2 ** (n - 1)) if n else Fraction(0)


def linear_sum(n: int) -> Fraction:
    """For K = x*t with t uniform on [0, 1] or [-1, 1], by the Irwin-Hall law."""
    total = sum((-1) ** j * comb(n, j) * Fraction(n - 2 * j, 2) ** (n + 1) for j in range(n // 2 + 1))
    return 4 * Fraction(total) / factorial(n + 1)


def _walk(n: int) -> dict[int, int]:
    """How many of the 2^n walks end at each distance from the start."""
    ways, count = {}, 1
    for j in range(n // 2 + 1):
        ways[n - 2 * j], count = count * (1 if n == 2 * j else 2), count * (n - j) // (j + 1)
    return ways


def digits_error(n: int, k: int) -> Interval:
    """The mean i.i.d. error for K = 1 and weights that are the signs of k binary digits: the farthest of k walks."""
    ways, within, excess = _walk(n), 0, arb(0)
    with precision(128):
        for near, far in pairwise([0, *sorted(ways.keys() - {0})]):
            within += ways.get(near, 0)
            excess += (far - near) * (1 - ball(Fraction(within, 2**n)) ** k)
        return Interval.of(excess / n)


def block_sum(n: int, p: Fraction) -> Fraction:
    """For the functions that are free in [-1, 1] on a block of probability p, and one fair sign function elsewhere."""
    return sum((chance * (hits + constant_sum(n - hits)) for hits, chance in _binomial_law(n, p).items()), Fraction(0))


def block_law(n: int, p: Fraction) -> dict[Fraction, Fraction]:
    """The law of that class's largest deviation, which is p plus (nodes in the block + |walk of the rest|)/n."""
    ways = [0] * (n + 1)
    for hits in range(n + 1):
        # A node is in the block in 2a ways, and takes either sign outside it in b - a ways, where p = a/b.
        factor = comb(n, hits) * (2 * p.numerator) ** hits * (p.denominator - p.numerator) ** (n - hits)
        for distance, count in _walk(n - hits).items():
            ways[hits + distance] += factor * count
    total = (2 * p.denominator) ** n
    return {p + Fraction(steps, n): Fraction(count, total) for steps, count in enumerate(ways) if count}


def _binomial_law(n: int, p: Fraction) -> dict[int, Fraction]:
    return {hits: comb(n, hits) * p**hits * (1 - p) ** (n - hits) for hits in range(n + 1)}
