"""Claims written in SymPy."""

from collections.abc import Iterable
from typing import Any

from ..terms.claim import Claim
from ..terms.relation import Relation
from .claim_reader import make_claim
from .reader import read_relations


def _items(statement: Any) -> list[Any]:
    return [item for part in statement for item in _items(part)] if isinstance(statement, list | tuple) else [statement]


def _relations(item: Any) -> Iterable[Relation]:
    if isinstance(item, str | Relation):
        return read_relations(item) if isinstance(item, str) else [item]
    from .sympy_bridge import relations_from_sympy

    return relations_from_sympy(item)


def _assumptions(items: list[Any]) -> tuple[list[Relation], list[str]]:
    symbolic = [item for item in items if not isinstance(item, str | Relation)]
    if not symbolic:
        return [], []
    from .sympy_bridge import assumptions  # Text alone does not pay for importing SymPy.

    return assumptions(*symbolic)


def state(statement: Any, *given: Any, integers: Iterable[Any] = (), constants: Iterable[Any] = ()) -> Claim:
    """The claim that `statement` holds wherever all of `given` do.

    Each is a SymPy relation, a formula, or a list of them. The sign and integrality that a symbol carries become
    hypotheses. SymPy decides some comparisons as it builds them: write those as `Le(a, b, evaluate=False)`.
    """
    claimed, assumed, declared = _items(statement), _items(given), list(map(str, constants))
    # SymPy turns `x > 0` into true when x is declared positive, and that declaration becomes a hypothesis anyway.
    assumed = [item for item in assumed if type(item).__name__ != "BooleanTrue"]
    relations = [relation for item in claimed for relation in _relations(item)]
    hypotheses = [relation for item in assumed for relation in _relations(item)]
    signs, whole = _assumptions(claimed + assumed)
    unknown = {text.partition("(")[0].strip() for text in declared}
    signs = [sign for sign in signs if not sign.free <= unknown or "<" in sign.op]
    return make_claim(relations, dict.fromkeys(signs + hypotheses), [*whole, *map(str, integers)], declared)
