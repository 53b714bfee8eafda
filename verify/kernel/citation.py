"""A user's claim that is taken on trust.

No certificate can name this rule. One that cites a claim states it beside its own, where a reader will see it."""

from ...theory.library.entries import library
from ...theory.terms.claim import SortedClaim
from .rules.sequent_logic import quote_lemma
from .sequents.granted import sequent_of
from .theorem import Rule, Step, Theorem


def cite(_: object) -> list[object]:
    return []


_CITE = Rule(cite, "", "", "{name} (cited)")  # pyright: ignore[reportArgumentType]


def cited(name: str, claim: SortedClaim) -> Theorem:
    return Theorem(Step(sequent_of(claim, is_trusted=True), _CITE, {"name": name, "claim": claim}, ()))


def citations(theorem: Theorem) -> dict[Theorem, tuple[str, SortedClaim]]:
    found = (part for part in theorem.walk() if part.step.rule is _CITE)
    return {part: (part.step.parameters["name"], part.step.parameters["claim"]) for part in found}


def names_cited(theorem: Theorem) -> tuple[str, ...]:
    """Of the users' claims and the library's theorems that it takes on trust. A definition is not one."""
    names: list[str] = []
    for step in (part.step for part in theorem.walk()):
        if step.rule is _CITE or (step.rule is quote_lemma and "by" in library()[step.parameters["name"]].entry):
            names.append(step.parameters["name"])
    return tuple(dict.fromkeys(names))
