"""A step that only repeats a lemma at the author's values. Other methods might search long before they ask it."""

from functools import partial

from ...kernel.goal import Sequent
from ...kernel.rules.sequent_logic import eliminate_fact, introduce
from ...kernel.theorem import Theorem
from .pool import Pool
from .reasoner import Reasoner
from .structure import fresh_variable
from .used_lemmas import UsedLemma


def by_quoting(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    lemmas = [source for source in reasoner.sources if isinstance(source, UsedLemma) and source.values]
    for fact in (fact for lemma in lemmas for fact in lemma(Pool(goal, reasoner))):
        if theorem := reasoner.by(goal, eliminate_fact, fact, fact=fact.statement, values=()):
            return theorem
    if lemmas and goal.target.op == "forall":
        then = partial(by_quoting, reasoner=reasoner)
        return reasoner.by(goal, introduce, then=then, value=fresh_variable(goal, goal.target))
    return None
