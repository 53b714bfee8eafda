"""What a name followed by brackets means in a formula."""

from collections.abc import Callable, Sequence
from inspect import signature

from ..errors import InputError
from ..terms.operations import mismatch
from ..terms.sort import REAL
from ..terms.sorted_operations import size_term
from ..terms.term import OPERATIONS, Term, call, mul

Argument = Term | tuple[Term, ...]

MAX_DERIVATIVE_ORDER = 20

_INVERSE_HYPERBOLIC = {"arcsinh": "asinh", "arccosh": "acosh", "arctanh": "atanh"}
# Each abbreviation is defined exactly where its expansion is.
_ABBREVIATIONS: dict[str, Callable[..., Term]] = {
    "log2": lambda x: call("log", x) / call("log", 2),
    "log10": lambda x: call("log", x) / call("log", 10),
    "cot": lambda x: call("cos", x) / call("sin", x),
    "sec": lambda x: 1 / call("cos", x),
    "csc": lambda x: 1 / call("sin", x),
    "coth": lambda x: call("cosh", x) / call("sinh", x),
    "sech": lambda x: 1 / call("cosh", x),
    "csch": lambda x: 1 / call("sinh", x),
    "asinh": lambda x: call("log", x + call("sqrt", x**2 + 1)),
    "acosh": lambda x: call("log", x + call("sqrt", x**2 - 1)),
    "atanh": lambda x: call("log", (1 + x) / (1 - x)) / 2,
    "digamma": lambda x: call("polygamma", 0, x),
}
_ABBREVIATIONS |= {spelling: _ABBREVIATIONS[name] for spelling, name in _INVERSE_HYPERBOLIC.items()}
RANGED = ("Sum", "Product", "Integral")
# The operations that each name may stand for. The sorts of the arguments decide.
MEANINGS = {
    spelling: [row.name for row in OPERATIONS.values() if spelling in row.spellings]
    for operation in OPERATIONS.values()
    for spelling in operation.spellings
}
_SCALAR = {spelling: row.name for row in OPERATIONS.values() if row.is_scalar for spelling in row.spellings}
SCALAR_NAMES = frozenset({*_SCALAR, *_ABBREVIATIONS, "DerivativeAt"})
FUNCTION_NAMES = SCALAR_NAMES | {*MEANINGS, "Piecewise"}
NO_ROWS = "a vector has no transpose, so write dot(x, y), dot(x, A*y) or outer(x, y)"


def applied(written_name: str, arguments: Sequence[Argument]) -> Term:
    """The term for `written_name(arguments)`, where that is a function of scalar claims."""
    name = _SCALAR.get(written_name, written_name)
    if name not in SCALAR_NAMES:
        raise InputError(f"{name!r} is not a function of real numbers that formulas know")
    if name in RANGED:
        return _ranged(name, arguments)
    terms = [argument for argument in arguments if isinstance(argument, Term)]
    if len(terms) < len(arguments):
        raise InputError(f"{written_name} takes no bracketed range")
    if name == "Derivative":
        return _derivative(terms)
    if name == "DerivativeAt":
        _require_count(name, terms, 3)
        return call("Derivative", terms[0], _variable(name, terms[1]), terms[2])
    if name == "log" and len(terms) == 2:
        return call("log", terms[0]) / call("log", terms[1])
    if name in _ABBREVIATIONS:
        _require_count(written_name, terms, len(signature(_ABBREVIATIONS[name]).parameters))
        return _ABBREVIATIONS[name](*terms)
    return call(name, *terms)


def _require_count(name: str, terms: Sequence[Term], count: int) -> None:
    if len(terms) != count:
        raise InputError(f"{name} takes {count} argument{'s' if count > 1 else ''}, not {len(terms)}")


def _variable(name: str, term: Term) -> Term:
    if term.op != "sym":
        raise InputError(f"{name} needs a variable, and {term} is not one")
    return term


def _ranged(name: str, arguments: Sequence[Argument]) -> Term:
    body, *ranges = arguments
    triples = [limits for limits in ranges if isinstance(limits, tuple) and len(limits) == 3]
    if not isinstance(body, Term) or not ranges or len(triples) < len(ranges):
        raise InputError(f"write {name}(expression, (variable, lower, upper))")
    for variable, lower, upper in triples:
        body = call(name, body, _variable(name, variable), lower, upper)
    return body


def _derivative(terms: Sequence[Term]) -> Term:
    """`Derivative(f, x)`, `Derivative(f, x, y)` or `Derivative(f, x, 2)`."""
    body, *rest = terms
    variables: list[Term] = []
    for previous, item in zip(terms, rest, strict=False):
        if variables and previous.op == "sym" and item.value in range(1, MAX_DERIVATIVE_ORDER + 1):
            variables += [previous] * (int(item.value or 1) - 1)
        else:
            variables.append(_variable("Derivative", item))
    if not 1 <= len(variables) <= MAX_DERIVATIVE_ORDER:
        raise InputError(f"write Derivative(expression, variable), of order at most {MAX_DERIVATIVE_ORDER}")
    for variable in variables:
        body = derivative_at(body, variable, variable)
    return body


def derivative_at(body: Term, variable: Term, point: Term) -> Term:
    """That of an unknown function has one spelling, `grad`."""
    is_plain = body.op in ("apply", "grad") and body.args[1] is variable and body.args[0].op == "sym"
    if is_plain and variable.sort == body.sort == REAL:
        return call("grad" if body.op == "apply" else "hessian", body.args[0], point)
    return call("Derivative", body, variable, point)


def built_in(name: str, *args: Term) -> Term:
    """The term for `name(args)`, for arguments of any sorts."""
    kinds = [arg.sort.kind for arg in args]
    if name == "norm" and args[1:] and args[1].value == 2:
        return built_in(name, args[0])
    if set(kinds) == {"real"} and (name, len(args)) in (("norm", 1), ("dot", 2)):
        return call("abs", *args) if name == "norm" else mul(*args)
    if name == "dim" and len(args) == 1 and args[0].sort.is_square:
        return call("dim", call("Ones", size_term(args[0].sort.size[0])))
    if name == "transpose" and kinds == ["vector"]:
        mismatch("transpose it", args[0], remedy=NO_ROWS)
    if name == "norm" and args[-1].name.lower() in ("inf", "infty", "infinity"):
        raise InputError(f"{args[-1]} would be a variable; write norm(x, oo)")
    if name in SCALAR_NAMES and not (kinds == ["matrix"] and len(MEANINGS.get(name, ())) > 1):
        return applied(name, args)
    is_set, is_matrix = kinds[0] == "set", kinds[0] == "matrix"
    ops = [op for op in MEANINGS[name] if len(MEANINGS[name]) == 1 or _suits(op, len(args), is_set, is_matrix)]
    if not ops:
        mismatch(f"take that {name} of it", args[0], remedy="a matrix has norm(A) and frobenius(A)")
    return call(ops[0], *args)


def _suits(op: str, count: int, is_set: bool, is_matrix: bool) -> bool:
    """Which of the operations that share a name is meant."""
    if is_matrix:
        return op.startswith("matrix_") or (op == "operator_norm" and count == 1)
    return op == "convex_set" if is_set else op in ("convex", "pnorm" if count > 1 else "norm")
