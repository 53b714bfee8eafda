"""The expansion of a sum or integral whose limits move, by comparison with a primitive of its body."""

from ....numerics.certified.derivative import derivative
from ....theory.terms.term import (
    BINDERS,
    MINUS_OO,
    ONE,
    OO,
    ZERO,
    Term,
    add,
    call,
    fresh_name,
    is_infinite,
    substitute,
    sym,
)
from ..goal import RejectedError, require
from ..normal.polynomial import form_term
from ..normal.signs import NEGATIVE, POSITIVE
from .asymptotic_forms import REMAINDER
from .expander import Expander
from .series import ARGUMENT, VARIABLE, Monomial, Series, wobbles

_X = VARIABLE


def _at(term: Term, value: Term) -> Term:
    return substitute(term, {_X.name: value})


def _step(primitive: Term, op: str) -> Term:
    return primitive - _at(primitive, _X - 1) if op == "Sum" else derivative(primitive, _X.name)


def _primitive(e: Expander, m: Monomial, op: str) -> tuple[Term, bool]:
    """A smooth term whose step is asymptotic to the monomial, and whether it tends to zero; if not, it diverges."""
    size, log = e.written(m), call("log", _X)
    require(not e.exponents, "the body may not be smooth")
    for guess in (
        size * _X,
        size * _X * log,
        size * _X * log * call("log", log),
        size,
        size**2 / derivative(size, _X.name),
    ):
        step = e(_step(guess, op))
        if (
            e.top(step) == m
            and e.coefficient_signs(step.terms[m]) in (POSITIVE, NEGATIVE)
            and (e.is_small(e(guess)) or e.divergence(e(guess)))
        ):
            return guess / form_term(step.terms[m]), e.is_small(e(guess))
    raise RejectedError("no primitive is known")


def _accumulated(e: Expander, body: Term, op: str) -> tuple[Term, bool]:
    """The sum or integral up to the variable, less a constant; and whether that tends to zero."""
    series, main, converges = e(body), ZERO, True
    if (m := e.top(series)) is not None and not wobbles(coefficient := form_term(series.terms[m])):
        primitive, converges = _primitive(e, m, op)
        main = coefficient * primitive
    rest = [_primitive(e, m, op) for m in e.bound(e(body - _step(main, op)).monomials).error]
    return add(main, *(call(REMAINDER, bound) for bound, _ in rest)), converges and all(small for _, small in rest)


def _destination(e: Expander, end: Term) -> tuple[Term, int]:
    """Where a limit of the sum or integral tends, and 1 if it comes from below, -1 if from above."""
    if way := e.divergence(e(end)):
        return OO if way > 0 else MINUS_OO, way
    point = e.finite_limit(e(end))
    if point is None or e.signs(e(point - end)) not in (POSITIVE, NEGATIVE):
        raise RejectedError("it is not known where a limit goes")
    return point, min(e.signs(e(point - end)))


def _can_rescale(e: Expander, integral: Term) -> bool:
    """Over a range of no length the integral is 0 even at a pole, where rescaling would cancel 0 against 0."""
    body, index, lower, upper = integral.args
    at_large_values = _at(substitute(body, {index.name: lower}), 1 + _X**2)
    return e.context.range(at_large_values).total or 0 not in e.signs(e(upper - lower))


def _separated(e: Expander, term: Term) -> Term:
    """The variable comes out of the body as a factor: as it stands, or once an integral's range is moved to [0, 1]."""
    body, index, lower, upper = term.args
    options = [(substitute(body, {index.name: ARGUMENT}), lower, upper)]
    if term.op == "Integral" and not is_infinite(lower) and not is_infinite(upper) and _can_rescale(e, term):
        options.append(
            (substitute(body, {index.name: lower + (upper - lower) * ARGUMENT}) * (upper - lower), ZERO, ONE)
        )
    for integrand, *ends in options:
        factor, rest = map(form_term, e.normal.form(integrand).split(lambda base, _: _X.name not in base.free))
        if ARGUMENT.name not in factor.free:
            bound = sym(fresh_name(index.name, rest.free))
            return factor * call(term.op, substitute(rest, {ARGUMENT.name: bound}), bound, *ends)
    raise RejectedError("the body moves with the variable")


def _binder_form(e: Expander, term: Term) -> Term:
    require(term.op in ("Sum", "Integral"), "products and derivatives have no expansion")
    body, index, lower, upper = term.args
    if _X.name in body.free:
        return _separated(e, term)
    moving = [end for end in (lower, upper) if _X.name in end.free]
    point, way = _destination(e, moving[0])
    require(_destination(e, moving[-1]) == (point, way), "the limits go to different places")
    is_far = is_infinite(point)
    if term.op == "Sum":
        whole = e.signs(e(upper - lower)) == POSITIVE if len(moving) == 2 else upper is OO or upper in moving
        require(point is OO and whole, "the sum may be empty")
        low, high = call("ceiling", lower) - 1, call("floor", upper)
    else:
        low, high = (way * end if is_far else way / (point - end) for end in (lower, upper))
    # In this coordinate the limits tend to +oo.
    place = way * _X if is_far else point - way / _X
    inner = BinderExpander(e.context, e.order)
    total, converges = _accumulated(inner, substitute(body, {index.name: place}) * derivative(place, _X.name), term.op)
    change = add(*(sign * _at(total, at) for end, at, sign in ((lower, low, -1), (upper, high, 1)) if end in moving))
    ends = [point if end in moving else end for end in (lower, upper)]
    if len(moving) == 2 or (converges and ends[0] is ends[1]):
        return change
    return change + (call(term.op, body, index, *ends) if converges else call(REMAINDER, _X**0))


class BinderExpander(Expander):
    def _expand(self, term: Term) -> Series:
        return self(_binder_form(self, term)) if term.op in BINDERS else super()._expand(term)
