"""Rules that show a term to be defined, continuous, differentiable or undefined."""

from collections.abc import Container

from ....theory.terms.definedness import Conditions, conditions, domain
from ....theory.terms.term import BINDERS, Term, is_infinite, outside_binders, subterms
from ..goal import Goal, Regular, RejectedError, Undefined, require
from ..normal.context import context_of
from ..theorem import rule


def regular_target(goal: Goal) -> Regular:
    if not isinstance(goal.target, Regular):
        raise RejectedError("the target is not about regularity")
    return goal.target


def open_conditions(goal: Goal, also: Container[Term] = ()) -> dict[Term, Conditions]:
    """For each operation in the target whose regularity is not evident, innermost first, the ways to show it."""
    target, shows = regular_target(goal), context_of(goal).shows
    nodes = (node for node in outside_binders(target.term) if node.op not in BINDERS)
    needed = ((node, conditions(node, target.grade, target.variable)) for node in nodes)
    return {node: ways for node, ways in needed if node in also or not any(all(map(shows, way)) for way in ways)}


@rule()
def regular(goal: Goal, choices: dict[Term, int]) -> list[Goal]:
    """Operation by operation. The terms of each condition are defined by the conditions further in."""
    # A choice is followed even where it has become evident, so a better normal form leaves the subgoals as they were.
    target, needed = regular_target(goal), open_conditions(goal, also=choices)
    require(target.term.op not in BINDERS, "sums, products, integrals and derivatives have rules of their own")
    require(choices.keys() == needed.keys(), "each open condition needs a choice")
    require(all(0 <= choices[node] < len(ways) for node, ways in needed.items()), "no such choice")
    facts = dict.fromkeys(fact for node, ways in needed.items() for fact in ways[choices[node]])
    binders = [
        Regular(node, target.grade, target.variable) if target.variable in node.free else Regular(node)
        for node in outside_binders(target.term)
        if node.op in BINDERS
    ]
    return [goal.showing(part) for part in (*binders, *facts)]


@rule(method="Arb")
def defined_by_enclosure(goal: Goal) -> list[Goal]:
    target = regular_target(goal)
    require(target.grade == "defined" and context_of(goal).range(target.term).total, "the enclosure is not total")
    return []


def undefined_term(goal: Goal) -> Term:
    if not isinstance(goal.target, Undefined):
        raise RejectedError("the target is not about being undefined")
    return goal.target.term


@rule("It contains {part}.")
def undefined_part(goal: Goal, part: Term) -> list[Goal]:
    require(not is_infinite(part) and part in subterms(undefined_term(goal)), "that is no part of the term")
    return [goal.showing(Undefined(part))]


@rule("The argument is outside the domain.")
def outside_domain(goal: Goal, choices: tuple[int, ...]) -> list[Goal]:
    """One condition of each way to be defined fails. Where a condition is itself undefined, so is the term."""
    term = undefined_term(goal)
    require(term.op not in BINDERS and not is_infinite(term), "this operation has rules of its own")
    ways = domain(term)
    require(len(choices) == len(ways), "each way needs a choice")
    require(all(0 <= choice < len(way) for choice, way in zip(choices, ways, strict=True)), "no such choice")
    return [goal.showing(way[choice].negated()) for choice, way in zip(choices, ways, strict=True)]
