"""Instances of the library's lemmas that a closer or a source asks for more than once."""

from typing import cast

from .....theory.terms.term import ONE, OO, Term
from ..instantiation import lemma_fact
from ..pool import Pool
from ..reasoner import Fact


def lemma_once(pool: Pool, name: str, /, **values: Term) -> list[Fact]:
    """The parts of its statement, or nothing if an arithmetic condition fails."""
    key = lemma_once, name, *values.values()
    if key not in pool.notes:
        fact = lemma_fact(pool, name, **values)
        is_compound = fact and fact.statement.op == "and"
        pool.notes[key] = [] if not fact else list(pool.drawn_from(fact, ())) if is_compound else [fact]
    return cast(list[Fact], pool.notes[key])


def new_lemma(pool: Pool, name: str, /, **values: Term) -> list[Fact]:
    """For a source: nothing if it has been asked for."""
    return [] if (lemma_once, name, *values.values()) in pool.notes else lemma_once(pool, name, **values)


def of_norm(pool: Pool, name: str, norm: Term, /, **values: Term) -> list[Fact]:
    """The version of a lemma for the kind of norm that this term takes."""
    if norm.op != "pnorm":
        return lemma_once(pool, f"{name}-vector", **values)
    order = norm.args[1]
    if order in (ONE, OO):
        return lemma_once(pool, f"{name}-{'sum' if order is ONE else 'max'}", **values)
    return lemma_once(pool, f"{name}-power", p=order, **values)
