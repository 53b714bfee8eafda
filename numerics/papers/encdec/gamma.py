"""The least constant in (36), by branch and bound over the whole quadrant."""

import heapq
import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import count

from ....theory.terms.term import Term, call, subterms
from ...certified.arb import INFINITY, Ball, arb, precision
from ...certified.interval import Interval, upper_end
from .evaluators import enclose_all_on, enclose_on, value_at
from .far_field import region_of, tail_supremum, vanishes
from .form import Form, as_monomial, power_of, product, raised
from .rectangles import BOUND_BITS, Cell, length, local, upper
from .scale_intervals import growth
from .target import Target, evaluating

# In operations of the formula, so that the time allowed does not grow with its size.
_BUDGET = 6_000_000
_UNBOUNDED_COST = 12
_SHORTEST, _FARTHEST = 2.0**-36, 2.0**40


@dataclass(frozen=True)
class Supremum:
    """`value` encloses the largest size of the forms. The form at `index` is at least `value.lo` at `point`."""

    value: Interval
    index: int
    point: tuple[float, float]


def gamma(target: Target, rtol: float = 2e-4) -> Interval:
    """Derivatives count almost everywhere; whether rho has them is for `hypotheses` to say."""
    return supremum(target.weighted.values(), target.unit, rtol).value


def _first_cells(form: Form, unit: float) -> list[Cell]:
    """Cells on which the form takes all its values: the axes are enough if it is constant along parallel lines."""
    spans, origin = [(0.0, 4 * unit), (4 * unit, math.inf)], (0.0, 0.0)
    on_t, on_s = [Cell(span, origin) for span in spans], [Cell(origin, span) for span in spans]
    along_t, along_s = form.derivative("t"), form.derivative("s")
    if not form.jumps:
        if not along_s.parts or along_t == along_s:
            return on_t
        if not along_t.parts or along_t == -along_s:
            return on_s + on_t * bool(along_t.parts)
    return [Cell(t, s) for t in spans for s in spans]


def _envelope(form: Form) -> Term:
    """At least |form|, with a cos(x) + b sin(x) bounded by its amplitude."""
    for wave in (node for node in subterms(form.term) if node.op == "cos"):
        pair = [wave, call("sin", *wave.args)]
        a, b = (Form((m - {(atom, 1)}, c) for m, c in form.parts.items() if (atom, 1) in m) for atom in pair)
        if a.parts and b.parts:
            rest = form + -(a * power_of(pair[0]) + b * power_of(pair[1]))
            return (a.term**2 + b.term**2) ** Fraction(1, 2) + call("abs", rest.term)
    return form.term


def _signed(x: Interval, sign: int) -> Interval:
    return x if sign > 0 else -x


def _rises(slopes: tuple[Term, ...], sign: int, cell: Cell) -> tuple[list[float], list[Ball]]:
    """A point near the top of sign * f, and how much higher it can get along each axis, from f's two slopes."""
    point, rises = [], []
    for (lo, hi), side, found in zip(cell, cell.box.values(), enclose_all_on(slopes, cell.box), strict=True):
        slope = _signed(found, sign)
        point.append(hi if slope.lo >= 0 else lo if slope.hi <= 0 else (lo + hi) / 2)
        rises.append((slope * (side - Interval.of(point[-1]))).hi if slope.total else INFINITY)
    return point, rises


@lru_cache(maxsize=1024)
def _exponential_part(form: Form) -> tuple[Form, Term]:
    """The product of a form's exponential factors, and what is left."""
    part = product(power_of(atom, power) for atom, power in as_monomial(form)[1].items() if atom.op == "exp")
    return part, (form * raised(part, Fraction(-1))).factored


def _by_parts(form: Form, sign: int, cell: Cell) -> Ball:
    """Where the form may change sign, the logarithm of its exponential part can still be linearised."""
    part, rest = _exponential_part(form)
    point, rises = _rises(_slopes(part, True), 1, cell)
    peak = value_at(part.term, point).hi * (rises[0] + rises[1]).exp()
    bound = peak * max(_signed(enclose_on(rest, cell.box), sign).hi, arb(0))
    return INFINITY if part.jumps else upper_end(bound)


@lru_cache(maxsize=1024)
def _slopes(form: Form, logarithmic: bool) -> tuple[Term, ...]:
    divisor = raised(form, Fraction(-logarithmic))
    return tuple((raised(form.derivative(name), Fraction(1)) * divisor).term for name in "ts")


class _Search:
    def __init__(self, forms: list[Form], unit: float, rtol: float) -> None:
        self.forms, self.unit, self.rtol = forms, unit, rtol
        self.best, self.index, self.point = arb(0), 0, (0.0, 0.0)
        self.cost, self.abandoned = 0, 0.0
        self.queue: list[tuple[float, int, int, int, Cell, int]] = []
        self.serial = count()

    @property
    def enough(self) -> float:
        return float(self.best) * (1 + self.rtol)

    def offer(self, index: int, form: Form, t: float, s: float) -> Interval:
        """The form's value at a point, which may raise the lower bound."""
        value = value_at(form.term, (t, s))
        if value.total and abs(value).lo > self.best:
            self.best, self.index, self.point = abs(value).lo, index, (t, s)
        return value

    def add(self, index: int, sign: int, cell: Cell, known: float = math.inf) -> None:
        """Queue a cell on which sign * form is to be bounded above. Sign 0 stands for both signs."""
        is_bounded = max(cell.t[1], cell.s[1]) < math.inf
        if is_bounded and not sign:
            for either in (1, -1):
                self.add(index, either, cell, known)
            return
        bound, axis = self._bounded(index, sign, cell) if is_bounded else self._unbounded(index, cell)
        heapq.heappush(self.queue, (-min(bound, known), -next(self.serial), index, sign, cell, axis))

    def _bounded(self, index: int, sign: int, cell: Cell) -> tuple[float, int]:
        form, image = local(self.forms[index], cell)
        self.cost += form.factored.size + 10
        image, axis = _signed(image, sign), int(length(cell.s) > length(cell.t))
        bound = image.hi
        if bound > self.enough and image.lo <= 0:
            bound = min(bound, _by_parts(form, sign, cell))
        if bound > self.enough:
            self.cost += 4 * form.term.size
            # The mean value theorem does better on the logarithm, where exponential factors cancel.
            logarithmic = image.lo > 0
            point, rises = _rises(_slopes(form, logarithmic), 1 if logarithmic else sign, cell)
            value = _signed(self.offer(index, form, *point), sign).hi
            if image.total and not form.jumps and (rise := rises[0] + rises[1]).is_finite():
                bound = min(bound, upper_end(value * rise.exp() if logarithmic else value + rise))
                if length(cell[axis]) < 8 * length(cell[1 - axis]):
                    axis = int(rises[1] > rises[0])
        return upper(bound) if bound > 0 else 0.0, axis

    def _unbounded(self, index: int, cell: Cell) -> tuple[float, int]:
        form, region = self.forms[index], region_of(cell)
        form = form.branch(lambda term: growth(term, region).plain)
        self.cost += _UNBOUNDED_COST * form.term.size + 10
        self.offer(index, form, cell.t[0], cell.s[0])
        bound = min(upper(growth(term, region).size.supremum) for term in {form.factored, _envelope(form)})
        radius = max(cell.t[0], cell.s[0])
        if bound > self.enough:
            bound = min(bound, tail_supremum(self.forms[index], radius, self.enough))
        if cell.t[1] == cell.s[1]:
            return bound, int(cell.s[0] < cell.t[0])
        far = int(cell.s[1] == math.inf)
        if vanishes(self.forms[index], self.unit):
            return bound, far
        # The supremum may lie at infinity, so narrow the bounded side about as quickly as the other recedes.
        return bound, 1 - far if length(cell[1 - far]) * cell[far][0] > max(
            self.unit, cell[1 - far][0]
        ) ** 2 * 8 else far

    def run(self) -> float:
        """The upper bound."""
        while self.queue and -self.queue[0][0] > max(self.enough, self.abandoned) and self.cost < _BUDGET:
            negated, _, index, sign, cell, axis = heapq.heappop(self.queue)
            start = cell[axis][0]
            if length(cell[axis]) < _SHORTEST * max(self.unit, start) or start > _FARTHEST * self.unit:
                self.abandoned = max(self.abandoned, -negated)
                continue
            for part in cell.split(axis):
                self.add(index, sign, part, -negated)
        return max(self.abandoned, -self.queue[0][0] if self.queue else 0.0)


def supremum(forms: Iterable[Form], unit: float, rtol: float) -> Supremum:
    search = _Search(list(forms), unit, rtol)
    with precision(BOUND_BITS), evaluating():
        for index, form in enumerate(search.forms):
            for t, s in ((0, 0), (unit, 0), (0, unit), (unit, unit / 2)):
                search.offer(index, form, t, s)
        for index, form in enumerate(search.forms):
            for cell in _first_cells(form, unit) if form.parts else ():
                search.add(index, 0, cell)
        high = arb(search.run())
    return Supremum(Interval(search.best, max(high, search.best)), search.index, search.point)
