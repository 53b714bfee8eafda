"""Points that meet an equation with no closed-form solution: a short range over which its two sides cross."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice, pairwise

from ....numerics.certified.arb import ball, fraction, precision
from ....numerics.certified.balls import ball_program
from ....theory.terms.relation import Relation
from ....theory.terms.term import Term, num, sym
from ...kernel.goal import Goal
from ...kernel.rules.claims import Crossing
from .points.admissible import admissible_points
from .samples import points_of

_STARTS, _HALVINGS = 4, 30


def _sign(gap: Term, name: str, x: Fraction) -> int:
    with precision(128):
        (value,) = ball_program(gap)({name: ball(x)})
    return (value > 0) - (value < 0)


def _narrowed(gap: Term, name: str, low: Fraction, high: Fraction) -> Crossing:
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if _sign(gap, name, middle) == _sign(gap, name, low) else (low, middle)
    return name, num(low), num(high)


def crossings(given: tuple[Relation, ...], integers: frozenset[str]) -> Iterator[tuple[dict[str, Term], Crossing]]:
    """Candidates, for the kernel to check: values for all variables but one, and a range for that one."""
    equations = [fact for fact in given if fact.op == "=="]
    if len(equations) != 1:
        return
    (equation,), others = equations, tuple(fact for fact in given if fact.op != "==")
    for start in islice(admissible_points(others, integers, equation.free), _STARTS):
        for name in sorted(equation.free - integers):
            point = {other: value for other, value in start.items() if other != name}
            gap = equation.substitute(point).gap
            line = Goal(tuple(fact.substitute(point) for fact in others), Relation(sym(name), "==", sym(name)))
            places = sorted(fraction(sample[name].mid()).limit_denominator(10**6) for sample in points_of(line))
            for low, high in pairwise(places):
                if _sign(gap, name, low) * _sign(gap, name, high) < 0:
                    yield point, _narrowed(gap, name, low, high)
