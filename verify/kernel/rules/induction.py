"""Rules about integers: induction, residue classes, and arithmetic with whole numbers."""

from typing import Literal

from ....theory.terms.definedness import is_integer
from ....theory.terms.relation import Relation, below, positive
from ....theory.terms.term import ZERO, Term, substitute, sym
from ..goal import Goal, require
from ..queries.polynomial_query import Query
from ..theorem import rule
from .smt import answer_of

MAX_MODULUS = 64
_RESOURCES = 200_000


def _reached(n: Term, start: Term, way: int) -> Relation:
    return below(start, n) if way == 1 else below(n, start)


def _moved(goal: Goal, variable: str, value: Term) -> Goal:
    given = tuple(dict.fromkeys(fact.substitute({variable: value}) for fact in goal.given))
    return Goal(given, goal.relation.substitute({variable: value}), goal.integers)


def stepping(goal: Goal, variable: str, start: Term, way: int) -> tuple[Goal, Goal]:
    """What an induction step knows: the hypotheses at the next value, and then those at the present one too."""
    n = sym(variable)
    ahead = _moved(goal, variable, n + way).assuming(_reached(n, start, way))
    return ahead, ahead.assuming(*goal.given)


def _inducting(variable: str, start: Term, way: int, weight: Term, **_: object) -> str:
    last = "the last" if weight.value == 1 else f"{weight} times the last"
    direction = "up" if way == 1 else "down"
    return f"Use induction on {variable}, {direction} from {start}: compare each difference of the sides with {last}."


@rule(_inducting, method="induction")
def induction(goal: Goal, variable: str, start: Term, way: Literal[1, -1], weight: Term) -> list[Goal]:
    """The next gap is at least `weight` times the present one; for an identity, equal to that. All gaps are defined."""
    relation, n = goal.relation, sym(variable)
    require(variable in goal.integers and variable not in start.free, "induction runs over integers from a fixed start")
    require(relation.op != "!=", "induction proves inequalities and identities")
    base, (ahead, step) = _moved(goal, variable, start), stepping(goal, variable, start, way)
    gain = substitute(relation.gap, {variable: n + way}) - weight * relation.gap
    return [
        *goal.establish(is_integer(start), _reached(n, start, way)),
        *base.establish(base.relation),
        *ahead.establish(*(fact for fact in goal.given if fact not in ahead.given)),
        *(step.establish(positive(weight, relation.is_strict)) if relation.is_inequality else ()),
        *step.establish(Relation(gain, ">=" if relation.is_inequality else "==", ZERO)),
    ]


@rule("Split on the remainder of {variable} divided by {modulus}, and call the quotient {variable}.", method="cases")
def residues(goal: Goal, variable: str, modulus: int) -> list[Goal]:
    require(variable in goal.integers and 1 < modulus <= MAX_MODULUS, "this needs an integer and a small modulus")
    return [_moved(goal, variable, modulus * sym(variable) + remainder) for remainder in range(modulus)]


class _WholeQuery(Query):
    def _describe(self, atom: Term, value: str) -> None:
        super()._describe(atom, value)
        if self._context.is_integer(atom):
            self._lines.append(f"(declare-const whole_{value} Int)")
            self._assert(f"(= {value} (to_real whole_{value}))")


@rule("This is arithmetic with whole numbers, which z3 decides.", method="z3", trusts="z3")
def integer_arithmetic(goal: Goal) -> list[Goal]:
    import z3

    answer = answer_of(z3.Solver(ctx=z3.Context()), str(_WholeQuery(goal)), _RESOURCES)
    require(answer == "unsat", "z3 did not refute the negation")
    return []
