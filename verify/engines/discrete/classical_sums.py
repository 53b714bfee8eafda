"""Sums that are close to classical ones: the binomial theorem, Chernoff's trick, and Taylor polynomials."""

from collections.abc import Iterator

from ....theory.terms.relation import Relation, below, positive
from ....theory.terms.term import ONE, OO, Term, mul, replace, substitute, subterms
from ...kernel.facts.fact_table import FACTS
from ...kernel.goal import Goal
from ...kernel.normal.context import Context, context_of
from ...kernel.normal.polynomial import ordered
from ...kernel.rules.symbolic_sums import as_index, classical_sum, ends_of, telescope
from ...kernel.scope import Scope
from ..toolkit.coefficients import slope, whole_number
from .estimate_trials import Move, telescoping
from .hypergeometric import gosper, rational_part, term_ratio
from .sum_bounds import closed_forms, needed_bound, signs

_BINOMIAL = "binomial theorem"
_TAYLOR = tuple(f"Taylor polynomials of {function}" for function in ("exp", "cos", "sin"))


def _instance(fact: str, values: dict[str, Term]) -> Term:
    return substitute(FACTS[fact].claim.statement[0].lhs, values)


def _compared(
    fact: str, values: dict[str, Term], parameters: dict[str, object], needs: tuple[Relation, ...] = ()
) -> Move:
    """Bring in the fact's sum, then quote the fact. What that sum has too many of is summed or dropped."""
    like = _instance(fact, values)

    def tidy(goal: Goal, part: Term) -> Iterator[Move]:
        op = needed_bound(goal, part)
        if part is like:
            links = enumerate(FACTS[fact].claim.statement)
            chosen = (link for link, relation in links if relation.op in ("==", op))
            yield from (Move(classical_sum, {"fact": fact, "link": link, "values": values}) for link in chosen)
        else:
            yield from closed_forms(Scope(goal, part))
            yield from signs(Scope(goal, part), op) if op else ()

    return Move(telescope, {**parameters, "like": like}, needs, tidy=tidy)


def _body(scope: Scope, like: Term, shift: int) -> Term:
    return substitute(like.args[0], {like.args[1].name: scope.x + shift if shift else scope.x})


def _reduced(scope: Scope, fact: str, values: dict[str, Term], shift: int, **ends: Term) -> Iterator[Move]:
    """A rational multiple of the fact's body may be a constant multiple plus something that telescopes."""
    context, x = context_of(scope.inside()), scope.x
    body = _body(scope, _instance(fact, values), shift)
    multiple, rest = rational_part(scope.body / body, x, context)
    if rest is not ONE:
        return
    if x.name not in multiple.free:
        parameters = telescoping(scope, "==", factor=multiple, shift=shift, **ends)
        yield _compared(fact, values, parameters)
    elif (ratio := term_ratio(body, x, context)) and (found := gosper(ratio, multiple, True, x, context)):
        primitive = context.normal.simplified(found[0]) * body
        yield _compared(fact, values, telescoping(scope, "==", primitive, (1, 0), factor=found[1], shift=shift))


def _bases(term: Term, x: Term, context: Context) -> tuple[Term, Term] | None:
    """Numbers a and b for which the term is a rational function times a^x/b^x. Only powers of unsure sign go into b."""
    geometric = rational_part(term, x, context)[1]
    ratio = term_ratio(geometric, x, context)
    if ratio is None or x.name in ratio.free:
        return None
    powers = (base for base, _ in ordered(context.normal.form(geometric).powers) if base.op == "pow")
    b = mul(*(base.args[0] for base in powers if slope(base.args[1], x, context) is -ONE and base.args[0].free))
    return context.normal.simplified(ratio * b), b


def _binomial_values(scope: Scope) -> Iterator[tuple[dict[str, Term], int]]:
    context, x = context_of(scope.inside()), scope.x
    for node in subterms(scope.body):
        if node.op == "binomial" and x.name in node.free and x.name not in node.args[0].free:
            n, k = node.args
            shift = whole_number(k - x, context)
            shift = whole_number(n - k - x, context) if shift is None else shift
            if shift is not None and (bases := _bases(replace(scope.body, {node: ONE}), x, context)):
                yield {"n": n, "x": bases[0], "y": bases[1]}, shift


def binomial_sums(scope: Scope) -> Iterator[Move]:
    """A whole row, or a part of one with the rest dropped."""
    start, stop = ends_of(scope)
    for values, shift in _binomial_values(scope):
        row_end = context_of(scope.goal).normal.simplified(values["n"] - shift)
        is_longer = stop is OO or context_of(scope.goal).shows(below(row_end, stop, strict=True))
        yield from _reduced(scope, _BINOMIAL, values, shift, **({"last": row_end} if is_longer else {}))


def _unrounded(edge: Term) -> Term:
    sign = -1 if edge.op == "neg" else 1
    inner = edge.args[0] if sign == -1 else edge
    return sign * inner.args[0] if inner.op == "floor" else edge


def _tilts(scope: Scope, edge: Term) -> Iterator[tuple[str, dict[str, Term], int, str, Term, tuple[Relation, ...]]]:
    """A fact that sums the terms, its values and shift; a variable, its tilted value, and what that needs."""
    for values, shift in _binomial_values(scope):
        d, n, y = edge + shift, values["n"], values["y"]
        yield _BINOMIAL, values, shift, "x", y * d / n, (positive(y),)
        yield _BINOMIAL, values, shift, "x", y * d / (n - d), (positive(y), below(d, n, strict=True))
    for degree, argument in _taylor_terms(scope):
        if (shift := whole_number(degree - scope.x, context_of(scope.inside()))) is not None:
            yield "exponential series", {"z": argument}, shift, "z", edge + shift, ()


def chernoff(scope: Scope, op: str) -> Iterator[Move]:
    """Tilt binomial or Poisson terms by a power that is at least 1 on the range, and then sum them all."""
    (start, stop), simplified = ends_of(scope), context_of(scope.inside()).normal.simplified
    edge = _unrounded(start if start.free else stop)
    for fact, values, shift, name, value, needs in _tilts(scope, edge) if op == "<=" else ():
        multiple = simplified(scope.body / _body(scope, _instance(fact, values), shift))
        if scope.x.name not in multiple.free and edge is not values.get("n"):
            tilted = {**values, name: simplified(value)}
            power = simplified(values[name] / tilted[name]) ** simplified(edge + shift)
            factor = power if multiple is ONE else multiple * power
            needs = (positive(simplified(edge + shift)), positive(values[name]), *needs)
            yield _compared(fact, tilted, telescoping(scope, op, factor=factor, shift=shift), needs)


def _taylor_terms(scope: Scope) -> Iterator[tuple[Term, Term]]:
    """The degree whose factorial is in the body, and the ratio of the body's geometric factor."""
    factorials = [node for node in subterms(scope.body) if node.op in ("factorial", "gamma")]
    for node in (node for node in factorials if scope.x.name in node.free):
        if bases := _bases(replace(scope.body, {node: ONE}), scope.x, context_of(scope.inside())):
            yield node.args[0] - int(node.op == "gamma"), bases[0] / bases[1] if bases[1].free else bases[0]


def taylor_polynomials(scope: Scope) -> Iterator[Move]:
    (_, stop), context, x = ends_of(scope), context_of(scope.inside()), scope.x
    written = [node.args[0] for node in subterms(scope.body) if node.op == "pow" and x.name in node.args[1].free]
    for degree, ratio in _taylor_terms(scope) if stop is not OO else ():
        for fact, index in zip(_TAYLOR, (degree, degree / 2, (degree - 1) / 2), strict=True):
            shift = whole_number(index - x, context)
            arguments = [ratio] if index is degree else [base for base in written if base.value != -1] or [ONE]
            for argument in arguments if shift is not None else ():
                values = {"n": as_index(scope.goal, stop + (shift or 0)), "x": argument}
                yield from _reduced(scope, fact, values, shift or 0)


def binomial_terms(goal: Goal, part: Term) -> Iterator[Move]:
    """Chernoff's trick for a single binomial coefficient."""
    n, k = part.args
    for x, needs in ((ONE, ()), (k / n, (positive(k), positive(n))), (k / (n - k), (positive(k), positive(n - k)))):
        if needed_bound(goal, part) == "<=":
            yield Move(classical_sum, {"fact": "binomial term", "link": 0, "values": {"n": n, "k": k, "x": x}}, needs)
