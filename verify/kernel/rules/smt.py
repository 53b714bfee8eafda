"""The rule that asks z3, the one trusted oracle."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from ..goal import Goal, require
from ..queries.polynomial_query import Query
from ..theorem import rule

QUICK_RESOURCES = 4000
_MAX_RESOURCES = 10**9
# A backstop in seconds, as some of z3's routines hardly count against its resource limit. A search lowers it.
PATIENCE: ContextVar[float] = ContextVar("patience", default=120)


@contextmanager
def patience(seconds: float) -> Iterator[None]:
    before = PATIENCE.set(seconds)
    try:
        yield
    finally:
        PATIENCE.reset(before)


def answer_of(solver: Any, query: str, resources: int) -> str:
    solver.set(rlimit=resources, timeout=1 + int(1000 * PATIENCE.get()))
    solver.from_string(query)
    return str(solver.check())


def _answer(query: str, resources: int, isolated: bool) -> str:
    import z3

    return answer_of(z3.SolverFor("QF_NRA", ctx=z3.Context() if isolated else None), query, resources)


@rule("This is an inequality between polynomials, which z3 decides.", method="z3", trusts="z3")
def real_arithmetic(goal: Goal, resources: int) -> list[Goal]:
    query = str(Query(goal))
    require(0 < resources <= _MAX_RESOURCES, "the resource limit is out of range")
    # A context of its own makes z3's effort repeatable, but costs more than an easy query does.
    answer = _answer(query, QUICK_RESOURCES, isolated=False)
    if answer == "unknown" and resources > QUICK_RESOURCES:
        answer = _answer(query, resources, isolated=True)
    require(answer == "unsat", "z3 did not refute the negation")
    return []
