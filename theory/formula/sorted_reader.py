"""From formulas and declarations to a sorted claim."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from ..errors import InputError
from ..terms.claim import Constant, SortedClaim
from ..terms.propositions import compare, conjuncts
from ..terms.renaming import with_variable
from ..terms.sort import REAL, SHARED_SIZE, Size
from ..terms.term import ONE, Term, call, fresh_name, rebuild, scope_of, sym, symbols_of
from .claim_parts import fresh_names, read_constants, variable_name
from .declarations import Declarations, Glossary, read_glossary
from .elaborator import Elaborator
from .scoping import Occurrence, Resolver
from .syntax import Node, parse_statement
from .uses import Uses


def _hidden_links(node: Node) -> Iterator[tuple[Node, int]]:
    """Each `<~` in a place where a larger constant only makes the statement weaker."""
    if node.kind == "chain":
        yield from ((node, i) for i, op in enumerate(node.text.split()) if "~" in op)
    elif node.kind in ("and", "or", "implies") or (node.kind == "binder" and node.text in ("forall", "exists")):
        for part in {"implies": node.args[1:], "binder": node.args[:1]}.get(node.kind, node.args):
            yield from _hidden_links(part)


def _usual_size(glossary: Glossary, shared: str) -> Size | None:
    sizes = {size for declared in glossary.symbols.values() for size in declared.value(shared).size}
    return shared if shared in sizes else sizes.pop() if len(sizes) == 1 else None


def _is_only_a_size(formulas: Sequence[Node], glossary: Glossary) -> bool:
    """`Zero(dim)` is how a zero of the shared size is printed where nothing else shows that."""
    nodes = [node for formula in formulas for node in formula.walk()]
    sizes = {arg for node in nodes if node.kind == "call" and node.args[0].text == "Zero" for arg in node.args}
    mentions = (node for node in nodes if isinstance(node, Occurrence) and node.text == SHARED_SIZE)
    return SHARED_SIZE not in glossary and sizes.issuperset(mentions)


def _unshadowed(terms: list[Term], count: int, names: set[str]) -> list[Term]:
    """A bound variable would be read back with the sort of a free one of its name, so it gets another if they differ.
    The first `count` terms make up the claim."""
    free = symbols_of(*terms[:count])

    @cache
    def visit(node: Term) -> Term:
        node = rebuild(node, map(visit, node.args))
        other = free.get(node.args[1].name) if scope_of(node) and node.op not in ("Integral", "Derivative") else None
        if other and other.sort != REAL and other.sort.randomised(False) != node.args[1].sort:
            return with_variable(node, sym(fresh_name(other.name, names | node.args[0].free), node.args[1].sort))
        return node

    return [*map(visit, terms)]


def sorted_claim(
    claimed: Sequence[Node],
    assumed: Sequence[Node],
    declared: Declarations,
    steps: Sequence[Node] = (),
    others: Sequence[Node] = (),
    glossary: Glossary | None = None,
    elaborating: Callable[..., Elaborator] = Elaborator,
) -> SortedClaim:
    """Of `declared`, the hypotheses are not read: `assumed` holds them. `others`, of any sort, follow the steps."""
    glossary = glossary or read_glossary(declared.declare)
    resolve = Resolver(glossary)
    resolve.admit_members((*claimed, *assumed))
    resolve.admit_tensors((*claimed, *assumed))
    formulas = [resolve(node) for node in (*claimed, *assumed, *steps, *others)]
    variables = [*resolve.free.values(), *resolve.bound]
    names = {variable.name for variable in variables} | {*glossary.symbols}
    integers = {*map(variable_name, declared.integers)}
    shared = SHARED_SIZE if _is_only_a_size(formulas, glossary) else fresh_name(SHARED_SIZE, names)

    def named(nodes: Sequence[Node], stem: str) -> dict[tuple[Node, int], str]:
        links = [link for node in nodes for link in _hidden_links(node)]
        return dict(zip(links, fresh_names(stem, names), strict=False))

    # A hypothesis must work for every constant, so its constant is a variable on which the others may depend.
    first, last = len(claimed), len(claimed) + len(assumed)
    any_value, some_value = named(formulas[first:last], "K"), named(formulas[:first], "C")
    uses = Uses(formulas, formulas[first:last], (variable for variable in variables if variable.name in integers))
    elaborator = elaborating(uses, shared, _usual_size(glossary, shared), any_value | some_value)
    if any(variable.name == "E" for variable in variables):
        elaborator.euler = call("exp", ONE)
    vectors = {variable.declared.value(shared) for variable in variables if variable.is_a("vector")}
    elaborator.origin = vectors.pop() if len(vectors) == 1 else REAL
    terms = elaborator.statements(formulas[: last + len(steps)], formulas[last + len(steps) :])
    terms = _unshadowed(terms, last, names)
    statement, given = (
        tuple(part for term in group for part in conjuncts(term)) for group in (terms[:first], terms[first:last])
    )
    if not statement:
        raise InputError("the statement says nothing")
    given += tuple(compare(sym(name), ">", 0) for name in any_value.values())
    symbols = symbols_of(*statement, *given)
    constants = [*read_constants(declared.constants, symbols.keys()), *map(Constant, some_value.values())]
    constants = (Constant(constant.name, (*constant.parameters, *any_value.values())) for constant in constants)
    return SortedClaim(statement, given, tuple(constants), steps=tuple(terms[last:]))


def read_sorted(statement: Sequence[str], declared: Declarations) -> SortedClaim:
    """The plain reading, as of a certificate."""
    return sorted_claim([*map(parse_statement, statement)], [*map(parse_statement, declared.given)], declared)
