"""Handing a model to the kernel, and its goals to the scalar prover."""

from dataclasses import dataclass, fields, replace
from typing import Literal

from ....numerics.certified.arb import fraction, precision
from ....theory.terms.claim import Claim, SortedClaim
from ....theory.terms.relation import Relation
from ....theory.terms.term import Term, has_binder
from ...kernel.goal import Fails, Goal, Regular, RejectedError, Undefined
from ...kernel.models.concrete_model import Model
from ...kernel.models.writing_out import UnmetError, meets_hypotheses, run, written_out
from ...kernel.rules.models import on_model
from ...kernel.theorem import KERNEL_BITS, Step, Theorem
from ..refute.inspection import status_at
from ..refute.refuter import Refuter
from ..toolkit.prover import Prover
from ..toolkit.samples import is_plausible

_WORK = (300, 1000)  # For the scalar goals, by effort.
_DIGITS = 60


@dataclass(frozen=True)
class Verdict:
    """A model is `cleared` if it is no counterexample, as far as Arb can see."""

    word: Literal["certified", "cleared", "uncertified"]
    theorem: Theorem | None = None
    why: str = ""


def step_for(claim: SortedClaim, model: Model, link: int) -> Step:
    given = {field.name: getattr(model, field.name) for field in fields(model)}
    defaults = Model({})
    parameters = {name: value for name, value in given.items() if name == "values" or value != getattr(defaults, name)}
    return on_model(Fails(claim), link=link, **parameters)


def mpmath_disagrees(claim: SortedClaim, model: Model, link: int) -> bool:
    """With any comparison that Arb decided. What is rational was compared exactly."""
    with precision(KERNEL_BITS):
        cases = written_out(claim, model, link).cases
    values = {name: fraction(bounds.lo) for name, bounds in cases.box.items()}
    for relation, answer in cases.enclosed.items():
        from ....numerics.search.reference import reference_value  # Most models are rational, and need no mpmath.

        gap: Term = relation.gap
        value = reference_value(gap, values, _DIGITS)
        is_clear = value is not None and abs(value) > (1e-4 if has_binder(gap) else 1e-25)
        if is_clear and ((1 if value and value > 0 else -1) in relation.signs) != answer:
            return True
    return False


def _is_a_tie(goal: Goal) -> bool:
    """Whether it asks two numbers to differ that Arb cannot tell apart. Only rough quadrature saw a gap, then."""
    if goal.free or not isinstance(goal.target, Relation) or 0 in goal.target.signs:
        return False
    with precision(KERNEL_BITS):
        return status_at(goal.target, {}) == "tie"


def _breaks_a_hypothesis(claim: SortedClaim, model: Model, goal: Goal, prover: Prover) -> bool:
    """Whether a hypothesis needs this term, and it diverges. One in the statement alone may be what refutes it."""
    if goal.given or not isinstance(goal.target, Regular):
        return False
    needed = run(claim, model, lambda world: meets_hypotheses(world, claim)).cases.goals
    return goal in needed and bool(prover.prove(replace(goal, target=Undefined(goal.target.term))))


def certify(claim: SortedClaim, model: Model, link: int, prover: Prover, *known: Theorem) -> Verdict:
    try:
        step = step_for(claim, model, link)
    except UnmetError:
        return Verdict("cleared")
    except RejectedError as error:
        return Verdict("uncertified", why=str(error))
    if not all(is_plausible(goal) and not _is_a_tie(goal) for goal in step.subgoals if isinstance(goal, Goal)):
        return Verdict("cleared")
    own, shown = prover.with_tactics(prover.tactics), {theorem.goal for theorem in known}
    goal = None
    for effort, work in enumerate(_WORK):
        own.begin_round(effort)
        own.work = work
        if theorem := own.finish(step, *known):
            return Verdict("certified", theorem)
        own.work = 0
        goal = next((goal for goal in step.subgoals if goal not in shown and not own.prove(goal)), None)
        own.work = work
        if isinstance(goal, Goal) and _breaks_a_hypothesis(claim, model, goal, own):
            return Verdict("cleared")
        if isinstance(goal, Goal) and isinstance(goal.target, Relation) and goal.free:
            claim_of_goal = Claim((goal.target,), goal.given, goal.integers)
            if Refuter(claim_of_goal, prover.with_tactics(prover.tactics)).round(effort):
                return Verdict("cleared")
    return Verdict("uncertified", why=f"it needs {goal}")
