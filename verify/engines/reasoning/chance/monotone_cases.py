"""Cases on which of two points is the larger, where a monotone function is taken at both."""

from .....theory.terms.propositions import compare
from ....kernel.goal import Sequent
from ....kernel.rules.sequent_logic import take_cases
from ....kernel.theorem import Theorem
from ..reasoner import Reasoner
from .deduction import Deduction
from .factors import outer_atoms


def has_monotone_function(goal: Sequent) -> bool:
    return any(fact.op in ("increasing", "decreasing") for fact in goal.given)


def by_order_of_points(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    proof = Deduction(goal.given, reasoner)
    for function in (fact.args[0] for fact in goal.given if fact.op in ("increasing", "decreasing")):
        values = (node for node in outer_atoms(goal.target) if node.op in ("apply", "index"))
        points = list(dict.fromkeys(proof.form.term(node.args[1]) for node in values if node.args[0] is function))
        if len(points) == 2 and not any(proof.holds(compare(points[0], op, points[1])) for op in ("<=", ">=")):
            return reasoner.each(goal, take_cases, fact=compare(points[0], "<=", points[1]))
    return None
