"""What the language takes for granted of a claim: that what it writes is finite, and differentiable."""

from collections.abc import Iterator

from ....theory.terms.claim import AnyClaim, SortedClaim
from ....theory.terms.definitions import definition
from ....theory.terms.propositions import almost_surely, compare, conjunction, for_all
from ....theory.terms.renaming import canonical
from ....theory.terms.sorted_operations import RELATIONS, size_term
from ....theory.terms.term import OO, Term, all_subterms, call, is_infinite, replace, scope_of
from ..goal import Sequent, require
from .domain_conditions import ORDERS, pieces, throughout, whole_sequence
from .linear_form import linear_form
from .totals import EXTREMA, has_two_ends, head, is_finite_sum, is_of_unknowns, may_diverge, range_set

_DENYING = ("not", "iff", "indicator", "probability", "Piecewise")


def written(term: Term, outer: tuple[Term, ...] = ()) -> Iterator[tuple[Term, tuple[Term, ...]]]:
    """Each subterm, with the binders around it."""
    if term.op in ("Var", "Cov", "mean") and (meaning := definition(term)):
        yield from written(meaning, outer)
        return
    opened = linear_form().opened(term, (binder.args[1].name for binder in outer))
    yield opened, outer
    for i, arg in enumerate(opened.args):
        yield from written(arg, (*outer, opened) if i < scope_of(term) else outer)


def _compared_with_infinity(statement: Term) -> list[Term]:
    relations = (node for node in all_subterms(statement) if node.op in RELATIONS and any(map(is_infinite, node.args)))
    return [node for relation in relations for node, _ in written(relation)]


def is_one_piece(total: Term) -> bool:
    """Whether it is one piece, times a constant that cannot be 0."""
    expansion = linear_form().expansion(total)
    factors = [
        sum(atom.op != "exp" for atom, _ in (*monomial, *word)) for part, _ in expansion for monomial, word in part
    ]
    return factors == [1] and not is_finite_sum(expansion[0][1]) and expansion[0][1].sort.shape == total.sort.shape


def is_taken_whole(statement: Term) -> bool:
    """False if it compares a total with oo, which says nothing of the pieces that the normal form would cut it into."""
    return all(map(is_one_piece, filter(may_diverge, _compared_with_infinity(statement))))


def _granted_of(node: Term) -> Iterator[Term]:
    members = node.args[0] if node.op == "card" else range_set(node) if node.op in ("SumOver", "ProductOver") else None
    if members and head(members).op == "sym":
        yield call("finite", call("card", members))
    elif node.op in ORDERS and head(node.args[0]).op == "sym":
        yield call("differentiable", whole_sequence(node.args[0]), ORDERS[node.op])
    elif node.op == "Derivative":
        applied = (
            part for part in all_subterms(node.args[0]) if part.op == "apply" and node.args[1] in part.args[1].symbols
        )
        yield from (call("differentiable", part.args[0], 1) for part in applied if part.args[0] in node.symbols)
    elif may_diverge(node) and is_of_unknowns(node):
        yield from (piece for piece in pieces(node) if _is_of_unknowns(piece))
    elif node.op in (*EXTREMA, "Product") and not has_two_ends(node) and is_of_unknowns(node):
        yield call("finite", node)


def _is_of_unknowns(piece: Term) -> bool:
    return (
        _is_of_unknowns(piece.args[0])
        if piece.op == "forall"
        else piece.op == "finite" and is_of_unknowns(piece.args[0])
    )


def _for_each(fact: Term, outer: tuple[Term, ...]) -> Term:
    """For all values of the variables of the binders around it."""
    for binder in reversed(outer):
        if binder.args[1].name in fact.free:
            is_ranged = binder.op not in ("function", "sequence", "set", "Derivative")
            fact = throughout(binder, fact) if is_ranged else for_all(fact, binder.args[1])
    return almost_surely(fact)


def _unsigned(piece: Term) -> set[Term]:
    """A total is finite exactly if that of the size of its body is."""
    total = piece.args[0]
    is_size = piece.op == "finite" and may_diverge(total) and total.args[0].op in ("abs", "norm")
    return {*map(canonical, pieces(Term(total.op, (total.args[0].args[0], *total.args[1:]))) if is_size else [piece])}


def _is_chosen(binder: Term, fact: Term) -> bool:
    """Whether the fact is about a function or sequence that is said to exist. It could not be true of every one."""
    is_mapping = binder.op == "exists" and binder.args[1].sort.kind in ("function", "sequence")
    return is_mapping and not range_set(binder) and binder.args[1].name in fact.free


def granted(claim: SortedClaim) -> dict[Term, Term]:
    """Each statement that is taken for granted, with the written term that it comes from."""
    found: dict[Term, Term] = {}
    excluded = {canonical(node) for part in claim.parts for node in _compared_with_infinity(part)}
    # What the statement asks to be finite is not granted as a piece of something else either.
    asked = (node for part in claim.statement for node in _compared_with_infinity(part) if may_diverge(node))
    in_question = {canonical(piece) for node in asked for piece in pieces(node)}
    unsigned = [_unsigned(piece) for piece in in_question]

    def begs_the_question(fact: Term, node: Term, outer: tuple[Term, ...]) -> bool:
        """Nor is the same up to its sign, nor for all values what is written `for some`."""
        is_witnessed = any(binder.op == "exists" and binder.args[1].name in fact.free for binder in outer)
        return may_diverge(node) and (is_witnessed or (not is_one_piece(node) and _unsigned(fact) in unsigned))

    for node, outer in (item for part in claim.parts for item in written(part)):
        is_excluded = node.op not in (*ORDERS, "card") and not is_finite_sum(node) and canonical(node) in excluded
        for fact in () if is_excluded else _granted_of(node):
            if any(_is_chosen(binder, fact) for binder in outer):
                continue
            if canonical(fact) not in in_question and not (unsigned and begs_the_question(fact, node, outer)):
                found.setdefault(_for_each(fact, outer), node)
    return found


def hidden_pieces(statement: Term) -> Iterator[tuple[Term, Term, tuple[Term, ...]]]:
    """What a true statement says here, and not in a paper: each piece, with its total and the binders around that.

    A total may be finite while its pieces are not, and a series or an integral may converge but not absolutely."""
    whole = {canonical(node.args[0]) for node, _ in written(statement) if node.op == "finite"}
    for node, outer in written(statement):
        if may_diverge(node) and canonical(node) not in whole and not (node.op == "mean" and is_one_piece(node)):
            yield from ((piece, node, outer) for piece in pieces(node))


def relied_on(facts: tuple[Term, ...]) -> list[Term]:
    """The hidden pieces of the facts that are not among them."""
    stated = set(map(canonical, facts))
    needs = (_for_each(piece, outer) for fact in facts for piece, _, outer in hidden_pieces(fact))
    return list(dict.fromkeys(need for need in needs if canonical(need) not in stated))


def _as_meant(fact: Term, known: set[Term]) -> Iterator[Term]:
    """No more than it says in a paper, given what is `known` to be finite."""
    # There a total that diverges makes `total < oo` false. Here it makes it undefined.
    denying = (node for node in all_subterms(fact) if node.op in _DENYING)
    if not is_taken_whole(fact) or any(map(_compared_with_infinity, denying)):
        return
    needs = []
    for piece, total, outer in hidden_pieces(fact):
        if canonical(need := _for_each(piece, outer)) in known:
            continue
        if piece.op == "finite" and not total.sort.size and is_one_piece(total):  # Terms of one sign cannot cancel.
            node = linear_form().opened(piece.args[0], (binder.args[1].name for binder in outer))
            need = _for_each(throughout(node, compare(node.args[0], ">=", 0)), outer)
        needs.append(need)
    yield call("implies", conjunction(*needs), fact) if needs else fact


def _has_no_negative_term(total: Term) -> bool:
    """By its form."""
    if total.op == "Integral":
        lower, upper = total.args[2:]
        is_ordered = upper is OO or (lower.value is not None and upper.value is not None and lower.value <= upper.value)
        return is_ordered and _has_no_negative_term(total.args[0])
    return _has_no_negative_term(total.args[0]) if is_finite_sum(total) else total.op == "abs"


def as_supposed(statement: Term) -> list[Term]:
    """What is true here if the statement is true in a paper, with nothing taken for granted."""
    pieces_known = {
        canonical(_for_each(piece, outer))
        for piece, total, outer in hidden_pieces(statement)
        if is_one_piece(total) and _has_no_negative_term(total)
    }
    return list(_as_meant(statement, pieces_known))


def assumed(claim: AnyClaim) -> tuple[str, ...]:
    """The same in words."""
    nodes = granted(claim).values() if isinstance(claim, SortedClaim) else ()
    said = (
        f"{node} exists" if node.op in (*ORDERS, "Derivative", "MaxOver", "MinOver") else f"{node} is finite"
        for node in nodes
    )
    return tuple(dict.fromkeys(said))


def sequent_of(claim: SortedClaim, is_trusted: bool = False) -> Sequent:
    """All that a claim with no constants says, but that its hypotheses can be met.

    Where a paper and a sequent differ on what is finite, the sequent says more; or less, if it is taken on trust."""
    require(not claim.constants, "the constants need values")
    for part in claim.statement:
        assumed = (node for node in all_subterms(part) if node.op in ("implies", *_DENYING))
        require(all(map(is_taken_whole, assumed)), "write each finite expectation on its own")
        tested = (node for test in _tests(part) for node in _compared_with_infinity(test) if may_diverge(node))
        require(all(node.op == "mean" and is_one_piece(node) for node in tested), "a range tests a total that is cut")
    facts = granted(claim)
    known = set(map(canonical, facts))
    for fact in claim.given:  # That an expectation of one piece is finite may be stated.
        total = fact.args[0] if fact.op in ("<", "<=") else fact
        if total.op == "mean" and may_diverge(total) and is_one_piece(total):
            known.update(map(canonical, pieces(total)))
    meant = [part for fact in (claim.statement if is_trusted else claim.given) for part in _as_meant(fact, known)]
    given, statement = ((*claim.given, *facts), meant) if is_trusted else ((*meant, *facts), claim.statement)
    # A subgoal knows that a size is at least 1 only while one of its statements has that size.
    unstated = claim.sizes.difference(*(fact.sizes for fact in given))
    given += tuple(compare(size_term(size), ">=", 1) for size in sorted(unstated))
    return Sequent(tuple(dict.fromkeys(given)), conjunction(*statement))


def _tests(statement: Term) -> list[Term]:
    """The conditions that say which values a variable takes."""
    binders = (node for node in all_subterms(statement) if scope_of(node) == 3 or node.op == "set")
    return [node.args[0 if node.op == "set" else 2] for node in binders]


def require_same_ranges(statement: Term, variable: Term) -> None:
    """A condition that is undefined is not met, and whether a total is defined depends on how it is written."""
    totals = (node for test in _tests(statement) for node, _ in written(test) if may_diverge(node) and pieces(node))
    require(all(variable.name not in total.free for total in totals), f"{variable} is in a total that sets a range")


def keeps_pieces(statement: Term, variable: Term, value: Term) -> bool:
    """Whether the pieces of each total stay single terms when the value is put for the variable."""
    totals = (node for node in all_subterms(statement) if may_diverge(node) and variable.name in node.free)
    for total in () if value.op == "sym" else totals:
        exponents = (node.args[1] for node in all_subterms(total) if node.op in ("pow", "matrix_power"))
        if variable.sort.kind != "real" or any(variable.name in term.free for term in exponents):
            return False
        # A sum may become short enough to be written out, and then be multiplied out.
        for piece in (node.args[0] for node in all_subterms(*pieces(total)) if node.op == "finite"):
            if not value.sort.random and len(pieces(replace(piece, {variable: value}))) > 1:
                return False
    return True
