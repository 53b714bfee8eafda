"""From formulas and declarations to a claim."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from ..errors import InputError
from ..terms.claim import AnyClaim, Claim, Constant, SortedClaim, free_names
from ..terms.propositions import as_relation
from ..terms.relation import Relation, positive
from ..terms.renaming import resorted
from ..terms.sorted_operations import RELATIONS
from ..terms.symbol_roles import leaf
from ..terms.term import OPERATIONS, Term, all_subterms, counting_names, sym
from .ambiguities import refuse_bound_subscripts, refuse_misleading_text, refuse_tied_constants
from .claim_parts import fresh_names, read_constants, variable_name
from .declarations import Declarations, read_glossary
from .outline_reader import OutlineReader, is_directed
from .oversights import refuse_oversights
from .reader import CONSTANTS, read_relations, relations_of, scalar_chains
from .sorted_reader import sorted_claim
from .syntax import Node, latin_name, parse_statement, unwritten

MAX_STEPS = 400


def _formulas(item: Any) -> list[Any]:
    """Trees, but for what is SymPy's."""
    if isinstance(item, list | tuple):
        return [formula for part in item for formula in _formulas(part)]
    if isinstance(item, Relation):
        return [unwritten(parse_statement(str(item)))]
    return [parse_statement(item) if isinstance(item, str) else item]


def read_claim(statement: Any, declared: Declarations, steps: Sequence[str] = ()) -> AnyClaim:
    """A user's claim. It is a scalar one if it can be.

    The statement and each hypothesis is text, a relation, a SymPy statement, or a list of those.
    """
    claimed, assumed = map(_formulas, (statement, [*declared.given]))
    if not claimed:
        raise InputError("the statement says nothing")
    if all(isinstance(item, Node) for item in (*claimed, *assumed)):
        return _claim(claimed, assumed, declared, steps)
    from .sympy_symbols import translated  # Text alone does not pay for importing SymPy.

    claim: Any = _claim(*translated(claimed, assumed, declared), steps)
    return replace(claim, given=tuple(dict.fromkeys(claim.given)))  # A symbol's sign may have been stated again.


def _claim(claimed: list[Node], assumed: list[Node], declared: Declarations, steps: Sequence[str]) -> AnyClaim:
    if len(steps) > MAX_STEPS:
        raise InputError(f"a claim may have at most {MAX_STEPS} steps; move some of them into a lemma")
    outline = OutlineReader(steps, assumed) if any(isinstance(x, str) and is_directed(x) for x in steps) else None
    way = outline.statements if outline else _formulas([*steps])
    glossary = read_glossary(declared.declare)
    names, bodies = {*glossary.symbols, *glossary.definitions}, [item.body for item in glossary.definitions.values()]
    written = [*claimed, *assumed, *way, *bodies]
    refuse_misleading_text([*claimed, *way, *bodies], assumed, names, map(latin_name, declared.integers))
    if names or steps or not all(map(scalar_chains, (*claimed, *assumed))):
        claim = sorted_claim(claimed, assumed, declared, way, outline.values if outline else ())
        if outline:
            moves = outline.moves(claim.steps)
            claim = replace(claim, steps=tuple(move.statement for move in moves if move.statement), outline=moves)
        if steps:
            _require_same_arguments(claim, sorted_claim(claimed, assumed, declared))
        refuse_bound_subscripts((*claim.parts, *claim.steps), names, written)
        refuse_oversights(claim, glossary, declared.integers, written)
        refuse_tied_constants(claim, names, written)
        return as_scalar(claim) or claim
    relations, hypotheses = ([link for node in nodes for link in relations_of(node)] for nodes in (claimed, assumed))
    refuse_bound_subscripts((side for link in relations + hypotheses for side in link.sides), (), written)
    scalar = make_claim(relations, hypotheses, declared.integers, declared.constants)
    refuse_tied_constants(scalar, (), written)
    return scalar


def _require_same_arguments(claim: SortedClaim, without_steps: SortedClaim) -> None:
    """What a function takes is not printed, so a step that settled it would change the claim unseen."""
    for name, symbol in without_steps.symbols.items():
        own, stepped = (leaf(x.sort)[0] for x in (symbol, claim.symbols.get(name, symbol)))
        if own != stepped:
            given, taken = (" and ".join(map(str, sorts)) for sorts in (stepped, own))
            raise InputError(f"the steps give {name} the arguments ({given}), and in the claim it takes ({taken})")


def as_scalar(claim: SortedClaim) -> Claim | None:
    """The same claim, if the rules for scalars know all that is in it."""

    def is_plain(node: Term) -> bool:
        if node.op == "sym":
            return node.sort.kind == "real" and not node.sort.random and node.name not in CONSTANTS
        return not node.args or OPERATIONS[node.op].is_scalar

    sides = [side for part in claim.parts for side in part.args]
    if (
        claim.steps
        or claim.outline
        or not all(part.op in RELATIONS for part in claim.parts)
        or not all(map(is_plain, all_subterms(*sides)))
    ):
        return None
    statement, given = (
        tuple(as_relation(part).map(resorted) for part in parts) for parts in (claim.statement, claim.given)
    )
    return Claim(statement, given, claim.integers, claim.constants)


def make_claim(
    statement: str | Iterable[Relation],
    given: Iterable[str | Relation] = (),
    integers: Iterable[str] = (),
    constants: Iterable[str] = (),
    **notes: Any,
) -> Claim:
    """A scalar claim as it stands. Each `<~` gets its constant, and the limits of sums and products are integers."""
    try:
        relations = list(read_relations(statement) if isinstance(statement, str) else statement)
        hypotheses = [link for item in given for link in (read_relations(item) if isinstance(item, str) else [item])]
        names = free_names(relations + hypotheses)
        declared = read_constants(constants, names)
        whole = {variable_name(text) for text in integers} & names
        whole |= counting_names(*(side for link in relations + hypotheses for side in link.sides))
        for constant in (constant for constant in declared if constant.name in whole):
            raise InputError(f"the constant {constant.name} cannot be an integer or the limit of a sum")
    except InputError as error:
        raise error.at(error.location or notes.get("location", "")) from None

    unused = {stem: fresh_names(stem, names) for stem in "KC"}

    def with_constant(relation: Relation, stem: str) -> tuple[Relation, Term]:
        constant = sym(next(unused[stem]))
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
    return Claim(tuple(relations), tuple(hypotheses), frozenset(whole), found, **notes)
