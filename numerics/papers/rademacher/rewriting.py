"""Equal forms of a formula that intervals can follow, and what can be read off a kernel's form."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

from ....theory.terms.term import ONE, PI, ZERO, Term, add, call, mul, rebuild, substitute, sym
from ...certified.arrays.interval_arrays import SCALED_BESSELK
from ...certified.derivative import derivative


def _bottom_up(term: Term, change: Callable[[Term], Term]) -> Term:
    return change(rebuild(term, (_bottom_up(arg, change) for arg in term.args)))


def tamed(term: Term) -> Term:
    """The same wherever the term is defined, and also bounded at the gaps of u/abs(u) and z^v*besselk(v, z)."""
    return _bottom_up(term, _tame)


def sign_of(term: Term) -> Term:
    """1 or -1, even where the term is zero."""
    return 2 * call("ceiling", call("atan", term) / 2) - 1


def _tame(node: Term) -> Term:
    if node.op == "pow" and node.args[0].value == -1 and _denominator(node.args[1]) == 1:
        return call("cos", PI * node.args[1])
    if node.op in ("floor", "ceiling") and (steps := _denominator(node.args[0])):
        # The argument may sit exactly on a jump, where rounding would hide which side counts.
        return call(node.op, node.args[0] + Fraction(1 if node.op == "floor" else -1, 2 * steps))
    if node.op == "div":
        for u, size in (node.args, node.args[::-1]):
            if size.op == "abs" and size.args[0] is u:
                return sign_of(u)
    for i, bessel in enumerate(node.args if node.op == "mul" else ()):
        order = bessel.args[0].value if bessel.op == "besselk" else None
        if order is not None and order > 0:
            inner_scale, base, inner_power = _monomial(bessel.args[1])
            for j, factor in enumerate(node.args):
                scale, other_base, power = _monomial(factor)
                if other_base is base and power == order * inner_power:
                    rest = (arg for place, arg in enumerate(node.args) if place not in (i, j))
                    return mul(scale / inner_scale**order, *rest, call(SCALED_BESSELK, *bessel.args))
    return node


def _denominator(term: Term) -> int:
    """A number whose product with the term is always an integer, or 0 if none is evident."""
    if term.value is not None:
        return term.value.denominator
    if term.op in ("add", "mul", "neg"):
        return math.prod(map(_denominator, term.args))
    if term.op == "div" and term.args[1].value:
        return _denominator(term.args[0]) * abs(term.args[1].value.numerator)
    return int(term.op in ("floor", "ceiling"))


def _monomial(term: Term) -> tuple[Term, Term, Fraction]:
    """The term as a constant times a power of a base that is not negative, or else as itself."""
    varying = [arg for arg in term.args if arg.free]
    exponent = Fraction(1, 2) if term.op == "sqrt" else term.args[1].value if term.op == "pow" else None
    if exponent is not None and varying:
        scale, base, power = _monomial(term.args[0])
        if base.op == "abs" or power.denominator > 1:
            return scale**exponent, base, power * exponent
        if exponent.denominator > 1:
            return ONE, term.args[0], exponent
    elif len(varying) == 1 and (term.op == "mul" or (term.op == "div" and term.args[0].free)):
        scale, base, power = _monomial(varying[0])
        return rebuild(term, (scale if arg.free else arg for arg in term.args)), base, power
    return ONE, term, Fraction(1)


@lru_cache(maxsize=64)
def for_floats(term: Term) -> Term:
    """With z^v*besselk(v, z) written out again, and z kept above zero."""

    def expand(node: Term) -> Term:
        if node.op != SCALED_BESSELK:
            return node
        order, z = node.args[0], call("max", node.args[1], Fraction(1, 10**14))
        return z**order * call("besselk", order, z)

    return _bottom_up(term, expand)


def second_derivative(term: Term, name: str) -> Term:
    """Each z^v*besselk(v, z) is differentiated whole (DLMF 10.29.4), since its factors' derivatives nearly cancel."""
    stand_ins: list[tuple[list[Term], Term]] = []
    meanings: dict[str, Term] = {}

    def stand_in(node: Term) -> Term:
        if node.op != SCALED_BESSELK:
            return node
        v, z = node.args[0], substitute(node.args[1], meanings)
        lower, lowest = (call("besselk", abs(Fraction(v.value or 0) - shift), z) for shift in (1, 2))
        names = [f"_bessel{len(stand_ins)}_{order}" for order in range(3)]
        meanings.update(zip(names, (call(node.op, v, z), -(z**v) * lower, z**v * (lowest - lower / z)), strict=True))
        stand_ins.append(([sym(stand_in) for stand_in in names], node.args[1]))
        return sym(names[0])

    def total(part: Term) -> Term:
        chained = (
            derivative(part, value.name) * slope * total(z)
            for orders, z in stand_ins
            for value, slope in pairwise(orders)
            if value.name in part.free
        )
        return add(derivative(part, name), *chained)

    return substitute(total(total(_bottom_up(term, stand_in))), meanings)


def profile(kernel: Term, xs: list[str], ts: list[str]) -> Term | None:
    """If the kernel depends on x - t alone, that function, in the variables `xs`."""

    def stationary(node: Term) -> bool:
        slopes = _slopes(node)
        if slopes is None:
            return all(map(stationary, node.args))
        return all(
            slopes.get(x, {}) == _scaled(slopes, Fraction(-1), ()).get(t, {}) for x, t in zip(xs, ts, strict=True)
        )

    return substitute(kernel, dict.fromkeys(ts, ZERO)) if stationary(kernel) else None


# For each variable, its coefficient as a sum of rational multiples of products of constants.
Slopes = dict[str, dict[tuple[Term, ...], Fraction]]


def _scaled(slopes: Slopes, number: Fraction, constants: tuple[Term, ...]) -> Slopes:
    return {name: {key + constants: number * value for key, value in parts.items()} for name, parts in slopes.items()}


def _slopes(term: Term) -> Slopes | None:
    """None unless the term is affine."""
    if not term.free:
        return {}
    if term.op == "sym":
        return {term.name: {(): Fraction(1)}}
    varying = [arg for arg in term.args if arg.free]
    inner = [found for found in map(_slopes, varying) if found is not None]
    if len(inner) < len(varying):
        return None
    if term.op == "add":
        total: Slopes = {}
        for name, parts in (item for slopes in inner for item in slopes.items()):
            known = total.setdefault(name, {})
            known |= {key: known.get(key, 0) + value for key, value in parts.items()}
        return total
    if term.op == "neg":
        return _scaled(inner[0], Fraction(-1), ())
    if len(varying) == 1 and term.op == "mul":
        return _scaled(inner[0], Fraction(1), tuple(arg for arg in term.args if not arg.free))
    if term.op == "div" and not term.args[1].free:
        return _scaled(inner[0], Fraction(1), (1 / term.args[1],))
    return None
