"""Jensen's inequality for an unknown convex function; and a least term, or a value at a mean, bounded by an average."""

from collections.abc import Iterator

from .....theory.terms.printer import split_range
from .....theory.terms.propositions import compare
from .....theory.terms.term import Term, all_subterms, applied_to, call
from ....kernel.goal import Sequent
from ....kernel.sequents.linear_form import linear_form
from ....kernel.sequents.totals import EXTREMA, has_two_ends, is_linear_total
from ....kernel.theorem import Theorem
from ..instantiation import lemma_fact
from ..pool import Pool
from ..reasoner import Fact, Reasoner
from ..structure import is_named, obtain
from .extrema import bounded_atoms
from .termwise import with_facts

_SUPPORTS = {
    "convex": "supporting-plane",
    "strongly_convex": "supporting-paraboloid",
    "concave": "supporting-plane-above",
}


def by_supporting_plane(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    """At a mean where a convex function is evaluated. Adding up the plane's inequality is Jensen's."""
    pool = Pool(goal, reasoner)
    bodies = (node.args[0] for node in pool.wanted if is_linear_total(node))
    averaged = {node.args[0] for node in all_subterms(*bodies) if node.op == "apply"}
    at_means = [
        term
        for term in pool.of("apply")
        if term in pool.wanted and not term.sort.random
        if any(map(is_linear_total, all_subterms(term.args[1]))) or (term.args[0] in averaged and reasoner.effort)
    ]
    if at_means:
        pool.grow()
    for function, point in (term.args for term in at_means[:1]):
        for fact in pool.stating(*_SUPPORTS):
            own, *rest = fact.statement.args
            if own is function:
                values = dict(zip(("mu",), (arg for arg in rest if arg.sort.kind == "real"), strict=False))
                name = f"{_SUPPORTS[fact.statement.op]}-{point.sort.kind}"
                plane = lemma_fact(pool, name, f=function, x=point, **values)
                if plane and not is_named(plane.statement, pool):
                    with reasoner.at(reasoner.depth + 1):
                        return obtain(goal, reasoner, plane)
    return None


def _averages(atom: Term, way: int) -> Iterator[Term]:
    """An average that bounds the atom from that side, if the function in it is convex."""
    if atom.op in EXTREMA and has_two_ends(atom) and (way == 1) == (atom.op in ("Inf", "MinOver")):
        (lower, upper), rest = split_range(*atom.args[1:])
        if not rest:
            yield call("Sum", *atom.args[:2], lower, upper) / (upper - lower + 1)
    elif atom.op == "apply" and way == 1:
        for total in (node for node in all_subterms(atom.args[1]) if node.op == "Sum" and has_two_ends(node)):
            node = linear_form().opened(total, atom.free)
            count = node.args[3] - node.args[2] + 1
            if linear_form()(atom.args[1]) == linear_form()(total / count):
                yield call("Sum", applied_to(atom.args[0], node.args[0]), *node.args[1:]) / count


def by_average(goal: Sequent, reasoner: Reasoner) -> Theorem | None:
    for atom, way, bound in bounded_atoms(goal):
        op = "<=" if way == 1 else ">="
        for average in _averages(atom, way):
            steps = [compare(atom, op, average), compare(average, op, bound)]
            if linear_form()(average - bound):
                with reasoner.at(reasoner.depth + 1):
                    proofs = [proof for step in steps[1:] if (proof := reasoner.prove(goal.showing(step)))]
                    proofs += [proof for step in steps[:1] if proofs and (proof := reasoner.prove(goal.showing(step)))]
                if len(proofs) == len(steps):
                    facts = (Fact(step, lambda step=step: reasoner.recall(goal.showing(step))) for step in steps)
                    return with_facts(goal, reasoner, *facts)
    return None
