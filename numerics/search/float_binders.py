"""Float estimates of sums, products, integrals and derivatives, for searches. NaN where there is no estimate."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress

import numpy as np

from ...theory.terms.term import Term, substitute
from ..certified.array import Array
from ..certified.derivative import NoDerivativeError, derivative

# Takes an array with one row for each point of the batch, and gives the body's values there.
Body = Callable[[Array], Array]
Compiler = Callable[..., Callable[[Mapping[str, Array]], list[Array]]]  # From terms to their values.

_HEAD = 256
_MAX_VALUES = 3_000_000
_AGREEMENT = 1e-3
_AVERAGINGS = 12
# Double-exponential quadrature (Takahasi and Mori, 1974): every other node gives a second estimate.
_STEP = 1 / 16
_GRID = np.arange(-64, 65) * _STEP
_STRETCH = np.exp(math.pi * np.sinh(_GRID))
_STRETCH_SLOPE = _STRETCH * math.pi * np.cosh(_GRID) * _STEP


def _settled(parts: Array) -> Array:
    """The sum along each row, where halving the nodes agrees with it and the outermost nodes add little."""
    outer = np.abs(_GRID) > 1.5  # Overflow and rounding onto a singular end happen here.
    parts = np.where(outer & ~np.isfinite(parts), 0.0, parts)
    fine, coarse, size = parts.sum(axis=1), 2 * parts[:, ::2].sum(axis=1), np.abs(parts).sum(axis=1)
    error = np.abs(fine - coarse) + np.abs(parts[:, 0]) + np.abs(parts[:, -1])
    return np.where(error <= _AGREEMENT * size, fine, np.nan)[:, None]


def _integral(body: Body, a: Array, b: Array) -> Array:
    if np.isinf(a).all() and np.isinf(b).all():
        return _integral(body, a, np.zeros_like(a)) + _integral(body, np.zeros_like(a), b)
    if np.isinf(a).all():
        return -_integral(body, b, a)
    if np.isinf(b).all():
        root = np.sqrt(_STRETCH)
        return np.sign(b) * _settled(body(a + np.sign(b) * root) * _STRETCH_SLOPE / (2 * root))
    x = np.where(_GRID < 0, a + (b - a) * _STRETCH / (1 + _STRETCH), b - (b - a) / (1 + _STRETCH))
    return np.where(a == b, 0.0, (b - a) * _settled(body(x) * _STRETCH_SLOPE / (1 + _STRETCH) ** 2))


def _alternating_rest(head: Array) -> Array:
    """Repeated averages of the last partial sums, less the last one."""
    partial = np.cumsum(head[:, -_AVERAGINGS - 1 :], axis=1)
    weights = np.array([math.comb(_AVERAGINGS, j) for j in range(_AVERAGINGS + 1)]) / 2**_AVERAGINGS
    return (partial @ weights)[:, None] - partial[:, -1:]


def _rest(body: Body, head: Array, start: Array, last: Array) -> Array:
    """The terms from `start` on, which follow `head`: negligible, alternating, or by the midpoint rule."""
    ending, size = head[:, -_AVERAGINGS:], np.abs(head).max(axis=1, keepdims=True)
    fading = np.abs(ending[:, -1:]) < np.abs(ending[:, :1])
    negligible = np.abs(ending).max(axis=1, keepdims=True) <= 1e-17 * size
    alternating = (ending[:, 1:] * ending[:, :-1] < 0).all(axis=1, keepdims=True) & fading & np.isinf(last)
    if (negligible | alternating).all():
        return np.where(negligible, 0.0, _alternating_rest(head))
    origin = start - _HEAD - 0.5

    def on_log_scale(u: Array) -> Array:
        return body(origin + np.exp(u)) * np.exp(u)

    if np.isinf(last).all():
        area = _integral(lambda x: body(start - 0.5 + _HEAD * x) * _HEAD, np.zeros_like(last), last)
    else:
        area = _integral(on_log_scale, np.full_like(last, math.log(_HEAD)), np.log(last + 0.5 - origin))
    end_slope = np.where(np.isinf(last), 0.0, np.nan_to_num(body(last + 1) - body(last)))
    smooth = area + (body(start) - head[:, -1:] - end_slope) / 24
    return np.where(negligible, 0.0, np.where(alternating, _alternating_rest(head), smooth))


def _sum(body: Body, lower: Array, upper: Array, multiply: bool) -> Array:
    combine = np.multiply if multiply else np.add
    if np.isinf(lower).all():
        split = np.where(np.isinf(upper), 0.0, np.floor(upper))
        left = _sum(lambda k: body(-k), -split, -lower, multiply)
        return combine(left, _sum(body, split + 1, upper, multiply))
    first, last = np.ceil(lower), np.floor(upper)
    count = last - first + 1
    steps = np.arange(int(np.max(np.minimum(count, _HEAD), initial=0, where=count > 0)))
    head = np.where(steps < count, body(first + steps), float(multiply))
    if not multiply:  # Terms such as x^k/k! overflow long after they have died down.
        sizes = np.maximum.accumulate(np.abs(head), axis=1)
        faded = np.abs(head) + np.abs(np.roll(head, 1, axis=1)) < 1e-20 * sizes
        head = np.where(np.logical_or.accumulate(faded, axis=1) & ~np.isfinite(head), 0.0, head)
    total = np.where(np.isnan(count), np.nan, combine.reduce(head, axis=1, keepdims=True))
    if not (count > _HEAD).any():
        return total
    if multiply:
        rest = np.exp(_rest(lambda k: np.log(body(k)), np.log(np.abs(head)), first + _HEAD, last))
    else:
        rest = _rest(body, head, first + _HEAD, last)
    return np.where(count > _HEAD, combine(total, rest), total)


def _difference_quotient(body: Body, x: Array) -> Array:
    step = 1e-5 * (np.abs(x) + 1e-3)
    return (body(x + step) - body(x - step)) / (2 * step)


def approximate_binder(node: Term, values: Mapping[str, Array], numpy_function: Compiler) -> Array:
    """Past a limit on memory, the rest of a large batch gets no estimate."""
    term, variable, *limits = node.args
    if node.op == "Derivative":
        with suppress(NoDerivativeError):
            formula = substitute(derivative(term, variable.name), {variable.name: limits[0]})
            return numpy_function(formula)(values)[0]
    shape = np.broadcast_shapes(*(np.shape(values[name]) for name in node.free))
    estimates = np.full(math.prod(shape), np.nan)
    rows = min(len(estimates), max(_MAX_VALUES // _HEAD ** _nesting(node), 1) if _nesting(node) < 4 else 0)
    columns = {name: np.broadcast_to(values[name], shape).reshape(-1, 1)[:rows] for name in node.free}

    def body(x: Array) -> Array:
        return np.broadcast_to(numpy_function(term)({**columns, variable.name: x})[0], x.shape)

    if rows:
        ends = [np.broadcast_to(end, (rows, 1)).astype(float) for end in numpy_function(*limits)(columns)]
        if node.op in ("Sum", "Product"):
            estimates[:rows] = _sum(body, ends[0], ends[1], node.op == "Product")[:, 0]
        else:
            estimates[:rows] = (_integral if node.op == "Integral" else _difference_quotient)(body, *ends)[:, 0]
    return estimates.reshape(shape)[()]


def _nesting(term: Term) -> int:
    return (term.op in ("Sum", "Product", "Integral")) + max(map(_nesting, term.args), default=0)
