"""An earlier step, brought in as a fact by `use`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from ....theory.errors import InputError, did_you_mean
from ....theory.latex.reading.names import Scalar
from ....theory.latex.reading.steps import Reading
from ....theory.latex.syntax.nodes import ANYTHING
from ....theory.terms.claim import Claim
from ....theory.terms.definedness import is_integer
from ....theory.terms.relation import Relation, positive
from ....theory.terms.term import Term, fresh_name, substitute, sym


@dataclass(frozen=True)
class Instance:
    """Where `known` and `obligations` hold, so do `facts`, for some positive values of `constants`."""

    facts: tuple[Relation, ...]
    obligations: tuple[Relation, ...]
    known: tuple[Relation, ...]  # What is true of its scalars in any case.
    constants: tuple[str, ...]
    are_universal: bool  # The constants depend on nothing.
    scalars: tuple[Scalar, ...]


def check_values(lemmas: Iterable[Reading], values: Mapping[str, Term]) -> None:
    lemmas = list(lemmas)
    variables = {name for lemma in lemmas for name in lemma.claim.variables}
    hidden = _hidden_letters(lemmas)
    for name in values:
        if name.split("_")[0] in hidden or ANYTHING in hidden:
            raise InputError(f"{name} occurs inside a subscript or a term read as a scalar, so it cannot be replaced")
        if name not in variables:
            raise InputError(f"that claim has no variable {name!r}{did_you_mean(name, variables)}")


def instance(lemma: Reading, values: Mapping[str, Term], step: Reading, taken: set[str]) -> Instance:
    """`taken` holds the names in use, and gains those of the constants."""
    claim, images = lemma.claim, _images(lemma, values, step)
    taken |= {*claim.variables, *(name for value in images.values() for name in value.free)}
    for constant in claim.constants:
        images[constant.name] = sym(fresh_name("K", taken))
        taken.add(images[constant.name].name)
    known = tuple(fact for scalar in lemma.scalars for fact in scalar.facts)
    obligations = [relation.substitute(images) for relation in claim.given if relation not in known]
    needed = (relation for aside in lemma.asides if not aside.is_general for relation in aside.claim.statement)
    obligations += [relation.substitute(images) for relation in needed]
    whole = [images.get(name, sym(name)) for name in sorted(claim.integers)]
    obligations += [is_integer(term) for term in whole if not _is_whole(term, step.claim.integers)]
    constants = tuple(images[constant.name].name for constant in claim.constants)
    return Instance(
        tuple(relation.substitute(images) for relation in claim.statement),
        tuple(obligations),
        known + tuple(positive(sym(name)) for name in constants),
        constants,
        not any(constant.parameters for constant in claim.constants),
        lemma.scalars,
    )


def _images(lemma: Reading, values: Mapping[str, Term], step: Reading) -> dict[str, Term]:
    """A letter that the step defines with `let` stands for its value, in `with` and in the lemma."""
    for name in sorted(lemma.indices):
        if lemma.lets.get(name) != step.lets.get(name):
            raise InputError(f"{name} is a subscript in that claim, and `let` gives it another meaning here")
    hidden = _hidden_letters([lemma])
    replaceable = [name for name in lemma.claim.variables if not {name.split("_")[0], ANYTHING} & hidden]
    defined = {name: step.lets[name] for name in replaceable if name in step.lets}
    return defined | {name: substitute(value, step.lets) for name, value in values.items()}


def _hidden_letters(lemmas: list[Reading]) -> set[str]:
    hidden = {letter for lemma in lemmas for scalar in lemma.scalars for letter in scalar.letters}
    return hidden.union(*(lemma.indices for lemma in lemmas))


def _is_whole(term: Term, integers: frozenset[str]) -> bool:
    if term.op in ("add", "mul", "neg"):
        return all(_is_whole(arg, integers) for arg in term.args)
    return term.name in integers or (term.value is not None and term.value.denominator == 1)


def obligation(claim: Claim, used: Instance) -> Claim:
    """The lemma's hypotheses under the step's own. The step's constants are any positive numbers here."""
    signs = tuple(positive(sym(constant.name)) for constant in claim.constants)
    return Claim(used.obligations, claim.given + used.known + signs, claim.integers)


def assuming(claim: Claim, used: Instance) -> Claim:
    """The step must hold whatever the lemma's constants are, so its own constants may depend on those."""
    extra = used.constants if used.are_universal else ()
    constants = tuple(replace(constant, parameters=constant.parameters + extra) for constant in claim.constants)
    return replace(claim, given=tuple(dict.fromkeys(claim.given + used.known + used.facts)), constants=constants)
