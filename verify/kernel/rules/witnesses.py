"""The rule that refutes a claim past scalars by a proof about given values."""

from collections.abc import Mapping

from ....theory.terms.claim import SortedClaim
from ....theory.terms.propositions import FALSE, TRUE, compare
from ....theory.terms.renaming import resized
from ....theory.terms.term import ONE, ZERO, Term, add, all_subterms, is_infinite, num, rebuild, replace, scope_of
from ..goal import Fails, Sequent, require
from ..parameters import Sorted, Text
from ..sequents.consequences import require_value
from ..sequents.domain_conditions import defined
from ..sequents.granted import as_supposed, granted, require_same_ranges, sequent_of
from ..sequents.linear_form import linear_form
from ..sequents.totals import is_total
from ..theorem import rule

_SHORT_SUM = 3
_SIGNS = {"<": (-1,), "<=": (-1, 0), "==": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}


def _truth_of(test: Term) -> bool | None:
    """Of a relation between two rational numbers."""
    if test.op not in _SIGNS or test.free or test.args[0].sort.size or not is_total(test):
        return None
    gap = None if any(map(is_infinite, test.args)) else linear_form().term(test.args[0] - test.args[1]).value
    return None if gap is None else (gap > 0) - (gap < 0) in _SIGNS[test.op]


def _settled_case(term: Term) -> Term | None:
    """The value of an indicator or a term with cases, if its test is such a relation."""
    if term.op not in ("indicator", "Piecewise"):
        return None
    value, test, *rest = (ONE, *term.args, ZERO) if term.op == "indicator" else term.args
    truth = _truth_of(test)
    return value if truth else rest[0] if rest and truth is False else None


def _written_out(term: Term) -> Term:
    """With the cases that numbers settle, and with the terms of each short sum."""
    node = rebuild(term, map(_written_out, term.args))
    if node.op in ("min", "max") and len(set(node.args)) == 1:
        return node.args[0]
    if node.op == "Sum" and all(end.value is not None and end.sort.whole for end in node.args[2:]):
        first, last = (int(end.value or 0) for end in node.args[2:])
        if 0 <= last - first < _SHORT_SUM:
            terms = (replace(node.args[0], {node.args[1]: num(index)}) for index in range(first, last + 1))
            return add(*map(_written_out, terms))
    return _settled_case(node) or node


def at_values(term: Term, claim: SortedClaim, values: Mapping[str, Term]) -> Term:
    """With values for the claim's symbols. Those of its sizes are numbers."""
    sizes = {name: int(values[name].value or 0) for name in claim.sizes}
    binders = (node for node in all_subterms(term) if scope_of(node))
    require(all(node.args[1].name not in sizes for node in binders), "a bound variable has the name of a size")
    images = {resized(claim.symbols[name], sizes): value for name, value in values.items() if name not in sizes}
    for variable, value in images.items():
        require_value(variable, value)
    return _written_out(replace(resized(term, sizes), images))


@rule("At these values the hypotheses hold, and the statement is absurd.", method="counterexample in steps")
def at_witness(goal: Fails, point: dict[Text, Sorted]) -> list[Sequent]:
    """For all positive constants. A value may depend on them, unless one of them depends on it."""
    claim = goal.sorted_claim
    symbols = claim.symbols
    constants = [symbols[constant.name] for constant in claim.constants]
    require(point.keys() == symbols.keys() - claim.constant_names, "each symbol needs one value")
    require(not any(node.sort.random for node in all_subterms(*claim.parts, *point.values())), "it takes no chance")
    for name, value in point.items():
        allowed = () if name in claim.parameters else constants
        require(value.symbols.issubset(allowed) and not value.sizes, f"{name} may not be {value}")
        is_size = value.value is not None and value.value.denominator == 1 and value.value >= 1
        require(is_size or name not in claim.sizes, f"the size {name} must be a whole number, and at least 1")
        for part in claim.parts:
            require_same_ranges(part, symbols[name])
    signs = tuple(compare(constant, ">", ZERO) for constant in constants)
    needs = [defined(value) for _, value in sorted(point.items()) if not is_total(value)]
    needs += (at_values(fact, claim, point) for fact in (*claim.given, *granted(claim)))
    met = sequent_of(SortedClaim((TRUE, *needs))).target  # As a statement, and with nothing granted to it.
    supposed = [fact for part in claim.statement for fact in as_supposed(at_values(part, claim, point))]
    return [Sequent(signs, met), Sequent(signs, FALSE).assuming(*needs, *supposed)]
