"""A `Piecewise` whose test is plain arithmetic gives way to the branch that is taken, by cases if need be."""

from collections.abc import Iterator

from ....theory.terms.sorted_operations import TABULATED
from ....theory.terms.term import Term, all_subterms, applied_to, call, replace, subterms
from ...kernel.goal import Sequent
from ...kernel.rules.sequent_logic import eliminate_fact, take_cases
from ...kernel.rules.sequent_totals import characterise, is_real_relation
from ...kernel.sequents.characteristic_facts import facts_about
from ...kernel.theorem import Theorem
from .pool import is_arithmetic
from .reasoner import Reasoner
from .rewriting import rewriting


def _is_plain(test: Term) -> bool:
    return all(map(_is_plain, test.args)) if test.op in ("and", "or", "not") else is_arithmetic(test)


def _choices(term: Term) -> Iterator[Term]:
    """Those that stand under arithmetic alone, the outermost first."""
    if term.op == "Piecewise":
        yield from [term] if term.args[2:] and _is_plain(term.args[1]) else ()
    elif term.op in ("add", "mul", "neg", "div", "pow", "abs"):
        for arg in term.args:
            yield from _choices(arg)


def _expanded(target: Term) -> Term:
    """With its formula for each entry of a `Vector` or a `Matrix`."""
    entries = (node for node in subterms(*target.args) if node.op == "entry" and node.args[0].op in TABULATED)
    return replace(target, {entry: applied_to(entry.args[0].args[-1], *entry.args[1:]) for entry in entries})


def has_branches(goal: Sequent) -> bool:
    target = goal.target
    is_plain = is_real_relation(target) and not target.sort.random
    return is_plain and any(node.op == "Piecewise" for node in all_subterms(target))


def by_branch(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    target = goal.target
    choice = next((choice for side in target.args for choice in _choices(side)), None)
    if choice is None:
        expanded = _expanded(target)
        is_shown = any(choice for side in expanded.args for choice in _choices(side))
        proof = reasoner.prove(goal.showing(expanded)) if is_shown else None
        return proof and reasoner.by(goal, eliminate_fact, proof, fact=expanded, values=())
    value, test, other = choice.args
    for name, condition, branch in (("true", test, value), ("false", call("not", test), other)):
        if not reasoner.aside(goal.showing(condition), 0):
            continue
        meaning = facts_about(choice, frozenset())[name]
        fact = reasoner.fact(goal, meaning, characterise, term=choice, name=name)
        equation = reasoner.fact(goal, meaning.args[1], eliminate_fact, fact, fact=meaning, values=())
        return reasoner.finish(rewriting(goal, choice, branch), equation, then=reasoner.prove)
    is_split = test in goal.given or call("not", test) in goal.given
    return None if is_split else reasoner.each(goal, take_cases, fact=test)
