"""For a refuted claim: what value of one of its numbers would make it true."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from ....numerics.certified.arb import precision
from ....theory.terms.claim import Claim, Constant
from ....theory.terms.term import ONE, Term, fresh_name, has_binder, is_infinite, rebuild, sym
from ...kernel.goal import RejectedError
from ..toolkit.claim_proof import prove_claim
from ..toolkit.prover import OutOfTimeError, Prover
from ..toolkit.simple_numbers import rounded
from .extreme import extreme

_NUMBERS = 2
_MAX_VARIABLES = 3
_MAX_SIZE = 80
_DIGITS = 4
_MARGIN = 1e-9


def _numbers(term: Term, unknown: Term) -> Iterator[tuple[Term, Term]]:
    """Each positive coefficient, outermost first, with the term that has `unknown` in its place."""
    if term.value is not None:
        if term.value > 0:
            yield term, unknown
    elif term.op in ("mul", "div", "neg", "add", "exp", "sqrt"):
        for i, arg in sorted(enumerate(term.args), key=lambda item: item[1].value is None):
            if arg is not ONE and (term.op != "add" or arg.value is None):
                for number, changed in _numbers(arg, unknown):
                    yield number, rebuild(term, (*term.args[:i], changed, *term.args[i + 1 :]))


def _with_unknown(claim: Claim, unknown: Term) -> Iterator[tuple[Term, Claim]]:
    for link, relation in enumerate(claim.statement):
        for side in ("rhs", "lhs") if relation.is_inequality else ():
            for number, changed in _numbers(getattr(relation, side), unknown):
                general = replace(relation, **{side: changed})
                statement = (*claim.statement[:link], general, *claim.statement[link + 1 :])
                yield number, replace(claim, statement=statement, constants=(Constant(unknown.name),))


def _repair(claim: Claim, name: str, number: Term, prover: Prover) -> str | None:
    prover.begin_round(0)
    found = extreme(claim, name, prover)
    if found is None or is_infinite(found.need) or not found.way * found.ball > 0:
        return None
    with precision(128):
        safe = found.way * (found.ball + abs(found.ball) * _MARGIN)
        near = rounded(safe, _DIGITS, math.ceil if found.way > 0 else math.floor)
    for value in filter(None, (found.closed_form, near)):
        prover.begin_round(0)
        if prove_claim(claim, prover, {name: value}):
            about = f" (about {rounded(found.way * found.ball, _DIGITS)})" if value.value is None else ""
            return f"It holds with {value}{about} in place of {number}: {_restated(claim, name, value)}."
    return f"It seems to hold, unproved, with {near} in place of {number}: {_restated(claim, name, near)}."


def _restated(claim: Claim, name: str, value: Term) -> str:
    return Claim(tuple(relation.substitute({name: value}) for relation in claim.statement)).text


def repairs(claim: Claim, prover: Prover) -> list[str]:
    """At most one sentence, and only for a small claim, so that it costs little."""
    gaps = [relation.gap for relation in claim.statement]
    if not 0 < len(claim.variables) <= _MAX_VARIABLES or sum(gap.size for gap in gaps) > _MAX_SIZE or has_binder(*gaps):
        return []
    unknown = sym(fresh_name("C", claim.variables))
    with suppress(OutOfTimeError, RejectedError):
        for number, general in islice(_with_unknown(claim, unknown), _NUMBERS):
            if sentence := _repair(general, unknown.name, number, prover):
                return [sentence]
    return []
