"""A mean beside an iterate that is not averaged, as in `E[f(x_{k+1})] <= f(x_k) - ...`, is a conditional one."""

from dataclasses import dataclass, replace
from functools import cache

from ...terms.claim import SortedClaim
from ...terms.propositions import almost_surely
from ...terms.sort import FILTRATION
from ...terms.term import OPERATIONS, Term, all_subterms, applied_to, call, rebuild, subterms, sym

PAST = sym("history", FILTRATION)


def _is_a_random_term(node: Term) -> bool:
    return node.op == "index" and node.sort.random and node.sort.is_linear and node.args[0].op == "sym"


def _unaveraged(*terms: Term) -> list[Term]:
    def children(node: Term) -> tuple[Term, ...]:
        return () if node.args and node.op != "surely" and OPERATIONS[node.op].averages else node.args

    return [*filter(_is_a_random_term, subterms(*terms, children=children))]


def _means(*terms: Term) -> list[Term]:
    return [node for node in all_subterms(*terms) if node.op == "mean"]


def _random_terms(mean: Term) -> set[Term]:
    return {*filter(_is_a_random_term, all_subterms(mean.args[0]))}


def _time(terms: list[Term] | set[Term]) -> Term | None:
    """The one variable in their indices."""
    found = {symbol for term in terms for symbol in term.args[1].symbols}
    return found.pop() if len(found) == 1 else None


def _conditioned(statement: Term, time: Term) -> Term:
    @cache
    def visit(node: Term) -> Term:
        node = rebuild(node, map(visit, node.args))
        return call("mean", node.args[0], applied_to(PAST, time)) if node.op == "mean" and not node.args[1:] else node

    return almost_surely(visit(statement))


@dataclass(frozen=True)
class Past:
    iterates: tuple[Term, ...]  # Those that the step does not average.
    time: Term
    is_unstated: bool  # The step's expectations show no condition.
    algebra: Term

    def of_the_step(self, claim: SortedClaim) -> SortedClaim:
        statement = (_conditioned(part, self.time) if self.is_unstated else part for part in claim.statement)
        known = (call("known", iterate, self.algebra) for iterate in self.iterates)
        return replace(claim, statement=tuple(statement), given=(*map(self.of_a_fact, claim.given), *known))

    def of_a_fact(self, fact: Term) -> Term:
        """One that is about the noise, or has the same form as the step, is meant given the past too."""
        sequences, means = {iterate.args[0] for iterate in self.iterates}, _means(fact)
        is_of_noise = all(any(term.args[0] not in sequences for term in _random_terms(mean)) for mean in means)
        time = _time(_unaveraged(fact) or [term for mean in means for term in _random_terms(mean)])
        if not (self.is_unstated and means and time and (is_of_noise or _is_stepping(fact))):
            return fact
        is_summed = any(node.op in ("Sum", "Product") and node.args[1] is time for node in all_subterms(fact))
        return fact if is_summed else _conditioned(fact, time)


def _is_stepping(*statement: Term) -> bool:
    """In `X_t - E[X_t]` the mean is not given what stands beside it."""
    outside = {*_unaveraged(*statement)}
    return bool(outside) and not any(_random_terms(mean) <= outside for mean in _means(*statement))


def past_of(claim: SortedClaim) -> Past | None:
    iterates, means = _unaveraged(*claim.statement), _means(*claim.statement)
    conditions, time = {mean.args[1:] for mean in means}, _time(iterates)
    if len(conditions) != 1 or not time or time.name not in claim.symbols or not _is_stepping(*claim.statement):
        return None
    if any(iterate.args[1] is time + 1 for iterate in iterates):
        return None
    if not (own := conditions.pop()):
        return Past(tuple(iterates), time, True, applied_to(PAST, time))
    return Past(tuple(iterates), time, False, own[0]) if [part.sort.kind for part in own] == ["algebra"] else None
