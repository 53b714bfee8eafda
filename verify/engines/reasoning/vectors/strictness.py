"""Strict relations between inner products, by contradiction; and the vectors that are, or are not, zero."""

from collections.abc import Iterator

from .....theory.terms.propositions import FALSE, TRUE, as_relation, as_statement
from .....theory.terms.sorted_operations import zero_of
from .....theory.terms.term import ZERO, Term
from ....kernel.goal import Sequent
from ....kernel.rules.sequent_logic import contradict, take_cases
from ....kernel.rules.sequent_totals import is_real_relation, normalise
from ....kernel.theorem import Theorem
from ..pool import Pool
from ..reasoner import Fact, Reasoner
from .lengths import has_vectors
from .quoting import new_lemma

_MOST_DENIED = 2


def _measured(term: Term) -> Term | None:
    """The vector of which it is the norm, or the squared norm."""
    if term.op == "dot" and term.args[0] is term.args[1]:
        return term.args[0]
    base = term.args[0] if term.op == "pow" and term.args[1].value == 2 else term
    return base.args[0] if base.op == "norm" else None


def zero_vectors(pool: Pool) -> Iterator[Fact]:
    for statement in (fact.statement for fact in pool.stating("!=", "==", "<=", ">=")):
        lhs, rhs = statement.args
        if statement.op == "!=" and lhs.sort.kind == "vector":
            yield from new_lemma(pool, "positive-distance", u=lhs, v=rhs)
        elif statement.op != "!=" and lhs.sort.kind == "real":
            small, large = (lhs, rhs) if statement.op != ">=" else (rhs, lhs)
            if large is ZERO and (u := _measured(small)):
                yield from new_lemma(pool, "zero-norm-vector", u=u, v=zero_of(u.sort))


def is_strict(goal: Sequent) -> bool:
    target = goal.target
    return target.op in ("<", ">", "!=") and (target.args[0].sort.kind == "vector" or has_vectors(goal))


def by_denial(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """If the target failed, so would a strict hypothesis. That is a weak relation, which weights can show."""
    pool, denial = Pool(goal, reasoner), as_statement(as_relation(goal.target).negated())
    for fact in list(zero_vectors(pool)):
        pool.add(fact)
    strict = [fact for fact in pool.stating("<", ">") if has_vectors(goal.showing(fact.statement))]
    for fact in strict[:_MOST_DENIED] if denial not in goal.given else ():
        opposite = as_statement(as_relation(fact.statement).negated())
        with reasoner.at(reasoner.depth + 1):
            proof = is_real_relation(opposite) and reasoner.prove(goal.assuming(denial).showing(opposite))
        if proof and fact.theorem:
            case = goal.assuming(denial)
            absurd = reasoner.by(case.showing(FALSE), normalise, facts=(fact.statement, opposite))
            if absurd and reasoner.by(case, contradict, absurd, fact=TRUE):
                return reasoner.each(goal, take_cases, fact=denial)
    return None
