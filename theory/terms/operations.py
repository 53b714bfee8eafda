"""The table of operations: the rows for scalar claims, each with its arity, sort, spellings and domain."""

from collections.abc import Callable
from typing import NoReturn

from .relation import Relation, below, equal, nonnegative, nonzero, positive
from .sort import INTEGER, REAL, IllFormedError, Sort, matrix, vector
from .term import ONE, OO, OPERATIONS, E, Operation, Term, call, is_infinite

# Alternatives, each a conjunction. `[()]` is "always" and `[]` is "never, or not known".
Conditions = list[tuple[Relation, ...]]


def is_integer(term: Term) -> Relation:
    return equal(call("floor", term), term)


def described(term: Term) -> str:
    """For a message about sorts."""
    sort, text = "real number" if term.sort.shape == REAL else str(term.sort), str(term)
    return f"{text if len(text) <= 40 else text[:37] + '...'} is {'an' if sort[0] in 'aei' else 'a'} {sort}"


def mismatch(doing: str, *terms: Term, remedy: str = "") -> NoReturn:
    found = " and ".join(map(described, terms))
    raise IllFormedError(f"cannot {doing}: {found}" + (f"; {remedy}" if remedy else ""))


def common_sort(doing: str, first: Term, *others: Term) -> Sort:
    for other in others:
        if other.sort.shape != first.sort.shape:
            mismatch(doing, first, other, remedy=_reconciling(first.sort, other.sort))
    return INTEGER if all(term.sort.whole for term in (first, *others)) else first.sort.shape


def _reconciling(a: Sort, b: Sort) -> str:
    kinds = {a.kind, b.kind}
    if len(kinds) == 1:
        return "declare them with the same sizes" + (", or transpose one" if a.size == b.size[::-1] else "")
    remedies = {
        "sequence": "take a term of the sequence, as in a[t]",
        "function": "apply the function, as in f(x)",
        "truth": "write indicator(...) or P[...] for a number",
        "set": "write card(S) for a number",
    }
    for kind in kinds & remedies.keys():
        return remedies[kind]
    if "real" not in kinds:
        return "multiply the matrix by a vector, or write outer(x, y)"
    if "matrix" in kinds:
        return "write c*Id for a multiple of the identity, or declare the other a matrix"
    return "write norm(x), dot(x, y) or x[i] for a number, or declare the other a vector"


def linear_sort(doing: str, *terms: Term) -> Sort:
    sort = common_sort(doing, *terms)
    if not sort.is_linear:
        mismatch(doing, terms[0], remedy=_reconciling(sort, REAL))
    return sort


def require_real(doing: str, *terms: Term) -> None:
    for term in terms:
        if term.sort.kind != "real":
            is_tensor = term.sort.is_linear
            remedy = (
                "take a number from it with norm(...), dot(...) or [i]" if is_tensor else _reconciling(term.sort, REAL)
            )
            mismatch(doing, term, remedy=remedy)


def _product(*factors: Term) -> Sort:
    """Numbers commute with everything. Matrices multiply in order, and a vector can only come last."""
    tensors = [factor for factor in factors if linear_sort("multiply", factor).kind != "real"]
    for left, right in zip(tensors, tensors[1:], strict=False):
        if left.sort.kind == "vector":
            mismatch("multiply", left, right, remedy="write dot(x, y), outer(x, y), entrywise(x, y) or dot(x, A*y)")
        if left.sort.size[1] != right.sort.size[0]:
            mismatch("multiply", left, right, remedy="the inner sizes must agree; a transpose may be missing")
    if not tensors:
        return common_sort("multiply", *factors)
    rows, last = tensors[0].sort.size[0], tensors[-1].sort
    return vector(rows) if last.kind == "vector" else matrix(rows, last.size[1])


def _quotient(top: Term, bottom: Term) -> Sort:
    if bottom.sort.kind == "matrix":
        mismatch("divide", top, bottom, remedy="multiply by inv(A), on the side that is meant")
    require_real("divide by it", bottom)
    return linear_sort("divide it", top).shape


def _power_sort(base: Term, exponent: Term) -> Sort:
    require_real("raise to a power", base, exponent)
    is_natural = exponent.value is not None and exponent.sort.whole and exponent.value >= 0
    return INTEGER if base.sort.whole and is_natural else REAL


def _binder_sort(op: str) -> Callable[..., Sort]:
    def sort(body: Term, variable: Term, *limits: Term) -> Sort:
        require_real(f"take a {op} over it", variable, *limits)
        is_discrete = op in ("Sum", "Product")
        if variable.sort.whole and not is_discrete:
            mismatch(f"take a {op} in it", variable, remedy="use a real variable")
        if op == "Product":
            require_real("take a Product of it", body)
        found = linear_sort(f"take a {op} of it", body)
        return found if is_discrete and not any(map(is_infinite, limits)) else found.shape

    return sort


def _limits_check(op: str) -> Callable[..., None]:
    def check(_body: Term, _variable: Term, lower: Term, upper: Term) -> None:
        if is_infinite(lower) and (lower is upper or (op != "Integral" and lower is OO)):
            raise IllFormedError(f"{op} cannot run from {lower} to {upper}")

    return check


def _order_check(order: Term, _x: Term) -> None:
    if order.value is None or order.value < 0 or order.value.denominator != 1:
        raise IllFormedError("the order of polygamma must be one of the numbers 0, 1, 2, ...")


def _everywhere(*_: Term) -> Conditions:
    return [()]


def _where_positive(*args: Term) -> Conditions:
    return [(positive(args[-1]),)]


def _off_the_poles(x: Term) -> Conditions:
    return [(positive(x),), (is_integer(x).negated(),)]


def _within_one(x: Term) -> Conditions:
    return [(below(-ONE, x), below(x, ONE))]


def _bessel_domain(order: Term, x: Term) -> Conditions:
    return [(positive(x),), (is_integer(order),), (nonnegative(x), nonnegative(order))]


def _power_domain(base: Term, exponent: Term) -> Conditions:
    if exponent.value is None:
        whole = is_integer(exponent)
        return [
            (positive(base),),
            (nonnegative(base), nonnegative(exponent)),
            (whole, nonnegative(exponent)),
            (whole, nonzero(base)),
        ]
    if exponent.value.denominator == 1:
        return [()] if exponent.value >= 0 else [(nonzero(base),)]
    return [(positive(base, strict=exponent.value < 0),)]


def _function(
    spellings: str,
    domain: Callable[..., Conditions],
    arity: int | None = 1,
    whole: Callable[..., bool] = lambda *_: False,
    check: Callable[..., None] | None = None,
) -> Operation:
    name, *others = spellings.split()

    def sort(*args: Term) -> Sort:
        require_real(f"take {name} of it", *args)
        return INTEGER if whole(*args) else REAL

    return Operation(name, (arity or 1, arity), sort, (name, *others), domain, is_scalar=True, check=check)


def _all_whole(*args: Term) -> bool:
    return all(arg.sort.whole for arg in args)


def _ranged(op: str) -> Operation:
    return Operation(op, (4, 4), _binder_sort(op), (op, op.lower()), is_scalar=True, scope=2, check=_limits_check(op))


_FUNCTIONS = [
    *(_function(spellings, _everywhere) for spellings in ("exp", "sin", "cos", "atan arctan", "sinh", "cosh", "tanh")),
    *(_function(spellings, _everywhere) for spellings in ("erf", "erfc")),
    _function("log ln", _where_positive),
    _function("sqrt", lambda x: [(nonnegative(x),)]),
    _function("tan", lambda x: [(nonzero(call("cos", x)),)]),
    _function("asin arcsin", _within_one),
    _function("acos arccos", _within_one),
    _function("abs Abs", _everywhere, whole=_all_whole),
    _function("floor", _everywhere, whole=lambda _: True),
    _function("ceiling ceil", _everywhere, whole=lambda _: True),
    _function("min Min", _everywhere, None, _all_whole),
    _function("max Max", _everywhere, None, _all_whole),
    _function("factorial", lambda x: _off_the_poles(x + 1), whole=_all_whole),
    _function("binomial", lambda m, k: [(is_integer(k),), *_off_the_poles(m + 1)], 2, _all_whole),
    _function("gamma Gamma", _off_the_poles),
    _function("loggamma lgamma", _where_positive),
    _function("polygamma", lambda _, x: _off_the_poles(x), 2, check=_order_check),
    _function("zeta", lambda x: [(nonzero(x - 1),)]),
    _function("LambertW lambertw", lambda x: [(below(-1 / E, x),)]),
    _function("besseli", _bessel_domain, 2),
    _function("besselj", _bessel_domain, 2),
    _function("besselk", _where_positive, 2),
]
_ROWS = [
    Operation("add", (2, None), lambda *terms: linear_sort("add", *terms), (), _everywhere, True),
    Operation("neg", (1, 1), lambda term: linear_sort("negate it", term), (), _everywhere, True),
    Operation("mul", (2, None), _product, (), _everywhere, True),
    Operation("div", (2, 2), _quotient, (), lambda _, bottom: [(nonzero(bottom),)], True),
    Operation("pow", (2, 2), _power_sort, (), _power_domain, True),
    *map(_ranged, ("Sum", "Product", "Integral")),
    Operation("Derivative", (3, 3), _binder_sort("Derivative"), ("Derivative",), is_scalar=True, scope=2),
    *_FUNCTIONS,
]
OPERATIONS.update({row.name: row for row in _ROWS})
# The real functions, each with its number of arguments; None is "one or more".
FUNCTIONS = {row.name: row.arity[1] for row in _FUNCTIONS}
