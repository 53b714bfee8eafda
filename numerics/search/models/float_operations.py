"""Floats for the operations on numbers, vectors, matrices and functions."""

import math
import operator
from collections.abc import Callable
from functools import reduce

import numpy as np

from ....theory.terms.operations import FUNCTIONS
from ....theory.terms.sorted_operations import TABULATED
from ....theory.terms.term import OO, Term
from ...certified.array import Array
from ..floats import NUMPY, torch_arithmetic
from .families import ConvexSet, Listed, UnsupportedError, squared, widened
from .float_conditions import lowest_along
from .layout_values import Batch, Bound, Value, evaluates, is_fixed
from .ridge_functions import FunctionFloats

NEGLIGIBLE = 1e-12  # What rounding may leave of a zero.
_SINGULAR, _DIFFERENCE = 1e-10, 1e-4
_LARGEST_EXPONENT, _FACTORING = 300, 25
_TAYLOR_ORDER, _MOST_SQUARINGS = 17, 40
_MOST_ENTRIES = 4096
_FIXED: dict[str, Callable[..., Value]] = {"abs": abs, "min": lambda *x: min(x), "max": lambda *x: max(x)}


def rank_of(term: Term) -> int:
    return len(term.sort.size)


@evaluates("pi", "E", "oo")
def _constant(_batch: Batch, node: Term, _: Bound) -> float:
    return {"pi": math.pi, "E": math.e, "oo": math.inf}[node.op]


@evaluates(*FUNCTIONS, "pow")
def _function(batch: Batch, node: Term, bound: Bound) -> Value:
    op, args, xp = node.op, batch.values(node, bound), batch.xp
    if op == "pow" and type(args[1]) is int and 0 < args[1] <= 16:
        return args[0] * args[0] if args[1] == 2 else args[0] ** args[1]
    if all(map(is_fixed, args)):
        if op in _FIXED:
            return _FIXED[op](*args)
        return float(NUMPY.operations[op](*map(np.float64, args))) if op != "log" or args[0] > 0 else math.nan
    first, *rest = (batch.array(arg) if is_fixed(arg) else arg for arg in args)
    if op in ("sqrt", "pow"):
        first = xp.where((first < 0) & (first > -NEGLIGIBLE / 100), 0, first)
    if op in ("exp", "cosh") and batch.depth:  # So that at a far probe two huge sides are equal, and not undefined.
        first = xp.clip(first, -_LARGEST_EXPONENT, _LARGEST_EXPONENT)
    elif op in ("exp", "cosh"):  # What overflows is not undefined, and no candidate.
        batch.needs.append(lowest_along(batch, xp.nan_to_num(2 - first / _LARGEST_EXPONENT, nan=1.0), [*batch.axes]))
    if op in ("floor", "ceiling"):
        first = first + (NEGLIGIBLE if op == "floor" else -NEGLIGIBLE)
    value = (NUMPY if xp is np else torch_arithmetic(batch.device)).operations[op](first, *rest)
    if op == "log":
        return xp.where(first > 0, value, np.nan)
    return xp.where((first == 0) & (rest[0] < 0), np.nan, value) if op == "pow" else value


def _times(left: Value, left_rank: int, right: Value, right_rank: int) -> Value:
    if not left_rank or not right_rank:
        return widened(left, right_rank) * right if not left_rank else left * widened(right, left_rank)
    return (left * right[..., None, :]).sum(axis=-1) if right_rank == 1 else left @ right


@evaluates("mul")
def _product(batch: Batch, node: Term, bound: Bound) -> Value:
    *values, value = batch.values(node, bound)
    rank = rank_of(node.args[-1])
    for factor, left in zip(node.args[-2::-1], values[::-1], strict=True):
        value, rank = _times(left, rank_of(factor), value, rank), rank or rank_of(factor)
    return value


@evaluates("div")
def _quotient(batch: Batch, node: Term, bound: Bound) -> Value:
    top, bottom = batch.values(node, bound)
    if is_fixed(bottom):
        return top / bottom if bottom else top * math.nan
    return top / widened(batch.xp.where(abs(bottom) < NEGLIGIBLE / 100, np.nan, bottom), rank_of(node))


def eye(batch: Batch, size: int) -> Array:
    return batch.array(np.eye(size)[None])


def _guarded(batch: Batch, a: Array) -> tuple[Array, Array]:
    """Linear algebra raises errors on NaN. So: the matrix with zeros for it, and NaN where there was any, or else 0."""
    batch.room += _FACTORING * math.prod(a.shape)
    flaw = (0 * a).sum(axis=(-1, -2))
    return batch.xp.where(widened(flaw == 0, 2), a, 0), flaw


def asymmetry(batch: Batch, a: Array) -> Array:
    return batch.xp.sqrt(squared(batch.xp, a - a.swapaxes(-1, -2), 2) / (1 + squared(batch.xp, a, 2)))


def spectrum(batch: Batch, a: Array) -> Array:
    """Of its symmetric part, from the least."""
    if a.shape[-1] == 1:
        return a[..., 0]
    if a.shape[-1] == 2:
        centre, corner = (a[..., 0, 0] + a[..., 1, 1]) / 2, (a[..., 0, 1] + a[..., 1, 0]) / 2
        radius = batch.xp.hypot(a[..., 0, 0] - centre, corner)
        return batch.xp.stack([centre - radius, centre + radius], axis=-1)
    a, flaw = _guarded(batch, a)
    return batch.xp.linalg.eigvalsh((a + a.swapaxes(-1, -2)) / 2) + flaw[..., None]


def _eigenvalues(batch: Batch, a: Array) -> Array:
    return batch.xp.where(asymmetry(batch, a)[..., None] < _SINGULAR, spectrum(batch, a), np.nan)


def singular_values(batch: Batch, a: Array) -> Array:
    if min(a.shape[-2:]) == 1:
        return batch.xp.sqrt(squared(batch.xp, a, 2))[..., None]
    a, flaw = _guarded(batch, a)
    return batch.xp.linalg.svdvals(a) + flaw[..., None]


def _determinant(batch: Batch, a: Array) -> Array:
    if a.shape[-1] <= 2:
        value = a[..., 0, 0] if a.shape[-1] == 1 else a[..., 0, 0] * a[..., 1, 1] - a[..., 0, 1] * a[..., 1, 0]
    else:
        clean, flaw = _guarded(batch, a)
        value = batch.xp.linalg.det(clean) + flaw
    return batch.xp.where(abs(value) < NEGLIGIBLE * batch.xp.sqrt((a * a).sum(axis=-1)).prod(axis=-1), 0, value)


def _inverse(batch: Batch, a: Array) -> Array:
    xp, is_regular = batch.xp, widened(abs(_determinant(batch, a)) > 1e-200, 2)
    safe = xp.where(is_regular & xp.isfinite(a), a, eye(batch, a.shape[-1]))
    return xp.where(is_regular, 1 / safe if a.shape[-1] == 1 else xp.linalg.inv(safe), np.nan)


def _matrix_function(op: str) -> Callable[[Batch, Array], Array]:
    def function(batch: Batch, a: Array) -> Array:
        xp, (clean, flaw) = batch.xp, _guarded(batch, a)
        values, vectors = xp.linalg.eigh(clean)
        if op != "exp":
            is_zero = abs(values) < NEGLIGIBLE * (1 + abs(values[..., -1:]))
            values = xp.where(is_zero, 0 if op == "sqrt" else np.nan, values)
        image = (vectors * getattr(xp, op)(values)[..., None, :]) @ vectors.swapaxes(-1, -2)
        return xp.where(widened(asymmetry(batch, a) + flaw < _SINGULAR, 2), image, np.nan)

    return function


def _exponential(batch: Batch, a: Array) -> Array:
    """Taylor's polynomial of a / 2^k, squared k times. Each matrix has its own k, which takes its norm below 1."""
    xp, (a, flaw) = batch.xp, _guarded(batch, a)
    if a.shape[-1] == 1:
        return xp.exp(a) + widened(flaw, 2)
    halvings = widened(xp.ceil(xp.log2(1 + xp.sqrt(squared(xp, a, 2)))), 2)
    small, image = a / 2**halvings, eye(batch, a.shape[-1])
    for order in range(_TAYLOR_ORDER, 0, -1):
        image = eye(batch, a.shape[-1]) + small @ image / order
    for done in range(_MOST_SQUARINGS):
        if not (halvings > done).any():
            break
        image = xp.where(halvings > done, image @ image, image)
    return xp.where(halvings > _MOST_SQUARINGS, np.nan, image) + widened(flaw, 2)


def _outermost(part: Callable[[Array], Array]) -> Callable[[Batch, Array], Array]:
    def largest(batch: Batch, a: Array) -> Array:
        clean, flaw = _guarded(batch, a)
        return batch.xp.amax(part(batch.xp.linalg.eigvals(clean)), -1) + flaw

    return largest


def _power(batch: Batch, a: Array, k: Value) -> Array:
    if not is_fixed(k) or not abs(k) <= 200:
        raise UnsupportedError("the power is not fixed")
    return reduce(operator.matmul, [_inverse(batch, a) if k < 0 else a] * abs(int(k)), eye(batch, a.shape[-1]) + 0 * a)


def _place(batch: Batch, x: Array, k: Value, rank: int = 0) -> Array:
    """The k-th along the axis that has `rank` more after it."""
    options = [x[(..., i, *[slice(None)] * rank)] for i in range(x.shape[-1 - rank])]
    if is_fixed(k):
        return options[int(k) - 1] if 1 <= k <= len(options) else options[0] * np.nan
    return reduce(
        lambda rest, i: batch.xp.where(widened(k == i + 1, rank), options[i], rest), range(len(options)), np.nan
    )


def _entry(batch: Batch, x: Array, *indices: Value) -> Array:
    for left, k in zip(range(len(indices) - 1, -1, -1), indices, strict=True):
        x = _place(batch, x, k, left)
    return x


def _rank(batch: Batch, a: Array) -> Array:
    values = singular_values(batch, a)
    return (values > _SINGULAR * (1 + values[..., :1])).sum(axis=-1) + 0 * values[..., 0]


def _projection(_: Batch, members: Value, x: Array) -> Array:
    if isinstance(members, Listed):
        return members.members[0] + (0 if len(members.members) == 1 else np.nan) * x
    if not isinstance(members, ConvexSet):
        raise UnsupportedError("the set has no projection")
    return members.projection(x)


_ON_VALUES: dict[str, Callable[..., Value]] = {
    "add": lambda _, *parts: reduce(operator.add, parts),
    "neg": lambda _, x: -x,
    "entry": _entry,
    "dot": lambda _, x, y: (x * y).sum(axis=-1),
    "norm": lambda batch, x: batch.xp.sqrt(squared(batch.xp, x, 1)),
    "frobenius": lambda batch, a: batch.xp.sqrt(squared(batch.xp, a, 2)),
    "entrywise": lambda _, a, b: a * b,
    "outer": lambda _, x, y: x[..., None] * y[..., None, :],
    "diag": lambda batch, x: x[..., None] * eye(batch, x.shape[-1]),
    "transpose": lambda _, a: a.swapaxes(-1, -2),
    "inv": _inverse,
    "matrix_power": _power,
    "trace": lambda _, a: a.diagonal(0, -2, -1).sum(axis=-1),
    "det": _determinant,
    "rank": _rank,
    "operator_norm": lambda batch, a: singular_values(batch, a)[..., 0],
    "singular": lambda batch, a, k: _place(batch, singular_values(batch, a), k),
    "eigenvalue": lambda batch, a, k: _place(batch, _eigenvalues(batch, a), a.shape[-1] + 1 - k),
    "eigmax": lambda batch, a: _eigenvalues(batch, a)[..., -1],
    "eigmin": lambda batch, a: _eigenvalues(batch, a)[..., 0],
    "expm": _exponential,
    "abscissa": _outermost(lambda z: z.real),
    "spectral_radius": _outermost(abs),
    **{f"matrix_{op}": _matrix_function(op) for op in ("exp", "sqrt", "log")},
    **dict.fromkeys(("apply", "index"), lambda _, function, argument: function(argument)),
    "members": lambda _, *members: Listed(list(members)),
    "proj": _projection,
}


@evaluates(*_ON_VALUES)
def _on_values(batch: Batch, node: Term, bound: Bound) -> Value:
    return _ON_VALUES[node.op](batch, *batch.values(node, bound))


@evaluates("list")
def _list(batch: Batch, node: Term, bound: Bound) -> Array:
    return batch.stacked(batch.values(node, bound), -rank_of(node))


def zero(batch: Batch, term: Term) -> Value:
    sizes = batch.layout.sized(term.sort).size
    return batch.array(np.zeros((1, *map(int, sizes)))) if sizes else 0


@evaluates("Zero", "Ones", "Id")
def _of_a_size(batch: Batch, node: Term, _: Bound) -> Array:
    empty = zero(batch, node)
    return eye(batch, empty.shape[-1]) if node.op == "Id" else empty + int(node.op == "Ones")


@evaluates(*TABULATED)
def _by_formula(batch: Batch, node: Term, bound: Bound) -> Array:
    def table(formula: Value, size: int, *rest: int) -> Array:
        parts = (formula(i) for i in range(1, size + 1))
        return batch.stacked([table(part, *rest) if rest else part for part in parts], -1 - len(rest))

    sizes = [*map(int, batch.layout.sized(node.sort).size)]
    if math.prod(sizes) > _MOST_ENTRIES:
        raise UnsupportedError("the formula has too many entries")
    found = table(batch.value(node.args[-1], bound), *sizes)
    # One undefined entry leaves the whole undefined.
    return found + (0 * found).sum(axis=(-1, -2)[: len(sizes)], keepdims=True)


@evaluates("dim")
def _dimension(batch: Batch, node: Term, _: Bound) -> int:
    return int(batch.layout.sized(node.args[0].sort).size[0])


@evaluates("pnorm")
def _norm(batch: Batch, node: Term, bound: Bound) -> Array:
    (x, p), xp = batch.values(node, bound), batch.xp
    if node.args[1] is OO:
        return xp.amax(abs(x), axis=-1)
    p = batch.array(p) if is_fixed(p) else p
    return xp.where(p >= 1, (abs(x) ** p[..., None]).sum(axis=-1) ** (1 / p), np.nan)


@evaluates("function", "sequence")
def _formula(batch: Batch, node: Term, bound: Bound) -> Value:
    return lambda x: batch.value(node.args[0], {**bound, node.args[1].name: x})


def _differences(batch: Batch, function: Callable[[Value], Value], x: Value, rank: int, axis: int) -> Array:
    batch.is_rough = True
    if rank > 1:
        raise UnsupportedError("the function has no gradient in floats")
    steps = list(_DIFFERENCE * eye(batch, x.shape[-1])[0]) if rank else [_DIFFERENCE]
    rates = [(function(x + step) - function(x - step)) / (2 * _DIFFERENCE) for step in steps]
    return batch.stacked(rates, axis) if rank else rates[0]


@evaluates("grad", "hessian")
def _gradient(batch: Batch, node: Term, bound: Bound) -> Array:
    (function, x), rank = batch.values(node, bound), rank_of(node.args[1])
    if not isinstance(function, FunctionFloats) or function.taken:

        def slope(point: Value) -> Array:
            return _differences(batch, function, point, rank, -1)

        return slope(x) if node.op == "grad" else _differences(batch, slope, x, rank, -1)
    output, sizes = function.outputs[0], batch.layout.sized(node.sort).size
    value = output.gradient(function.flat(x)) if node.op == "grad" else output.hessian(function.flat(x))
    return value.reshape((*value.shape[: -1 if node.op == "grad" else -2], *sizes))


@evaluates("Derivative")
def _rate(batch: Batch, node: Term, bound: Bound) -> Value:
    return _differences(batch, _formula(batch, node, bound), batch.value(node.args[2], bound), 0, -1)
