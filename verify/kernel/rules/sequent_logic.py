"""Rules about the form of statements past scalars: connectives, quantifiers, equality, induction and lemmas."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from ....theory.library.entries import library
from ....theory.terms.claim import SortedClaim
from ....theory.terms.definitions import length
from ....theory.terms.propositions import FALSE, TRUE, compare, conjunction, conjuncts, for_all
from ....theory.terms.renaming import canonical, resized, with_symbols
from ....theory.terms.sorted_operations import size_of
from ....theory.terms.term import (
    OPERATIONS,
    ZERO,
    Term,
    all_subterms,
    call,
    fresh_name,
    replace,
    scope_of,
    sym,
    symbols_of,
)
from ..goal import Fails, Holds, RejectedError, Sequent, Statement, require
from ..parameters import Sorted, Text
from ..sequents.combination import monomial_term
from ..sequents.consequences import consequences, instance, require_value, restated
from ..sequents.domain_conditions import conditions, defined, evident, is_countable, is_evident, needing, pieces
from ..sequents.granted import (
    granted,
    is_one_piece,
    is_taken_whole,
    keeps_pieces,
    relied_on,
    require_same_ranges,
    sequent_of,
    written,
)
from ..sequents.linear_form import form_under, linear_form
from ..sequents.totals import ABOUT_TERMS, is_concrete, is_finite_sum, is_linear_total, is_total, may_diverge
from ..theorem import Reduce, Rule, rule


def sequent_rule(
    says: str | Callable[..., str] = "", method: str = "", trusts: str | Callable[..., str] = ""
) -> Callable[[Reduce], Rule]:
    """As `rule`. A size is at least 1, so a rule may not make a size of what was only an integer."""

    def register(reduce: Reduce) -> Rule:
        @wraps(reduce)
        def checked(goal: Sequent, **parameters: Any) -> list[Statement]:
            subgoals = list(reduce(goal, **parameters))
            terms = [term for value in parameters.values() for term in _terms_in(value)]
            require(all(term.sizes <= goal.sizes for term in terms), "a size must be one of the goal's")
            symbols_of(goal.target, *goal.given, *terms)
            return subgoals

        return rule(says, method, trusts)(checked)

    return register


def _terms_in(value: object) -> list[Term]:
    if isinstance(value, tuple):
        return [term for item in value for term in _terms_in(item)]
    return [value] if isinstance(value, Term) else []


@rule()
def sorted_holds(goal: Holds, constants: dict[str, Sorted]) -> list[Statement]:
    """With these values for the constants, some model meets the hypotheses, and the statement follows from them."""
    claim = goal.sorted_claim
    require(constants.keys() == claim.constant_names, "each constant needs a value")
    symbols, positives = claim.symbols, []
    for constant in claim.constants:
        value, variable = constants[constant.name], symbols[constant.name]
        allowed = [symbols[name] for name in constant.parameters]
        require(
            value.symbols <= frozenset[Term]().union(*(s.symbols for s in allowed)), f"{constant} may not be {value}"
        )
        require(value.free <= set(constant.parameters) and not value.sort.random, f"{constant} may not be {value}")
        require(all(keeps_pieces(part, variable, value) for part in claim.parts), f"{constant} is inside a total")
        require_value(variable, value)
        # Written into the claim, a new size would be at least 1, and a new supremum finite.
        is_free = value.sizes <= claim.sizes and not granted(SortedClaim((compare(value, ">", ZERO),)))
        require(is_free, f"{value} would add to what is taken for granted")
        in_hypothesis = any(constant.name in fact.free for fact in claim.given)
        require(not (value.free and in_hypothesis), "a varying constant could empty the hypotheses for some parameters")
        positives.append(compare(value, ">", ZERO))
    fixed = claim.with_constants(constants)
    sequent = sequent_of(fixed)
    return [Fails(fixed.vacuity), *map(sequent.showing, positives), sequent]


def _fresh(goal: Sequent, binder: Term, variable: Term | None) -> Term:
    """Over uncountably many values, null sets add up; so there the variable of a random statement is random too."""
    if variable is None or variable.op != "sym" or variable.name in goal.names | binder.free:
        raise RejectedError("this needs a fresh variable")
    require(variable.sort.randomised(False) == binder.args[1].sort, "the variable has another sort")
    is_uniform = not binder.sort.random or is_countable(binder, evident(goal.given))
    require(is_uniform or variable.sort.random, "the variable must be random")
    return variable


def _at(binder: Term, variable: Term) -> tuple[Term, tuple[Term, ...]]:
    body, condition = (replace(part, {binder.args[1]: variable}) for part in binder.args[::2])
    return body, conjuncts(condition)


def _introduction(value: Term | None = None, **_: object) -> str:
    return f"Take any {value}." if value and value.op == "sym" else ""


@sequent_rule(_introduction)
def introduce(goal: Sequent, value: Sorted | None = None) -> list[Sequent]:
    """By the form of the target. `value` is a fresh variable for `for all`, a witness, or one of the alternatives."""
    target, args = goal.target, goal.target.args
    if target in goal.given or is_evident(target, evident(goal.given)):
        return []
    match target.op:
        case "and":
            return needing(goal, *args)
        case "or":
            require(value in args, "this needs one of the alternatives")
            return [goal.showing(value or FALSE)]
        case "implies":
            return [*needing(goal, defined(args[0])), goal.assuming(*conjuncts(args[0])).showing(args[1])]
        case "forall":
            body, facts = _at(target, _fresh(goal, target, value))
            return [goal.assuming(*facts).showing(body)]
        case "exists" if value:
            body, needs = instance(target, value)
            return needing(goal, *needs, body)
        case "exists" if args[0] is TRUE and _is_whole_set(target):
            return []
        case "surely":
            return [Sequent(tuple(fact for fact in goal.given if not fact.sort.random), args[0])]
        case "defined":
            return needing(goal, *conditions(args[0], evident(goal.given)))
        case "finite":
            return needing(goal, *_finiteness(args[0]))
    if meaning := restated(target):
        return [goal.showing(meaning)]
    require(target.op == "not", "the target has no parts")
    return [*needing(goal, defined(args[0])), goal.assuming(args[0]).showing(FALSE)]


def _is_whole_set(binder: Term) -> bool:
    """Whether the variable runs over all of its sort, or of a declared set. Neither is empty."""
    variable, condition = binder.args[1:]
    if condition.op != "in" or condition.args[0] is not variable:
        return condition is TRUE
    members = condition.args[1]
    return members.op == "sym" and members.sort.inner.fits(variable.sort)


def _finiteness(total: Term) -> list[Term]:
    require(is_linear_total(total) and not is_finite_sum(total), "only a bound can show that this is finite")
    body, form = total.args[0], linear_form()
    if is_concrete(total):
        return [defined(Term(total.op, (length(body), *total.args[1:])))]
    if len(form(body)) != 1 or len(parts := pieces(total)) != 1 or parts[0].op != "finite":
        return pieces(total)
    piece = parts[0].args[0]
    if canonical(piece) is not canonical(total) or body.sort.size:
        return parts
    if body.op == "norm":
        return pieces(Term(total.op, (body.args[0], *total.args[1:])))
    # An indicator only makes a term smaller, and a sign does not matter.
    (((monomial, _), _),) = form(body).items()
    factors = [
        (atom.args[0] if atom.op == "abs" else atom) ** n
        for atom, n in monomial
        if atom.op == "abs" and atom.args[0].op != "add"
    ]
    kept = frozenset(
        (atom, n)
        for atom, n in monomial
        if (atom.op != "indicator" or n < 0) and (atom.op != "abs" or atom.args[0].op == "add")
    )
    smaller = call("mul", monomial_term(kept), *sorted(factors, key=hash), 1)
    return pieces(Term(total.op, (smaller, *total.args[1:])))


def _application(fact: Term, values: tuple[Term, ...]) -> str:
    return f"Use {fact}" + (f" at {', '.join(map(str, values))}." if values else ".")


@sequent_rule(_application)
def eliminate_fact(goal: Sequent, fact: Sorted, values: tuple[Sorted, ...]) -> list[Sequent]:
    """The target is a part, an instance or the meaning of a true statement, or has the normal form of one."""
    found, wanted = list(consequences(fact, values)), canonical(goal.target)
    for statement, needs in found:
        if canonical(statement) is wanted:
            return needing(goal, fact) + needing(goal, *needs, facts=(fact,))
    form = form_under(goal.given)
    for statement, needs in found:
        if form.term(statement) is form.term(goal.target):
            return needing(goal, fact) + needing(goal, *needs, defined(goal.target), facts=(fact,))
    raise RejectedError("the target is no consequence of that statement")


@sequent_rule("First show {fact}, then use it.")
def have(goal: Sequent, fact: Sorted) -> list[Sequent]:
    return [goal.showing(fact), goal.assuming(*conjuncts(fact))]


@sequent_rule()
def forget(goal: Sequent, kept: tuple[int, ...]) -> list[Sequent]:
    """With only the hypotheses at these places."""
    require(all(0 <= i < len(goal.given) for i in kept), "there is no such hypothesis")
    return [Sequent(tuple(goal.given[i] for i in kept), goal.target)]


@sequent_rule("Split on {fact}.", method="cases")
def take_cases(goal: Sequent, fact: Sorted, variable: Sorted | None = None) -> list[Sequent]:
    """On a true `or`; on the value that a true `for some` gives; or else on whether a statement is true."""
    if fact.op == "or" and variable is None:
        return [*needing(goal, fact), *(goal.assuming(*conjuncts(part)) for part in fact.args)]
    if fact.op == "exists" and variable:
        body, facts = _at(fact, _fresh(goal, fact, variable))
        return [*needing(goal, fact), goal.assuming(*facts, *conjuncts(body))]
    require(is_taken_whole(fact), "that compares a compound total with oo")
    return [*needing(goal, defined(fact)), goal.assuming(*conjuncts(fact)), goal.assuming(call("not", fact))]


@sequent_rule("This case cannot arise.")
def contradict(goal: Sequent, fact: Sorted) -> list[Sequent]:
    return needing(goal, fact, call("not", fact))


@sequent_rule("Put {new} for {old}.")
def substitute_equal(goal: Sequent, context: Sorted, hole: Sorted, old: Sorted, new: Sorted) -> list[Sequent]:
    """The target is the context with `old` in its hole; `new` is equal to that, or equivalent."""
    require(hole.op == "sym" and hole.name not in goal.names, "the hole must be a fresh symbol")
    require(old.sort.fits(hole.sort) and new.sort.fits(hole.sort), "the hole has another sort")
    before, after = (replace(context, {hole: term}) for term in (old, new))
    require(canonical(before) is canonical(goal.target), "that is not the target")
    require_same_ranges(context, hole)
    same = call("iff" if old.sort.kind == "truth" else "==", old, new)
    around = [node for node in all_subterms(context) if node.args and hole.name in node.free]
    if same.sort.random and any(OPERATIONS[node.op].averages for node in around):
        same = call("surely", same)
    has_total = any(is_linear_total(node) or node.op in ("Var", "Cov", "mean", "subgaussian") for node in around)
    require(not any(node.op == "finite" for node in around), "equal totals need not have the same pieces")
    require(is_taken_whole(before) or not has_total, "that compares a compound total with oo")
    require(goal.target.op != "defined" or not has_total, "equal totals need not have the same pieces")
    return [*needing(goal, same, *([defined(goal.target)] if has_total else [])), goal.showing(after)]


@sequent_rule("By induction on {variable}.", method="induction")
def induct(goal: Sequent, variable: Sorted, start: Sorted) -> list[Sequent]:
    """The target is `for all` whole numbers, none below `start`. It holds at each if it does at the smaller ones."""
    target = goal.target
    require(target.op == "forall" and variable.sort.whole and not variable.sort.random, "this needs whole numbers")
    require(variable.name not in start.free, "the start is fixed")
    body, facts = _at(target, _fresh(goal, target, variable))
    smaller = sym(fresh_name(variable.name, goal.names | variable.free), variable.sort)
    earlier, its_facts = _at(target, smaller)
    hypothesis = for_all(earlier, smaller, conjunction(*its_facts, compare(smaller, "<", variable)))
    step = goal.assuming(*facts)
    return [step.showing(compare(start, "<=", variable)), step.assuming(hypothesis).showing(body)]


def lemma_instance(
    lemma: Sequent, values: tuple[tuple[str, Term], ...], is_everywhere: bool = False
) -> tuple[Term, list[Term]]:
    """The lemma's target at these values for all its symbols, and what that asks for.

    If `is_everywhere`, each formula is asked to be defined everywhere, and then the target need not be shown to be."""
    by_name, symbols = dict(values), symbols_of(lemma.target, *lemma.given)
    require(by_name.keys() == symbols.keys(), "each symbol of the lemma needs a value")
    bound = {node.args[1].name for node in all_subterms(lemma.target, *lemma.given) if scope_of(node)}
    require(bound.isdisjoint(lemma.sizes), "a bound variable has the name of a size")
    sizes = {name: size_of(by_name[name]) for name in lemma.sizes}
    taken = frozenset[str]().union(*(value.free for value in by_name.values()), symbols)
    # The lemma's own names are moved out of the way first, as a size may have the name of any of them.
    # Its hypotheses say that their pieces are finite. In an instance, pieces may cancel.
    stated = (lemma.target, *lemma.given, *relied_on(lemma.given))
    every = {node.name for node in all_subterms(*stated) if node.op == "sym"} - lemma.sizes
    apart = {name: fresh_name(f"{name}_{i}_", taken | every) for i, name in enumerate(sorted(every))}

    def moved(term: Term) -> Term:
        return resized(with_symbols(term, lambda s: sym(apart.get(s.name, s.name), s.sort)), sizes)

    images = {moved(symbol): by_name[name] for name, symbol in symbols.items() if name not in sizes}
    parts = [moved(part) for part in stated]
    needs = [compare(by_name[name], ">=", 1) for name in sorted(sizes) if by_name[name].op == "sym"]
    is_partial = False
    for variable, value in images.items():
        require_value(variable, value)
        for part in parts:
            require_same_ranges(part, variable)
        if value.op in ("function", "sequence") and not is_total(value) and not is_everywhere:
            # Any function may be put where a formula is undefined, unless a range or `defined` would see that.
            guards = [node.args[2] for node in all_subterms(*parts) if scope_of(node) == 3]
            guards += (node for node in all_subterms(*parts) if node.op in ("defined", "set"))
            guards += (node for node in all_subterms(parts[0]) if node.op in ABOUT_TERMS)
            require(all(variable.name not in guard.free for guard in guards), f"{value} must be defined everywhere")
            is_partial |= variable.name in parts[0].free
        elif not is_total(value):
            needs.append(call("surely", defined(value)) if variable.sort.random else defined(value))
    target, *given = (replace(part, images) for part in parts)
    require(is_taken_whole(target), "the instance compares a compound total with oo")
    has_property = any(node.op == "subgaussian" for node in all_subterms(target))
    # A total that is finite as a whole may have pieces that are not.
    is_cut = any(pieces(total) and not is_one_piece(total) for total, _ in written(target) if may_diverge(total))
    return target, [*needs, *given, *([defined(target)] if is_partial or has_property or is_cut else [])]


@rule(lambda name, **_: f"By {name}." if name else "", method="lemmas")
def use_lemma(
    goal: Sequent,
    name: Text,
    given: tuple[Sorted, ...],
    statement: Sorted,
    values: tuple[tuple[Text, Sorted], ...],
    is_everywhere: bool = False,
) -> list[Sequent]:
    """Prove another sequent, which holds for all values of its symbols; the target is an instance of it."""
    lemma = Sequent(given, statement)
    require(not any(part.sort.random for part in (statement, *given)), "a lemma speaks of every outcome")
    require(all(value.sizes <= goal.sizes for _, value in values), "a size must be one of the goal's")
    symbols_of(goal.target, *goal.given, *(value for _, value in values))
    target, needs = lemma_instance(lemma, values, is_everywhere)
    require(canonical(target) is canonical(goal.target), "the target is not that instance")
    require(all(need.sizes <= goal.sizes for need in needs), "a size must be one of the goal's")
    return [lemma, *needing(goal, *needs)]


def _trusting(name: str) -> str:
    return library()[name].trust


@rule(trusts=_trusting)
def quote_lemma(goal: Sequent, name: Text) -> list[Sequent]:
    """A definition or a cited theorem of the library."""
    require(name in library() and library()[name].trust, f"the library takes no {name!r} on trust")
    stated = sequent_of(library()[name].claim, is_trusted=True)
    require(canonical(stated.target) is canonical(goal.target), "that is not the lemma's statement")
    require({*map(canonical, stated.given)} <= {*map(canonical, goal.given)}, "those are not the lemma's hypotheses")
    return []
