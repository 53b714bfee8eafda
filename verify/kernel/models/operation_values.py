"""The values of operations on numbers, vectors, matrices, functions and sequences."""

import itertools
import math
from collections.abc import Callable
from functools import partial, reduce

from ....theory.terms.sorted_operations import TABULATED
from ....theory.terms.term import ONE, OO, ZERO, Term, num
from ..goal import require
from . import tensors
from .cases import Cases, NoValueError
from .folding import folded, over, plus, times, total
from .general_spectra import exponential, outermost
from .spectra import eigenvalues, function_of, singular_values
from .tensors import Matrix, Tensor, Vector, each, inverse, is_symmetric, product
from .world import VALUES, Bound, Value, World, at, handles

_MAX_POWER = 200


def _whole(term: Term) -> int:
    require(term.value is not None and term.value.denominator == 1, "an index or a power must be a known integer")
    return int(term.value or 0)


def _entry(cases: Cases, tensor: Value, *indices: Term) -> Term:
    for index in indices:
        place = next((k for k in range(len(tensor)) if cases.holds(index, "==", num(k + 1))), None)
        if place is None:
            raise NoValueError
        tensor = tensor[place]
    return tensor


def _quotient(cases: Cases, top: Tensor, bottom: Term) -> Tensor:
    cases.apply("div", ONE, bottom)
    return each(lambda entry: over(entry, bottom), top)


def _norm(cases: Cases, x: Vector, order: Term) -> Term:
    sizes = [folded("abs", entry) for entry in x]
    if order is OO:
        return folded("max", *sizes)
    if not cases.holds(order, ">=", ONE):
        raise NoValueError
    return cases.apply("pow", total(cases.apply("pow", size, order) for size in sizes), over(ONE, order))


def _power(cases: Cases, a: Matrix, exponent: Term) -> Matrix:
    count = _whole(exponent)
    require(abs(count) <= _MAX_POWER, f"a power of a matrix is at most {_MAX_POWER}")
    factor = inverse(cases, a) if count < 0 else a
    return reduce(partial(product, cases), [factor] * abs(count), tensors.identity(len(a)))


def _symmetric(cases: Cases, a: Matrix) -> Matrix:
    if not is_symmetric(cases, a):
        raise NoValueError
    return a


def _spectrum(cases: Cases, a: Matrix) -> list[Term]:
    return eigenvalues(cases, _symmetric(cases, a))


def _matrix_function(op: str) -> Callable[[Cases, Matrix], Matrix]:
    return lambda cases, a: function_of(cases, op, _symmetric(cases, a))


_ON_VALUES: dict[str, Callable[..., Value]] = {
    "add": lambda _, *parts: each(plus, *parts),
    "neg": lambda _, x: each(lambda entry: -entry, x),
    "mul": lambda cases, *factors: reduce(lambda right, left: product(cases, left, right), factors[::-1]),
    "div": _quotient,
    "list": lambda _, *parts: parts,
    "entry": _entry,
    "dot": lambda _, x, y: tensors.inner(x, y),
    "norm": lambda _, x: tensors.length(x),
    "frobenius": lambda _, a: tensors.length(a),
    "pnorm": _norm,
    "entrywise": lambda _, a, b: each(times, a, b),
    "outer": lambda _, x, y: tuple(tensors.scaled(entry, y) for entry in x),
    "diag": lambda _, x: tensors.diagonal(x),
    "transpose": lambda _, a: tensors.transposed(a),
    "inv": inverse,
    "matrix_power": _power,
    "trace": lambda _, a: total(row[i] for i, row in enumerate(a)),
    "det": tensors.determinant,
    "rank": lambda cases, a: num(tensors.rank(cases, a)),
    "operator_norm": lambda cases, a: singular_values(cases, a)[0],
    "singular": lambda cases, a, k: _entry(cases, singular_values(cases, a), k),
    "eigenvalue": lambda cases, a, k: _entry(cases, _spectrum(cases, a), k),
    "eigmax": lambda cases, a: _spectrum(cases, a)[0],
    "eigmin": lambda cases, a: _spectrum(cases, a)[-1],
    "expm": exponential,
    **{op: partial(outermost, op) for op in ("abscissa", "spectral_radius")},
    **{f"matrix_{op}": _matrix_function(op) for op in ("exp", "sqrt", "log")},
    **dict.fromkeys(("apply", "index"), lambda _, function, argument: function(argument)),
}


@handles(VALUES, *_ON_VALUES)
def _on_values(world: World, node: Term, bound: Bound) -> Value:
    return _ON_VALUES[node.op](world.cases, *world.arguments(node, bound))


@handles(VALUES, "Zero", "Ones", "Id")
def _of_a_size(world: World, node: Term, _: Bound) -> Value:
    if node.op == "Id":
        return tensors.identity(world.sizes(node.sort)[0])
    return each(lambda _: ONE if node.op == "Ones" else ZERO, world.zero(node.sort))


@handles(VALUES, *TABULATED)
def _by_formula(world: World, node: Term, bound: Bound) -> Tensor:
    formula, sizes = world.value(node.args[-1], bound), world.sizes(node.sort)
    world.cases.spend(math.prod(sizes))
    places = itertools.product(*(range(1, size + 1) for size in sizes))
    return tensors.shaped(sizes, (at(formula, *map(num, place)) for place in places))


@handles(VALUES, "dim")
def _dimension(world: World, node: Term, _: Bound) -> Term:
    require(node.args[0].op == "sym" or node.args[0].op == "index", "dim is taken of a symbol")
    return num(world.sizes(node.args[0].sort)[0])


@handles(VALUES, "function", "sequence")
def _formula(world: World, node: Term, bound: Bound) -> Value:
    body, variable = node.args
    return lambda argument: world.value(body, {**bound, variable.name: argument})


@handles(VALUES, "indicator")
def _indicator(world: World, node: Term, bound: Bound) -> Term:
    return ONE if world.truth(node.args[0], bound) else ZERO


@handles(VALUES, "Piecewise")
def _by_cases(world: World, node: Term, bound: Bound) -> Value:
    while node.op == "Piecewise":
        value, condition, *rest = node.args
        if world.truth(condition, bound):
            return world.value(value, bound)
        if not rest:
            raise NoValueError
        node = rest[0]
    return world.value(node, bound)
