"""The certifying evaluator: the range of a term over a box, at the current precision."""

from collections.abc import Callable, Mapping
from functools import lru_cache

from ...theory.terms.term import Term
from .arb import current_precision
from .interval import Interval
from .interval_functions import ELEMENTARY
from .interval_special import SPECIAL
from .program import OPERATORS, Arithmetic, Program

Box = Mapping[str, Interval]
# The methods in `binders/` enclose bodies with this module. So they lie above it, and enter themselves here.
BINDER_RANGES: dict[str, Callable[[Term, Box], Interval]] = {}
INTERVALS = Arithmetic(
    Interval.of,
    OPERATORS | ELEMENTARY | SPECIAL,
    Interval.__pow__,
    lambda node, box: BINDER_RANGES[node.op](node, box),
)


@lru_cache(maxsize=2048)
def _program(terms: tuple[Term, ...], _bits: int) -> Program[Interval]:
    return Program(terms, INTERVALS)


def enclose_all(terms: tuple[Term, ...], box: Box) -> list[Interval]:
    return _program(terms, current_precision())(box)


def enclose(term: Term, box: Box | None = None) -> Interval:
    """Raises `UndefinedError` only if the term is undefined all over the box."""
    return enclose_all((term,), box or {})[0]
