"""The certifying evaluator: the range of a term over a box, at the current precision."""

from collections.abc import Callable, Mapping

from ...theory.terms.term import Term
from .interval import Interval
from .interval_functions import ELEMENTARY
from .interval_special import SPECIAL
from .program import OPERATORS, Arithmetic, compiled

Box = Mapping[str, Interval]
# The methods in `binders/` enclose bodies with this module. So they lie above it, and enter themselves here.
BINDER_RANGES: dict[str, Callable[[Term, Box], Interval]] = {}
INTERVALS = Arithmetic(
    Interval.of,
    OPERATORS | ELEMENTARY | SPECIAL,
    Interval.__pow__,
    lambda node, box: BINDER_RANGES[node.op](node, box),
)


def enclose(term: Term, box: Box | None = None) -> Interval:
    """Raises `UndefinedError` only if the term is undefined all over the box."""
    return compiled((term,), INTERVALS)(box or {})[0]
