"""The rule that quotes a classical fact."""

from ....theory.terms.relation import Relation
from ....theory.terms.term import Term
from ..facts.fact_table import FACTS
from ..goal import Goal, require
from ..parameters import Text
from ..theorem import rule
from .logic import instantiation


def citing(fact: str, **_: object) -> str:
    return FACTS[fact].cited


def _quoted(fact: str, values: dict[str, Term]) -> str:
    return f"Use {FACTS[fact].cited}" + "".join(f", {name} := {value}" for name, value in values.items()) + "."


def instance_of(goal: Goal, fact: str, values: dict[str, Term]) -> tuple[list[Relation], list[Goal]]:
    """The relations of a fact at these values, and the goals that make them true."""
    require(fact in FACTS, f"there is no fact {fact!r}")
    claim = FACTS[fact].claim
    require(values.keys() == set(claim.variables), "each variable of the fact needs a value")
    relations = [relation.substitute(values) for relation in claim.statement]
    return relations, instantiation(goal, claim.given, claim.integers, values)


@rule(_quoted, method="classical facts", trusts=citing)
def quote(goal: Goal, fact: Text, values: dict[str, Term]) -> list[Goal]:
    relations, conditions = instance_of(goal, fact, values)
    return [*conditions, goal.assuming(*relations)]
