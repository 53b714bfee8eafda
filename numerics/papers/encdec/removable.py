"""Rewrites a form so that its removable singularities are gone: sin(x)/x, x/sinh(x), cos(sqrt(x)) and their like."""

from fractions import Fraction

from ....theory.terms.term import ONE, ZERO, Term, add, call, mul, rebuild, replace, substitute, subterms, sym
from ...certified.arb import INFINITY, arb
from ...certified.interval import Interval
from ...certified.taylor import taylor_coefficients
from .evaluators import enclose_on
from .form import KINKS, Form, S, T, as_monomial, constant, form_of, power_of, product, raised, solved
from .regular import Regular, W, disc

_X = sym("x")
_MAX_ZEROS = 24
_ODD = ("sin", "tan", "sinh", "tanh", "asin", "atan", "erf")
_QUADRANT = dict.fromkeys("ts", Interval(arb(0), INFINITY))


def _may_vanish(term: Term) -> bool:
    return bool(term.free) and 0 in enclose_on(term, _QUADRANT).signs


def _singularities(form: Form) -> int:
    """How many divisors and radicands may vanish on the quadrant, at any depth."""
    count = 0
    for atom, power in {pair for monomial in form.parts for pair in monomial}:
        if not isinstance(atom.op, Regular) and atom.op != "exp" and (power < 0 or power % 1):
            count += _may_vanish(atom)
        count += sum(map(_singularities, _inner_forms(atom)))
    return count


def _is_compound(atom: Term) -> bool:
    return atom.op in ("add", "mul", "neg", "div", "pow")


def _inner_forms(atom: Term) -> list[Form]:
    return [form_of(atom)] if _is_compound(atom) else [form_of(arg) for arg in atom.args]


def _parity(term: Term) -> int | None:
    """0 if the term is even in w by its shape, 1 if odd."""
    if not term.free or term is W:
        return int(term is W)
    parities = [_parity(arg) for arg in term.args]
    known = [parity for parity in parities if parity is not None]
    if len(known) < len(parities):
        return None
    if term.op in ("add", "neg", *_ODD) or not any(known):
        return known[0] if len(set(known)) == 1 else None
    if term.op in ("mul", "div"):
        return sum(known) % 2
    if term.op in ("pow", "besselj", "besseli"):
        integer = term.args[term.op == "pow"].value
        return int(integer % 2) if integer is not None and integer % 1 == 0 else None
    return 0 if term.op in ("cos", "cosh") else None


def _over_one_divisor(term: Term) -> tuple[Term, Term]:
    exponent = term.args[1].value if term.op == "pow" else None
    if term.op not in ("add", "mul", "neg", "div") and (exponent is None or exponent % 1):
        return term, ONE
    tops, bottoms = zip(*map(_over_one_divisor, term.args), strict=True)
    match term.op:
        case "add":
            return add(*(mul(top, *bottoms[:i], *bottoms[i + 1 :]) for i, top in enumerate(tops))), mul(*bottoms)
        case "div":
            return tops[0] * bottoms[1], bottoms[0] * tops[1]
        case "pow":
            return tops[0] ** term.args[1], bottoms[0] ** term.args[1]
    return rebuild(term, tops), mul(*bottoms)


def _zeros(term: Term) -> int | None:
    """How many Taylor coefficients at w = 0 are exactly zero, if the term is holomorphic there."""
    coefficients = taylor_coefficients(term, {"w": [arb(0), arb(1)]}, _MAX_ZEROS)
    zeros = next((k for k, c in enumerate(coefficients) if not c.is_zero()), None)
    return zeros if coefficients[0].is_finite() and disc(term) else None


def _factored(atom: Term, x: Term) -> Form | None:
    """An atom that depends on x alone, as a power of x times functions that are analytic in x."""
    has_root = any(node.op == "pow" and node.args[0] is _X and (node.args[1].value or 0) % 1 for node in subterms(atom))
    for root in (1, 2) if has_root else (1,):
        # The symbol t stands in for w here, since forms know that it is not negative.
        in_w = substitute(form_of(substitute(atom, {"x": T**root})).term, {"t": W}) if root == 2 else None
        top, bottom = _over_one_divisor(in_w or substitute(atom, {"x": W}))
        # A kink inside a regular function would be hidden from those who look for kinks.
        if any(isinstance(node.op, Regular) or node.op in KINKS for node in subterms(top, bottom)):
            return None
        above, below = _zeros(top), _zeros(bottom)
        if above is None or below is None:
            continue
        if root == 1 and not above and not below:
            return None
        if root == 1 or (_parity(top) == above % 2 and _parity(bottom) == below % 2):
            quotient = _regular(top, above, root, x) * raised(_regular(bottom, below, root, x), Fraction(-1))
            return raised(form_of(x), Fraction(above - below, root)) * quotient
    return None


def _regular(numerator: Term, zeros: int, root: int, x: Term) -> Form:
    quotient = form_of(numerator / W**zeros)
    return power_of(call(Regular(numerator, zeros, root), x)) if quotient.term.free else quotient


def _is_root(node: Term) -> bool:
    """Whether the term is a product of square roots and absolute values, and so the root of its square."""
    form = form_of(node)
    if len(form.parts) != 1 or not node.free:
        return False
    coefficient, powers = as_monomial(form)
    return coefficient > 0 and all(atom.op in ("abs", "pi") or p.denominator == 2 for atom, p in powers.items())


def _in_terms_of(term: Term, x: Term) -> Term:
    """With the symbol x wherever a multiple of the term x shows, or throughout if x is affine."""
    images = solved(x, _X)
    if x in images:
        for node in subterms(term):
            for power in (1, 2) if _is_root(node) else (1,):
                if node.free == x.free and form_of(node).parts:
                    ratio = raised(form_of(node), Fraction(power)) * raised(form_of(x), Fraction(-1))
                    if not ratio.term.free:
                        images[node] = (ratio.term * _X) ** Fraction(1, power)
    return replace(term, images)


def _cores(form: Form) -> list[Term]:
    """What a singular part might be a function of: the polynomials inside the form that can vanish."""
    cores = [T, S, form_of(T + S).term, form_of(T - S).term]
    for node in subterms(form.term):
        is_polynomial = all(_is_compound(part) or not part.args for part in subterms(node))
        if _is_root(node) or (node.free and is_polynomial and form_of(node).parts):
            powers = as_monomial(raised(form_of(node), Fraction(1 + _is_root(node))))[1]
            cores.append(product(power_of(atom, power) for atom, power in powers.items() if atom.free).term)
        if node.op == "pow" and _is_root(node):
            cores.append(node.args[0])
    return [core for core in dict.fromkeys(cores) if _may_vanish(core)]


def _around(form: Form, x: Term) -> Form:
    coefficient, powers = as_monomial(form_of(_in_terms_of(form.term, x)))
    factors = [constant(coefficient)]
    for atom, power in powers.items():
        factored = _factored(atom, x) if atom.free == {"x"} and atom is not _X else None
        factors.append(raised(factored or power_of(atom).at(x=x), power))
    return product(factors)


def _regularised_inside(atom: Term) -> Form:
    inner = [regularised(form).term for form in _inner_forms(atom)]
    return form_of(inner[0] if _is_compound(atom) else rebuild(atom, inner))


def regularised(form: Form) -> Form:
    """An equal form with as few singularities as could be shown removable."""
    if not _singularities(form):
        return form
    for x in _cores(form):
        rewritten = _around(form, x)
        if _singularities(rewritten) < _singularities(form):
            return regularised(rewritten)
    if len(form.parts) > 1:
        return sum((regularised(Form([part])) for part in form.parts.items()), form_of(ZERO))
    coefficient, powers = as_monomial(form)
    return constant(coefficient) * product(raised(_regularised_inside(atom), p) for atom, p in powers.items())
