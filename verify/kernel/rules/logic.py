"""Rules about the shape of an argument: lemmas, cases, substitution and generalisation."""

from ....theory.terms.definedness import is_integer
from ....theory.terms.relation import FALSE, Relation, equal
from ....theory.terms.term import Term, replace, substitute, sym
from ..goal import Goal, Regular, Undefined, require
from ..normal.context import context_of
from ..theorem import rule


@rule("First show {fact}, then use it.")
def lemma(goal: Goal, fact: Relation) -> list[Goal]:
    return [*goal.establish(fact), goal.assuming(fact)]


@rule("Split on whether {test}.", method="cases")
def cases(goal: Goal, test: Relation) -> list[Goal]:
    return [goal.defined(test.gap), goal.assuming(test), goal.assuming(test.negated())]


@rule("The hypotheses contradict each other.")
def absurd(goal: Goal) -> list[Goal]:
    return [goal.showing(FALSE)]


@rule()
def weaken(goal: Goal, given: tuple[Relation, ...]) -> list[Goal]:
    """Replace the hypotheses by others that follow from them."""
    new = [fact for fact in given if fact not in goal.given]
    return [*goal.establish(*new), Goal(given, goal.target, goal.integers)]


def changed_target(goal: Goal, old: Term, new: Term) -> Relation | Regular | Undefined:
    target = goal.target
    if isinstance(target, Relation):
        return target.map(lambda side: replace(side, {old: new}))
    require(isinstance(target, Undefined) or target.grade == "defined", "smoothness depends on more than one point")
    return type(target)(replace(target.term, {old: new}))


@rule("Replace {old} by {new}.")
def rewrite(goal: Goal, old: Term, new: Term) -> list[Goal]:
    return [*goal.establish(equal(old, new)), goal.showing(changed_target(goal, old, new))]


@rule("Put {variable} = {value}.")
def eliminate(goal: Goal, variable: str, value: Term) -> list[Goal]:
    x = sym(variable)
    given = [fact.substitute({variable: value}) for fact in goal.given]
    if variable in goal.integers and not context_of(goal).is_integer(value):
        given.append(is_integer(value))
    rest = Goal(tuple(dict.fromkeys(given)), changed_target(goal, x, value), goal.integers)
    return [*goal.establish(equal(x, value)), rest]


def instantiation(
    goal: Goal, given: tuple[Relation, ...], integers: frozenset[str], values: dict[str, Term]
) -> list[Goal]:
    """What makes `values` a point that meets `given` and `integers`. Other variables stand for themselves."""
    whole = [substitute(sym(name), values) for name in sorted(integers)]
    facts = [is_integer(value) for value in whole if not context_of(goal).is_integer(value)]
    facts += [fact.substitute(values) for fact in given]
    defined = [goal.defined(values[name]) for name in sorted(values)]
    return defined + goal.establish(*(fact for fact in facts if fact not in goal.given))


def _generalisation(given: tuple[Relation, ...], target: Relation, values: dict[str, Term], **_: object) -> str:
    at = ", ".join(f"{name} = {value}" for name, value in values.items())
    return f"It is enough to show {target}" + (f", with {at}." if at else ".")


@rule(_generalisation)
def generalise(
    goal: Goal, given: tuple[Relation, ...], target: Relation, integers: tuple[str, ...], values: dict[str, Term]
) -> list[Goal]:
    """Prove another goal, and use it at `values`: a change of variable, a symmetry, a relaxation or a lemma."""
    general, instance = Goal(given, target, frozenset(integers)), target.substitute(values)
    use = [] if instance == goal.target else [goal.defined(instance.gap), goal.assuming(instance)]
    return [general, *instantiation(goal, given, general.integers, values), *use]
