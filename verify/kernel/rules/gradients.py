"""The derivatives of a function that a formula gives, by the sum, product and chain rules."""

from collections.abc import Callable, Iterator

from ....numerics.certified.derivative import NoDerivativeError, derivative
from ....theory.terms.definedness import Grade, conditions
from ....theory.terms.definitions import fresh_symbols, inner_product
from ....theory.terms.propositions import as_statement, compare, conjunction, disjunction, for_all
from ....theory.terms.sorted_operations import zero_of
from ....theory.terms.term import ONE, OPERATIONS, ZERO, Term, add, call, rebuild, replace, scope_of, sym
from ..goal import RejectedError, Sequent, require
from ..sequents.domain_conditions import ORDERS, defined, needing, throughout
from ..sequents.linear_form import linear_form
from ..sequents.totals import is_finite_sum
from .sequent_logic import sequent_rule

OfUnknown = Callable[[Term, list[Term]], Term | None]
LINEAR_IN_EACH = ("neg", "mul", "dot", "outer", "entrywise", "transpose", "trace", "diag")


def _is_fixed_but_for_scale(matrix: Term, x: Term) -> bool:
    """Whether it is a multiple of a matrix that does not depend on x."""
    tensors = [arg for arg in matrix.args if arg.sort.size]
    is_multiple = matrix.op in ("neg", "mul", "div") and all(_is_fixed_but_for_scale(arg, x) for arg in tensors)
    return x.name not in matrix.free or is_multiple


def _on_symbols(term: Term) -> tuple[Term, dict[Term, Term]]:
    """Its operation on symbols a0, a1, ..., and what those stand for. Numbers stay."""
    symbols = [sym(f"a{i}") if arg.value is None else arg for i, arg in enumerate(term.args)]
    return Term(term.op, tuple(symbols)), {a: arg for a, arg in zip(symbols, term.args, strict=True) if a.op == "sym"}


def regularity_of(term: Term, grade: Grade, moving: list[int]) -> Iterator[Term]:
    """What gives an operation on numbers that grade in the arguments at these places."""
    plain, names = _on_symbols(term)
    for i in moving:
        ways = conditions(plain, grade, f"a{i}")
        yield replace(disjunction(*(conjunction(*map(as_statement, way)) for way in ways)), names)


def slope_along(term: Term, x: Term, v: Term, needs: list[Term], of_unknown: OfUnknown = lambda *_: None) -> Term:
    """The derivative in x, in the direction v. It exists wherever the term is defined and what joins `needs` holds.

    `of_unknown` may give that of a term that these rules do not know, on the same terms."""
    op, args = term.op, term.args
    if x.name not in term.free:
        return zero_of(term.sort)
    if term is x:
        return v
    moving = [i for i, arg in enumerate(args) if x.name in arg.free]

    def slope(i: int) -> Term:
        return slope_along(args[i], x, v, needs, of_unknown)

    def varied(i: int) -> Term:
        return rebuild(term, (*args[:i], slope(i), *args[i + 1 :]))

    if found := of_unknown(term, needs):
        return found
    if op == "add":
        return add(*map(slope, moving))
    if op in LINEAR_IN_EACH or (op in ("div", "entry") and moving == [0]):
        return add(*map(varied, moving))
    if op == "div":
        return slope(0) / args[1] - slope(1) / args[1] ** 2 * args[0]
    if op == "pow" and args[0].op in ("norm", "abs", "frobenius") and args[1].value == 2:
        return 2 * inner_product(args[0].args[0], slope_along(args[0].args[0], x, v, needs, of_unknown))
    if op == "pow" and args[0].op == "norm" and args[1].value in (4, 6, 8):
        return slope_along((args[0] ** 2) ** (args[1] / 2), x, v, needs, of_unknown)
    if op == "norm":
        needs.append(compare(term, ">", ZERO))
        return inner_product(args[0], slope(0)) / term
    if op == "expm":
        require(_is_fixed_but_for_scale(args[0], x), "the exponent may not commute with its derivative")
        return slope(0) * term
    if op in ("apply", "grad") and moving == [1]:
        needs.append(call("differentiable", args[0], 1 if op == "apply" else 2))
        return inner_product(call("grad", *args), slope(1)) if op == "apply" else call("hessian", *args) * slope(1)
    if op == "Piecewise" and len(args) == 3 and 1 not in moving:
        cases = {0: (args[1], list[Term]()), 2: (call("not", args[1]), list[Term]())}
        first, second = (slope_along(args[i], x, v, own, of_unknown) for i, (_, own) in cases.items())
        needs += (call("implies", test, need) for test, own in cases.values() for need in own)
        return call(op, first, args[1], second)
    if is_finite_sum(term) and all(x.name not in part.free for part in args[2:]):
        node, own = linear_form().opened(term, x.free | v.free), []
        total = Term(op, (slope_along(node.args[0], x, v, own, of_unknown), *node.args[1:]))
        needs += (throughout(node, need) for need in own)
        return total
    require(
        OPERATIONS[op].is_scalar and not scope_of(term) and term.sort.kind == "real", f"{op} has no derivative rule"
    )
    plain, names = _on_symbols(term)
    needs += regularity_of(term, "differentiable", moving)
    try:
        return add(*(replace(derivative(plain, f"a{i}"), names) * slope(i) for i in moving))
    except NoDerivativeError as error:
        raise RejectedError(str(error)) from error


def slope_of(term: Term, x: Term) -> tuple[Term, list[Term]]:
    """Its derivative in a real variable, and what makes it have one where it is defined."""
    needs: list[Term] = []
    return slope_along(term, x, ONE, needs), needs


def derivative_of(function: Term, order: int, point: Term, direction: Term) -> tuple[Term, Term]:
    """Its derivative of that order at the point, along the direction; and what makes it have one everywhere."""
    require(function.op == "function" and not function.sort.random, "this needs a formula with no chance in it")
    node = linear_form().opened(function, point.free | direction.free)
    (body, x), needs = node.args, list[Term]()
    require(order == 1 or (order == 2 and x.sort.kind == "real"), "only a function of a number has a second rule")
    require(x.sort.is_linear and not x.sort.whole and body.sort.kind == "real", "this needs a real function")
    needs.append(defined(body))
    for _ in range(order):
        body = slope_along(body, x, direction, needs)
    return replace(body, {x: point}), for_all(conjunction(*needs), x)


@sequent_rule("Differentiate the formula.")
def differentiate_formula(goal: Sequent) -> list[Sequent]:
    """The target says that a formula is differentiable, or what its gradient or second derivative is at a point."""
    target = goal.target
    is_equation = target.op == "==" and target.args[0].op in ORDERS
    require(is_equation or target.op == "differentiable", "the target is not about a derivative")
    function, second = target.args[0].args if is_equation else target.args
    require(function.op == "function", "this needs a formula")
    order = ORDERS[target.args[0].op] if is_equation else 1 if second is ONE else 2
    require(is_equation or second.value == order, "the order must be 1 or 2")
    sort = function.sort.domain
    (v,) = fresh_symbols("v", sort, target, *goal.given) if sort.size else (ONE,)
    value, smooth = derivative_of(function, order, second if is_equation else zero_of(sort), v)
    if not is_equation:
        return needing(goal, smooth)
    require(not target.sort.random, "the point and the value must be fixed")
    agree = compare(value, "==", inner_product(target.args[1], v))
    return needing(goal, smooth, *map(defined, (second, target.args[1])), for_all(agree, v) if sort.size else agree)
