"""The certifying evaluator: the range of a term over a box, at the current precision."""

from collections.abc import Mapping
from functools import lru_cache

from ...theory.terms.term import Term
from .arb import current_precision
from .interval import Interval
from .interval_functions import ELEMENTARY
from .interval_special import SPECIAL
from .program import OPERATORS, Arithmetic, Program

Box = Mapping[str, Interval]


def _binder(node: Term, box: Box) -> Interval:
    from .binders.enclosures import enclose_binder  # It evaluates bodies with this module.

    return enclose_binder(node, box)


INTERVALS = Arithmetic(Interval.of, {**OPERATORS, **ELEMENTARY, **SPECIAL}, Interval.__pow__, _binder)


@lru_cache(maxsize=2048)
def _program(terms: tuple[Term, ...], _bits: int) -> Program[Interval]:
    return Program(terms, INTERVALS)


def enclose_all(terms: tuple[Term, ...], box: Box) -> list[Interval]:
    return _program(terms, current_precision())(box)


def enclose(term: Term, box: Box | None = None) -> Interval:
    """Raises `UndefinedError` only if the term is undefined all over the box."""
    return enclose_all((term,), box or {})[0]
