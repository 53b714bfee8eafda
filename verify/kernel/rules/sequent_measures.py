"""The theorems of Fubini and Tonelli, a change of variable in the integral of any function, and convergence."""

from ....theory.terms.definitions import fresh_symbols, length
from ....theory.terms.propositions import compare, conjunction, for_all, range_of
from ....theory.terms.renaming import canonical, with_variable
from ....theory.terms.sort import INTEGER, REAL
from ....theory.terms.term import (
    MINUS_OO,
    OO,
    ZERO,
    Term,
    all_subterms,
    applied_to,
    call,
    is_infinite,
    replace,
    scope_of,
)
from ..goal import Sequent, require
from ..parameters import Sorted
from ..sequents.combination import monomial_term, summands
from ..sequents.domain_conditions import conditions, defined, evident, needing, pieces, strictly_between, throughout
from ..sequents.granted import is_one_piece, is_taken_whole, require_same_ranges
from ..sequents.linear_form import linear_form
from ..sequents.totals import is_concrete, is_finite_sum, is_linear_total, may_diverge
from .gradients import slope_of
from .sequent_logic import sequent_rule


def _measure(total: Term) -> str:
    """Which of the three it is taken against. Each is sigma-finite, as a sum over uncountably many values is not."""
    require(is_linear_total(total), "this needs a sum, an integral or an expectation")
    if total.op in ("mean", "Integral"):
        require(total.op == "Integral" or not total.args[1:], "the expectation must have no conditions")
        return total.op
    if total.op == "Sum":
        require(all(end.sort.whole or is_infinite(end) for end in total.args[2:]), "the limits must be whole")
        require(total.args[2] is not OO and total.args[3] is not MINUS_OO, "the limits are the wrong way round")
    require(total.op == "Sum" or total.args[1].sort.whole or is_finite_sum(total), "the range must be countable")
    return "Sum"


def _inside(total: Term) -> Term:
    """The condition on its variable."""
    return strictly_between(*total.args[1:]) if total.op == "Integral" else range_of(total)


def _in_order(total: Term) -> Term:
    """What makes an integral that over the points between its limits, and not its opposite."""
    if total.op != "Integral":
        return conjunction()
    lower, upper = total.args[2:]
    require(lower is not OO and upper is not MINUS_OO, "the limits are the wrong way round")
    return conjunction() if is_infinite(lower) or is_infinite(upper) else compare(lower, "<=", upper)


def _left_to_define(total: Term, goal: Sequent) -> list[Term]:
    """What makes a total defined, once the size of its whole body is known to have a finite total."""
    node, wanted = linear_form().opened(total), list(conditions(total, evident(goal.given)))
    terms, parts = summands(linear_form()(node.args[0])), [] if is_finite_sum(total) else pieces(total)
    is_one_term = len(terms) == len(parts) == 1 and parts[0].op == "finite"
    if not is_one_term or total.sort.size or parts[0].args[0].sort.size:
        return wanted
    # The piece is the body without its constant factors, so it is finite too unless one of them is 0.
    fixed = frozenset(
        (atom, n)
        for atom, n in terms[0][0]
        if not (node.args[1].name in atom.free if scope_of(node) else atom.sort.random)
    )
    factors = [compare(monomial_term(fixed), "!=", ZERO)] if fixed else []
    return [*factors, *(need for need in wanted if canonical(need) is not canonical(parts[0]))]


def _at(total: Term, variable: Term | None) -> Term:
    if variable is None:
        return total
    require(linear_form().opened(total).args[1].sort == variable.sort, "the variables have other sorts")
    return with_variable(total, variable)


def _variables(goal: Sequent, *totals: Term) -> list[Term | None]:
    """One for each binder, with a name that nothing in the target has."""
    found: list[Term | None] = []
    for total in totals:
        taken = (*goal.given, *all_subterms(goal.target), *filter(None, found))
        found += fresh_symbols("x", linear_form().opened(total).args[1].sort, *taken) if scope_of(total) else [None]
    return found


def _same_region(outer: Term, inner: Term, other_outer: Term, other_inner: Term) -> list[Term]:
    """Both orders add up the same points, each with a plus sign."""
    needs = []
    for first, second, *others in ((outer, inner, other_outer, other_inner), (other_outer, other_inner, outer, inner)):
        within = for_all(conjunction(*map(_inside, others)), second.args[1], _inside(second))
        needs += [_in_order(first), for_all(conjunction(_in_order(second), within), first.args[1], _inside(first))]
    return needs


def sign_throughout(nested: Term) -> Term:
    """That the body of a total of totals is not negative. At each point, it is enough that it is almost surely so."""
    first, second = (nested.args[0], nested) if nested.op == "mean" else (nested, nested.args[0])
    return throughout(first, throughout(second, compare(nested.args[0].args[0], ">=", ZERO)))


def _exchange_words(is_signed: bool = False) -> str:
    return "Exchange the two totals" + (", whose terms are not negative." if is_signed else ".")


@sequent_rule(_exchange_words, method="exchange", trusts="the theorems of Fubini and Tonelli")
def exchange_totals(goal: Sequent, is_signed: bool = False) -> list[Sequent]:
    """The target equates a total of totals with the same in the other order.

    In the left side's order, the body's size has a finite total; or else, if `is_signed`, the body is not negative.
    """
    require(goal.target.op == "==", "the target is no equation")
    lhs, rhs = goal.target.args
    measures = [(_measure(side), _measure(side.args[0])) for side in (lhs, rhs)]
    require(measures[0] == measures[1][::-1] and measures[0] != ("mean", "mean"), "the totals are not exchanged")
    x, y = _variables(goal, lhs, lhs.args[0])
    outer, other_outer = _at(lhs, x), _at(rhs, y)
    inner, other_inner = _at(outer.args[0], y), _at(other_outer.args[0], x)
    body = inner.args[0]
    require(canonical(body) is canonical(other_inner.args[0]), "the two sides have other bodies")
    needs = [defined(lhs)]
    pairs = ((outer, other_inner), (inner, other_outer))
    is_rectangle = all(
        a.op == b.op and [*map(canonical, a.args[1:])] == [*map(canonical, b.args[1:])] for a, b in pairs
    )
    if "mean" in measures[0]:
        is_fixed = not any(part.sort.random for total in (outer, inner) for part in total.args[1:])
        require(is_rectangle and is_fixed, "an expectation passes only a fixed range")
    elif not is_rectangle:
        needs += _same_region(outer, inner, other_outer, other_inner)
    outer = Term(outer.op, (inner, *outer.args[1:]))
    if is_finite_sum(outer) and is_finite_sum(inner):
        return needing(goal, *needs, defined(rhs))
    if is_signed:
        require(not body.sort.size, "only a number has a sign")
        needs.append(sign_throughout(outer))
    else:
        needs.append(defined(Term(outer.op, (Term(inner.op, (length(body), *inner.args[1:])), *outer.args[1:]))))
    return needing(goal, *needs, *_left_to_define(rhs, goal))


@sequent_rule("Substitute {formula}.", method="substitution", trusts="the change of variable in an integral")
def substitute_variable(goal: Sequent, formula: Sorted, inverse: Sorted, is_increasing: bool) -> list[Sequent]:
    """The target equates two integrals. The formula takes the right one's open range onto the left one's.

    Its derivative has a strict sign there, and `inverse` shows that it misses no point. So no limit is taken at an end.
    """
    require(goal.target.op == "==", "the target is no equation")
    lhs, rhs = goal.target.args
    require(lhs.op == rhs.op == "Integral", "the target must equate two integrals")
    for function in (formula, inverse):
        is_real = function.op == "function" and function.args[1].sort == REAL and function.args[0].sort.kind == "real"
        require(is_real and not function.sort.random, "this needs a real formula with no chance in it")
    x, t = fresh_symbols("x t", REAL, *goal.given, *all_subterms(goal.target, formula, inverse))
    old, new = with_variable(lhs, x), with_variable(rhs, t)
    image, origin = applied_to(formula, t), applied_to(inverse, x)
    slope, smooth = slope_of(image if is_increasing else -image, t)
    into = (defined(image), *smooth, compare(slope, ">", ZERO), strictly_between(image, *old.args[2:]))
    onto = (defined(origin), strictly_between(origin, *new.args[2:]), compare(applied_to(formula, origin), "==", x))
    bodies = compare(new.args[0], "==", slope * replace(old.args[0], {x: image}))
    require_same_ranges(old.args[0], x)
    require(is_taken_whole(old.args[0]) and is_taken_whole(bodies), "that compares a compound total with oo")
    needs = [
        _in_order(old),
        _in_order(new),
        for_all(conjunction(*into), t, _inside(new)),
        for_all(conjunction(*onto), x, _inside(old)),
        defined(lhs),
        for_all(bodies, t, _inside(new)),
    ]
    # An integral of known functions may converge, but not absolutely.
    is_absolute = not is_concrete(lhs) and all(piece.op == "finite" for piece in pieces(lhs))
    return needing(goal, *needs, *(_left_to_define(rhs, goal) if is_absolute else [defined(rhs)]))


def only_piece(total: Term) -> Term | None:
    """What is finite if the total is: its body is that one's, times a number that is not 0."""
    parts = pieces(total) if may_diverge(total) and is_one_piece(total) else []
    return parts[0] if len(parts) == 1 and parts[0].op == "finite" else None


@sequent_rule()
def finite_as_written(goal: Sequent, total: Sorted) -> list[Sequent]:
    """The target says that the total's normal form is finite."""
    piece, node = only_piece(total), linear_form().opened(total)
    require(piece and canonical(piece) is canonical(goal.target), "the target is not about that total")
    return needing(goal, call("finite", total), throughout(node, defined(node.args[0])))


@sequent_rule("Pass to the limit of the partial sums.", method="limit")
def partial_sums(goal: Sequent, is_signed: bool = False) -> list[Sequent]:
    """The target bounds a series from above, as each partial sum is bounded.

    The series is defined; or else, if `is_signed`, its terms are not negative, and the bound shows that it converges.
    """
    require(goal.target.op == "<=", "the target is no upper bound")
    series, bound = goal.target.args
    require(series.op == "Sum" and series.args[3] is OO and not series.sort.size, "this needs a real series")
    require(series.args[2].sort.whole and not is_infinite(bound), "this needs a first term and a finite bound")
    node = linear_form().opened(series)
    (last,) = fresh_symbols("N", INTEGER, *goal.given, *all_subterms(goal.target, node))
    bounded = for_all(
        compare(Term("Sum", (*node.args[:3], last)), "<=", bound), last, compare(node.args[2], "<=", last)
    )
    if not is_signed:
        return needing(goal, defined(series), bounded)
    return needing(goal, throughout(node, compare(node.args[0], ">=", ZERO)), *_left_to_define(series, goal), bounded)
