"""Coordinates that reach every scale: each variable lies at some distance from an anchor, such as one of its bounds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ....theory.terms.relation import Relation
from ....theory.terms.term import PI, ZERO, Term, has_binder, num, subterms
from ...kernel.normal.context import Context, context_for
from ...kernel.normal.signs import NONNEGATIVE, NONPOSITIVE
from ..toolkit.roots import sign_changes
from ..toolkit.samples import choosing_order
from ..toolkit.variable_bounds import Bound, bounds_on

_MAX_MARKS = 5
_MAX_SOLVED_SIZE = 60


@dataclass(frozen=True)
class Frame:
    """The values `anchor + unit*size`, for sizes from 0 up. Both terms may hold earlier variables."""

    anchor: Term
    unit: Term
    is_short: bool = False  # Whether sizes above 1 are out of bounds.


@dataclass(frozen=True)
class Axis:
    name: str
    whole: bool
    frames: tuple[Frame, ...]


def _features(terms: Iterable[Term]) -> Iterator[Term]:
    """Small terms at whose zeros a side may vanish, blow up or bend."""
    for node in subterms(*terms):
        if node.op in ("min", "max"):
            yield node.args[0] - node.args[-1]
        elif node.op in ("sin", "cos"):
            yield from (node.args[0] - turn for turn in (PI / 2, PI, 2 * PI))
        elif node.op in ("add", "log") and node.size < _MAX_SOLVED_SIZE and not has_binder(node):
            yield node


def _marks(name: str, known: set[str], features: list[Term], context: Context) -> list[Term]:
    found = (
        root
        for term in features
        if name in term.free and term.free <= known
        for root in sign_changes(term, name, context_for(()))
    )
    real = (root for root in dict.fromkeys(found) if name not in root.free and (root.free or context.range(root).total))
    return sorted(real, key=lambda root: root.size)


def _frames(bounds: list[Bound], marks: list[Term], context: Context) -> Iterator[Frame]:
    def has_room(anchor: Term, way: int) -> bool:
        return not any(
            context.shows(Relation(b.way * (b.value - anchor), ">=" if b.way == -way else ">", ZERO)) for b in bounds
        )

    ends = [bound.value for bound in bounds]
    inside = [mark for mark in marks if mark not in ends and (has_room(mark, 1) or has_room(mark, -1))][:_MAX_MARKS]
    ways = {bound.way for bound in bounds}
    for way in (1, -1):
        if -way not in ways or has_room(ZERO, way):
            yield Frame(ZERO, num(way))
    for bound in bounds:
        yield Frame(bound.value, num(bound.way))
        yield from (Frame(bound.value, other.value - bound.value, True) for other in bounds if other.way != bound.way)
    for anchor in (*inside, *ends):
        for way in (way for way in (1, -1) if has_room(anchor, way)):
            yield Frame(anchor, num(way))
            if anchor.free and (context.signs(anchor) <= NONNEGATIVE or context.signs(anchor) <= NONPOSITIVE):
                yield Frame(anchor, anchor if (way > 0) == (context.signs(anchor) <= NONNEGATIVE) else -anchor)


def axes_of(
    given: tuple[Relation, ...],
    integers: frozenset[str],
    names: frozenset[str],
    terms: Iterable[Term],
    first: frozenset[str] = frozenset(),
) -> list[Axis]:
    """Other symbols in `given` stay symbols in the frames. The variables in `first` are chosen before the rest."""
    outside = frozenset[str]().union(*(fact.free for fact in given)) - names
    context = context_for(given, integers)
    features = [*_features(terms), *(fact.gap for fact in given if fact.gap.size < _MAX_SOLVED_SIZE)]
    equations = [fact.gap for fact in given if fact.op == "=="]
    axes, known = [], set(outside)
    order = [name for name, _ in choosing_order(given, integers, names | outside) if name in names]
    # A variable that is easy to solve for, and that no hypothesis ties to others, comes last.
    tied = {name for fact in given if len(fact.free) > 1 for name in fact.free}
    hard = {name for node in subterms(*features) if node.op in ("log", "exp") for name in node.free}
    for name in sorted(order, key=lambda name: (name not in first, name not in tied | hard)):
        known.add(name)
        bounds = [bound for bound in bounds_on(name, given, integers) if bound.source.free <= known and bound.way]
        frames = _frames(bounds, _marks(name, known, features, context), context)
        if solutions := _marks(name, known, equations, context):
            frames = (Frame(solution, ZERO) for solution in solutions)
        axes.append(Axis(name, name in integers, tuple(dict.fromkeys(frames))))
    return axes
