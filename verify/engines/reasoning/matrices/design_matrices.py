"""What a matrix is likely to keep as a recurrence adds to it."""

from collections.abc import Iterator

from .....theory.terms.propositions import compare
from .....theory.terms.sorted_operations import zero_of
from .....theory.terms.term import Term, applied_to, replace
from ....kernel.goal import Sequent
from ....kernel.rules.sequent_matrices import is_matrix_order
from ..totals.invariants import recursive_sequences


def kept_orders(goal: Sequent, n: Term) -> Iterator[tuple[Term, Term]]:
    """Orders at the index n, each with its first index: it stays definite, and above what it started from."""
    sequences = recursive_sequences(goal)
    for fact in (fact for fact in goal.given if fact.op == "==" or is_matrix_order(fact)):
        for start, other in (fact.args, fact.args[::-1]):
            if start.op == "index" and start.sort.is_square and start.args[0] in sequences:
                now, zero = applied_to(start.args[0], n), zero_of(start.sort)
                if other is not zero:
                    yield compare(now, ">", zero), start.args[1]
                yield compare(now, ">=", other) if fact.op == "==" else replace(fact, {start: now}), start.args[1]
