"""Proving a whole claim."""

from itertools import islice

from ....theory.terms.claim import Claim
from ....theory.terms.term import Term
from ...kernel.goal import Holds
from ...kernel.rules.claims import admissible, holds, solvable
from ...kernel.theorem import Theorem
from .crossings import crossings
from .points.admissible import admissible_points
from .prover import Prover

_CANDIDATE_POINTS = 8


def prove_claim(claim: Claim, prover: Prover, constants: dict[str, Term] | None = None) -> Theorem | None:
    """One round, at the prover's present effort, with these values for the claim's constants."""
    constants = constants or {}
    given = tuple(fact.substitute(constants) for fact in claim.given)
    for point in islice(admissible_points(given, claim.integers), _CANDIDATE_POINTS):
        if all(map(prover.prove, admissible(given, claim.integers, point))):
            return prover.by(Holds(claim), holds, point=point, constants=constants)
    for point, crossing in islice(crossings(given, claim.integers), _CANDIDATE_POINTS):
        if all(map(prover.prove, solvable(given, claim.integers, point, crossing))):
            return prover.by(Holds(claim), holds, point=point, constants=constants, crossing=crossing)
    return None
