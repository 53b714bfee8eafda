"""Where a product may be cut: into independent parts, or into what is known and what the claim conditions."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from .....theory.terms.propositions import conjuncts
from .....theory.terms.sorted_operations import RELATIONS
from .....theory.terms.term import ONE, Term, all_subterms
from ....kernel.sequents.linear_form import linear_form
from ....kernel.sequents.randomness import origins
from ..matching import filled, unknowns
from ..pool import Pool, closed_parts
from .deduction import FAILURES, Deduction
from .dependence import are_independent, is_known
from .factors import Split, factors_of, mean, split_by

AVERAGES = ("mean", "Var", "Cov", "probability")


def independent_splits(proof: Deduction, body: Term) -> Iterator[Split]:
    """What comes from one origin is set against the rest."""
    if not proof.has("independent"):
        return
    parts = [part for atom, _ in factors_of(body) for part in (atom.args if atom.op in ("dot", "outer") else (atom,))]
    sources = {part: {origin.term for origin in origins(part, (), proof.goal)} for part in parts if part.sort.random}
    for group in dict.fromkeys(map(frozenset, sources.values())):
        for _ in sources:
            group = group.union(*(own for own in sources.values() if own & group))
        if any(own.isdisjoint(group) for own in sources.values()):
            split = split_by(body, lambda part, group=group: part in sources and sources[part].isdisjoint(group))
            if split.factor.sort.random and are_independent(proof, split.term, split.factor):
                yield split


@lru_cache(maxsize=4096)
def conditional_means(statement: Term) -> tuple[Term, ...]:
    return tuple(part for part in closed_parts(statement, linear_form()) if part.op == "mean" and part.sort.random)


def _spoken_of(proof: Deduction, body: Term) -> list[Term]:
    """The conditional means that the claim has, and that share a random part with the body."""
    if not _is_conditional(proof.goal.given) and Pool not in proof.reasoner.notes:
        return []
    facts = [*proof.reasoner.notes.get(Pool, ())]
    for _, clause, binding in proof.patterns(RELATIONS, body):
        with suppress(*FAILURES):
            ranges = (part for own in clause.conditions for part in conjuncts(own) if unknowns(part) <= binding.keys())
            if _is_conditional((clause.conclusion,)) and all(proof.holds(filled(part, binding)) for part in ranges):
                facts.append(filled(clause.conclusion, {own.name: ONE for own in clause.variables} | dict(binding)))
    parts = {part for part in all_subterms(body) if part.sort.random and part.sort.is_linear}
    found = dict.fromkeys(own for fact in facts for own in conditional_means(fact))
    return [own for own in found if not parts.isdisjoint(all_subterms(own.args[0]))]


@lru_cache(maxsize=256)
def _is_conditional(given: tuple[Term, ...]) -> bool:
    return any(node.op in AVERAGES and node.sort.random for node in all_subterms(*given))


def conditions_for(proof: Deduction, body: Term) -> list[tuple[Term, ...]]:
    return list(dict.fromkeys(own.args[1:] for own in _spoken_of(proof, body)))


def conditionings(proof: Deduction, body: Term, under: tuple[Term, ...]) -> Iterator[tuple[tuple[Term, ...], Split]]:
    """Conditions under which the claim speaks of the mean of all of the body that is not known."""
    spoken = _spoken_of(proof, body)
    for on in conditions_for(proof, body):
        if on != under and all(is_known(proof, part, on) for part in under):
            split = split_by(body, lambda part, on=on: is_known(proof, part, on))
            own = conditional_means(proof.form.term(mean(split.term, *on)))
            if any(atom in spoken or (split.term.op == "exp" and atom.args[1:] == on) for atom in own):
                yield on, split
