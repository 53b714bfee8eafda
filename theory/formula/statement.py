"""Claims that must be scalar ones, such as those of a paper."""

from collections.abc import Iterable
from typing import Any

from ..errors import InputError
from ..terms.claim import Claim
from .claim_reader import read_claim
from .declarations import Declarations


def state(statement: Any, *given: Any, integers: Iterable[Any] = (), constants: Iterable[Any] = ()) -> Claim:
    """SymPy decides some comparisons as it builds them: write those as `Le(a, b, evaluate=False)`."""
    claim = read_claim(statement, Declarations(given, [*map(str, integers)], [*map(str, constants)]))
    if not isinstance(claim, Claim):
        raise InputError(f"expected a claim about real numbers, not {claim.text}")
    return claim
