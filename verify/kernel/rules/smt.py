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
