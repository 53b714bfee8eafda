"""The step of an induction along a recurrence of matrices, with only the terms of that one step in sight."""

from collections.abc import Iterator
from contextlib import contextmanager

from .....theory.terms.propositions import conjunction
from .....theory.terms.term import Term, subterms
from ....kernel.goal import Sequent
from ....kernel.rules.sequent_logic import forget, have
from ....kernel.rules.sequent_totals import is_real_relation
from ....kernel.theorem import Theorem
from ..instantiation import hypothesis_instances
from ..pool import Pool
from ..reasoner import Reasoner
from ..totals.index_ranges import ends_of_sums
from ..totals.inside import is_in_induction
from ..totals.invariants import recursive_sequences
from ..totals.lifting import facts_about_totals


@contextmanager
def without_sums(reasoner: Reasoner) -> Iterator[None]:
    """No facts about sums are gathered in the block."""
    sources = reasoner.sources
    reasoner.sources = [source for source in sources if source not in (facts_about_totals, ends_of_sums)]
    try:
        yield
    finally:
        reasoner.sources = sources


def is_matrix_step(goal: Sequent) -> bool:
    if not is_real_relation(goal.target) or not is_in_induction(goal):
        return False
    return any(sequence.sort.inner.is_square for sequence in recursive_sequences(goal))


def by_one_update(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    if reasoner.is_aside:
        return None
    pool = Pool(goal, reasoner)
    for _ in range(2):
        pool.grow([ends_of_sums, hypothesis_instances])
    stepped = recursive_sequences(goal)

    def is_near(term: Term) -> bool:
        """A term of a recursive sequence must be one that the goal, or the last term of a sum, already has."""
        return term.op != "index" or term.args[0] not in stepped or pool.form.term(term) in near

    seeds = [goal.target, *(fact for fact in goal.given if fact.op != "forall")]
    seeds += (fact.statement for fact in pool.stating("==") if fact.statement.args[0].op == "Sum")
    near = {pool.form.term(term) for term in subterms(*seeds) if term.op == "index"}
    facts = [fact for fact in pool.facts if fact.generation and fact.statement.op != "forall"]
    facts = [fact for fact in facts if all(map(is_near, subterms(fact.statement))) and fact.theorem]

    def go_on(now: Sequent) -> Theorem | None:
        kept = tuple(i for i, fact in enumerate(now.given) if fact.op != "forall")
        with without_sums(reasoner):
            return reasoner.each(now, forget, kept=kept)

    return reasoner.by(goal, have, then=go_on, fact=conjunction(*(fact.statement for fact in facts)))
