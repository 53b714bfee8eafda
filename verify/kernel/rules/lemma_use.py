"""Proving one claim with the help of another."""

from dataclasses import replace

from ....theory.terms.claim import Claim, Constant
from ....theory.terms.relation import FALSE, Relation, equal, positive
from ....theory.terms.term import Term, is_infinite, sym
from ..goal import Goal, Holds, require
from ..theorem import rule
from .logic import instantiation


@rule("First show the lemma, and that it applies. Then use it.")
def use(
    goal: Holds,
    statement: tuple[Relation, ...],
    given: tuple[Relation, ...],
    integers: tuple[str, ...],
    hidden: dict[str, tuple[str, ...]],
    values: dict[str, Term],
) -> list[Holds]:
    """The lemma; its hypotheses at `values`, if any are left to show; and the claim, given that instance.

    `hidden` has the lemma's constants, with what each depends on. `values` gives each a fresh name, and the claim must
    hold whatever they are. So its own constants may depend on them, if they in turn depend on nothing.
    """
    claim = goal.claim
    lemma = Claim(statement, given, frozenset(integers), tuple(map(Constant, hidden, hidden.values())))
    fresh = tuple(values[name].name for name in hidden if name in values and values[name].op == "sym")
    point = {name: values.get(name, sym(name)) for name in lemma.variables}
    taken = claim.names.union(claim.integers, claim.parameters, *(value.free for value in point.values()))
    require(len(set(fresh) - taken) == len(hidden), "each constant of the lemma needs a fresh name")
    require(not any(map(is_infinite, values.values())), "a variable stands for a number")
    signs = tuple(positive(sym(name)) for name in fresh)
    known = Goal(claim.given + signs + tuple(positive(sym(c.name)) for c in claim.constants), FALSE, claim.integers)
    needed = [part.target for part in instantiation(known, given, lemma.integers, values)]
    # A claim says that its relations are defined, which is all that is asked of a value.
    conditions = (*(equal(v, v) for v in values.values() if v.args), *(r for r in needed if isinstance(r, Relation)))
    facts = tuple(relation.substitute(values) for relation in statement)
    extra = () if any(hidden.values()) else fresh
    constants = tuple(replace(constant, parameters=constant.parameters + extra) for constant in claim.constants)
    rest = replace(claim, given=tuple(dict.fromkeys(claim.given + signs + facts)), constants=constants)
    return [Holds(lemma), *([Holds(Claim(conditions, known.given, claim.integers))] if conditions else []), Holds(rest)]
