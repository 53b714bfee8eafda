"""The reader of scalar formulas: those whose symbols are all real, and that need no declaration."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import InputError
from ..terms.relation import Relation
from ..terms.term import (
    OO,
    OPERATIONS,
    PI,
    E,
    Term,
    add,
    all_subterms,
    call,
    div,
    is_infinite,
    mul,
    neg,
    num,
    power,
    sym,
)
from .suggestions import unknown_function
from .syntax import MAX_DEPTH, Node, no_relation, parse, parse_statement
from .vocabulary import FUNCTION_NAMES, RANGED, SCALAR_NAMES, Argument, applied

MAX_SIZE = 200_000
CONSTANTS = {"pi": PI, "E": E, "e": E, "oo": OO}
_ARITHMETIC = frozenset({"number", "name", "add", "product", "neg", "over", "pow", "factorial", "call", "tuple"})


def within_limits(term: Term, node: Node) -> Term:
    if term.depth > MAX_DEPTH:
        raise node.error(f"the formula is nested more than {MAX_DEPTH} deep")
    if term.size > MAX_SIZE:
        raise node.error(f"the formula expands to more than {MAX_SIZE:,} operations")
    return term


@contextmanager
def placed_at(node: Node) -> Iterator[None]:
    """An error that has no place yet gets this one."""
    try:
        yield
    except InputError as error:
        raise (node.error(error.cause) if error.column is None else error) from None


def term_of(node: Node) -> Term:
    match node.kind:
        case "number":
            return num(node.value or 0)
        case "name" if not node.args:
            return CONSTANTS.get(node.text) or sym(node.text)
        case "add":
            return add(*map(term_of, node.args))
        case "neg":
            return neg(term_of(node.args[0]))
        case "pow":
            return power(*map(term_of, node.args))
        case "factorial":
            return call("factorial", term_of(node.args[0]))
        case "product":
            factors: list[Term] = []
            for arg in node.args:
                if arg.kind == "over":
                    factors = [within_limits(div(mul(*factors), term_of(arg.args[0])), arg)]
                else:
                    factors.append(term_of(arg))
            return mul(*factors)
        case "call" if node.args[0].kind == "name":
            return _call(node)
    raise node.error("expected a formula in real numbers here")


def _call(node: Node) -> Term:
    name, *written = node.args
    if name.text not in FUNCTION_NAMES:
        raise node.error(unknown_function(name.text))
    arguments: list[Argument] = [
        tuple(map(term_of, arg.args)) if arg.kind == "tuple" else term_of(arg) for arg in written
    ]
    with placed_at(node):
        return within_limits(applied(name.text, arguments), node)


def _is_scalar(node: Node) -> bool:
    if node.kind == "call":
        name, has_range = node.args[0].text, any(arg.kind == "tuple" for arg in node.args)
        return name in SCALAR_NAMES and not (has_range and name.lower() in ("max", "min"))
    return node.kind in _ARITHMETIC and not (node.kind == "tuple" and len(node.args) == 2)


def scalar_chains(node: Node) -> list[Node] | None:
    """The chains that `and` joins, if the statement is no more than that."""
    if node.kind == "and":
        parts = [scalar_chains(arg) for arg in node.args]
        return None if None in parts else [chain for part in parts for chain in part or ()]
    return [node] if node.kind == "chain" and all(map(_is_scalar, node.walk()[1:])) else None


def relations_of(node: Node) -> tuple[Relation, ...]:
    """The links of each chain. The operators `<~` and `>~` are kept for `make_claim` to resolve."""
    if node.kind == "and":
        return tuple(relation for arg in node.args for relation in relations_of(arg))
    if node.kind != "chain":
        raise no_relation(node.source) if node.kind in _ARITHMETIC else node.error("expected plain relations here")
    sides = list(map(term_of, node.args))
    return tuple(map(check_relation, map(Relation, sides, node.text.split(), sides[1:])))


def _misplaced_infinities(term: Term) -> Iterator[Term]:
    for node in all_subterms(term):
        ordinary = node.args[:1] if node.op in RANGED else node.args
        if not is_infinite(node) and (node.op not in OPERATIONS or OPERATIONS[node.op].is_scalar):
            yield from filter(is_infinite, ordinary)


def check_term(term: Term) -> Term:
    """Refuse a term that is past the limits or that does arithmetic with `oo`."""
    if term.depth > MAX_DEPTH or term.size > MAX_SIZE:
        raise InputError(f"the formula is nested more than {MAX_DEPTH} deep or has over {MAX_SIZE:,} operations")
    if any(_misplaced_infinities(term)):
        raise InputError("oo may only be a limit of a sum, product or integral, or a whole side as in 'x < oo'")
    return term


def check_relation(relation: Relation) -> Relation:
    """As `check_term`. An infinite side may only say that the other side is finite."""
    small, large = map(check_term, relation.sides)
    finiteness = relation.op in ("<", "<=", ">", ">=") and is_infinite(small) != is_infinite(large)
    if (is_infinite(small) or is_infinite(large)) and not (finiteness and OO in (large, neg(small))):
        raise InputError("a comparison with oo can only state finiteness, as in 'x < oo' or 'x > -oo'")
    return relation


def read_term(text: str) -> Term:
    return check_term(term_of(parse(text)))


def read_relations(text: str) -> tuple[Relation, ...]:
    return relations_of(parse_statement(text))


def read_relation(text: str) -> Relation:
    """One plain relation."""
    relation, *others = read_relations(text)
    if others or "~" in relation.op:
        raise InputError(f"expected one plain relation, not {text!r}")
    return relation
