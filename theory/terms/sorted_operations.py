"""The table of operations: the rows for vectors, matrices, sequences, functions, sets, chance and statements.

A domain here is a list with one alternative, of statements. Connectives, `Piecewise`, `xlogy`, binders, expectations,
derivatives and `card` have none: they look at only some arguments, or ask for something to be finite or smooth.
"""

from collections.abc import Callable
from typing import Literal

from .operations import common_sort, linear_sort, mismatch, require_real
from .sort import INTEGER, REAL, TRUTH, IllFormedError, Size, Sort, mapping, matrix, vector
from .term import ONE, OO, OPERATIONS, ZERO, Operation, Term, call, is_infinite, num, sym

RELATIONS = ("<=", "<", ">=", ">", "==", "!=")
# Binders whose arguments are (body, variable, condition). The variable takes each value that meets the condition.
QUANTIFIERS = ("forall", "exists")
AGGREGATES = ("SumOver", "ProductOver", "Sup", "Inf", "MaxOver", "MinOver")
# Their arguments are the sizes, and a sequence that gives the entries. It need be defined only within the sizes.
TABULATED = ("Vector", "Matrix")
_Rule = Callable[..., Sort]


def size_term(size: Size) -> Term:
    return sym(size, INTEGER) if isinstance(size, str) else num(size)


def size_of(term: Term) -> Size:
    if not term.sort.whole or term.sort.random or term.op not in ("sym", "num"):
        mismatch("use it as a size", term, remedy="a size is a whole number or the name of one")
    return term.name if term.value is None else int(term.value)


def zero_of(sort: Sort) -> Term:
    return call("Zero", *map(size_term, sort.size)) if sort.size else ZERO


def _need(name: str, what: str, term: Term, is_met: object, remedy: str = "") -> None:
    if not is_met:
        mismatch(f"take {name} of it, as that needs a {what}", term, remedy=remedy or _supplying(what, term))


def _supplying(what: str, term: Term) -> str:
    """How to come by a `what` in place of the term."""
    kind = term.sort.kind
    word = next((word for word in ("set", "function", "sequence", "vector", "matrix") if word in what), "")
    if what == "statement":
        return "write a relation, as in X > 0, or declare an 'event'"
    if kind == "truth":
        return "write indicator(...) or P[...] for a number"
    if kind == "sequence":
        return "take a term of the sequence, as in a[t]"
    if term.op == "apply" and word == "function":
        return "name the function alone, as in grad(f, x) or convex(f)"
    if term.op == "sym" and term.sort == REAL and word:
        return f"declare '{word} {term}'" + (", or write x -> ... for a formula" if word == "function" else "")
    return {
        "constant": "it cannot be random",
        "whole number": "write floor(...), or declare it an integer",
        "real": "take a number from it with norm(...), dot(...) or [i]",
        "square matrix": "declare it with two equal sizes" if kind == "matrix" else "",
        "vector": "a matrix has trace(transpose(A)*B), norm(A) and A[i, j]" if kind == "matrix" else "",
        "matrix": "a vector has norm(x), outer(x, x) and diag(x)" if kind == "vector" else "",
    }.get(what, "")


def _is_scalar_function(sort: Sort) -> bool:
    return sort.kind == "function" and sort.domain.is_linear and sort.inner.kind == "real"


def _is_between_spaces(sort: Sort) -> bool:
    is_function = sort.kind == "function" and sort.domain.is_linear and not sort.domain.whole
    return is_function and (sort.inner.is_linear or _is_between_spaces(sort.inner))


def _leaf(sort: Sort) -> Sort:
    return _leaf(sort.inner) if sort.kind == "sequence" else sort


_KINDS: dict[str, Callable[[Sort], object]] = {
    "real": lambda sort: sort.kind == "real",
    "constant": lambda sort: sort.kind == "real" and not sort.random,
    "whole number": lambda sort: sort.whole,
    "vector": lambda sort: sort.kind == "vector",
    "matrix": lambda sort: sort.kind == "matrix",
    "square matrix": lambda sort: sort.is_square,
    "statement": lambda sort: sort.kind == "truth",
    "set": lambda sort: sort.kind == "set",
    "set of numbers, vectors or matrices": lambda sort: sort.kind == "set" and sort.inner.is_linear,
    "sequence": lambda sort: sort.kind == "sequence",
    "real function of one argument": _is_scalar_function,
    "function of one argument": lambda sort: sort.kind == "function" and sort.domain.is_linear and sort.inner.is_linear,
    "function of numbers, vectors or matrices": _is_between_spaces,
    "function or sequence of one number": lambda s: s.argument and s.domain.kind == s.inner.kind == "real",
    "real variable or a sequence of them": lambda sort: _leaf(sort).kind == "real",
    "number, vector or matrix": lambda sort: sort.is_linear,
    "thing": lambda _: True,
}


def _row(
    name: str,
    kinds: str,
    result: Sort | _Rule,
    domain: Callable[..., list[Term]] | None = lambda *_: [],
    spelling: str | None = None,
    scope: int = 0,
    averages: bool = False,
) -> Operation:
    """`kinds` has a key of `_KINDS` for each argument. The last may end in ? if it is optional, or * if it repeats."""
    wanted, spelt = [kind.strip("?* ") for kind in kinds.split(";") if kind], name if spelling is None else spelling
    least = len(wanted) - kinds.endswith(("?", "*"))

    def sort(*args: Term) -> Sort:
        for i, arg in enumerate(args):
            what = wanted[min(i, len(wanted) - 1)]
            _need(spelt.partition(" ")[0] or name, what, arg, _KINDS[what](arg.sort))
            if is_infinite(arg) and name not in RELATIONS and not (name == "pnorm" and arg is OO):
                raise IllFormedError("oo may only be a limit, the order of a norm, or a whole side as in 'x < oo'")
        return result if isinstance(result, Sort) else result(*args)

    arity = least, None if kinds.endswith("*") else len(wanted)
    alternatives = domain and (lambda *args: [domain(*args)])
    return Operation(name, arity, sort, tuple(spelt.split()), alternatives, scope=scope, averages=averages)


def _same(doing: str, result: Sort | None = None) -> _Rule:
    def rule(*args: Term) -> Sort:
        sort = common_sort(doing, *args)
        return result or sort

    return rule


def _own(first: Term, *_: Term) -> Sort:
    return first.sort.shape


def _comparison(op: str) -> _Rule:
    def rule(lhs: Term, rhs: Term) -> Sort:
        for side in (
            side for side in (lhs, rhs) if side.sort.size and not side.sort.is_square and op not in ("==", "!=")
        ):
            mismatch("order it", side, remedy="compare entries, as in x[i] >= 0 for all i in 1..dim(x)")
        sort = common_sort("compare them", lhs, rhs)
        if is_infinite(lhs) or is_infinite(rhs):
            small, large = (lhs, rhs) if "<" in op else (rhs, lhs)
            if op in ("==", "!=") or is_infinite(small) == is_infinite(large) or OO not in (large, -small):
                raise IllFormedError("a comparison with oo can only state finiteness, as in 'x < oo' or 'x > -oo'")
        if op not in ("==", "!=") and not sort.is_linear:
            mismatch("order them", lhs, rhs, remedy="compare their values")
        if sort.kind in ("truth", "algebra"):
            mismatch("compare them", lhs, rhs, remedy="join statements and events with iff")
        return TRUTH

    return rule


def _takes(function: Term, argument: Term, wanted: Sort | None = None) -> None:
    wanted = wanted or function.sort.domain
    if not argument.sort.randomised(False).fits(wanted):
        remedy = "write floor(...) for a whole index" if wanted.whole else "use it with one sort throughout"
        if function.sort.kind == "set" and argument.sort.size:
            remedy = f"declare 'set {argument.sort.shape} {function}'"
        mismatch(f"give it to {function}, which takes the sort {wanted}", argument, remedy=remedy)


def _value(kind: str) -> _Rule:
    def rule(function: Term, argument: Term) -> Sort:
        _need("a value", kind, function, function.sort.kind == kind)
        _takes(function, argument)
        return function.sort.inner

    return rule


def _formula_for(kind: Literal["function", "sequence"]) -> _Rule:
    return lambda body, variable: mapping(kind, variable.sort, body.sort)


def _entry(tensor: Term, *indices: Term) -> Sort:
    if len(indices) != len(tensor.sort.size):
        mismatch("take that entry", tensor, remedy="a vector has entries x[i], and a matrix A[i, j]")
    return REAL


def _in_range(index: Term, *sizes: Size) -> list[Term]:
    return [call("<=", ONE, index), *(call("<=", index, size_term(size)) for size in dict.fromkeys(sizes))]


def _entry_domain(tensor: Term, *indices: Term) -> list[Term]:
    return [fact for index, size in zip(indices, tensor.sort.size, strict=True) for fact in _in_range(index, size)]


def _listed(*entries: Term) -> Sort:
    sort = linear_sort("list them", *entries)
    _need("a list", "number or a row", entries[0], sort.kind != "matrix")
    return matrix(len(entries), sort.size[0]) if sort.size else vector(len(entries))


def _gradient(function: Term, point: Term) -> Sort:
    _takes(function, point)
    return function.sort.domain


def _hessian(function: Term, point: Term) -> Sort:
    sort = _gradient(function, point)
    _need("hessian", "function of a number or a vector", function, sort.kind != "matrix")
    return matrix(*sort.size, *sort.size) if sort.size else REAL


def _membership(member: Term, members: Term) -> Sort:
    _takes(members, member, members.sort.inner.shape)
    return TRUTH


def _on_a_set(function: Term, *rest: Term) -> Sort:
    for members in (term for term in rest if term.sort.kind == "set"):
        if members.sort.inner.shape != function.sort.domain:
            mismatch(f"take {function} on it, as {function} takes the sort {function.sort.domain}", members)
    return TRUTH


def _subgradient(slope: Term, function: Term, point: Term) -> Sort:
    _takes(function, slope)
    _takes(function, point)
    return TRUTH


def _averaged(count: int, result: Sort | None = None) -> _Rule:
    """An event among the conditions restricts the average. Any other condition makes the result depend on it."""

    def rule(*args: Term) -> Sort:
        is_random = any(arg.sort.random and arg.sort.kind != "truth" for arg in args[count:])
        return (result or args[0].sort.shape).randomised(is_random)

    return rule


def _piecewise(value: Term, _condition: Term, *rest: Term) -> Sort:
    return linear_sort("choose between them", value, *rest)


def _aggregate(body: Term, _variable: Term, _condition: Term) -> Sort:
    require_real("take an extremum or a Product of it", body)
    return REAL


def _extremum(body: Term, variable: Term, condition: Term) -> Sort:
    return INTEGER if _aggregate(body, variable, condition) and body.sort.whole else REAL


def _symmetric(a: Term) -> list[Term]:
    return [call("symmetric", a)]


def _invertible(a: Term) -> Term:
    return call("!=", call("det", a), ZERO)


def _power_domain(a: Term, k: Term) -> list[Term]:
    return [] if k.value is not None and k.value >= 0 else [call("or", call(">=", k, ZERO), _invertible(a))]


def _sized(*sizes: Term) -> Sort:
    return Sort("vector" if len(sizes) == 1 else "matrix", tuple(map(size_of, sizes)))


def _tabulated(*args: Term) -> Sort:
    *sizes, formula = args
    sort, count = formula.sort, 0
    while sort.kind == "sequence":
        sort, count = sort.inner, count + 1
    if count != len(sizes) or sort.kind != "real":
        remedy = "write Vector(n, i -> ...) or Matrix(m, n, i -> j -> ...), with a number for each entry"
        mismatch("take entries from it", formula, remedy=remedy)
    return _sized(*sizes)


def _law(name: str, kinds: str, result: Sort | _Rule = TRUTH) -> Operation:
    return _row(name, kinds, result, None, averages=True)


def _binder(name: str, kinds: str, result: Sort | _Rule, spelling: str = "") -> Operation:
    return _row(name, kinds, result, None, spelling, scope=kinds.count(";") + 1)


_FUNCTION, _LINEAR = "real function of one argument", "number, vector or matrix"
_CONVEX_SET, _VARIABLES = "set of numbers, vectors or matrices", "real variable or a sequence of them"
_RANGE = "thing; thing; statement"
_ROWS = [
    # Statements. `surely` says that an event has probability 1, and `defined` that a term has a finite value.
    *(_row(op, "thing; thing", _comparison(op), spelling="") for op in RELATIONS),
    _row("true", "", TRUTH, spelling=""),
    _row("not", "statement", TRUTH, spelling=""),
    *(_row(op, "statement; statement; statement*", TRUTH, None, "") for op in ("and", "or")),
    *(_row(op, "statement; statement", TRUTH, None, "") for op in ("implies", "iff")),
    *(_binder(op, "statement; thing; statement", TRUTH) for op in QUANTIFIERS),
    _row("in", "thing; set", _membership, spelling=""),
    _row("surely", "statement", TRUTH, None, "", averages=True),
    _row("defined", "thing", TRUTH, None, ""),
    # Only proofs say these: that a total does not diverge, and that a function has derivatives up to an order.
    _row("finite", "thing", TRUTH, None, ""),
    _row("differentiable", "thing; whole number", TRUTH, None, ""),
    # Vectors and matrices.
    _row("Zero", "whole number; whole number?", _sized),
    _row("Ones", "whole number", _sized),
    _row("Id", "whole number", lambda size: _sized(size, size)),
    _row("Vector", "whole number; thing", _tabulated),
    _row("Matrix", "whole number; whole number; thing", _tabulated),
    _row("list", f"{_LINEAR}; {_LINEAR}*", _listed, spelling=""),
    _row("entry", "thing; whole number; whole number?", _entry, _entry_domain, ""),
    _row("dim", "vector", INTEGER, averages=True),
    _row("dot", "vector; vector", _same("take dot of them", REAL)),
    _row("norm", "vector", REAL),
    _row("pnorm", "vector; real", REAL, lambda _, p: [] if p is OO else [call(">=", p, ONE)], "norm"),
    _row("entrywise", "thing; thing", lambda a, b: linear_sort("multiply them entrywise", a, b).shape),
    _row("outer", "vector; vector", lambda x, y: matrix(*x.sort.size, *y.sort.size)),
    _row("diag", "vector", lambda x: matrix(*x.sort.size, *x.sort.size)),
    _row("transpose", "matrix", lambda a: matrix(*a.sort.size[::-1])),
    _row("inv", "square matrix", _own, lambda a: [_invertible(a)]),
    _row("matrix_power", "square matrix; whole number", _own, _power_domain, ""),
    _row("trace", "square matrix", REAL, spelling="trace tr Tr"),
    _row("det", "square matrix", REAL),
    _row("rank", "matrix", INTEGER),
    _row("operator_norm", "matrix", REAL, spelling="norm"),
    _row("frobenius", "matrix", REAL),
    _row("singular", "matrix; whole number", REAL, lambda a, k: _in_range(k, *a.sort.size)),
    _row("eigenvalue", "square matrix; whole number", REAL, lambda a, k: _symmetric(a) + _in_range(k, *a.sort.size)),
    *(_row(op, "square matrix", REAL, _symmetric) for op in ("eigmin", "eigmax")),
    *(_row(op, "square matrix", REAL) for op in ("abscissa", "spectral_radius")),
    _row("expm", "square matrix", _own),
    _row("matrix_exp", "square matrix", _own, _symmetric, "exp"),
    _row("matrix_sqrt", "square matrix", _own, lambda a: [call(">=", a, zero_of(a.sort))], "sqrt"),
    _row("matrix_log", "square matrix", _own, lambda a: [call(">", a, zero_of(a.sort))], "log ln"),
    _row("symmetric", "square matrix", TRUTH),
    # Functions and sequences. `function` and `sequence` give one by a formula.
    _row("apply", "thing; thing", _value("function"), spelling=""),
    _row("index", "thing; real", _value("sequence"), spelling=""),
    *(_binder(kind, "thing; thing", _formula_for(kind)) for kind in ("function", "sequence")),
    _row("grad", f"{_FUNCTION}; thing", _gradient, None),
    _row("hessian", f"{_FUNCTION}; thing", _hessian, None),
    *(_row(op, f"{_FUNCTION}; set?", _on_a_set, None) for op in ("convex", "concave")),
    _row("strongly_convex", f"{_FUNCTION}; real; set?", _on_a_set, None),
    _row("subgradient", f"thing; {_FUNCTION}; thing", _subgradient, None),
    _row("lipschitz", "function of one argument; real", TRUTH, None),
    _row("continuous", "function of numbers, vectors or matrices", TRUTH, None),
    _row("smooth", f"{_FUNCTION}; real", TRUTH, None),
    *(_row(op, "function or sequence of one number", TRUTH, None) for op in ("increasing", "decreasing")),
    # Sets. `members` lists one, and `set` gives one by a condition.
    _row("members", "thing; thing*", lambda *xs: Sort("set", of=common_sort("list them", *xs)), spelling=""),
    _binder("set", "statement; thing", lambda _, variable: Sort("set", of=variable.sort)),
    _row("card", "set", INTEGER, None),
    _row("convex_set", _CONVEX_SET, TRUTH, None, "convex"),
    _row(
        "proj",
        f"{_CONVEX_SET}; thing",
        lambda c, x: _membership(x, c) and x.sort.shape,
        lambda c, _: [call("convex_set", c)],
    ),
    # Aggregates.
    _binder("SumOver", _RANGE, lambda body, *_: linear_sort("take a Sum of it", body).shape),
    _binder("ProductOver", _RANGE, _aggregate),
    _binder("Sup", _RANGE, _aggregate, "Sup sup"),
    _binder("Inf", _RANGE, _aggregate, "Inf inf"),
    *(_binder(op, _RANGE, _extremum) for op in ("MaxOver", "MinOver")),
    # Chance. The arguments after the first, or for Cov the second, are conditions.
    _row("mean", f"{_LINEAR}; thing*", _averaged(1), None, "", averages=True),
    _row("probability", "statement; thing*", _averaged(1, REAL), None, "", averages=True),
    _row("Var", "real; thing*", _averaged(1), None, "", averages=True),
    _row("Cov", "real; real; thing*", _averaged(2), None, "", averages=True),
    _law("independent", "thing; thing*"),
    _law("same_law", "thing; thing", _same("compare their laws", TRUTH)),
    _law("iid", "sequence"),
    _law("rademacher", _VARIABLES),
    _law("bernoulli", f"{_VARIABLES}; constant"),
    _law("normal", f"{_VARIABLES}; constant; constant"),
    _law("subgaussian", f"{_VARIABLES}; constant"),
    _law("known", "thing; thing; thing*"),
    # Functions with cases. `Piecewise` has a value, its condition, and perhaps what it is otherwise.
    _row("indicator", "statement", INTEGER),
    _row("sign", "real", INTEGER, spelling="sign sgn"),
    _row("xlogy", "real; real", REAL, None),
    _row("Piecewise", "thing; statement; thing?", _piecewise, None, ""),
]
OPERATIONS.update({row.name: row for row in _ROWS})
