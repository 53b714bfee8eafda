"""Rules for matrices: sums of congruences, determinants of products, and the spectral theorem."""

from collections.abc import Iterator

from ....theory.terms.definitions import inner_product
from ....theory.terms.propositions import TRUE, as_relation, between, compare, for_all
from ....theory.terms.sort import INTEGER, REAL, mapping
from ....theory.terms.sorted_operations import RELATIONS, size_term, zero_of
from ....theory.terms.term import (
    ONE,
    OPERATIONS,
    ZERO,
    Term,
    add,
    all_subterms,
    call,
    fresh_name,
    is_infinite,
    mul,
    rebuild,
    replace,
    scope_of,
    sym,
)
from ..goal import Sequent, require
from ..parameters import Sorted
from ..sequents.domain_conditions import defined, needing
from ..sequents.totals import has_two_ends, may_diverge
from .sequent_logic import sequent_rule

ORDERS = ("<=", "<", ">=", ">")
EIGENVALUES = mapping("sequence", INTEGER, REAL)


def is_matrix_order(statement: Term) -> bool:
    return statement.op in ORDERS and statement.args[0].sort.kind == "matrix"


def gap_of(relation: Term) -> Term:
    """The larger side less the smaller."""
    small, large = as_relation(relation).sides
    return large if small is zero_of(small.sort) else -small if large is zero_of(large.sort) else large - small


def congruence(fact: Term, factor: Term, is_number: bool) -> Term:
    """The factor on both sides of the gap of an order between matrices, or of Id if the fact is `TRUE`."""
    require(fact is TRUE or is_matrix_order(fact), f"{fact} does not order matrices")
    require(factor.sort.size, f"{factor} is no vector or matrix")
    image = factor if fact is TRUE else gap_of(fact) * factor
    if is_number:
        return inner_product(factor, image)
    if factor.sort.kind == "matrix":
        return call("transpose", factor) * image
    require(fact is TRUE, "an outer product has no matrix between its factors")
    return call("outer", factor, factor)


def _vanishing(equation: Term, hole: Term, context: Term) -> Term:
    require(equation.op == "==" and equation.args[0].sort.is_linear, f"{equation} is no equation")
    require(hole.op == "sym" and hole.sort == equation.args[0].sort.shape, "the hole has another sort")
    around = (node for node in all_subterms(context) if hole.name in node.free)
    require(not any(map(may_diverge, around)), "equal totals need not have the same pieces")
    return replace(context, {hole: gap_of(equation)}) - replace(context, {hole: zero_of(hole.sort)})


def _strictness(weight: Term, fact: Term, factor: Term, is_number: bool) -> Iterator[Term]:
    require(fact.op not in ("<=", ">="), f"{fact} is not strict")
    yield compare(weight, ">", ZERO)
    if factor.op != "Id":
        yield compare(inner_product(factor, factor), ">", ZERO) if is_number else compare(call("det", factor), "!=", 0)


def _sum_of_parts(zeros: tuple[tuple[Term, ...], ...] = (), squares: tuple[tuple[Term, ...], ...] = ()) -> str:
    facts = dict.fromkeys((*(fact for fact, _, _ in zeros), *(fact for _, fact, _ in squares if fact is not TRUE)))
    return f"Multiply {', '.join(map(str, facts))} on both sides, and add." if facts else "It is a sum of squares."


@sequent_rule(_sum_of_parts)
def add_congruences(
    goal: Sequent,
    zeros: tuple[tuple[Sorted, Sorted, Sorted], ...] = (),
    squares: tuple[tuple[Sorted, Sorted, Sorted], ...] = (),
) -> list[Sequent]:
    """The gap of the target is a sum of parts that vanish, and of parts that are positive semidefinite.

    Each of `zeros` is an equation, a hole and a context: the context of the equation's gap, less that of 0. Each of
    `squares` is a weight, and the arguments of a `congruence`. For a strict target, the first of them is definite.
    """
    target = goal.target
    require(target.op in ("==", *ORDERS) and not any(map(is_infinite, target.args)), "the target has no gap")
    require(not squares if target.op == "==" else squares or target.op in ("<=", ">="), "the squares do not fit")
    require(all(weight.sort.kind == "real" for weight, _, _ in squares), "a weight is a number")
    sort = target.args[0].sort
    is_number = sort.kind == "real"
    parts = [_vanishing(*zero) for zero in zeros]
    parts += (weight * congruence(fact, factor, is_number) for weight, fact, factor in squares)
    facts = (*(equation for equation, _, _ in zeros), *(fact for _, fact, _ in squares))
    needs = [compare(weight, ">=", ZERO) for weight, _, _ in squares if weight is not ONE]
    if target.op in ("<", ">"):
        needs += _strictness(*squares[0], is_number)
    # The gap is symmetric, so both sides are if one is.
    if is_matrix_order(target) and zero_of(sort) not in target.args:
        needs.append(call("symmetric", min(target.args, key=lambda side: side.size)))
    identity = compare(gap_of(target), "==", add(*parts) if parts else zero_of(sort))
    return [*needing(goal, *facts, *needs), goal.showing(identity)]


def factored(matrix: Term) -> Term:
    """The determinant of a square matrix, from those of its factors."""
    op, args, size = matrix.op, matrix.args, size_term(matrix.sort.size[0])
    if op == "mul" and all(arg.sort.kind == "real" or arg.sort.is_square for arg in args):
        return mul(*(factored(arg) if arg.sort.size else arg**size for arg in args))
    match op:
        case "Id":
            return ONE
        case "neg":
            return (-ONE) ** size * factored(args[0])
        case "div":
            return factored(args[0]) / args[1] ** size
        case "transpose":
            return factored(args[0])
        case "inv":
            return 1 / factored(args[0])
        case "matrix_power":
            return factored(args[0]) ** args[1]
    return call("det", matrix)


@sequent_rule("The determinant is multiplicative.")
def factor_determinant(goal: Sequent) -> list[Sequent]:
    """The target is `det(A) == factored(A)`."""
    require(goal.target.op == "==" and goal.target.args[0].op == "det", "the target is not about a determinant")
    whole, parts = goal.target.args
    require(parts is factored(whole.args[0]), "those are not its factors")
    return needing(goal, defined(whole))


_SCALAR_OPERATIONS = {
    "matrix_exp": "exp", "expm": "exp", "matrix_sqrt": "sqrt", "matrix_log": "log", "matrix_power": "pow",
}  # fmt: skip


class Spectrum:
    """What terms come to when a symmetric matrix is diagonal.

    Each is defined exactly where its translation is, except that `values` also has terms past the matrix's size.
    """

    def __init__(self, matrix: Term, values: Term, index: Term) -> None:
        self._values = values
        self._matrix, self._index, self._size = matrix, index, size_term(matrix.sort.size[0])
        self.value, self._range = call("index", values, index), between(index, ONE, self._size)

    def entry(self, term: Term) -> Term | None:
        """On the diagonal of a function of the matrix; None for any other."""
        if term.sort.kind == "real":
            return self._number(term)
        if term.sort.shape != self._matrix.sort:
            return None
        op, args = term.op, term.args
        if term is self._matrix or op in ("Id", "Zero"):
            return {"Id": ONE, "Zero": ZERO}.get(op, self.value)
        if op == "Sum" and has_two_ends(term):
            return (body := self.entry(args[0])) and call(op, body, *args[1:])
        if op not in ("add", "neg", "mul", "div", "inv", "transpose", *_SCALAR_OPERATIONS):
            return None
        entries = [entry for arg in args if (entry := self.entry(arg))]
        if len(entries) < len(args):
            return None
        if op in ("inv", "transpose"):
            return 1 / entries[0] if op == "inv" else entries[0]
        return call(_SCALAR_OPERATIONS[op], *entries) if op in _SCALAR_OPERATIONS else rebuild(term, entries)

    def _number(self, term: Term) -> Term:
        if term.args and OPERATIONS[term.op].is_scalar and not scope_of(term):
            return rebuild(term, map(self._number, term.args))
        if term.op in ("Sum", "Product") and has_two_ends(term):
            return call(term.op, self._number(term.args[0]), *term.args[1:])
        if term.op == "eigenvalue" and term.args[0] is self._matrix:
            return call("index", self._values, term.args[1])
        if len(term.args) != 1 or term.args[0].sort.kind != "matrix" or not (entry := self.entry(term.args[0])):
            return term
        match term.op:
            case "trace" | "det":
                return call("Sum" if term.op == "trace" else "Product", entry, self._index, ONE, self._size)
            case "rank":
                return call("Sum", call("indicator", compare(entry, "!=", ZERO)), self._index, ONE, self._size)
            case "frobenius":
                return call("sqrt", call("Sum", entry**2, self._index, ONE, self._size))
            case "eigmin" | "eigmax":
                return call("MinOver" if term.op == "eigmin" else "MaxOver", entry, self._index, self._range)
            case "operator_norm":
                return call("MaxOver", call("abs", entry), self._index, self._range)
        return term

    def statement(self, term: Term) -> Term:
        """It is true exactly where the term is. One of the two may be false where the other is undefined."""
        if term.op not in RELATIONS or any(map(is_infinite, term.args)):
            return term
        lhs, rhs = map(self.entry, term.args)
        if term.args[0].sort.kind == "real" and lhs and rhs:
            return compare(lhs, term.op, rhs)
        return (
            for_all(compare(lhs, term.op, rhs), self._index, self._range) if lhs and rhs and term.op != "!=" else term
        )


@sequent_rule("Diagonalise {matrix}, and call its eigenvalues {values}.", method="spectral")
def spectral(goal: Sequent, matrix: Sorted, values: Sorted) -> list[Sequent]:
    """A relation between functions of one symmetric matrix says the same of each eigenvalue.

    Their traces, determinants, ranks and norms become sums, products and maxima. `values` is a fresh sequence.
    """
    nodes = list(all_subterms(goal.target, *goal.given, matrix))
    names = goal.names.union(node.name for node in nodes)
    require(matrix.op == "sym" and matrix.sort.is_square and not matrix.sort.random, "this needs a square matrix")
    require(values.op == "sym" and values.sort == EIGENVALUES and values.name not in names, "this needs a fresh name")
    spectrum = Spectrum(matrix, values, sym(fresh_name("i", names | {values.name}), INTEGER))
    facts, needs = list(map(spectrum.statement, goal.given)), [call("symmetric", matrix)]
    if any(node.op == "eigenvalue" for node in nodes):
        facts.append(call("decreasing", values))
        needs.append(defined(goal.target))
    return [*needing(goal, *needs), Sequent(tuple(dict.fromkeys(facts)), spectrum.statement(goal.target))]
