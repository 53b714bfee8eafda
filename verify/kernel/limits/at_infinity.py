"""What a term does as one real variable tends to +oo.

The other variables are fixed, at any values that meet the context's hypotheses; what the context says of the moving
variable is ignored. Answers are about the large values at which the term is defined. `RejectedError` means "not sure".
"""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from ....numerics.certified.arb import precision
from ....numerics.certified.derivative import NoDerivativeError
from ....theory.terms.relation import Relation
from ....theory.terms.term import MINUS_OO, OO, Term, substitute
from ..goal import RejectedError
from ..normal.context import Context
from ..normal.signs import ANY
from ..theorem import KERNEL_BITS
from .accumulation import BinderExpander
from .expander import Expander
from .series import VARIABLE, Series

TRUSTS = "the classical asymptotic expansions (DLMF)"
_ORDERS = (2, 4, 8, 14)
T = TypeVar("T")


def read_off(
    term: Term, name: str, context: Context, answer: Callable[[Expander, Series], T | None], whole: bool = False
) -> T:
    """Expand further and further, until the series gives an answer. The normal form sees exact cancellations."""
    moving = substitute(term, {name: VARIABLE})
    with precision(KERNEL_BITS):
        for order in _ORDERS:
            expander, is_hopeless = BinderExpander(context, order, whole), False
            for write in (lambda: moving, lambda: context.normal.simplified(moving)):
                with suppress(RejectedError, NoDerivativeError):
                    series = expander(write())
                    if (found := answer(expander, series)) is not None:
                        return found
                    # More terms cannot help if the first may have either sign.
                    top = expander.top(series)
                    is_hopeless = top is not None and expander.coefficient_signs(series.terms[top]) == ANY
            if is_hopeless or expander.is_exhausted:
                break
    raise RejectedError(f"the behaviour of {term} as {name} -> oo is not known")


def limit(term: Term, name: str, context: Context) -> Term:
    """A term free of `name`, or OO, or MINUS_OO."""
    return read_off(term, name, context, lambda e, a: {1: OO, -1: MINUS_OO}.get(e.divergence(a)) or e.finite_limit(a))


def holds_eventually(relation: Relation, name: str, context: Context) -> bool:
    """At all large whole values: true if it holds at each, and false if at none."""

    def truth(expander: Expander, series: Series) -> bool | None:
        signs = expander.signs(series)
        return True if signs <= relation.signs else None if signs & relation.signs else False

    return read_off(relation.gap, name, context, truth, whole=True)
