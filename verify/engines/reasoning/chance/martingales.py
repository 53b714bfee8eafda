"""The chance that a process ever crosses a level, by the maximal inequalities of Ville and Doob."""

from collections.abc import Iterator

from .....theory.terms.printer import split_range
from .....theory.terms.term import Term, call, replace
from ....kernel.rules.sequent_totals import is_real_relation
from .deduction import Deduction
from .events import chance
from .factors import mean
from .markov_bounds import Bound
from .value_bounds import bounding
from .working_out import conditions_for


def crossing_bounds(proof: Deduction, event: Term) -> Iterator[Bound]:
    inner, node = proof.within(event)
    (body, time), (ends, rest) = node.args[:2], split_range(*node.args[1:])
    if len(ends) != 2 or rest or body.op not in ("<=", ">=") or not is_real_relation(body):
        return
    process, level = body.args[:: 1 if body.op == ">=" else -1]
    if level.sort.random or time.name in level.free:
        return
    spoken = (on[0] for at in (time, time + 1) for on in conditions_for(inner, replace(process, {time: at})))
    histories = [own.args[0] for own in spoken if own.sort.kind == "algebra"]
    values = {"M": call("sequence", process, time), "k": ends[0], "n": ends[1], "c": level}
    for history in histories[:1]:
        options = [("ville", start, {"m": start}) for start in (ends[0], proof.form.term(ends[0] - 1))]
        for name, at, more in (*options, ("doob", ends[1], {})):

            def prove(name: str = name, own: dict[str, Term] = values | more | {"F": history}) -> Term:  # noqa: B006
                fact = proof.lemma(name, **own)
                return proof.restated(bounding(chance(event), 1, fact.args[1]), fact)

            yield Bound(mean(replace(process, {time: at})) / level, prove)
