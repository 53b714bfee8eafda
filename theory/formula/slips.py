"""Names that are read as variables, as the language says, and were most likely meant as something else."""

from collections.abc import Iterable, Iterator

from ..terms.claim import AnyClaim, SortedClaim
from ..terms.sort import SHARED_SIZE
from ..terms.term import Term, all_subterms
from .elaborator import TRANSPOSES
from .suggestions import ELEMENTARY
from .syntax import latin_name
from .vocabulary import FUNCTION_NAMES

_CONSTANTS = {"inf": "oo", "infty": "oo", "infinity": "oo", "pi": "pi"}


def _meant(name: str, variables: set[str]) -> str:
    if name.lower() in _CONSTANTS:
        return _CONSTANTS[name.lower()]
    if name in ELEMENTARY or name == "not":
        return f"{name}(...)"
    for split in range(1, len(name)):
        head, tail = name[:split], name[split:]
        if tail in variables and head in FUNCTION_NAMES:
            return f"{head}({tail})"
        if tail in variables and head in variables:
            return f"{head}*{tail}"
    return ""


def _indices(*terms: Term) -> set[str]:
    return {arg.name for node in all_subterms(*terms) if node.op in ("index", "entry") for arg in node.args[1:]}


def _sorted_slips(claim: SortedClaim) -> Iterator[str]:
    symbols, nodes = claim.symbols, list(all_subterms(*claim.parts))
    numbers = {name for name, symbol in symbols.items() if symbol.sort.kind == "real"} - claim.sizes
    shared = [node for node in symbols.values() if SHARED_SIZE in node.sort.size]
    if "d" in numbers and SHARED_SIZE in claim.sizes:
        size = f"dim({shared[0]})" if shared else "dim(x)"
        if not any(fact.op == "==" and {"d", SHARED_SIZE} <= fact.free for fact in claim.given):
            yield f"d was read as a number of its own; for the dimension write {size}, or declare 'vector(d) x'."
    for name in sorted(numbers):
        stem, _, subscript = name.partition("_")
        is_indexed = stem in symbols and symbols[stem].sort.kind in ("vector", "sequence")
        if is_indexed and subscript.isdigit():
            yield f"{name} was read as a number of its own; did you mean {stem}[{subscript}]?"
    for node in nodes:
        if node.op == "matrix_power" and node.args[1].name in TRANSPOSES:
            yield f"{node} was read as a power; for the transpose write transpose({node.args[0]})."
    stated = frozenset[str]().union(*(part.free for part in claim.statement))
    for name in sorted(_indices(*claim.given) & numbers - stated):
        yield f"the hypotheses speak of one index {name} alone; did you mean '... for all {name}'?"


def slips(claim: AnyClaim, integers: Iterable[str] = ()) -> Iterator[str]:
    """A sentence for each. `integers` are those declared, of which the claim keeps only the ones that it mentions."""
    variables = set(claim.names)
    for name in sorted(variables):
        if meant := _meant(name, variables):
            yield f"{name} was read as a variable; did you mean {meant}?"
    if isinstance(claim, SortedClaim):
        yield from _sorted_slips(claim)
    else:
        for node in all_subterms(*(side for relation in (*claim.statement, *claim.given) for side in relation.sides)):
            if node.op == "Derivative" and node.args[0].op == "sym" and node.args[0] is not node.args[1]:
                f, x = node.args[:2]
                yield f"{f} was read as a number, so its derivative is 0; did you mean {f}({x}), with 'function {f}'?"
    for name in integers:
        if latin_name(name) not in variables:
            yield f"{name} is declared an integer, but it is not a free variable of the claim."
