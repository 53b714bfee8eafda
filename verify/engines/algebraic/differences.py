"""The search for a tree of moves after which no coefficient is negative: successive difference substitution."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import product

import numpy as np

from ....numerics.certified.array import Array
from ...kernel.cones import Cone, Inequality, Poly, cones_of
from ...kernel.goal import Goal, RejectedError
from ...kernel.rules.polynomials import Move, after, substitute_differences
from . import cone_cuts
from .cone_cuts import present
from .race import Chain, Pausable

Moves = list[Move]

_DONE: Move = ("done", ())
_LEVELS = (9, 30)  # Cuts one below another, once the roots are gone. A strategy that goes astray does so for ever.
_MAX_CUTS_WITH_ROOTS = 12
_MAX_LOOKAHEAD_TERMS = 300
_MAX_NORM_PRODUCTS = 2 * 10**7
_ROUNDING = 1e-7  # A root halves the digits of a radicand that cancels.
_TERM_DEGREES_PER_UNIT, _TERM_OVERHEAD = 20_000, 10


def differences(goal: Goal) -> Pausable[Chain]:
    moves = yield from _each(cones_of(goal), _prove)
    return None if moves is None else (substitute_differences(goal, moves=tuple(moves)),)


def _cost(poly: Poly, passes: float) -> int:
    return 1 + int(passes * len(poly) * (_TERM_OVERHEAD + int(poly.total_degree())) / _TERM_DEGREES_PER_UNIT)


def _each(cones: Sequence[Cone], prove: Callable[[Cone], Pausable[Moves]], *first: Move) -> Pausable[Moves]:
    moves = list(first)
    for cone in cones:
        if (rest := (yield from prove(cone))) is None:
            return None
        moves += rest
    return moves


def _prove(cone: Cone, depth: int = 0) -> Pausable[Moves]:
    if moves := _at_once(cone):
        return moves
    if move := _along_a_fact(cone):
        yield _cost(cone.target.poly, 3)
        return (yield from _each(after(cone, move), _prove, move))
    if cone.target.poly.is_zero():
        return None
    if _outer_roots(cone):
        return (yield from _with_roots(cone, depth))
    edges = cone_cuts.edges_of(cone)
    for levels, strategy in product(_LEVELS, (cone_cuts.by_curvature, cone_cuts.by_counting)):
        if moves := (yield from _plain(cone, edges, strategy, levels)):
            return moves
    return None


def _plain(cone: Cone, edges: list[cone_cuts.Edge], strategy: cone_cuts.Strategy, levels: int) -> Pausable[Moves]:
    if (moves := _at_once(cone)) or not levels:
        return moves
    splits, poly = {}, cone.target.poly
    if all(cone.shows(Inequality(fact.poly, False)) for fact in cone.facts) and _fails_at_a_corner(poly):
        return None
    deeper = partial(_plain, edges=edges, strategy=strategy, levels=levels - 1)
    if not edges or not cone_cuts.negative_share(cone):
        return None
    yield 1 + len(edges) // 4 + _cost(poly, 10)
    for i, j in edges if strategy is cone_cuts.by_counting or len(poly) <= _MAX_LOOKAHEAD_TERMS else ():
        yield _cost(poly, 3) - 1
        halves = splits[i, j, 1, 1] = cone.split(i, j, 1, 1)
        if all(map(_at_once, halves)):
            return (yield from _each(halves, deeper, ("split", (i, j, 1, 1))))
    cut = strategy(cone, edges, splits)
    return (yield from _each(splits.get(cut) or cone.split(*cut), deeper, ("split", cut)))


def _with_roots(cone: Cone, depth: int) -> Pausable[Moves]:
    """Remove a root where the signs of the parts allow it, and cut the cone where they do not."""
    yield 1 + _cost(cone.target.poly, 20)
    logs, terms = cone_cuts.samples(cone), cone_cuts.Terms(cone.target.poly)
    shares = terms.at(logs)[0]
    if shares.sum(axis=1).min(initial=0) < -_ROUNDING:
        return None
    margins = dict(way for k in _outer_roots(cone) for way in _ways(cone, k, terms.powers[:, k], shares))
    if fitting := [move for move, margin in margins.items() if len(logs) and margin.min() >= -_ROUNDING]:
        best = max(fitting, key=lambda m: (m[0] == "terms", round(margins[m].min(), 6), margins[m].mean()))
        if moves := (yield from _removing(cone, best)):
            return moves
    if not margins or depth > _MAX_CUTS_WITH_ROOTS or not (edges := cone_cuts.edges_of(cone)):
        return None
    cut = cone_cuts.separating(np.array([margin < -_ROUNDING for margin in margins.values()]), logs, edges, depth)
    return (yield from _each(cone.split(*cut), partial(_prove, depth=depth + 1), ("split", cut)))


def _removing(cone: Cone, move: Move) -> Pausable[Moves]:
    poly = cone.target.poly
    if move[0] == "norm" and len(poly) ** len(cone.components(move[1][0])) > _MAX_NORM_PRODUCTS:
        return None
    yield _cost(poly, len(poly) / 10)
    try:
        cones = after(cone, move)
    except RejectedError:
        return None
    return (yield from _each(cones, _prove, move))


def _at_once(cone: Cone) -> Moves | None:
    if cone.shows(cone.target):
        return [_DONE]
    false = (k for k, fact in enumerate(cone.facts) if cone.shows(fact.negated()))
    return next(([("contradict", (k,)), _DONE] for k in false), None)


def _outer_roots(cone: Cone) -> list[int]:
    found, inner = present(cone.target.poly), set()
    for k, root in enumerate(cone.roots):
        inner |= present(root.radicand) if k in found | inner else set()
    return [k for k in range(len(cone.roots)) if k in found - inner]


def _ways(cone: Cone, k: int, exponents: Array, shares: Array) -> Iterator[tuple[Move, Array]]:
    """The moves that remove root k, each with the margin by which its cones hold at the sampled points."""
    step = np.gcd.reduce([cone.roots[k].degree, *exponents])
    rest = cone.roots[k].degree // step
    count = 3 if rest % 3 == 0 else 2
    parts = np.array([shares[:, exponents // step % count == r].sum(axis=1) for r in range(count)])
    if rest % count == 0:
        yield ("terms", (k, int(parts.min(axis=1, initial=1).argmax()))), parts.min(axis=0)
        for main, part in enumerate(parts):
            yield ("norm", (k, main)), part if count == 3 else np.minimum(part, part - parts[1 - main])


def _along_a_fact(cone: Cone) -> Move | None:
    """Cut exactly where a linear hypothesis changes sign, with its false side as the strict one."""
    for poly, _ in cone.facts:
        if poly.total_degree() == 1 and present(poly) <= set(cone.variables):
            slopes = {i: int(poly.derivative(i).leading_coefficient()) for i in sorted(present(poly))}
            up, down = (next((i for i in slopes if slopes[i] * way > 0), None) for way in (1, -1))
            if up is not None and down is not None:
                ratio = Fraction(-slopes[down], slopes[up])
                return "split", (up, down, ratio.numerator, ratio.denominator)
    return None


def _fails_at_a_corner(poly: Poly) -> bool:
    degree, count = poly.total_degree(), poly.context().nvars()
    corners = (poly[tuple(degree * (i == k) for i in range(count))] for k in range(count))
    return min(poly.leading_coefficient(), poly.coefficient(len(poly) - 1), *corners) < 0
