"""How each function enters a normal form.

Each entry takes the forms of the arguments, and gives a form, a term to normalise in its place, or None to keep the
function as an atom. The result must be defined wherever the function is.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from math import factorial

import flint
from gmpy2 import mpq

from ....numerics.certified.interval_functions import exact_integer
from ....theory.formula.reader import read_term
from ....theory.terms.term import ONE, PI, ZERO, E, Term, add, call, mul, num
from ..goal import require
from .normal_form import Normaliser, Rewritten
from .polynomial import UNIT, Form, atom, form_term, monic, rational_term
from .signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE

_MAX_SHIFT = 30
_MAX_FACTORIAL = 2000
_MINUS_ONE = num(-1)
_SINES = {mpq(0): "0", mpq(1, 6): "1/2", mpq(1, 4): "sqrt(2)/2", mpq(1, 3): "sqrt(3)/2", mpq(1, 2): "1"}
_VALUES = {
    "asin": {"0": "0", "1/2": "pi/6", "sqrt(2)/2": "pi/4", "sqrt(3)/2": "pi/3", "1": "pi/2"},
    "atan": {"0": "0", "sqrt(3)/3": "pi/6", "1": "pi/4", "sqrt(3)": "pi/3"},
    "erfc": {"0": "1"},
    "LambertW": {"0": "0", "E": "1", "-1/E": "-1"},
    "polygamma(1, x)": {"1": "pi^2/6", "1/2": "pi^2/2"},
}
_constant = cache(read_term)


def _special_value(function: str, u: Form) -> Term | None:
    value = _VALUES[function].get(str(form_term(u))) if not form_term(u).free else None
    return None if value is None else _constant(value)


def _sole_base(u: Form, op: str) -> Term | None:
    """The base, if the form is a multiple of one base that is such a function."""
    return next((base for base, n in u.powers if base.op == op and n == 1 and len(u.powers) == 1), None)


def _constant_part(n: Normaliser, u: Form) -> int:
    return int(next((part.coefficient for part in n.terms(u) if part.powers == UNIT), 0) // 1)


def _exp(n: Normaliser, u: Form) -> Form:
    def of_summand(part: Form) -> Form:
        if logarithm := _sole_base(part, "log"):
            return n.absolute_power(n.form(logarithm.args[0]), part.coefficient)
        if logarithm := _sole_base(part, "loggamma"):
            return n.absolute_power(n.form(call("gamma", *logarithm.args)), part.coefficient)
        return atom(call("exp", form_term(monic(part.powers))) if part.powers else E, part.coefficient)

    return n.product(*map(of_summand, n.terms(u)))


def _log(n: Normaliser, u: Form) -> Form:
    def of_base(base: Term) -> Form:
        if base is E or base.op == "exp":
            return n.form(base.args[0] if base.args else ONE)
        is_gamma = base.op == "gamma" and n.context.signs(base.args[0]) <= POSITIVE
        return atom(call("loggamma", *base.args) if is_gamma else call("log", base))

    require(u.coefficient, "a term takes the logarithm of zero")
    return n.sum(of_base(base).scaled(exponent) for base, exponent in n.magnitudes(u))


def _alternating(n: Normaliser, u: Form) -> Form:
    parts = n.terms(u)
    if not all(n.context.is_integer(form_term(part)) for part in parts):
        return atom(_MINUS_ONE ** form_term(u))
    odd = [monic(part.powers) for part in parts if part.coefficient % 2]
    return n.product(*(atom(_MINUS_ONE ** form_term(part)) if part.powers else Form(mpq(-1)) for part in odd))


def _power(n: Normaliser, a: Form, b: Form) -> Rewritten:
    signs = n.context.form_signs(a)
    if signs in (POSITIVE, NEGATIVE):
        magnitude = _exp(n, n.product(b, _log(n, a)))
        return magnitude if signs == POSITIVE else n.product(magnitude, _alternating(n, b))
    if not a.coefficient and n.context.form_signs(b) <= POSITIVE:
        return ZERO
    shift = _constant_part(n, b)
    if 0 < shift <= _MAX_SHIFT and n.context.signs(form_term(b) - shift) <= NONNEGATIVE:
        return form_term(a) ** shift * form_term(a) ** (form_term(b) - shift)
    return None


def _sine(n: Normaliser, u: Form, quarter_turns: int = 0) -> Rewritten:
    """sin(u + quarter_turns*pi/2)."""
    parts = n.terms(u)
    phase = sum((part.coefficient for part in parts if part.powers == atom(PI).powers), mpq(0))
    parts = [part for part in parts if part.powers != atom(PI).powers]
    for part in parts:
        if n.context.is_integer(half_turns := form_term(n.product(part, atom(PI, -1)))):
            return _MINUS_ONE**half_turns * call("sin", form_term(u) - form_term(part) + quarter_turns * PI / 2)
    rest = n.sum(parts)
    if rest.coefficient < 0:
        return -call("sin", -form_term(u) - quarter_turns * PI / 2)
    quarters, offset = divmod(2 * phase + quarter_turns, 1)
    sign, is_cosine, offset = -1 if quarters % 4 >= 2 else 1, quarters % 2 == 1, offset / 2
    turn = mpq(1, 2) - offset if is_cosine else offset
    if not rest.coefficient and turn in _SINES:
        return sign * _constant(_SINES[turn])
    inverse = (_sole_base(rest, "asin") or _sole_base(rest, "atan")) if rest.coefficient == 1 and not offset else None
    if inverse is None:
        angle = n.sum([rest, atom(PI).scaled(offset)])
        return atom(call("cos" if is_cosine else "sin", form_term(angle))).scaled(sign)
    (x,) = inverse.args
    if inverse.op == "asin":
        return sign * (call("sqrt", 1 - x**2) if is_cosine else x)
    return sign * (ONE if is_cosine else x) / call("sqrt", 1 + x**2)


def _odd(op: str, centre: int = 0) -> Callable[[Normaliser, Form], Rewritten]:
    """A function with f(-u) = 2*centre - f(u)."""
    return lambda n, u: 2 * centre - call(op, -form_term(u)) if u.coefficient < 0 else _special_value(op, u)


def _gamma_shift(n: Normaliser, u: Form) -> int:
    """How far the argument lies above the one that stands for all its integer shifts; that one is positive."""
    whole = _constant_part(n, u)
    shifts = range(whole, whole - 4, -1) if abs(whole) <= _MAX_SHIFT else ()
    return next((shift for shift in shifts if n.context.signs(form_term(u) - shift) <= POSITIVE), 0)


def _gamma(n: Normaliser, u: Form) -> Rewritten:
    z = form_term(u)
    if u.value is not None and u.value.denominator == 1 and 0 < u.value <= _MAX_FACTORIAL:
        return num(factorial(int(u.value) - 1))
    if shift := _gamma_shift(n, u):
        rising = mul(*(z - j for j in range(1, shift + 1))) / mul(*(z + j for j in range(-shift)))
        return rising * call("gamma", z - shift)
    return call("sqrt", PI) if z.value == Fraction(1, 2) else None


def _polygamma(n: Normaliser, order: Form, u: Form) -> Rewritten:
    m, z = order.value, form_term(u)
    if m is None or m not in range(_MAX_SHIFT):
        return None
    if shift := _gamma_shift(n, u):
        below = add(*((z - j) ** -int(m + 1) for j in range(1, shift + 1)))
        above = add(*((z + j) ** -int(m + 1) for j in range(-shift)))
        return call("polygamma", int(m), z - shift) + (-1) ** int(m) * factorial(int(m)) * (below - above)
    return _special_value("polygamma(1, x)", u) if m == 1 else None


def _binomial(n: Normaliser, top: Form, bottom: Form) -> Rewritten:
    a, k, context = form_term(top), form_term(bottom), n.context
    if context.is_integer(k):
        natural = context.is_integer(a) and context.signs(a) <= NONNEGATIVE
        if context.signs(k) <= NEGATIVE or (natural and context.signs(k - a) <= POSITIVE):
            return ZERO
        count = bottom.value if bottom.value is not None else n.form(a - k).value if natural else None
        if count is not None and count in range(_MAX_SHIFT):
            return mul(*(a - j for j in range(int(count)))) / factorial(int(count))
    if all(context.signs(z + 1) <= POSITIVE for z in (a, k, a - k)):
        return call("gamma", a + 1) / (call("gamma", k + 1) * call("gamma", a - k + 1))
    return None


def _floor(n: Normaliser, u: Form) -> Rewritten:
    if u.value is not None:
        return rational_term(u.value // 1)
    if n.context.is_integer(form_term(u)):
        return u
    whole = [form_term(part) for part in n.terms(u) if n.context.is_integer(form_term(part))]
    if whole:
        return add(*whole) + call("floor", form_term(u) - add(*whole))
    known = exact_integer(n.context.range(call("floor", form_term(u))))
    return None if known is None else num(known)


def _extremum(op: str) -> Callable[..., Rewritten]:
    def form(n: Normaliser, *forms: Form) -> Rewritten:
        def loses(a: Term, b: Term) -> bool:
            return n.context.signs(a - b) <= (NONPOSITIVE if op == "max" else NONNEGATIVE)

        kept: list[Term] = []
        for term in sorted(set(map(form_term, forms)), key=str):
            if not any(loses(term, other) for other in kept):
                kept = [other for other in kept if not loses(other, term)] + [term]
        return kept[0] if len(kept) == 1 else atom(call(op, *kept))

    return form


def _zeta(n: Normaliser, u: Form) -> Rewritten:
    if u.value is None or u.value not in range(0, _MAX_SHIFT, 2):
        return None
    k, bernoulli = int(u.value), flint.fmpq.bernoulli(int(u.value))  # DLMF 25.6.2
    return Fraction((-1) ** (k // 2 + 1) * int(bernoulli.p), 2 * factorial(k) * int(bernoulli.q)) * (2 * PI) ** k


def _bessel(op: str) -> Callable[[Normaliser, Form, Form], Rewritten]:
    def form(n: Normaliser, order: Form, x: Form) -> Rewritten:
        v = form_term(order)
        if order.coefficient < 0 and (op == "besselk" or n.context.is_integer(v)):
            return (_MINUS_ONE**v if op == "besselj" else ONE) * call(op, -v, form_term(x))  # DLMF 10.4.1, 10.27.1-3
        if not x.coefficient and op != "besselk" and order.value is not None:
            return ZERO if order.value else ONE
        return None

    return form


def _as(definition: Callable[[Term], Term]) -> Callable[[Normaliser, Form], Term]:
    return lambda n, u: definition(form_term(u))


# Functions that are always written in terms of others.
DEFINITIONS: dict[str, Callable[..., Term]] = {
    "tan": lambda x: call("sin", x) / call("cos", x),
    "acos": lambda x: PI / 2 - call("asin", x),
    "sinh": lambda x: (call("exp", x) - call("exp", -x)) / 2,
    "cosh": lambda x: (call("exp", x) + call("exp", -x)) / 2,
    "erf": lambda x: 1 - call("erfc", x),
    "ceiling": lambda x: -call("floor", -x),
    "factorial": lambda x: call("gamma", x + 1),
}
FUNCTION_FORMS: dict[str, Callable[..., Rewritten]] = {
    **{op: _as(definition) for op, definition in DEFINITIONS.items()},
    "pow": _power,
    "exp": _exp,
    "log": _log,
    "sqrt": lambda n, u: n.power(u, mpq(1, 2)),
    "abs": lambda n, u: n.absolute_power(u, mpq(1)) if u.coefficient else u,
    "sin": _sine,
    "cos": lambda n, u: _sine(n, u, 1),
    "asin": _odd("asin"),
    "atan": _odd("atan"),
    "tanh": _as(lambda x: (call("exp", 2 * x) - 1) / (call("exp", 2 * x) + 1)),
    "erfc": _odd("erfc", centre=1),
    "gamma": _gamma,
    "loggamma": _as(lambda x: call("log", call("gamma", x))),
    "polygamma": _polygamma,
    "binomial": _binomial,
    "floor": _floor,
    "max": _extremum("max"),
    "min": _extremum("min"),
    "zeta": _zeta,
    "LambertW": lambda n, u: _special_value("LambertW", u),
    **{op: _bessel(op) for op in ("besselj", "besseli", "besselk")},
}
