"""From formulas and declarations to a claim."""

import re
from collections.abc import Iterable, Iterator

from ..errors import InputError, did_you_mean
from ..terms.claim import Claim, Constant, Expectation, free_names
from ..terms.relation import Relation, positive
from ..terms.term import BINDERS, Term, fresh_name, operands, subterms, sym
from .reader import latin_name, read_relations, read_term


def make_claim(
    statement: str | Iterable[Relation],
    given: Iterable[str | Relation] = (),
    integers: Iterable[str] = (),
    constants: Iterable[str] = (),
    *,
    name: str = "",
    location: str = "",
    expect: Expectation = "holds",
    group: str = "",
    source: str = "",
) -> Claim:
    """Read a claim, give each `<~` its constant, and mark the limits of sums and products as integers."""
    try:
        relations = list(read_relations(statement) if isinstance(statement, str) else statement)
        hypotheses = [link for item in given for link in (read_relations(item) if isinstance(item, str) else [item])]
        names = free_names(relations + hypotheses)
        declared = [_constant(text, names) for text in dict.fromkeys(constants)]
        whole = {_variable_name(text) for text in integers} & names
        whole |= set(_summation_limits(relations + hypotheses))
        _check_constants(declared, whole)
    except InputError as error:
        raise error.at(error.location or location) from None

    def with_constant(relation: Relation, stem: str) -> tuple[Relation, Term]:
        constant = sym(fresh_name(stem, names))
        names.add(constant.name)
        if relation.op == "<~":
            return Relation(relation.lhs, "<=", constant * relation.rhs), constant
        return Relation(constant * relation.lhs, ">=", relation.rhs), constant

    # A hypothesis must work for every constant, so its constant is a variable on which the others may depend.
    assumed: list[str] = []
    for i, relation in enumerate(list(hypotheses)):
        if "~" in relation.op:
            hypotheses[i], constant = with_constant(relation, "K")
            hypotheses.append(positive(constant))
            assumed.append(constant.name)
    for i, relation in enumerate(relations):
        if "~" in relation.op:
            relations[i], constant = with_constant(relation, "C")
            declared.append(Constant(constant.name))
    found = tuple(Constant(constant.name, (*constant.parameters, *assumed)) for constant in declared)
    return Claim(tuple(relations), tuple(hypotheses), frozenset(whole), found, name, location, expect, group, source)


def _variable_name(text: str) -> str:
    term = read_term(text)
    if term.op != "sym":
        raise InputError(f"{text!r} is not the name of a variable")
    return term.name


def _constant(text: str, names: set[str]) -> Constant:
    match = re.fullmatch(r"\s*([^()]+?)\s*(?:\(([^()]*)\))?\s*", latin_name(text))
    if not match:
        raise InputError(f"{text!r} is not a constant; write 'C' or 'C(alpha)'")
    parameters = tuple(map(_variable_name, match[2].split(","))) if match[2] else ()
    constant = Constant(_variable_name(match[1]), parameters)
    for name in (constant.name, *parameters):
        if name not in names:
            raise InputError(f"{name!r}, named among the constants, is not in the claim{did_you_mean(name, names)}")
    return constant


def _check_constants(constants: list[Constant], integers: set[str]) -> None:
    names = [constant.name for constant in constants]
    for constant in constants:
        if names.count(constant.name) > 1:
            raise InputError(f"the constant {constant.name} is declared twice")
        if constant.name in integers:
            raise InputError(f"the constant {constant.name} cannot be an integer or the limit of a sum")
        if set(constant.parameters) & set(names):
            raise InputError(f"the constant {constant} may depend on variables, not on constants")


def _summation_limits(relations: Iterable[Relation]) -> Iterator[str]:
    """Free symbols in the limits of sums and products, unless a floor or ceiling encloses them."""

    def unrounded(term: Term) -> tuple[Term, ...]:
        return () if term.op in ("floor", "ceiling") else operands(term)

    def within(term: Term) -> set[str]:
        found: set[str] = set()
        for node in subterms(term):
            if node.op in ("Sum", "Product"):
                found |= {part.name for part in subterms(*node.args[2:], children=unrounded) if part.op == "sym"}
            if node.op in BINDERS:
                found |= within(node.args[0]) - node.args[1].free
        return found

    for relation in relations:
        yield from within(relation.lhs) | within(relation.rhs)
