"""Seeded claims whose truth is known by construction. Nothing here evaluates a formula."""

import random
from dataclasses import dataclass, replace
from fractions import Fraction

import flint
from generated import VALUES, random_point, random_term

from boundcheck.theory.formula.claim_reader import make_claim
from boundcheck.theory.formula.reader import read_term
from boundcheck.theory.terms.claim import Claim
from boundcheck.theory.terms.relation import Relation, below, equal
from boundcheck.theory.terms.term import ZERO, add, as_term, call, num, substitute, sym

X, Y, N = map(sym, "xyn")
TINY = num(Fraction(1, 10**40))


def functions(*texts):
    return [lambda u, body=body: substitute(body, {"u": u}) for body in map(read_term, texts)]


# Strictly increasing on the whole line.
INCREASING = functions(
    "exp(u)", "atan(u)", "tanh(u)", "sinh(u)", "erf(u)", "u^3", "3*u - 1", "2^u", "-exp(-u)", "u + sin(u)/2",
    "log(1 + exp(u))", "u/(1 + abs(u))", "2*u + abs(u)", "u + floor(u)", "asinh(u)", "LambertW(exp(u))", "-erfc(u)",
)  # fmt: skip
# Defined on the whole line.
TOTAL = INCREASING + functions(
    "sin(u)", "cos(u)", "abs(u)", "u^2", "cosh(u)", "sqrt(1 + u^2)", "log(1 + u^2)", "1/(1 + u^2)", "max(u, 0)",
    "min(u, 1)", "ceiling(u)", "gamma(1 + u^2)", "abs(u)^(1/3)", "besselj(0, u)", "besseli(1, u)",
)  # fmt: skip
# Zero at 0 and positive elsewhere.
WELLS = functions(
    "u^2", "u^4", "abs(u)", "exp(u) - 1 - u", "cosh(u) - 1", "cos(u) - 1 + u^2/2", "log(1 + u^2)", "u*atan(u)",
    "abs(u) - abs(sin(u))", "sqrt(1 + u^2) - 1", "u^2 - log(1 + u^2)", "u*tanh(u)", "1 - exp(-u^2)", "u*erf(u)",
)  # fmt: skip
# 1 at 0, and between 0 and 1 elsewhere.
BUMPS = functions("exp(-u^2)", "1/(1 + u^2)", "max(0, 1 - abs(u))", "1/cosh(u)", "0^abs(u)", "floor(1/(1 + u^2))")
# Undefined at 0 alone, and not negative elsewhere.
POLES = functions(
    "1/u^2", "u/u", "u^2/abs(u)", "log(u^2)^2", "0*log(abs(u))", "exp(-1/u^2)", "exp(log(u^2))", "(1/u)^0",
    "1/(1 + 1/u^2)", "gamma(u^2)", "(sin(u)/u)^2", "abs(u)^(-1/2)", "atan(1/u)^2", "besselk(0, abs(u))",
    "u^2*zeta(1 + u^2)", "min(1, 1/u^2)", "1 + sin(1/u)", "tan(pi/(2 + u^2))", "1/u - 1/u",
    "abs(DerivativeAt(abs(v), v, u))",
)  # fmt: skip
# Equal to u on the whole line.
SPELLINGS = functions(
    "log(exp(u))", "(u + 10^30) - 10^30", "tan(atan(u))", "max(u, 0) + min(u, 0)", "u*(sin(u)^2 + cos(u)^2)",
    "sqrt(2)^2*u/2", "(u + 1)^2/4 - (u - 1)^2/4", "u*0^0", "-ceiling(-u) + u - floor(u)", "sinh(asinh(u))",
)  # fmt: skip
# For u >= 3 each is positive, and outgrows every multiple of those before it.
ORDERS = functions(
    "exp(-u)", "1/u", "atan(u)", "log(log(u))", "sqrt(log(u))", "log(u)", "log(u)^3", "u^(1/100)", "sqrt(u)",
    "u/log(u)", "u", "u*log(u)", "u^2", "u^log(u)", "exp(sqrt(u))", "(101/100)^u", "exp(u)", "gamma(u)", "u^u",
)  # fmt: skip
# Each takes every positive value, on the range that follows it.
CHARTS = [
    ("sqrt(x)", "x >= 0"), ("x^(1/3)", "x > 0"), ("x^(-3/2)", "x > 0"), ("sqrt(x - 1)", "x > 1"), ("log(x)", "x > 1"),
    ("exp(x/2)",), ("abs(x)",), ("sqrt(x/y)", "x < 0", "y < 0"), ("sqrt(x*y)", "x > 0", "y > 0"),
    ("tan(x)", "0 < x < pi/2"), ("sqrt(-x)", "x <= 0"), ("(1 - x)^(1/3)", "x < 1"), ("sqrt(-log(x))", "0 < x < 1"),
]  # fmt: skip


@dataclass(frozen=True)
class Planted:
    family: str
    claim: Claim
    is_true: bool
    disguise: str = "plain"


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
ROTA = 2 * TRUE + FALSE  # A false claim costs about four times as much to try.


def changed(claim, change):
    return replace(claim, statement=tuple(map(change, claim.statement)), given=tuple(map(change, claim.given)))


def renamed(rng, claim):
    """To names that the checker likes to give to variables of its own."""
    names = dict(zip(claim.variables, rng.sample(["t", "t1", "u", "k", "C", "v0", "x", "y", "n"], 3), strict=False))
    moved = changed(claim, lambda relation: relation.substitute({old: sym(new) for old, new in names.items()}))
    return replace(moved, integers=frozenset(names[name] for name in claim.integers))


def rescaled(rng, claim):
    scales = [Fraction(10) ** power for power in (-30, -6, 0, 1, 6, 30)]
    reals = [name for name in claim.variables if name not in claim.integers]
    images, factor = {name: rng.choice([1, -1]) * rng.choice(scales) * sym(name) for name in reals}, rng.choice(scales)
    return changed(claim, lambda relation: relation.substitute(images).map(lambda side: factor * side))


def rearranged(rng, claim):
    def moved(relation):
        a, op, b = relation.lhs, relation.op, relation.rhs
        return rng.choice([Relation(-b, op, -a), Relation(a - b, op, ZERO), Relation(-b + 1, op, 1 - a)])

    return changed(replace(claim, given=claim.given[::-1]), moved)


def planted(seed, number):
    """An odd number gives the claim before it in disguise, so that a verdict that flips is a wrong one."""
    rng = random.Random(f"{seed} {number // 2}")
    family = ROTA[number // 2 % len(ROTA)]
    relation, given = family(rng)
    plain = Planted(family.__name__, make_claim([relation], given, ["n"]), family in TRUE)
    if number % 2 == 0:
        return plain
    disguise = rng.choice([renamed, rescaled, rearranged])
    return replace(plain, claim=disguise(rng, plain.claim), disguise=disguise.__name__)
