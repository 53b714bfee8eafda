"""Showing that an event implies one of several others."""

from .....theory.terms.propositions import compare, conjuncts
from .....theory.terms.term import Term, call, replace
from ....kernel.rules.sequent_logic import contradict, introduce, take_cases
from ....kernel.rules.sequent_totals import is_real_relation
from .deduction import Deduction
from .events import named


def unless(proof: Deduction, event: Term, covers: tuple[Term, ...]) -> None:
    """Show that one of the covers happens, as the event could not if none did."""
    whole = call("or", *covers) if covers[1:] else covers[0]
    denials = [call("not", cover) for cover in covers]
    stages = [proof.assuming(*denials[:count]) for count in range(len(covers) + 1)]
    good = Deduction(tuple(fact for fact in stages[-1].goal.given if fact not in conjuncts(event)), proof.reasoner)
    denial = event.args[0] if event.op == "not" else call("not", event)
    good.show(denial, 4)
    stages[-1].by(whole, contradict, fact=event.args[0] if event.op == "not" else event)
    for stage, cover in reversed(list(zip(stages, covers, strict=False))):
        stage.assuming(cover).by(whole, introduce, value=cover)
        stage.by(whole, take_cases, fact=cover)


def attained(proof: Deduction, extremum: Term, some: Term) -> None:
    fact = proof.meaning(extremum, "attained")
    inner, index = named(proof, fact, some)
    inner.show(replace(some.args[0], {some.args[1]: index}))
    inner.by(some, introduce, value=index)
    proof.by(some, take_cases, fact=fact, variable=index)


def chosen(proof: Deduction, kink: Term, options: tuple[Term, ...], covers: tuple[Term, ...]) -> None:
    """An absolute value, a maximum or a minimum is one of its options."""

    def is_one(*xs: Term) -> tuple[Term, ...]:
        own = (xs[0], -xs[0]) if kink.op == "abs" else xs
        return (call("or", *(compare(call(kink.op, *xs), "==", option) for option in own)),)

    cases, whole = proof.abstractly(is_one, *kink.args), call("or", *covers)
    for case, cover in zip(cases.args, covers, strict=True):
        inner = proof.assuming(case)
        inner.algebra(cover, case, *(fact for fact in proof.goal.given if fact.sort.random and is_real_relation(fact)))
        inner.by(whole, introduce, value=cover)
    proof.by(whole, take_cases, fact=cases)
