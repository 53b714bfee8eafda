"""Facts about the ranks of sums and products."""

from collections.abc import Iterator

from .....theory.terms.term import ONE, Term, add, mul, signed_terms
from ..instantiation import lemma_fact
from ..pool import Pool
from ..reasoner import Fact


def _of_parts(matrix: Term, pool: Pool) -> Iterator[Fact | None]:
    tensors = [arg for arg in matrix.args if arg.sort.size]
    if matrix.op == "add":
        first, *others = signed_terms(matrix)
        yield lemma_fact(pool, "rank-of-sum", A=first, B=add(*others))
    elif matrix.op in ("neg", "div"):
        yield lemma_fact(pool, "rank-of-multiple", A=tensors[0], c=-ONE if matrix.op == "neg" else 1 / matrix.args[1])
    elif matrix.op == "mul" and len(tensors) < len(matrix.args):
        yield lemma_fact(
            pool, "rank-of-multiple", A=mul(*tensors), c=mul(*(arg for arg in matrix.args if not arg.sort.size))
        )
    elif matrix.op == "mul":
        for cut in range(1, len(tensors)):
            yield lemma_fact(pool, "rank-of-product", A=mul(*tensors[:cut]), B=mul(*tensors[cut:]))


def rank_facts(pool: Pool) -> Iterator[Fact]:
    """Down to the ranks of single matrices."""
    for term in pool.by_operation.get("rank", ()):  # It grows as the facts are added.
        if pool.notes.setdefault((rank_facts, term), pool.generation) == pool.generation:
            yield from filter(None, _of_parts(term.args[0], pool))
