"""Signs that the claim, as it was read, lacks something that the author takes for granted."""

from collections.abc import Iterator

from ...errors import InputError
from ...formula.syntax import Node as Tree
from ...formula.vocabulary import FUNCTION_NAMES
from ...terms.claim import SortedClaim
from ...terms.sort import SHARED_SIZE
from ...terms.term import PI, E, all_subterms, scope_of, subterms
from ..syntax.nodes import walk
from .assumptions import Setting
from .big_operators import LAST
from .names import family, identity
from .reader_state import Reader
from .values import free_names

_INDICES = frozenset("ijknst")


def about(reader: Reader, claim: SortedClaim, statement: Tree, loose: list[Tree]) -> Iterator[str]:
    """`loose` are the hypotheses that were written in LaTeX, where "for all" often goes without saying."""
    symbols = claim.symbols
    stated, assumed = (frozenset[str]().union(*(p.free for p in parts)) for parts in (claim.statement, claim.given))
    nodes = {name: node for name, node in reader.indexed.items() if name in symbols}
    bare = {family(node) for name, node in nodes.items() if name in stated - assumed}
    for stem, _, i in (name.rpartition("_") for name in sorted(assumed)):
        if stem in bare and i in _INDICES:
            yield f"the hypothesis on {stem}_{i} may be meant for every {i}"
    families = [family(node) for node in nodes.values()]
    for name, node in sorted(nodes.items()):
        is_variable = any(part.kind == "letter" and identity(part) in symbols for part in walk(node.sub))
        if is_variable and families.count(family(node)) > 1:
            yield f"{name} may be a term of a sequence; declare `sequence {family(node)}`"
    for name, symbol in symbols.items():
        whole = symbols.get(name.rpartition("_")[0])
        if whole and whole.sort.size and not symbol.sort.size and name not in reader.lexicon.declared:
            yield f"{name} may be an entry of {whole}; write {whole}[...] in the comment"
    if (
        "d" in stated - claim.sizes
        and symbols["d"].sort.kind == "real"
        and any(size.startswith(SHARED_SIZE) for size in claim.sizes)
    ):
        yield "d may be the dimension; declare it, as in `vector(d) x`"
    for name in sorted(stated - assumed):
        if symbols[name].sort.argument and name.split("_")[0] in reader.lexicon.hints.described:
            yield f"what the text says of {name} is not among the hypotheses; state it in the comment"
        if name.split("_")[0] == "e" and symbols[name].sort.sizes:
            yield f"{name} may be a vector of the standard basis"
    for name in sorted(reader.loosely_indexed & stated):
        yield f"the hypothesis on a term of {name} may be meant for every term; add `for all`"
    ends = sorted(name for name in symbols if name.startswith(LAST))
    if ends and not _is_only_range(claim, ends[0]):
        yield f"the range of {ends[0].removeprefix(LAST)} is not stated"
    yield from _meant_for_all(statement, loose)


def _is_only_range(claim: SortedClaim, end: str) -> bool:
    """Whether no other range, condition or index could be meant to bear on it."""
    binders = [node for node in all_subterms(*claim.parts) if scope_of(node)]
    ranges = [part.free - {node.args[1].name} for node in binders for part in node.args[-1:]]
    has_free_index = any(node.op == "index" for node in subterms(*claim.parts))
    return not has_free_index and all(names == {end} for names in ranges) and claim.integers == {end}


def _applications(tree: Tree) -> set[tuple[str, str]]:
    """Each function or sequence, with how its arguments are written."""
    found: set[tuple[str, str]] = set()
    for node in tree.walk():
        head = node.args[1] if node.kind == "call" and node.args[0].text in ("grad", "hessian") else node
        if node.kind in ("call", "bracket"):
            name = head.text if head is not node else node.args[0].text
            parts = node.args[2:] if head is not node else node.args[1:]
            found.add((name, " ".join(part.text or part.kind for arg in parts for part in arg.walk())))
    return found


def _meant_for_all(statement: Tree, loose: list[Tree]) -> Iterator[str]:
    assumed = set[tuple[str, str]]().union(*map(_applications, loose))
    missing = {name for name, _ in _applications(statement) - assumed}
    for tree in (tree for tree in loose if not any(node.text == "forall" for node in tree.walk())):
        free = {name for name in free_names(tree) if name.islower() and len(name) == 1}
        for name, argument in sorted(_applications(tree)):
            is_own = len(name.split("_")[0]) == 1 or name not in FUNCTION_NAMES
            if name in missing and argument in free and is_own and name not in ("E", "P"):
                yield f"the hypothesis on {name} may be meant for every {argument}; add `for all {argument}`"


def refuse_constants_for_letters(reader: Reader, setting: Setting, claim: SortedClaim) -> None:
    """In `0 < e < 1` the author means a letter, and `constant C` does not cover a display with only `C_\\alpha`."""
    stated = frozenset[str]().union(*(part.free for part in claim.statement))
    written = {name for formula in setting.formulas for name in free_names(formula.tree)}
    for part in claim.given:
        for number, spellings in ((E, ("E", "e")), (PI, ("pi",))):
            letter = next((name for name in spellings if f"{name}_" in stated and name in written), None)
            if (letter and number in all_subterms(part)) or (not part.free and number in part.args):
                name = letter or spellings[-1]
                raise InputError(
                    f"in the hypothesis {part}, {name} is read as the constant; for a letter, declare `real {name}`"
                )
    for name in setting.constants.keys() - reader.usage.operands - claim.symbols.keys():
        if near := sorted(
            other for other in claim.symbols.keys() - setting.constants.keys() if other.startswith(f"{name}_")
        ):
            raise InputError(f"the constant {name} is not in the display; did you mean `constant {near[0]}`?")
