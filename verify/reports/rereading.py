"""A result holds only text. This reads it again, to set it as mathematics."""

from contextlib import suppress

from ...theory.errors import InputError
from ...theory.formula.declarations import Declarations
from ...theory.formula.reader import read_relations
from ...theory.formula.sorted_reader import read_sorted
from ...theory.terms.claim import SortedClaim
from ..records.result import Result


def sorted_claim_of(result: Result) -> SortedClaim | None:
    """None if the claim is a scalar one, or is in words."""
    with suppress(InputError):
        if not result.declare and all(map(read_relations, (result.statement, *result.given))):
            return None
    with suppress(InputError):
        return read_sorted([result.statement], Declarations(result.given, result.integers, (), result.declare))
    return None
