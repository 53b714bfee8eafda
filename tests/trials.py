"""Trying the checker on a planted claim."""

import json
import sys
import time
import traceback
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple
from unittest import mock

from boundcheck.theory.terms.term import num
from boundcheck.verify.checks.settle import settle
from boundcheck.verify.engines.tactics import TACTICS
from boundcheck.verify.engines.toolkit import samples
from boundcheck.verify.engines.toolkit.claim_proof import prove_claim
from boundcheck.verify.engines.toolkit.prover import MAX_EFFORT, OutOfTimeError, Prover
from boundcheck.verify.kernel.certificate import encode, replay
from boundcheck.verify.kernel.goal import RejectedError
from boundcheck.verify.kernel.normal.context import context_for
from boundcheck.verify.records.settings import Settings

AMPLE = num(10**6)  # The value that the prover alone tries for a hidden constant.


class Trial(NamedTuple):
    verdict: str
    fault: str = ""


@contextmanager
def without_sampling():
    """Samples keep the prover off goals that look false, which would hide a rule that accepts one."""
    engines = [module for name, module in sys.modules.items() if name.startswith("boundcheck.verify.engines.")]
    with ExitStack() as patches:
        for module in engines:
            if module is not samples and hasattr(module, "is_plausible"):
                patches.enter_context(mock.patch.object(module, "is_plausible", lambda goal: True))
        yield


def prover_alone(claim, seconds):
    prover = Prover(TACTICS, time.monotonic() + seconds)
    with without_sampling(), suppress(OutOfTimeError):
        for effort in range(MAX_EFFORT + 1):
            prover.begin_round(effort)
            if theorem := prove_claim(claim, prover, dict.fromkeys(claim.constant_names, AMPLE)):
                return theorem
    return None


def replay_fault(theorem):
    context_for.cache_clear()  # A referee's replay has learnt nothing from the search.
    try:
        return "" if replay(json.loads(json.dumps(encode(theorem)))).goal == theorem.goal else "replay: another claim"
    except RejectedError as error:
        return f"replay: {error}"


def _trial(case, seconds):
    outcome = settle(case.claim, Settings(timeout=seconds))
    verdict, reason = outcome.result.verdict, outcome.result.reason
    if verdict == ("refuted" if case.is_true else "proved"):
        return Trial(verdict, "wrong verdict")
    if reason and reason.word == "contradictory":
        return Trial(verdict, "wrong verdict: the hypotheses were called contradictory")
    if not case.is_true and prover_alone(case.claim, seconds):
        return Trial(verdict, "wrong verdict from the prover alone")
    return Trial(verdict, replay_fault(outcome.theorem) if outcome.theorem else "")


def trial(case, seconds):
    """The time-out counts CPU seconds, so that a busy machine does not weaken the trial."""
    try:
        with mock.patch("time.monotonic", time.process_time):
            return _trial(case, seconds * case.slowness)
    except Exception:
        return Trial("undecided", f"crash: {traceback.format_exc(limit=-3)}")
