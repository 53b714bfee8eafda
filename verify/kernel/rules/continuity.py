"""The continuity of a function that a formula gives, in all its variables at once."""

from collections.abc import Iterator

from ....theory.terms.propositions import conjunction, for_all
from ....theory.terms.term import OPERATIONS, Term, call, scope_of
from ..goal import Sequent, require
from ..sequents.domain_conditions import defined, needing, throughout
from ..sequents.linear_form import linear_form
from ..sequents.totals import is_finite_sum
from .gradients import LINEAR_IN_EACH, regularity_of
from .sequent_logic import sequent_rule

_CONTINUOUS_WHERE_DEFINED = (*LINEAR_IN_EACH, "add", "div", "norm", "frobenius")


def _needs(term: Term, names: frozenset[str]) -> Iterator[Term]:
    """A term that is defined everywhere is continuous in these variables, if each of these is true everywhere."""
    op, args = term.op, term.args
    moving = [i for i, arg in enumerate(args) if not arg.free.isdisjoint(names)]
    if term.free.isdisjoint(names) or op == "sym":
        return
    if op == "Piecewise" and len(args) == 3 and 1 not in moving:
        for test, branch in ((args[1], args[0]), (call("not", args[1]), args[2])):
            yield from (call("implies", test, need) for need in _needs(branch, names))
    elif is_finite_sum(term) and all(part.free.isdisjoint(names) for part in args[2:]):
        node = linear_form().opened(term, names)
        yield from (throughout(node, need) for need in _needs(node.args[0], names))
    elif op == "apply":
        while term.op == "apply":
            term, argument = term.args
            yield from _needs(argument, names)
        require(term.free.isdisjoint(names), "an index moves")
        yield call("continuous", term)
    else:
        if op not in _CONTINUOUS_WHERE_DEFINED and (op != "entry" or moving != [0]):
            require(OPERATIONS[op].is_scalar and not scope_of(term), f"{op} is not known to be continuous")
            yield from regularity_of(term, "continuous", moving)
        for i in moving:
            yield from _needs(args[i], names)


@sequent_rule("Each operation in it is continuous.")
def continuous_formula(goal: Sequent) -> list[Sequent]:
    target = goal.target
    require(target.op == "continuous" and not target.sort.random, "the target is not about continuity")
    body, variables = target.args[0], list[Term]()
    while body.op == "function":
        body, variable = linear_form().opened(body, (own.name for own in variables)).args
        variables.append(variable)
    require(variables and body.sort.is_linear, "this needs a formula in each of its variables")
    everywhere = conjunction(defined(body), *_needs(body, frozenset(variable.name for variable in variables)))
    for variable in reversed(variables):
        everywhere = for_all(everywhere, variable)
    return needing(goal, everywhere)
