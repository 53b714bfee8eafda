"""What makes a term defined."""

from collections.abc import Iterator
from functools import lru_cache

from ....theory.terms.definitions import definition, fresh_symbols, general_entry
from ....theory.terms.propositions import (
    FALSE,
    TRUE,
    as_statement,
    compare,
    conjunction,
    disjunction,
    for_all,
    range_of,
)
from ....theory.terms.renaming import canonical
from ....theory.terms.sorted_operations import QUANTIFIERS, TABULATED
from ....theory.terms.term import MINUS_OO, ONE, OO, OPERATIONS, Term, call, is_infinite, operands, scope_of
from ..goal import RejectedError, Sequent
from .linear_form import linear_form
from .totals import (
    ABOUT_TERMS,
    EXTREMA,
    FOLLOW_ARGUMENTS,
    has_two_ends,
    head,
    is_concrete,
    is_finite_sum,
    is_for_calculus,
    is_linear_total,
    is_total,
    may_diverge,
    range_set,
)

_LAZY = ("and", "or", "implies", "Piecewise")
_DERIVED = ("Var", "Cov", "probability", "mean", "xlogy", "subgaussian", "smooth")
ORDERS = {"grad": 1, "hessian": 2}


def defined(term: Term) -> Term:
    return call("defined", term)


def _evaluated(term: Term) -> Iterator[Term]:
    """A defined term, and the parts without which it would not be."""
    if term.op not in ABOUT_TERMS and term.op not in ("function", "sequence") and not is_infinite(term):
        yield term
        meaning = definition(term) if term.op in _DERIVED else None
        for part in [meaning] if meaning else () if term.op in _LAZY else operands(term):
            yield from _evaluated(part)


@lru_cache(maxsize=65536)
def _shown_by(fact: Term) -> frozenset[Term]:
    if fact.op in ("and", "surely"):
        return frozenset[Term]().union(*map(_shown_by, fact.args))
    if fact.op in ("finite", "differentiable"):
        return frozenset({canonical(fact)})
    parts = list(dict.fromkeys(_evaluated(fact.args[0] if fact.op == "defined" else fact)))
    found = [*map(defined, parts), *(piece for part in parts if may_diverge(part) for piece in pieces(part))]
    if fact.op == "smooth":
        found.append(call("differentiable", fact.args[0], 1))
    return frozenset(map(canonical, found))


@lru_cache(maxsize=512)
def evident(facts: tuple[Term, ...]) -> frozenset[Term]:
    """In canonical form: what is `defined`, `finite` or `differentiable` if these are true."""
    return frozenset[Term]().union(*map(_shown_by, facts))


def is_evident(statement: Term, known: frozenset[Term]) -> bool:
    if statement.op == "defined" and is_total(statement.args[0]):
        return True
    if statement.op == "differentiable":
        function, order = statement.args
        wider = (call("differentiable", f, n) for f in (function, whole_sequence(function)) for n in (order, 2))
        return any(canonical(fact) in known for fact in wider)
    return statement is TRUE or canonical(statement) in known


def whole_sequence(function: Term) -> Term:
    return whole_sequence(function.args[0]) if function.op == "index" else function


def needing(goal: Sequent, *statements: Term, facts: tuple[Term, ...] = ()) -> list[Sequent]:
    """A subgoal for each that is neither given nor evident. `facts` are true, by other subgoals."""
    known = evident(goal.given) | evident(facts) if facts else evident(goal.given)
    wanted = dict.fromkeys(part for part in statements if part not in goal.given and not is_evident(part, known))
    return list(map(goal.showing, wanted))


def strictly_between(variable: Term, lower: Term, upper: Term) -> Term:
    pairs = ((lower, variable), (variable, upper))
    return conjunction(*(compare(a, "<", b) for a, b in pairs if not (is_infinite(a) or is_infinite(b))))


def throughout(binder: Term, statement: Term) -> Term:
    """The statement, wherever the body of a binder or an expectation is evaluated."""
    if binder.op in ("mean", "surely"):
        return call("surely", statement) if statement.sort.random else statement
    variable = binder.args[1]
    if variable.name in frozenset[str]().union(*(end.free for end in operands(binder))):
        raise RejectedError(f"{variable} is also in its own limits")
    if binder.op != "Integral":
        return for_all(statement, variable, range_of(binder))
    a, b = binder.args[2:]
    ways = [(lower, upper) for lower, upper in ((a, b), (b, a)) if lower is not OO and upper is not MINUS_OO]
    return for_all(statement, variable, disjunction(*(strictly_between(variable, *way) for way in ways)))


def pieces(total: Term) -> list[Term]:
    """What must be finite for an expectation, integral or series to be taken term by term."""
    found = []
    for _, piece in linear_form().expansion(total):
        if is_finite_sum(piece):  # An expectation has entered it.
            found += (throughout(piece, part) for part in pieces(piece.args[0]))
        elif not _is_bounded(piece):
            piece = call("mean", piece.args[0]) if piece.op == "mean" else piece  # Conditions change nothing.
            found.append(defined(piece) if is_concrete(piece) else call("finite", piece))
    return list(dict.fromkeys(found))


def _is_bounded(piece: Term) -> bool:
    body = piece.args[0]
    has_finite_mass = piece.op == "mean" or (piece.op == "Integral" and not any(map(is_infinite, piece.args[2:])))
    factors = body.args if body.op == "mul" else (body,)
    return has_finite_mass and all(factor is ONE or factor.op == "indicator" for factor in factors)


def conditions(term: Term, known: frozenset[Term]) -> Iterator[Term]:
    """Statements that together make the term defined, innermost first."""
    if is_infinite(term) or is_evident(defined(term), known):
        return
    if term.op in _DERIVED and (meaning := definition(term)):
        yield from conditions(meaning, known)
    elif is_for_calculus(term):
        yield defined(term)
    elif term.op in ("mean", "surely"):
        yield from (throughout(term, defined(arg)) for arg in term.args if not is_total(arg))
        yield from pieces(term) if term.op == "mean" else ()
    elif scope_of(term):
        yield from _binder_conditions(linear_form().opened(term), known)
    elif term.op in _LAZY:
        yield from _lazy_conditions(term, known)
    elif term.op in TABULATED:
        entry, indices, ranges = general_entry(term)
        need = defined(entry)
        for index, within in zip(indices[::-1], ranges[::-1], strict=True):
            need = for_all(need, index, within)
        yield need
    else:
        for arg in term.args:
            yield from conditions(arg, known)
        yield from _own_conditions(term)


def _own_conditions(term: Term) -> Iterator[Term]:
    op, args, domain = term.op, term.args, OPERATIONS[term.op].domain
    if op == "proj" and head(args[0]).op != "sym":  # A set that is written out might be empty.
        (point,) = fresh_symbols("z", term.sort.shape, term)
        yield call("exists", TRUE, point, call("in", point, args[0]))
    if op in ORDERS:
        yield call("differentiable", args[0], ORDERS[op])
    elif op == "card":
        yield call("finite", term)
    elif domain:
        ways = [[fact if isinstance(fact, Term) else as_statement(fact) for fact in way] for way in domain(*args)]
        if all(ways) and not (op == "div" and args[1].value):
            yield disjunction(*(conjunction(*way) for way in ways))
    elif op not in FOLLOW_ARGUMENTS:
        raise RejectedError(f"nothing says when {op} is defined")


def _lazy_conditions(term: Term, known: frozenset[Term]) -> Iterator[Term]:
    if term.op == "Piecewise":
        value, test, *rest = term.args
        branches = [(test, defined(value)), (call("not", test), defined(rest[0]) if rest else FALSE)]
    else:
        test, *rest = term.args
        later = rest[0] if len(rest) == 1 else call(term.op, *rest)
        branches = [(call("not", test) if term.op == "or" else test, defined(later))]
    yield from conditions(test, known)
    yield from (call("implies", case, need) for case, need in branches if not is_evident(need, known))


def _binder_conditions(term: Term, known: frozenset[Term]) -> Iterator[Term]:
    op, (body, variable) = term.op, term.args[:2]
    if op in ("function", "sequence", "set"):
        yield for_all(defined(body), variable)
        return
    for end in operands(term):
        yield from conditions(end, known)
    if scope_of(term) == 3 and not is_total(term.args[2]):
        yield for_all(defined(term.args[2]), variable)
    if not is_total(body):
        yield throughout(term, defined(body))
    if op in EXTREMA:
        yield call("exists", TRUE, *term.args[1:])
    if op in QUANTIFIERS or has_two_ends(term):
        return
    size = (members := range_set(term)) and call("finite", call("card", members))
    if size and (op in ("SumOver", "ProductOver") or is_evident(size, known)):
        yield size
    else:
        yield from pieces(term) if is_linear_total(term) else [call("finite", term)]


def is_countable(binder: Term, known: frozenset[Term]) -> bool:
    """Whether its variable takes only countably many values."""
    members = range_set(binder)
    if binder.args[1].sort.whole or not members or members.sort.random:  # A random set may hold any value.
        return binder.args[1].sort.whole
    return is_evident(call("finite", call("card", members)), known)
