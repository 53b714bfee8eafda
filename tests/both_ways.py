"""Trying to prove a claim past scalars and to refute it, each whatever came of the other, at counted work."""

import traceback
from contextlib import nullcontext, suppress
from typing import NamedTuple

from trials import without_sampling

from boundcheck.verify.engines.models.model_search import ModelSearch, Stage
from boundcheck.verify.engines.reasoning.methods import METHODS, SOURCES
from boundcheck.verify.engines.reasoning.reasoner import Reasoner
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit.prover import OutOfTimeError, Prover
from boundcheck.verify.kernel.goal import RejectedError
from boundcheck.verify.kernel.sequents.granted import sequent_of

PROOF_WORK, CERTIFYING_WORK = 30, 300
GLANCE = Stage((1, 0, 1, 2), 6, 1.5)


class Outcome(NamedTuple):
    is_proved: bool = False
    is_refuted: bool = False
    fault: str = ""


def is_provable(claim, work=PROOF_WORK, is_sampled=True):
    """Whether the statement follows from the hypotheses. A counterexample would show that those can be met."""
    reasoner = Reasoner(Prover(TACTICS, most_work=work), METHODS, SOURCES)
    with nullcontext() if is_sampled else without_sampling(), suppress(OutOfTimeError, RejectedError):
        reasoner.begin_round(0)
        return reasoner.prove(sequent_of(claim)) is not None
    return False


def is_refutable(claim, scale=1):
    search = ModelSearch(claim, Prover(TACTICS, most_work=scale * CERTIFYING_WORK))
    search._shrunk = lambda *_: None  # Any counterexample will do.
    with suppress(OutOfTimeError):
        return search.search(GLANCE._replace(work=scale * GLANCE.work)) is not None
    return False


def both_ways(case, is_sampled, scale=1):
    try:
        is_refuted, is_proved = is_refutable(case.claim, scale), is_provable(case.claim, scale * PROOF_WORK, is_sampled)
    except Exception:
        return Outcome(fault=f"crash: {traceback.format_exc(limit=-3)}")
    if is_refuted and (is_proved or not case.change):
        return Outcome(is_proved, is_refuted, "proved and refuted" if is_proved else "a true claim is refuted")
    return Outcome(is_proved, is_refuted)
