"""Instances of the library's lemmas that a closer or a source asks for more than once."""

from typing import cast

from .....theory.terms.term import Term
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
