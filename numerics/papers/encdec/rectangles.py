"""Rectangles of the quadrant, and how well polynomials approximate a form on one."""

import math
from collections.abc import Iterator
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np

from ....theory.errors import InputError
from ....theory.terms.term import Term, replace, subterms, sym
from ...certified.arb import INFINITY, Ball, acb, arb, precision
from ...certified.array import Array
from ...certified.interval import Interval
from .evaluators import enclose_all_on, enclose_on, on_complex
from .form import Form
from .scale_intervals import LINEAR_IN_X, LINEAR_IN_Y, Growth, growth

BOUND_BITS = 64
# Bounds are combined in float64, in far fewer than a million steps. These cover its rounding and its underflow.
PAD, TINY = 1 + 1e-9, 1e-150
ELLIPSES = (1.5, 2.5, 4.0, 5.25, 7.0, 12.0, 32.0, 256.0)
_WIDE, _MILD_GROWTH = 32.0, 1e6
_COVER_DEPTH = 5
_MAX_SMOOTHNESS = 5

Span = tuple[float, float]


def halves(span: Span) -> tuple[Span, Span]:
    """An unbounded span gives up its first doubling."""
    middle = (span[0] + span[1]) / 2 if span[1] < math.inf else 2 * span[0]
    return (span[0], middle), (middle, span[1])


def length(span: Span) -> float:
    return span[1] - span[0]


class Cell(NamedTuple):
    t: Span
    s: Span

    @property
    def area(self) -> float:
        return length(self.t) * length(self.s)

    @property
    def box(self) -> dict[str, Interval]:
        return {name: Interval(arb(lo), arb(hi)) for name, (lo, hi) in zip("ts", self, strict=True)}

    def split(self, axis: int) -> list["Cell"]:
        return [Cell(self.t, half) if axis else Cell(half, self.s) for half in halves(self[axis])]

    @property
    def place(self) -> str:
        return place(self.t[0], self.s[0])


def place(t: float, s: float) -> str:
    return f"(t, s) = ({round(t, 6):.4g}, {round(s, 6):.4g})"


def upper(x: Ball) -> float:
    """A float that is at least the size of the ball."""
    return float(x.abs_upper()) * PAD + TINY if x.is_finite() else math.inf


def unbounded(cell: Cell) -> InputError:
    return InputError(
        f"no bound on rho was found near {cell.place}: it has a pole there, or a singularity that was not seen to be "
        "removable. The target must be bounded, and may not even be integrable"
    )


def too_loose(cell: Cell) -> InputError:
    return InputError(
        f"no bound on rho was found near {cell.place} with the cells allowed: intervals are too loose on this formula. "
        "Write it so that no large terms cancel, and no divisor comes close to 0"
    )


@lru_cache(maxsize=8192)
def local(form: Form, cell: Cell) -> tuple[Form, Interval]:
    """The form's branch on a bounded cell, and its range there."""
    box = cell.box
    with precision(BOUND_BITS):
        branch = form.branch(lambda term: enclose_on(term, box))
        image = enclose_on(branch.factored, box)
        if not image.is_bounded and min(cell.t[0], cell.s[0]) == 0:
            for regions in _towards_axes(cell):
                limits = reduce(Interval.hull, (growth(branch.term, region).plain for region in regions))
                image = image.clamped(limits.lo, limits.hi)
        return branch, image


def _towards_axes(cell: Cell) -> Iterator[list[dict[str, Growth]]]:
    """Coverings in which a scale tends to infinity at an axis, so that t log(t) or ts/(t + s) is seen to be bounded."""
    yield [
        {
            name: Growth.shrinking(hi, slopes) if lo == 0 < hi else Growth(cell.box[name])
            for name, (lo, hi), slopes in zip("ts", cell, (LINEAR_IN_X, LINEAR_IN_Y), strict=True)
        }
    ]
    if cell.t[0] == cell.s[0] == 0:
        larger = Growth.shrinking(max(cell.t[1], cell.s[1]), LINEAR_IN_X)
        smaller = larger * Growth(Interval(arb(0), arb(1)))
        yield [{"t": larger, "s": smaller}, {"t": smaller, "s": larger}]


def size_on(form: Form, cell: Cell) -> float:
    return upper(abs(local(form, cell)[1]).hi)


class Approximability(NamedTuple):
    """Along one axis, at each point of the other, some polynomial with n coefficients is within `errors[n]`."""

    errors: Array
    is_analytic: bool


@np.errstate(over="ignore")
def ellipse_errors(size: Array, ellipse: float, n: Array) -> Array:
    """Bernstein's theorem, for a function that is at most `size` inside that ellipse, and n >= 1 coefficients."""
    return 2 * size / (ellipse - 1) * np.maximum(ellipse ** (1.0 - n), 1e-300)


@lru_cache(maxsize=32768)
@np.errstate(over="ignore")
def approximability(form: Form, cell: Cell, axis: int, most: int) -> Approximability:
    branch, image = local(form, cell)
    errors, n = np.empty(most + 1), np.arange(1, most + 1)
    name = "ts"[axis]
    errors[0] = size_on(form, cell)
    if not branch.parts:
        return Approximability(np.zeros(most + 1), True)
    if name not in branch.term.free and image.is_bounded:
        errors[1:] = 0
        return Approximability(errors, True)
    errors[1:], widest = upper((image.hi - image.lo) / 2), 0.0
    with precision(BOUND_BITS):
        if image.is_bounded and not any(name in kink.free for kink in branch.kinks):
            for ellipse, size in _ellipses(branch, cell, axis, errors[0]):
                widest, errors[1:] = ellipse, np.minimum(errors[1:], ellipse_errors(size, ellipse, n))
        if widest < ELLIPSES[1] and image.total:
            errors[1:] = np.minimum(errors[1:], _jackson_errors(branch, cell, axis, n))
    return Approximability(errors + TINY, widest > 0)


def _ellipses(form: Form, cell: Cell, axis: int, size_on_cell: float) -> Iterator[tuple[float, float]]:
    """Ever wider ellipses in which the form is holomorphic, each with its size there, while they are of use."""
    probe = upper(_size_in_ellipse(form, cell, axis, _WIDE, depth=0))
    is_small = probe <= _MILD_GROWTH * size_on_cell
    if is_small:
        yield _WIDE, probe
    for ellipse in ELLIPSES[ELLIPSES.index(_WIDE) + 1 if is_small else 0 :]:
        size = upper(_size_in_ellipse(form, cell, axis, ellipse, 0 if is_small else _COVER_DEPTH))
        if size == math.inf:
            return
        yield ellipse, size


@lru_cache(maxsize=1024)
def _separated(term: Term, name: str) -> tuple[Term, tuple[Term, ...]]:
    """The term with a symbol for each largest part in the other variable alone, which stays real; and those parts."""
    mixed = subterms(term, children=lambda node: node.args if name in node.free else ())
    parts = tuple(node for node in mixed if node.free and name not in node.free)
    return replace(term, {part: sym(f"_{i}") for i, part in enumerate(parts)}), parts


@lru_cache(maxsize=4096)
def _real_parts(parts: tuple[Term, ...], name: str, span: Span) -> dict[str, acb]:
    ranges = enclose_all_on(parts, {name: Interval(arb(span[0]), arb(span[1]))})
    return {f"_{i}": acb(found.ball) for i, found in enumerate(ranges)}


def _size_in_ellipse(form: Form, cell: Cell, axis: int, ellipse: float, depth: int) -> Ball:
    """Infinite unless the form is holomorphic there. Being real on the axis, it need be so in the upper half only."""
    centre, half = (arb(cell[axis][0]) + cell[axis][1]) / 2, (arb(cell[axis][1]) - cell[axis][0]) / 2
    major, minor = half * (ellipse + 1 / arb(ellipse)) / 2, half * (ellipse - 1 / arb(ellipse)) / 2

    term, parts = _separated(form.term, "ts"[axis])

    def size(along: Span, across: Span, depth: int) -> Ball:
        nearest = max(0.0, along[0], -along[1])
        real = (centre + major * along[0]).union(centre + major * along[1])
        z = acb(real, arb(0).union(minor * (1 - arb(nearest) ** 2).sqrt()))
        value = on_complex(term, {"ts"[axis]: z, **_real_parts(parts, "st"[axis], across)})
        if value.is_finite() or not depth:
            return value.abs_upper() if value.is_finite() else INFINITY
        if major * length(along) > length(across) or not parts:
            pieces = [(part, across) for part in halves(along)]
        else:
            pieces = [(along, part) for part in halves(across)]
        first = size(*pieces[0], depth - 1)
        return max(first, size(*pieces[1], depth - 1)) if first.is_finite() else first

    return size((-1.0, 1.0), cell[1 - axis], depth)


def _jackson_errors(form: Form, cell: Cell, axis: int, n: Array) -> Array:
    """Jackson's theorem with k derivatives (Cheney, Introduction to Approximation Theory, section 4.6)."""
    errors, factor, box = np.full(len(n), math.inf), np.ones(len(n)), cell.box
    for k in range(1, _MAX_SMOOTHNESS + 1):
        if any("ts"[axis] in jump.free for jump in form.jumps):
            break
        form = form.derivative("ts"[axis])
        slope = enclose_on(form.term, box)
        if not (slope.total and slope.is_bounded):
            break
        factor *= math.pi / 4 * length(cell[axis]) / np.maximum(n - k + 1, 1)
        errors[k:] = np.minimum(errors[k:], factor[k:] * upper((slope.hi - slope.lo) / 2))
    return errors
