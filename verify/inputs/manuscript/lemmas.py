"""An earlier step, brought in as a fact by `use`."""

from collections.abc import Mapping
from dataclasses import replace

from ....theory.errors import InputError, did_you_mean
from ....theory.latex.reading.steps import Reading
from ....theory.latex.syntax.nodes import ANYTHING
from ....theory.terms.claim import Claim
from ....theory.terms.term import Term, fresh_name, substitute, sym
from ...kernel.goal import Holds
from ...kernel.rules.lemma_use import use
from ...kernel.theorem import Step


def values_in(step: Reading, lemmas: list[Reading], values: Mapping[str, Term]) -> dict[str, Term]:
    """What the lemmas' variables stand for. A letter that the step defines with `let` stands for its value."""
    variables = {name for lemma in lemmas for name in lemma.claim.variables}
    hidden = {name for lemma in lemmas for name in lemma.indices.union(*(scalar.letters for scalar in lemma.scalars))}
    fixed = {name for name in (*variables, *values) if {name.split("_")[0], ANYTHING} & hidden}
    for name in values:
        if name in fixed:
            raise InputError(f"{name} occurs inside a subscript or a term read as a scalar, so it cannot be replaced")
        if name not in variables:
            raise InputError(f"that claim has no variable {name!r}{did_you_mean(name, variables)}")
    if moved := [name for lemma in lemmas for name in lemma.indices if lemma.lets.get(name) != step.lets.get(name)]:
        raise InputError(f"{min(moved)} is a subscript in that claim, and `let` gives it another meaning here")
    defined = {name: term for name, term in step.lets.items() if name in variables - fixed}
    return defined | {name: substitute(value, step.lets) for name, value in values.items()}


def with_scalars_of(step: Reading, lemmas: list[Reading]) -> Reading:
    """What is true of a lemma's scalars in any case is a hypothesis of the step, as it is for the step's own."""
    scalars = tuple(dict.fromkeys(scalar for reading in (step, *lemmas) for scalar in reading.scalars))
    given = tuple(dict.fromkeys((*step.claim.given, *(fact for scalar in scalars for fact in scalar.facts))))
    rival = step.rival and with_scalars_of(step.rival, lemmas)
    return replace(step, claim=replace(step.claim, given=given), scalars=scalars, rival=rival)


def inference(claim: Claim, lemma: Claim, values: Mapping[str, Term]) -> Step:
    """The kernel's account of what it takes to prove `claim` with the lemma."""
    images = dict(values)
    for constant in lemma.constants:
        images[constant.name] = sym(fresh_name("K", claim.names.union(lemma.names, *(v.free for v in images.values()))))
    hidden = {constant.name: constant.parameters for constant in lemma.constants}
    parts = {"statement": lemma.statement, "given": lemma.given, "integers": tuple(sorted(lemma.integers))}
    return use(Holds(claim), **parts, hidden=hidden, values=images)
