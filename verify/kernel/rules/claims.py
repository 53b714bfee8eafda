"""Rules that turn a whole claim into goals."""

from ....theory.terms.claim import Claim
from ....theory.terms.relation import FALSE, Relation, below, positive
from ....theory.terms.term import ZERO, Term, is_infinite, substitute, sym
from ..goal import Fails, Goal, Holds, Reduced, Regular, Undefined, mentions, require
from ..parameters import Text
from ..theorem import rule
from .logic import instantiation

NO_HYPOTHESES = Goal((), FALSE)


def admissible(
    given: tuple[Relation, ...], integers: frozenset[str], point: dict[str, Term], constants: tuple[str, ...] = ()
) -> list[Goal]:
    """What shows that `point`, whose values are fixed numbers, meets the hypotheses for all positive `constants`."""
    require(all(fact.free <= {*point, *constants} for fact in given), "the point must give every variable a value")
    require(not any(value.free for value in point.values()), "the values of a point must be constants")
    base = NO_HYPOTHESES.assuming(*(positive(sym(name)) for name in constants if mentions(name, given)))
    return instantiation(base, given, integers & point.keys(), point)


# A real variable, and two numbers between which it solves the one equation among the hypotheses.
Crossing = tuple[str, Term, Term]


def solvable(
    given: tuple[Relation, ...], integers: frozenset[str], point: dict[str, Term], crossing: Crossing
) -> list[Goal]:
    """As `admissible`, with one more variable given by the intermediate value theorem."""
    name, low, high = crossing
    require(low.value is not None and high.value is not None and low.value <= high.value, "the range needs two numbers")
    require(name not in integers and name not in point, "the variable must be real, and free to move")
    facts = [fact.substitute(point) for fact in given]
    equations = [fact for fact in facts if fact.op == "=="]
    require(len(equations) == 1 and all(fact.free <= {name} for fact in facts), "there must be one equation to solve")
    gap, between = equations[0].gap, NO_HYPOTHESES.assuming(below(low, sym(name)), below(sym(name), high))
    return [
        *admissible((), integers, point),
        between.showing(Regular(gap, "continuous", name)),
        NO_HYPOTHESES.showing(below(substitute(gap, {name: low}) * substitute(gap, {name: high}), ZERO)),
        *between.establish(*(fact for fact in facts if fact.op != "==")),
    ]


@rule()
def holds(
    goal: Holds, point: dict[str, Term], constants: dict[str, Term], crossing: Crossing | None = None
) -> list[Goal]:
    """With these values for the constants, `point` meets the hypotheses, and each relation is defined and true."""
    claim = goal.claim
    require(constants.keys() == claim.constant_names, "each constant needs a value")
    given = tuple(fact.substitute(constants) for fact in claim.given)
    assumed = Goal(given, FALSE, claim.integers)
    goals = solvable(given, claim.integers, point, crossing) if crossing else admissible(given, claim.integers, point)
    for constant in claim.constants:
        value = constants[constant.name]
        require(value.free <= set(constant.parameters), f"{constant} may not depend on {sorted(value.free)}")
        require(not value.free & constants.keys(), "a constant may not depend on a constant")
        in_hypothesis = any(constant.name in fact.free for fact in claim.given)
        require(not (value.free and in_hypothesis), "a varying constant could empty the hypotheses for some parameters")
        require(not is_infinite(value), "a constant is a number, though oo > 0 is true")
        goals += (assumed if value.free else NO_HYPOTHESES).establish(positive(value))
    return goals + assumed.establish(*(relation.substitute(constants) for relation in claim.statement))


def _at(claim: Claim, point: dict[str, Term], link: int) -> tuple[list[Goal], Relation]:
    require(point.keys() == set(claim.variables), "the point must give exactly the variables")
    require(0 <= link < len(claim.statement), "there is no such relation")
    constants = tuple(constant.name for constant in claim.constants)
    return admissible(claim.given, claim.integers, point, constants), claim.statement[link].substitute(point)


def _for_all_constants(relation: Relation) -> Goal:
    """After substitution, only constants are left free."""
    return Goal(tuple(positive(sym(name)) for name in sorted(relation.free)), relation)


@rule("The statement is false at this point.", method="counterexample")
def counterexample(goal: Fails, point: dict[str, Term], link: int) -> list[Goal]:
    goals, relation = _at(goal.claim, point, link)
    return goals + _for_all_constants(relation).establish(relation.negated())


@rule("The statement has no value at this point.", method="undefined at a point")
def undefined_at(goal: Fails, point: dict[str, Term], link: int) -> list[Goal]:
    goals, relation = _at(goal.claim, point, link)
    return [*goals, _for_all_constants(relation).showing(Undefined(relation.gap))]


@rule(method="reduction", trusts="the reduction {name}")
def reduction(goal: Reduced, name: Text) -> list[Holds | Fails]:
    require(goal.obligations and goal.argument, "a reduction needs an argument and at least one obligation")
    return list(goal.obligations)
