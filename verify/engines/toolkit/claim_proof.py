"""Proving a whole claim."""

from typing import Any

from ....theory.terms.claim import Claim
from ....theory.terms.term import Term
from ...kernel.goal import Holds
from ...kernel.rules.claims import admissible, holds, solvable
from ...kernel.theorem import Theorem
from .points.admissible import witnesses
from .prover import Prover


def prove_claim(claim: Claim, prover: Prover, constants: dict[str, Term] | None = None) -> Theorem | None:
    """One round, at the prover's present effort, with these values for the claim's constants."""
    constants = constants or {}
    given = tuple(fact.substitute(constants) for fact in claim.given)
    for point, crossing in witnesses(given, claim.integers):
        met = solvable(given, claim.integers, point, crossing) if crossing else admissible(given, claim.integers, point)
        if all(map(prover.prove, met)):
            beside: dict[str, Any] = {"crossing": crossing} if crossing else {}
            return prover.by(Holds(claim), holds, point=point, constants=constants, **beside)
    return None
