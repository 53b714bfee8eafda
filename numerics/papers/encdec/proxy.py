"""A piecewise polynomial within a certified L^2 distance of a row of kernels on the quadrant.

It interpolates at Gauss nodes on a product of panels, and is zero beyond them. By the theorem of Erdos and Turan, the
root-mean-square error on a cell is at most twice the sum over the two axes of the best uniform errors.

The squared singular values converge twice as fast. They are the eigenvalues of the integral of K(t, .) x K(t, .),
and n nodes integrate exactly every product of two polynomial parts of K whose degrees add up to less than 2n.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise, product

import numpy as np

from ....theory.errors import InputError
from ...certified.arb import arb, current_precision, precision
from ...certified.array import Array
from ...certified.legendre import legendre_rule
from .evaluators import on_grid
from .far_field import tail_integral
from .form import Form
from .rectangles import BOUND_BITS, PAD, TINY, Cell, Span, approximability, halves, length, place, size_on, unbounded

_MAX_NODES, _MAX_ROUGH_NODES = 1400, 640
# If all the nodes leave an error above this share of the kernel's norm, a few of them say nearly as much.
_UNRESOLVED, _FEW_NODES = 0.02, 256
_MAX_PANELS = 80
_MAX_DOUBLINGS = 24
_ROUGH_ORDER, _MAX_ORDER = 16, 80
_THINNEST = 2.0**-40


def nodes_on(span: Span, order: int) -> tuple[Array, Array]:
    return _nodes_on(span, order, current_precision())


@lru_cache(maxsize=4096)
def _nodes_on(span: Span, order: int, _bits: int) -> tuple[Array, Array]:
    nodes, weights = legendre_rule(order)
    return nodes * length(span) + span[0], weights * length(span)


def sampled(form: Form, t: Array, s: Array) -> Array:
    """Balls around the form's values on a product of nodes."""
    values = on_grid(form.term, t=t[:, None], s=s[None, :])
    if not values.sum().is_finite():
        i, j = np.argwhere(~np.vectorize(arb.is_finite)(values))[0]
        raise InputError(f"rho has no real value at {place(float(t[i]), float(s[j]))}")
    return values


def float_values(forms: Sequence[Form], t: Array, s: Array) -> Array:
    """On a grid of floats, with shape (forms, len(t), len(s))."""
    with precision(2 * BOUND_BITS):
        t, s = (np.array([arb(time) for time in times]) for times in (t, s))
        return np.array([sampled(form, t, s).astype(float) for form in forms])


@dataclass(frozen=True)
class Proxy:
    """`error` bounds the L^2 distance; `square_error` bounds the sum of the changes in the squared singular values."""

    forms: tuple[Form, ...]
    panels: tuple[tuple[Span, int], ...]
    error: float
    square_error: float
    is_full: bool  # Waves have used up the nodes, so a finer aim would change little.

    def matrix(self) -> Array:
        """Balls, with the proxy's singular values: its coordinates in the normalised Lagrange basis."""
        nodes, weights = map(np.concatenate, zip(*(nodes_on(*panel) for panel in self.panels), strict=True))
        roots = np.array([weight.sqrt() for weight in weights])
        return np.hstack([sampled(form, nodes, nodes) * roots * roots[:, None] for form in self.forms])

    @cached_property
    def floats(self) -> Array:
        with precision(2 * BOUND_BITS):
            return self.matrix().astype(float)

    def coordinates(self, functions: Callable[[Array], Array], order: int) -> Array:
        """The inner products of the basis with functions, given as columns, that `order` more nodes can integrate."""
        blocks = []
        with precision(BOUND_BITS):
            for span, count in self.panels:
                coarse, fine = (
                    np.array(legendre_rule(n), dtype=float) for n in (count, 64 * (1 + (count + order) // 64))
                )
                own, others = (_legendre(x, count) * np.sqrt(w)[:, None] for x, w in (coarse, fine))
                values = functions(span[0] + length(span) * fine[0]) * np.sqrt(length(span) * fine[1])[:, None]
                blocks.append(own @ (others.T @ values))
        return np.vstack(blocks)


def _legendre(points: Array, count: int) -> Array:
    return np.polynomial.legendre.legvander(2 * points - 1, count - 1) * np.sqrt(2 * np.arange(count) + 1)


class _Panel:
    """By number of nodes on a panel, what it adds along either axis to the two errors, the first of them squared."""

    def __init__(self, forms: Sequence[Form], span: Span, spans: Sequence[Span], negligible: float) -> None:
        squares, self.is_rough, self.mass = np.zeros((2, 2 * _MAX_ORDER + 1)), False, 0.0
        for form, other, axis in product(forms, spans, (0, 1)):
            cell = Cell(other, span) if axis else Cell(span, other)
            errors = size_on(form, cell)
            self.mass += cell.area * errors * errors / 2
            if errors * math.sqrt(cell.area) > negligible:
                errors, is_analytic = approximability(form, cell, axis, 2 * _MAX_ORDER)
                self.is_rough |= not is_analytic
            squares[axis] += 4 * cell.area * np.square(errors)
        self.interpolation = 2 * squares.sum(axis=0)[: _MAX_ORDER + 1]
        self.quadrature: Array = sum(np.convolve(e, e)[: 2 * _MAX_ORDER + 1 : 2] for e in np.sqrt(squares)) + TINY**2

    def misses(self, squares: bool, smooth_order: int) -> Array:
        """One of the errors, up to the order beyond which halving the panel is the better way."""
        errors = self.quadrature if squares else self.interpolation
        return errors[: 1 + (_ROUGH_ORDER if self.is_rough else smooth_order)]


def _reaching(forms: Sequence[Form], unit: float, tolerance: float) -> tuple[list[Span], float]:
    """Panels of doubling length, as far as it takes to leave a small tail, and the tail's norm."""

    def tail(radius: float) -> float:
        return math.hypot(*(tail_integral(form, radius, 2) for form in forms))

    ends = [0.0, unit]
    while not tail(ends[-1]) <= tolerance:
        if len(ends) > _MAX_DOUBLINGS:
            raise InputError("rho could not be shown to decay quickly enough for R of (44) to be square-integrable")
        ends.append(2 * ends[-1] + unit)
    ends[-1] = next(end for k in (4, 2, 1) if tail(end := ends[-2] + (ends[-1] - ends[-2]) / k) <= tolerance)
    return list(pairwise(ends)), tail(ends[-1])


@lru_cache(maxsize=8)
@np.errstate(over="ignore", invalid="ignore")
def proxy_of(
    forms: tuple[Form, ...], unit: float, tolerance: float, squares: bool = False, most_nodes: int = _MAX_NODES
) -> Proxy:
    """With `error`, or for `squares` the root of `square_error`, within the tolerance if the nodes allowed suffice."""
    spans, tail = _reaching(forms, unit, tolerance / 2)
    smooth_order = min(_MAX_ORDER, 32 + round(-math.log10(min(tolerance, 1))))
    while True:
        goal = tolerance**2 / (2 * len(spans))
        negligible = (goal if squares else math.sqrt(goal)) / (16 * len(spans))
        panels = [_Panel(forms, span, spans, negligible) for span in spans]
        misses = [panel.misses(squares, smooth_order) for panel in panels]
        floors = np.array([miss.min() for miss in misses])
        if not floors.max() < math.inf:
            spans = _isolating(forms, spans, unit)
            continue
        level = max(goal, floors.max() / 10)
        orders = [_first_below(miss, level) for miss in misses]
        worst = [i for i in np.argsort(-floors) if floors[i] > level]
        is_spent = False
        if worst:
            at_kink = panels[worst[0]].is_rough and any(form.kinks for form in forms)
            budget = (_MAX_ROUGH_NODES if at_kink else most_nodes) / len(forms) ** 0.5
            room = min(int(budget - sum(orders)) // orders[worst[0]], _MAX_PANELS - len(spans))
            if room > 0 and length(spans[worst[0]]) > _THINNEST * max(unit, spans[worst[0]][1]):
                spans = [
                    part for i, span in enumerate(spans) for part in (halves(span) if i in worst[:room] else [span])
                ]
                continue
            is_spent = room <= 0 and not at_kink
        chosen = list(zip(panels, orders, strict=True))
        error = math.sqrt(tail**2 + sum(panel.interpolation[order] for panel, order in chosen))
        square_error = 2 * tail**2 + sum(panel.quadrature[order] for panel, order in chosen)
        if is_spent and most_nodes > _FEW_NODES and error > _UNRESOLVED * math.sqrt(sum(p.mass for p in panels)):
            return proxy_of(forms, unit, tolerance, squares, _FEW_NODES)
        is_full = is_spent and (most_nodes <= _FEW_NODES or not panels[worst[0]].is_rough)
        return Proxy(forms, tuple(zip(spans, orders, strict=True)), error * PAD, float(square_error) * PAD, is_full)


def _first_below(errors: Array, level: float) -> int:
    return next((n for n in range(1, len(errors)) if errors[n] <= level), len(errors) - 1)


def _isolating(forms: Sequence[Form], panels: list[Span], unit: float) -> list[Span]:
    """Halves the longer side of the cells on which intervals find no bound."""
    cells = [Cell(t, s) for t in panels for s in panels if any(size_on(f, Cell(t, s)) > 1e100 for f in forms)]
    if not cells or len(panels) > _MAX_PANELS or max(map(length, cells[0])) < _THINNEST * unit:
        raise unbounded(cells[0] if cells else Cell(panels[0], panels[0]))
    chosen = {max(cell, key=length) for cell in cells}
    return [part for panel in panels for part in (halves(panel) if panel in chosen else [panel])]
