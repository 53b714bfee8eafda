"""Terms as Taylor models. Arb supplies every function's range, coefficients and remainder, box by box."""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from operator import add, mul

import numpy as np

from ....theory.terms.term import BINDERS, Term, call, subterms, sym
from ..arb import Ball, arb, precision
from ..array import Array
from ..enclosure import enclose
from ..interval import UNKNOWN, Interval, UndefinedError
from ..taylor import taylor_coefficients
from .interval_arrays import HALF, ONE, Intervals
from .taylor_model import Basis, Model, rounded_up

_BITS = 80
_MAX_MULTIPLIED_POWER = 64
_X = sym("x")
_RECIPROCAL, _EXP, _LOG = 1 / _X, call("exp", _X), call("log", _X)


def _image(term: Term, box: Mapping[str, Interval]) -> Interval:
    try:
        return enclose(term, box)
    except UndefinedError:
        return UNKNOWN


def _by_box(function: Callable[..., list[float]], *arguments: Array) -> Array:
    """A row for each number that the function returns. Boxes with the same arguments share one call."""
    boxes = list(zip(*(np.atleast_1d(argument).tolist() for argument in np.broadcast_arrays(*arguments)), strict=True))
    results = {box: function(*box) for box in set(boxes)}
    return np.array([results[box] for box in boxes]).T


def _remainder(function: Term, x: Interval, centre: Ball, coefficients: list[Ball]) -> Ball:
    """A bound on the distance between the function and its Taylor polynomial."""
    order = len(coefficients)
    # If the next derivative keeps one sign, the distance grows away from the centre.
    if not (function is _RECIPROCAL or function.op in ("exp", "log", "sqrt")):
        following = taylor_coefficients(function, {"x": [x.ball, 1]}, order + 1)[-1]
        if not (following > 0 or following < 0):
            return abs(following) * abs(x.ball - centre).upper() ** order

    def distance(end: Ball) -> Ball:
        polynomial = reduce(lambda total, c: total * (end - centre) + c, reversed(coefficients))
        return abs(taylor_coefficients(function, {"x": end}, 1)[0] - polynomial)

    return distance(x.lo).max(distance(x.hi))


def _expansion(function: Term, order: int, centre: float, lo: float, hi: float) -> list[float]:
    """The ends of the image, a bound on the error of the polynomial, and its coefficients; NaN if there are none."""
    x, middle = Interval(arb(lo), arb(hi)), arb(centre)
    image = _image(function, {"x": x})
    ends = [float(image.lo), float(image.hi)]
    if not (image.total and x.is_bounded and image.is_bounded):
        return [*ends, *[np.nan] * (order + 2)]
    coefficients = taylor_coefficients(function, {"x": [middle, 1]}, order + 1)
    floats, reach = [float(c) for c in coefficients], max(abs(x.lo - middle).upper(), abs(x.hi - middle).upper())
    lost = sum(abs(c - f) * reach**n for n, (c, f) in enumerate(zip(coefficients, floats, strict=True)))
    error = lost + _remainder(function, x, middle, coefficients)
    return [*ends, float(error.upper()) if error.is_finite() else np.nan, *floats]


def _composed(function: Term, inner: Model) -> Model:
    """`function` is a term in x. Where its polynomial is worse than its bare range, the range is used."""
    basis, inner = inner.basis, inner.tightened()
    span = inner.span
    centre = np.fmin(np.fmax(inner.coefficients[0], span.lo), span.hi)
    lo, hi, error, *coefficients = _by_box(lambda *xs: _expansion(function, basis.order, *xs), centre, span.lo, span.hi)
    image, offset = Intervals.rounded(lo, hi), inner - Model.constant(basis, Intervals(centre, centre))
    exact = [Model(basis, c[None], 0.0, Intervals(c, c)) for c in reversed(coefficients)]
    polynomial = reduce(lambda total, c: total * offset + c, exact)
    return _or_range(Model(basis, polynomial.coefficients, rounded_up(polynomial.remainder + error), image))


def _or_range(model: Model) -> Model:
    return model.where(np.atleast_1d(model.remainder < model.span.radius), Model.constant(model.basis, model.span))


def _absolute(x: Model) -> Model:
    x = x.tightened()
    bare = Model.constant(x.basis, abs(x.span))
    return x.where(x.span.lo >= 0, (-x).where(x.span.hi <= 0, bare))


def _maximum(a: Model, b: Model) -> Model:
    difference = (a - b).tightened()
    mixed = (a + b + _absolute(difference)) * Model.constant(a.basis, HALF)
    span = Intervals(np.maximum(a.span.lo, b.span.lo), np.maximum(a.span.hi, b.span.hi))
    return a.where(difference.span.lo >= 0, b.where(difference.span.hi <= 0, mixed)).within(span)


def _integer_power(x: Model, n: int) -> Model:
    if n <= 1:
        return x if n == 1 else _composed(_RECIPROCAL, _integer_power(x, -n)) if n else Model.constant(x.basis, ONE)
    half = _integer_power(x, n // 2)
    return half * half * x if n % 2 else half * half


def _bare(term: Term, spans: Mapping[str, Intervals], basis: Basis) -> Model:
    """With no polynomial: Arb's range of the term over these ranges of its variables."""
    names = sorted(term.free)

    def ends(*limits: float) -> list[float]:
        box = map(Interval, map(arb, limits[::2]), map(arb, limits[1::2]))
        image = _image(term, dict(zip(names, box, strict=True)))
        return [float(image.lo), float(image.hi)]

    limits = [end for name in names for end in (spans[name].lo, spans[name].hi)]
    return Model.constant(basis, Intervals.rounded(*_by_box(ends, *limits)))


def _applied(node: Term, args: list[Model]) -> Model:
    basis, varying = args[0].basis, [i for i, arg in enumerate(node.args) if arg.free]
    exponent = node.args[-1].value
    match node.op:
        case "add" | "mul":
            return reduce(add if node.op == "add" else mul, args)
        case "neg":
            return -args[0]
        case "div" if varying == [0]:
            return args[0] * Model.constant(basis, Intervals.of(_image(1 / node.args[1], {})))
        case "div":
            return args[0] * _composed(_RECIPROCAL, args[1])
        case "pow" if exponent is not None and exponent.denominator == 1 and abs(exponent) <= _MAX_MULTIPLIED_POWER:
            return _integer_power(args[0], int(exponent))
        case "abs":
            return _absolute(args[0])
        case "max":
            return reduce(_maximum, args)
        case "min":
            return -reduce(_maximum, (-arg for arg in args))
    if len(varying) == 1:
        return _composed(call(node.op, *(_X if arg.free else arg for arg in node.args)), args[varying[0]])
    first, second = (arg.tightened().span for arg in args)
    bare = _bare(call(node.op, sym("a"), sym("b")), {"a": first, "b": second}, basis)
    if node.op != "pow":
        return bare
    return _composed(_EXP, args[1] * _composed(_LOG, args[0])).where(first.lo > 0, bare).within(bare.span)


@np.errstate(all="ignore")
def taylor_models(terms: Sequence[Term], boxes: Mapping[str, Intervals], basis: Basis) -> list[Model]:
    """The basis has the variables of `boxes`, in order."""
    models = {sym(name): Model.variable(basis, i, span) for i, (name, span) in enumerate(boxes.items())}
    with precision(_BITS):
        for node in subterms(*terms, children=lambda term: term.args if term.free and term.op not in BINDERS else ()):
            if not node.free:
                models[node] = Model.constant(basis, Intervals.of(_image(node, {})))
            elif node.op in BINDERS:
                models[node] = _bare(node, boxes, basis)
            elif node.args:
                models[node] = _applied(node, [models[arg] for arg in node.args])
    return [models[term] for term in terms]
