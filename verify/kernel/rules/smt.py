"""The rules that ask z3, the one trusted oracle, about real numbers."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from ..goal import Goal, require
from ..normal.context import context_of
from ..queries.magnitudes import Magnitudes
from ..queries.polynomial_query import Query
from ..theorem import rule

QUICK_RESOURCES = 4000
_MAX_RESOURCES, _MAX_LINEAR_RESOURCES = 10**9, 10**8
# z3's effort varies with its version and with the wording of a query, so a replay allows more than the search used.
_REPLAY_HEADROOM = 4
_PATIENCE: ContextVar[float | None] = ContextVar("patience", default=None)


@contextmanager
def patience(seconds: float) -> Iterator[None]:
    """A search may bound z3's time, as some of its routines hardly count against its resources. A replay never does."""
    before = _PATIENCE.set(seconds)
    try:
        yield
    finally:
        _PATIENCE.reset(before)


def answer_of(solver: Any, query: str, resources: int) -> str:
    if (seconds := _PATIENCE.get()) is None:
        solver.set(rlimit=_REPLAY_HEADROOM * resources)
    else:
        solver.set(rlimit=resources, timeout=1 + int(1000 * seconds))
    solver.from_string(query)
    return str(solver.check())


def _answers(query: str, resources: int) -> Iterator[str]:
    import z3

    # A context of its own makes z3's effort repeatable, but costs more than an easy query does.
    yield answer_of(z3.SolverFor("QF_NRA"), query, QUICK_RESOURCES)
    is_replay = _PATIENCE.get() is None
    if is_replay or resources > QUICK_RESOURCES:
        yield answer_of(z3.SolverFor("QF_NRA", ctx=z3.Context()), query, resources)
    if is_replay:  # The strategy above leaves one method for the next by a clock of its own. This one has none.
        yield answer_of(z3.Tactic("qfnra-nlsat", ctx=z3.Context()).solver(), query, resources)


@rule("This is an inequality between polynomials, which z3 decides.", method="z3", trusts="z3")
def real_arithmetic(goal: Goal, resources: int) -> list[Goal]:
    require(0 < resources <= _MAX_RESOURCES, "the resource limit is out of range")
    answers = (answer for answer in _answers(str(Query(goal)), resources) if answer != "unknown")
    require(next(answers, None) == "unsat", "z3 did not refute the negation")
    return []


def negation_of(goal: Goal) -> Magnitudes:
    query = Magnitudes(context_of(goal))
    for fact in (*goal.given, goal.relation.negated()):
        query.assume(fact)
    return query


@rule(
    "Bound each sum by a multiple of its largest term. In logarithms, what is left is linear arithmetic.",
    method="orders of magnitude",
    trusts="z3",
)
def compare_orders(goal: Goal, resources: int) -> list[Goal]:
    import z3

    require(0 < resources <= _MAX_LINEAR_RESOURCES, "the resource limit is out of range")
    answer = answer_of(z3.SimpleSolver(ctx=z3.Context()), str(negation_of(goal)), resources)
    require(answer == "unsat", "z3 did not refute the negation")
    return []
