"""Seeded claims whose truth is known by construction. Nothing here evaluates a formula."""

import random
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product

import flint
import planted_binders
import planted_constants
from generated import VALUES, random_point, random_term
from known_functions import BUMPS, CHARTS, INCREASING, ORDERS, POLES, SPELLINGS, TINY, TOTAL, WELLS, N, X, Y

from boundcheck.theory.formula.claim_reader import make_claim
from boundcheck.theory.formula.reader import read_term
from boundcheck.theory.terms.claim import Claim, Constant
from boundcheck.theory.terms.relation import Relation, below, equal
from boundcheck.theory.terms.term import ZERO, add, as_term, call, is_infinite, num, substitute, sym


@dataclass(frozen=True)
class Planted:
    family: str
    claim: Claim
    is_true: bool
    disguise: str = "plain"
    slowness: int = 1  # How many times the usual time its searches get.


def total_term(rng, depth, names):
    if depth == 0:
        return sym(rng.choice(names)) * rng.choice([1, 1, 2, -1]) + rng.choice(VALUES)
    a, b = total_term(rng, depth - 1, names), total_term(rng, 0, names)
    return rng.choice([a * b, rng.choice(TOTAL)(a) + b, rng.choice(TOTAL)(a), rng.choice(TOTAL)(a)])


def hypotheses_at(rng, point):
    """Some relations that the point meets, often only just."""
    given = []
    for name, value in point.items():
        x = sym(name)
        for way in (1, -1):
            room = rng.choice([None, None, None, 0, 0, Fraction(1, 10**9), Fraction(1, 8), 1, 1, 100])
            if room is not None:
                ends = num(value - way * room), x
                given.append(below(*ends[::way], strict=bool(room) and rng.random() < 0.5))
    if rng.random() < 0.25:
        term = total_term(rng, 1, sorted(point))
        given.append(Relation(term, rng.choice(["<=", ">=", "=="]), substitute(term, point)))
    return given


def some_point(rng):
    return {name: rng.choice([*VALUES, Fraction(1, 3), Fraction(1000, 7)]) for name in rng.choice(["x", "x", "xy"])}


def squares_through(rng, point):
    """An expanded sum of squares that vanishes at the point."""
    ring = flint.fmpq_mpoly_ctx.get(tuple(point))
    offsets = [x - flint.fmpq(*value.as_integer_ratio()) for x, value in zip(ring.gens(), point.values(), strict=True)]

    def root():
        return sum(rng.choice([-3, -1, 1, 2]) * d * rng.choice([1, 1, *ring.gens()]) for d in offsets)

    return read_term(str(sum(root() ** 2 for _ in range(rng.randint(1, 3)))))


def tight_at(rng, point):
    """Sides, defined everywhere, with small <= large everywhere and equality at the point."""
    if rng.random() < 0.4:
        return ZERO, squares_through(rng, point)
    offset = add(*(rng.choice([1, -1, 2]) * (sym(name) - value) for name, value in point.items()))
    small = rng.choice([ZERO, ZERO, total_term(rng, 1, sorted(point))])
    large = small + rng.choice(WELLS)(offset)
    outer = rng.choice([rng.choice(INCREASING), as_term])
    return outer(small), outer(large)


def squares(rng):
    point = some_point(rng)
    if rng.random() < 0.5:
        return below(ZERO, squares_through(rng, point)), hypotheses_at(rng, point)
    a, b = (total_term(rng, 1, sorted(point)) for _ in range(2))
    return below(2 * a * b, a**2 + b**2), hypotheses_at(rng, point)


def monotone(rng):
    small, large, strict = X, Y, rng.random() < 0.5
    for function in rng.choices(INCREASING, k=rng.randint(1, 3)):
        small, large = function(small), function(large)
    return below(small, large, strict), [below(X, Y, strict)]


def slack(rng):
    """Tight, or true by 1e-40."""
    point = some_point(rng)
    small, large = tight_at(rng, point)
    return rng.choice([below(small, large), below(small, large + TINY, strict=True)]), hypotheses_at(rng, point)


def guarded(rng):
    """True only because the hypotheses leave out a pole: by saying so, by being undefined, or by being whole."""
    pole = rng.choice(VALUES) + Fraction(1, 3)
    x, fault = rng.choice([X, X, X, N]), rng.choice(POLES)
    guards = [Relation(x, op, num(pole)) for op in ("<", ">", "!=")] + [below(ZERO, rng.choice(POLES)(x - pole))]
    return below(ZERO, fault(x - pole)), [] if x is N else [rng.choice(guards)]


def identity(rng):
    """Two spellings of one value, which rounding errors would tell apart."""
    term = total_term(rng, rng.randint(1, 2), ["x", "y"])
    return Relation(term, rng.choice(["<=", "==", ">="]), substitute(term, {"x": rng.choice(SPELLINGS)(X)})), []


def needle(rng):
    point = some_point(rng)
    small, large = tight_at(rng, point)
    distance = add(*(call("abs", sym(name) - value) for name, value in point.items()))
    offset = distance if len(point) > 1 else X - point["x"]
    spike = rng.choice(BUMPS)(10 ** rng.choice([3, 9, 20, 50]) * offset)
    return below(small + rng.choice([Fraction(1001, 1000), 2]) * spike, large + 1), hypotheses_at(rng, point)


def pole(rng):
    point = some_point(rng)
    small, large = tight_at(rng, point)
    fault = rng.choice([TINY, 1]) * rng.choice(POLES)(X - point["x"])
    return below(small, large + fault + rng.randint(0, 1)), hypotheses_at(rng, point)


def far_off(rng):
    slow, fast = (ORDERS[i] for i in sorted(rng.sample(range(len(ORDERS)), 2)))
    x = rng.choice([X, X, N, 1 / X])
    return below(fast(x), 10 ** rng.choice([3, 12, 40, 400]) * slow(x)), [below(num(3), x)]


def gap(rng):
    """False by 1e-40, or by a tie."""
    point = some_point(rng)
    small, large = tight_at(rng, point)
    return rng.choice([below(small + TINY, large), below(small, large, strict=True)]), hypotheses_at(rng, point)


def dip(rng):
    """An expanded polynomial in a function of x, which goes below zero where that function is `root`."""
    (inner, *given), root = rng.choice(CHARTS), rng.choice(["1/3", "1", "2", "10"])
    (u,) = flint.fmpq_mpoly_ctx.get(("u",)).gens()
    touching = (u - flint.fmpq(root)) ** 2 * (u + 1) ** rng.choice([0, 0, 1, 2])
    lowered = touching - rng.choice([1, u, u**2]) * flint.fmpq(1, rng.choice([2, 10, 10**40]))
    return below(ZERO, substitute(read_term(str(lowered)), {"u": read_term(inner)})), given


def tie(rng):
    """Any term at all, said to differ from its own value at a point. If it has none there, the claim is false too."""
    term, point = random_term(rng, rng.randint(1, 3)), random_point(rng)
    value = substitute(term, point)
    near = [below(value + TINY, term), below(term + TINY, value), equal(term, value + TINY)]
    relation = rng.choice([Relation(term, op, value) for op in ("<", ">", "!=")] + near)
    return relation, hypotheses_at(rng, {name: point[name] for name in sorted(term.free)} or {"x": point["x"]})


TRUE, FALSE = (squares, monotone, slack, guarded, identity), (needle, pole, far_off, gap, dip, tie)
# Each of these is told whether to make a true claim or a false one, which differ as little as they can.
TWINS = planted_binders.FAMILIES + planted_constants.FAMILIES
TWIN_SLOWNESS = 10
# A family, and the truth of its claims. A false claim costs about four times as much to try.
ROTA = [(family, family in TRUE) for family in 2 * TRUE + FALSE] + list(product(TWINS, (True, False)))


def changed(claim, change):
    return replace(claim, statement=tuple(map(change, claim.statement)), given=tuple(map(change, claim.given)))


def renamed(rng, claim):
    """To names that the checker likes to give to variables of its own."""
    liked = [name for name in ("t", "t1", "u", "k", "C", "v0", "x", "y", "n") if name not in claim.constant_names]
    names = dict(zip(claim.variables, rng.sample(liked, len(claim.variables)), strict=True))
    constants = tuple(Constant(own.name, tuple(map(names.get, own.parameters))) for own in claim.constants)
    moved = changed(claim, lambda relation: relation.substitute({old: sym(new) for old, new in names.items()}))
    return replace(moved, integers=frozenset(names[name] for name in claim.integers), constants=constants)


def rescaled(rng, claim):
    scales = [Fraction(10) ** power for power in (-30, -6, 0, 1, 6, 30)]
    reals = [name for name in claim.variables if name not in claim.integers]
    images, factor = {name: rng.choice([1, -1]) * rng.choice(scales) * sym(name) for name in reals}, rng.choice(scales)

    def scaled(side):
        return side if is_infinite(side) else factor * substitute(side, images)

    return changed(claim, lambda relation: relation.map(scaled))


def rearranged(rng, claim):
    def moved(relation):
        a, op, b = relation.lhs, relation.op, relation.rhs
        if is_infinite(a) or is_infinite(b):
            return Relation(-b, op, -a)
        return rng.choice([Relation(-b, op, -a), Relation(a - b, op, ZERO), Relation(-b + 1, op, 1 - a)])

    return changed(replace(claim, given=claim.given[::-1]), moved)


def planted(seed, number, rota=ROTA):
    """An odd number gives the claim before it in disguise, so that a verdict that flips is a wrong one."""
    rng = random.Random(f"{seed} {number // 2}")
    family, is_true = rota[number // 2 % len(rota)]
    if family in TWINS:
        statement, given, *constants = family(rng, is_true)
        plain = Planted(
            family.__name__, make_claim(statement, given, ["n"], constants), is_true, slowness=TWIN_SLOWNESS
        )
    else:
        relation, given = family(rng)
        plain = Planted(family.__name__, make_claim([relation], given, ["n"]), is_true)
    if number % 2 == 0:
        return plain
    disguise = rng.choice([renamed, rescaled, rearranged])
    return replace(plain, claim=disguise(rng, plain.claim), disguise=disguise.__name__)
