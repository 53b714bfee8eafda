"""Integers at which waves and fractional parts come very near to chosen phases, by lattice reduction.

For one frequency this is the method of continued fractions; for several, it is Kronecker's theorem made effective.
"""

from collections.abc import Callable, Iterator
from itertools import islice, product

from flint import fmpz_mat

from ....numerics.certified.arb import INFINITY, Ball, fraction, precision
from ....numerics.certified.balls import ball_program
from ....theory.terms.term import ONE, PI, Term, call, num, substitute, subterms, sym
from ..toolkit.points.newton import POLISH_BITS, polish
from ..toolkit.points.region import Choice, Region, balls_of, resolved
from ..toolkit.variable_bounds import linear_root

_DIGITS = (3, 6, 9, 13, 18, 26, 40)  # To which each phase is met.
_MAX_FREQUENCIES, _MAX_PHASES = 3, 16
_LARGEST = 1e50
_QUARTERS = (0, 0.5, 0.25, 0.75)


def _turns(gap: Term, name: str) -> list[tuple[Term, Term]]:
    """For each frequency, the slope and the root of an angle in whole turns."""
    waves = (node for node in subterms(gap) if node.op in ("sin", "cos", "tan", "floor", "ceiling") and node.free)
    angles = (node.args[0] if node.op in ("floor", "ceiling") else node.args[0] / (2 * PI) for node in waves)
    lines = dict(filter(None, (linear_root(angle, name) for angle in angles)))
    return [line for line in lines.items() if line[0].value is None][:_MAX_FREQUENCIES]


def _reduced(rates: list[Ball], misses: list[Ball], digits: int) -> list[list[int]]:
    """Short vectors (m, c, ...) with each m*rate + c*miss near an integer (Kannan's embedding)."""
    size = 10 ** (digits * len(rates))
    scale, count = size * 10**digits, len(rates)
    rows = [
        [1, 0, *(round(fraction(rate.mid()) * scale) for rate in rates)],
        [0, size, *(round(fraction(miss.mid()) * scale) for miss in misses)],
        *([0, 0, *(scale if i == j else 0 for j in range(count))] for i in range(count)),
    ]
    return [[int(row[0]), int(row[1]) // size] for row in fmpz_mat(rows).lll().tolist()]


def _returns(rates: list[Ball], phases: list[Ball], digits: int) -> Iterator[int]:
    """Integers n of either sign with each n*rate near its phase, or near zero, modulo 1."""
    for start in (2 * 10 ** (digits * len(rates)) * way for way in (1, -1)):
        with precision(POLISH_BITS):
            vectors = _reduced(rates, [start * rate - phase for rate, phase in zip(rates, phases, strict=True)], digits)
        if all(phase.is_zero() for phase in phases):
            yield from (abs(m) if start > 0 else -abs(m) for m, c in vectors if not c)
        yield from (start + m * c for m, c in vectors if abs(c) == 1)


def _in_phase(gap: Term, near: Choice, name: str, spend: Callable[[int], None]) -> Iterator[Choice]:
    """`near`, with the integer `name` moved to match a least gap over the reals, or to quarter turns."""
    gap = substitute(gap, resolved(near | {name: sym(name)}))
    if not (lines := _turns(gap, name)):
        return
    least = polish(Region((), frozenset(), frozenset({name})), gap, {name: resolved(near)[name]}, [name], spend)
    with precision(POLISH_BITS):
        rates, origins = (ball_program(*column)({}) for column in zip(*lines, strict=True))
        if not all(abs(x) < _LARGEST for x in (*rates, *origins)):
            return
        targets = [[rate * balls_of(least)[name] for rate in rates]]
        for turns in islice(product(_QUARTERS, repeat=len(rates)), _MAX_PHASES):
            targets.append([turn + rate * origin for turn, rate, origin in zip(turns, rates, origins, strict=True)])
    for digits, phases in product(_DIGITS, targets):
        spend(1)
        yield from (near | {name: num(n)} for n in _returns(list(rates), phases, digits))


def resonances(region: Region, gap: Term, near: Choice, spend: Callable[[int], None]) -> Iterator[Choice]:
    """Ever lower points of the gap. Each integer moves in turn; one may also follow another, as m does in n*pi - m."""

    def height(choice: Choice) -> Ball:
        with precision(POLISH_BITS):
            point = balls_of(choice)
            return ball_program(gap)(point)[0].mid() if region.admits(point) else INFINITY

    whole = {axis.name: axis for axis in region.axes if axis.whole and not axis.solutions}
    moves: list[tuple[str, Choice]] = [(name, {}) for name in whole]
    for name, axis in whole.items():
        zeros = (zero for zero in axis.zeros if len(zero.free) == 1 and zero.free <= whole.keys())
        moves += ((min(zero.free), {name: call("floor", zero + ONE / 2)}) for zero in islice(zeros, _MAX_FREQUENCIES))
    lowest = height(near)
    for name, following in moves:
        for choice in _in_phase(gap, near | following, name, spend):
            if (found := height(choice)) < lowest or lowest.is_nan():
                near, lowest = choice, found
                yield choice
