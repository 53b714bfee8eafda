"""The chance that a process ever crosses a level, by the maximal inequalities of Ville and Doob."""

from collections.abc import Iterator

from .....theory.terms.printer import split_range
from .....theory.terms.sort import FILTRATION
from .....theory.terms.term import Term, call, replace, symbols_of
from ....kernel.rules.sequent_totals import is_real_relation
from .deduction import Deduction
from .events import chance
from .factors import mean
from .markov_bounds import Bound
from .value_bounds import bounding


def crossing_bounds(proof: Deduction, event: Term) -> Iterator[Bound]:
    _, node = proof.within(event)
    (body, time), (ends, rest) = node.args[:2], split_range(*node.args[1:])
    if len(ends) != 2 or rest or body.op not in ("<=", ">=") or not is_real_relation(body):
        return
    process, level = body.args[:: 1 if body.op == ">=" else -1]
    if level.sort.random or time.name in level.free:
        return
    histories = [own for own in symbols_of(*proof.goal.given).values() if own.sort == FILTRATION]
    values = {"M": call("sequence", process, time), "k": ends[0], "n": ends[1], "c": level}
    for history in histories[:1]:
        options = [("ville", start, {"m": start}) for start in (ends[0], proof.form.term(ends[0] - 1))]
        for name, at, more in (*options, ("doob", ends[1], {})):

            def prove(name: str = name, own: dict[str, Term] = values | more | {"F": history}) -> Term:  # noqa: B006
                fact = proof.lemma(name, **own)
                return proof.restated(bounding(chance(event), 1, fact.args[1]), fact)

            yield Bound(mean(replace(process, {time: at})) / level, prove)
