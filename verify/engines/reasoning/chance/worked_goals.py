"""The methods and the source of facts that work out the expectations of a goal."""

from collections.abc import Iterator
from functools import lru_cache

from .....theory.terms.propositions import compare
from .....theory.terms.sorted_operations import RELATIONS
from .....theory.terms.term import Term, all_subterms, call, is_infinite
from ....kernel.goal import Sequent
from ....kernel.rules.sequent_logic import take_cases
from ....kernel.sequents.combination import single
from ....kernel.sequents.scalarisation import Scalariser, solution
from ....kernel.theorem import Theorem
from ..pool import Pool
from ..reasoner import Fact, Reasoner
from .deduction import Deduction
from .dependence import open_coincidence
from .factors import outer_atoms
from .product_cuts import AVERAGES, conditional_means
from .working_out import solutions, value_of

_LAWS = ("independent", "same_law", "known", "rademacher", "bernoulli", "normal")


@lru_cache(maxsize=256)
def _has_material(given: tuple[Term, ...]) -> bool:
    nodes = list(all_subterms(*(fact for fact in given if fact.op != "finite")))
    is_random = [node.args[0].sort.random or node.args[0].op in AVERAGES for node in nodes if node.op == "=="]
    return any(is_random) or any(
        node.op in (*_LAWS, "iid") or (node.op == "mean" and node.sort.random) for node in nodes
    )


def has_means(goal: Sequent) -> bool:
    target = goal.target
    if target.op not in RELATIONS or not target.args[0].sort.is_linear or any(map(is_infinite, target.args)):
        return False
    means = [node for node in all_subterms(target) if node.op in AVERAGES]
    return bool(means) and (_has_material(goal.given) or any(node.sort.random for node in means))


def _about(goal: Sequent, reasoner: Reasoner) -> Deduction:
    """The target's own conditions are worth conditioning on too."""
    if conditional_means(goal.target) and not reasoner.is_aside:
        reasoner.notes.setdefault(Pool, {})[goal.target] = None
    return Deduction.about(goal, reasoner)


def by_evaluation(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    proof, (lhs, rhs) = _about(goal, reasoner), goal.target.args
    solved = [pair for pair in solutions(proof, lhs - rhs) if pair[1].op not in ("sym", "index")]
    if not solved:
        return None
    scalar = Scalariser(proof.form, solved)
    new = call(goal.target.op, scalar.substituted(lhs), scalar.substituted(rhs))
    if any(atom in all_subterms(solution(proof.form, equation, atom)) for equation, atom in solved):
        return None  # Putting that in would never end.
    here = Deduction(goal.given, reasoner)
    is_plain = goal.target.op == "==" and not proof.form(new.args[0] - new.args[1])
    if not is_plain and (lhs.sort.size or not reasoner.prove(goal.showing(new))):
        return None
    return here.theorem(here.algebra(goal.target, *([] if is_plain else [new]), solved=solved))


def by_coincidences(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """Cases on whether two terms of an independent sequence are one."""
    proof = Deduction.about(goal, reasoner)
    means = (node for node in outer_atoms(proof.form.term(goal.target)) if node.op == "mean")
    test = next(filter(None, (open_coincidence(proof, node.args[0]) for node in means)), None)
    return test and reasoner.each(goal, take_cases, fact=test)


def values_of_means(pool: Pool) -> Iterator[Fact]:
    """Of those in the hypotheses and their instances, as well as the target's."""
    goal = pool.goal
    if pool.reasoner.depth < 2 or pool.reasoner.notes.get(value_of) or not has_means(goal):
        return
    proof = _about(goal, pool.reasoner)
    for atom in [term for term in pool.fresh if term.op == "mean" and proof.form(term) == single(term)]:
        if value := value_of(proof, atom):
            statement = compare(atom, "==", value)
            yield Fact(statement, lambda statement=statement: pool.reasoner.recall(goal.showing(statement)))
