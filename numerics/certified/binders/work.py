"""A bound on the work of one enclosure. It counts operations, so the outcome is the same on every machine."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from ....theory.terms.term import Term, all_subterms

# In units of one arithmetic operation on balls, which is about a microsecond.
_CHEAP = frozenset({"num", "sym", "add", "mul", "neg", "div", "pi", "E"})
_DEAR = {"besselj": 60, "besseli": 60, "besselk": 200, "zeta": 60, "polygamma": 60, "erf": 15, "erfc": 15}
_DEAR |= {"binomial": 15, "LambertW": 15}
INTERVAL_FACTOR = 8

_allowances: list[int] = []


class OutOfWorkError(Exception):
    pass


@lru_cache(maxsize=4096)
def cost(term: Term) -> int:
    return 3 + sum(1 if node.op in _CHEAP else _DEAR.get(node.op, 3) for node in all_subterms(term))


@contextmanager
def allowance(units: int) -> Iterator[None]:
    _allowances.append(units)
    try:
        yield
    finally:
        _allowances.pop()


def is_counting() -> bool:
    return bool(_allowances)


def work_left() -> int:
    return _allowances[-1]


def spend(units: int) -> None:
    _allowances[-1] -= units
    if _allowances[-1] < 0:
        raise OutOfWorkError
