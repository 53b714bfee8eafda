"""What is likely to bound a random term in size, or to lie between known moments. It only proposes."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product

from .....theory.terms.definitions import length
from .....theory.terms.sorted_operations import zero_of
from .....theory.terms.term import ONE, ZERO, Term, add, call, num
from ....kernel.sequents.combination import term_of
from ....kernel.sequents.linear_form import linear_form
from ....kernel.sequents.totals import EXTREMA, has_two_ends, is_finite_sum, range_set
from . import smooth_steps
from .deduction import Deduction
from .factors import factors_of, sum_over
from .value_bounds import stated_bounds


def degrees_of(body: Term) -> dict[Term, Term]:
    """The size of a product, as each base with its exponent."""
    found: dict[Term, Term] = {}
    for atom, n in factors_of(body):
        base, times = atom.args if atom.op == "pow" and not atom.args[1].sort.random else (atom, ONE)
        base, times = (base.args[0], times / 2) if base.op == "sqrt" else (base, times)
        for part in base.args if base.op in ("abs", "norm", "dot") else (base,):
            found[part] = found.get(part, ZERO) + num(n) * times
    return found


def is_between(own: dict[Term, Term], others: list[dict[Term, Term]]) -> bool:
    """Exponents that are not numbers are left to the proof."""
    values = [{base: _number(times) for base, times in degrees.items()} for degrees in (own, *others)]
    if any(None in degrees.values() for degrees in values):
        return len(others) == 1 and own.keys() == others[0].keys()
    wanted, *known = ([degrees.get(base) or Fraction(0) for base in own] for degrees in values)
    a, b = known[0], known[-1]
    for i, j in ((i, j) for i in range(len(own)) for j in range(len(own))):
        if determinant := a[i] * b[j] - a[j] * b[i]:
            s, t = (
                (wanted[i] * b[j] - wanted[j] * b[i]) / determinant,
                (a[i] * wanted[j] - a[j] * wanted[i]) / determinant,
            )
        elif a[i] and len(known) == 1:
            s, t = wanted[i] / a[i], Fraction(0)
        else:
            continue
        return min(s, t) >= 0 and s + t <= 1 and all(s * x + t * y == z for x, y, z in zip(a, b, wanted, strict=True))
    return False


def _number(term: Term) -> Fraction | None:
    return linear_form().term(term).value


def majorants(proof: Deduction, atom: Term) -> Iterator[Term]:
    """Simpler terms that are likely to bound its size."""
    op, args = atom.op, atom.args
    if op in ("abs", "norm") and len(parts := proof.form(args[0])) > 1:
        yield add(*(length(term_of({key: value}, args[0].sort)) for key, value in parts.items()))
    elif op in ("abs", "norm"):
        yield from majorants(proof, args[0])
    elif op in ("max", "min"):
        yield add(*map(length, args))
    elif op == "sqrt":
        yield 1 + args[0]
    elif op in EXTREMA and (has_two_ends(atom) or range_set(atom)):
        yield sum_over(atom, length(args[0]))
    elif is_finite_sum(atom):
        yield Term(op, (length(args[0]), *args[1:]))
    elif op in ("apply", "grad") and args[1].sort.is_linear:
        yield from _growth(proof, atom)
    yield from (bound for bound in stated_bounds(proof, length(atom), 1) if bound.sort.random)
    if not atom.sort.size:
        highs, lows = (list(stated_bounds(proof, atom, way)) for way in (1, -1))
        lows = lows or ([ZERO] if op in ("exp", "dot", "mean") else [])
        yield from (length(high) + length(low) for high in highs[:2] for low in lows[:2])
        for law, _ in proof.instances(("subgaussian", "normal"), atom):
            if law.args[0] is atom:
                yield call("exp", atom) + call("exp", -atom)


def _growth(proof: Deduction, value: Term) -> Iterator[Term]:
    """Of a Lipschitz or smooth function, or of its gradient."""
    function, point = value.args
    stated = (fact for fact, _ in proof.instances(("lipschitz", "smooth"), value) if fact.args[0] is function)
    for fact, centre in product(stated, filter(None, (smooth_steps.start_of_step(proof, point), zero_of(point.sort)))):
        distance = length(proof.form.term(point - centre))
        if (fact.op == "smooth") == (value.op == "grad"):
            yield length(Term(value.op, (function, centre))) + fact.args[1] * distance
        elif fact.op == "smooth":
            yield smooth_steps.growth(proof, value, fact.args[1], centre)
