"""A source of facts from the lemmas that an author names. Whatever values they leave open are found by matching."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from ....theory.terms.claim import SortedClaim
from ....theory.terms.sort import IllFormedError
from ....theory.terms.term import Term, all_subterms, scope_of, symbols_of
from ...kernel.goal import RejectedError, Sequent
from ...kernel.sequents.granted import sequent_of
from ...kernel.theorem import Theorem
from .instantiation import clauses, general_fact
from .matching import Binding, as_pattern, filled, matches, unknowns
from .pool import Pool
from .reasoner import Fact

_MOST_INSTANCES = (8, 16, 24, 32, 48)  # In one generation, by effort.
_MOST_BINDINGS = 400
_PLAIN = ("add", "mul", "div", "neg", "sym", "num", "pow")


def fitted(lemma: SortedClaim, values: Mapping[str, Term], binding: Binding | None = None) -> list[Binding]:
    """The values as a binding, with the sizes that they settle; none if their sorts do not fit."""
    found = [binding or {}]
    for name, value in values.items():
        pattern = as_pattern(lemma.symbols[name], frozenset(lemma.symbols))
        found = [more for known in found for more in matches(pattern, value, known)]
    return found


@dataclass(frozen=True)
class UsedLemma:
    name: str
    claim: SortedClaim
    values: tuple[tuple[str, Term], ...]
    theorem: Callable[[], Theorem | None]

    @cached_property
    def sequent(self) -> Sequent:
        theorem = self.theorem()
        return theorem.goal if theorem and isinstance(theorem.goal, Sequent) else sequent_of(self.claim)

    @cached_property
    def _patterns(self) -> list[Term]:
        """Its conclusions, its hypotheses, and then its terms from the largest down."""
        statement, given = (
            [as_pattern(part, frozenset(self.claim.symbols)) for part in parts]
            for parts in (self.claim.statement, self.claim.given)
        )
        conclusions = [clause.conclusion for part in statement for clause in clauses(part)]
        nodes = list(all_subterms(*conclusions))
        bound = {node.args[1].name for node in nodes if scope_of(node)}
        terms = [
            node for node in nodes if node.op not in _PLAIN and node.sort.kind != "truth" and not node.free & bound
        ]
        terms.sort(key=lambda node: -node.size)
        return [pattern for pattern in dict.fromkeys((*conclusions, *given, *terms)) if unknowns(pattern)]

    def _written(self, pool: Pool) -> Iterator[Binding]:
        """The author's values. An index in them that the goal lacks takes each value that the goal's terms suggest."""
        loose = frozenset[str]().union(*(value.free for _, value in self.values)) - pool.goal.names
        values = {name: as_pattern(value, loose) for name, value in self.values}
        parts = [part for part in all_subterms(*values.values()) if part.op not in _PLAIN and unknowns(part)]
        for indices in _extended(parts, pool, {}):
            with suppress(IllFormedError):
                yield from fitted(self.claim, {name: filled(value, indices) for name, value in values.items()})

    def _bindings(self, pool: Pool) -> Iterator[Binding]:
        """What no match settles keeps its name."""
        own = symbols_of(pool.goal.target, *pool.goal.given)
        for written in self._written(pool):
            for binding in (written, *islice(_extended(self._patterns, pool, written), _MOST_BINDINGS)):
                rest = [name for name in self.claim.symbols if f"?{name}" not in binding]
                if (named := [name for name in rest if name not in self.claim.sizes]) and not own.keys() >= set(named):
                    continue
                yield from fitted(self.claim, {name: own[name] for name in named}, binding)

    def __call__(self, pool: Pool) -> Iterator[Fact]:
        found: list[Fact] = []
        for binding in self._bindings(pool):
            values = {name: binding[f"?{name}"] for name in self.claim.symbols if f"?{name}" in binding}
            key = self.name, *map(pool.form.term, values.values())
            if key not in pool.notes and len(found) < _MOST_INSTANCES[pool.reasoner.effort]:
                pool.notes[key] = True
                with suppress(RejectedError, IllFormedError):
                    found += filter(None, [general_fact(pool, self.name, self.sequent, self.theorem, values)])
        yield from found


def _extended(patterns: Sequence[Term], pool: Pool, binding: Binding) -> Iterator[Binding]:
    """Each pattern is matched, or else passed over."""
    patterns = [pattern for pattern in patterns if not unknowns(pattern) <= binding.keys()]
    if not patterns:
        yield binding
        return
    first, *rest = patterns
    if first.sort.kind == "truth":
        candidates = [pool.goal.target, *(fact.statement for fact in pool.facts if fact.generation == 0)]
    else:
        candidates = pool.of(first.op)
    for term in candidates:
        for found in matches(first, term, binding):
            yield from _extended(rest, pool, found)
    yield from _extended(rest, pool, binding)
