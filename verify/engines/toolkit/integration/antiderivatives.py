"""Antiderivatives by the methods of a first course, in bounded work. They are guesses for the kernel to check."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from math import lcm

from .....numerics.certified.derivative import NoDerivativeError, derivative
from .....theory.terms.relation import Relation, below, positive
from .....theory.terms.term import ONE, PI, ZERO, Term, add, call, fresh_name, mul, replace, substitute, subterms, sym
from ....kernel.goal import RejectedError
from ....kernel.normal.context import Context, context_for
from ....kernel.normal.signs import NEGATIVE, NONNEGATIVE, POSITIVE
from ..coefficients import Shape, coefficients, natural, separated, shape_of, slope, summands
from .partial_fractions import is_rational, partial_fractions

_MAX_STEPS = 150
_MAX_SIZE, _MAX_POWER = 400, 12
_MAX_SUBSTITUTIONS = 2
_WAVES = ("sin", "cos")
_SIMPLER_WHEN_DIFFERENTIATED = ("log", "atan", "asin", "erfc")


class _GaveUpError(Exception):
    pass


class _Integrator:
    def __init__(self, x: Term, given: tuple[Relation, ...], integers: frozenset[str], steps: list[Term]) -> None:
        self.x, self.given, self.integers, self.steps = x, given, integers, steps
        self.context: Context = context_for(given, integers)
        self.nesting = 0
        self._known: dict[Term, Term | None] = {ONE: x}

    def __call__(self, term: Term) -> Term | None:
        constant, function = separated(self.context.normal.form(term), self.x)
        if function not in self._known:
            self.steps.append(function)
            if len(self.steps) > _MAX_STEPS or function.size > _MAX_SIZE:
                raise _GaveUpError
            self._known[function] = None  # A method that comes back to it has gone round in a circle.
            self._known[function] = self._search(function)
        found = self._known[function]
        return found and constant * found

    def _search(self, f: Term) -> Term | None:
        shape = shape_of(f, self.x, self.context)
        methods = (self._power, self._quadratic, self._fractions, self._summands, self._exponential, self._waves)
        for method in (*methods, self._by_parts, self._by_substitution):
            with suppress(RejectedError, NoDerivativeError):
                if found := method(f, shape):
                    return self.context.normal.simplified(found)
        return None

    def _all(self, parts: list[Term]) -> Term | None:
        found = []
        for part in parts:
            if (primitive := self(part)) is None:
                return None
            found.append(primitive)
        return add(*found)

    def _power(self, f: Term, shape: Shape) -> Term | None:
        if len(shape.powers) != 1 or shape.rates:
            return None
        ((base, n),) = shape.powers.items()
        rate = slope(base, self.x, self.context)
        return rate and (call("log", call("abs", base)) / rate if n.value == -1 else f * base / (rate * (n + 1)))

    def _fractions(self, f: Term, shape: Shape) -> Term | None:
        parts = partial_fractions(f, self.x, self.context)
        return self._all(parts) if parts and len(parts) > 1 else None

    def _summands(self, f: Term, shape: Shape) -> Term | None:
        parts = summands(f, self.x, self.context)
        return self._all([c * function for c, function in parts]) if len(parts) > 1 else None

    def _quadratic(self, f: Term, shape: Shape) -> Term | None:
        """A polynomial times a negative or half-integer power of a quadratic."""
        x, context = self.x, self.context
        odd = {base: n.value for base, n in shape.powers.items() if not natural(n)}
        exponents = [n for n in odd.values() if n is not None and n.denominator <= 2]
        if shape.rates or not odd or len(exponents) < len(odd) or (len(odd) > 1 and exponents[0].denominator == 1):
            return None
        q, p = mul(*odd), min(exponents)
        quadratic = coefficients(q, x, context)
        top = coefficients(f / q**p, x, context) if quadratic and len(quadratic) == 3 else None
        if not quadratic or not top:
            return None
        (c, b, a), rest = quadratic, add(*(own * x**n for n, own in enumerate(top[:-1])))
        if len(top) > 2:  # Take off the derivative of x^n * q^(p + 1).
            n = len(top) - 2
            if n + 2 * p + 2 == 0:
                return None
            part = top[-1] / (a * (n + 2 * p + 2)) * x**n * q ** (p + 1)
            found = self(f - derivative(part, x.name))
            return found and part + found
        steady = self._pure_quadratic(q, p, a, b, context.normal.simplified(b**2 - 4 * a * c))
        if len(top) == 1:
            return steady and top[0] * steady
        part = top[1] / (2 * a) * (call("log", call("abs", q)) if p == -1 else q ** (p + 1) / (p + 1))
        remainder = context.normal.simplified(rest - top[1] * b / (2 * a))
        return part if remainder is ZERO else steady and part + remainder * steady

    def _pure_quadratic(self, q: Term, p: Fraction, a: Term, b: Term, discriminant: Term) -> Term | None:
        """Of q^p, from (q'*q^(p + 1))' = 2a(2p + 3) q^(p + 1) + (p + 1) discriminant q^p."""
        rise, signs = 2 * a * self.x + b, self.context.signs
        if p == -1 and signs(discriminant) == POSITIVE:
            root = call("sqrt", discriminant)
            return call("log", call("abs", (rise - root) / (rise + root))) / root
        if p == -1:
            return 2 * call("atan", rise / call("sqrt", -discriminant)) / call("sqrt", -discriminant)
        if 2 * p == -1 and signs(a) == NEGATIVE:
            return -call("asin", rise / call("sqrt", discriminant)) / call("sqrt", -a)
        if 2 * p == -1:
            return call("log", call("abs", rise + 2 * call("sqrt", a) * call("sqrt", q))) / call("sqrt", a)
        other = self._pure_quadratic(q, p + 1 if p < 0 else p - 1, a, b, discriminant) if abs(p) < _MAX_POWER else None
        if p > 0:
            return other and (rise * q**p - p * discriminant * other) / (2 * a * (2 * p + 1))
        lower = other and 2 * a * (2 * p + 3) * other if 2 * p != -3 else ZERO
        return lower and (rise * q ** (p + 1) - lower) / ((p + 1) * discriminant)

    def _exponential(self, f: Term, shape: Shape) -> Term | None:
        """x^n * exp(a*x^2 + b*x)."""
        x = self.x
        a, b, n = shape.rates.get(x**2), shape.rates.get(x, ZERO), natural(shape.powers.get(x, ZERO))
        if not shape.rates or not shape.rates.keys() <= {x, x**2} or len(shape.powers) > bool(n):
            return None
        if a is None or n:
            part = f / (b if a is None else 2 * a * x)
            rest = self(f - derivative(self.context.normal.simplified(part), x.name))
            return rest and part + rest
        if not self.context.signs(-a) <= NONNEGATIVE:
            return None
        root = call("sqrt", -a)
        return -call("sqrt", PI) / (2 * root) * call("exp", -(b**2) / (4 * a)) * call("erfc", root * x - b / (2 * root))

    def _waves(self, f: Term, shape: Shape) -> Term | None:
        """x^n * exp(a*x) times sines and cosines."""
        x = self.x
        waves = [base for base, n in shape.powers.items() if base.op in _WAVES for _ in range(natural(n))]
        plain = all(natural(n) and (base is x or base.op in _WAVES) for base, n in shape.powers.items())
        if not waves or not plain or not shape.rates.keys() <= {x}:
            return None
        if not all(slope(wave.args[0], x, self.context) for wave in waves):
            return None
        angles = [wave.args[0] - (PI / 2 if wave.op == "sin" else ZERO) for wave in waves]
        if len(waves) > 1:
            halves = (call("cos", angles[0] + way * angles[1]) / 2 for way in (1, -1))
            return self._all([f / (waves[0] * waves[1]) * half for half in halves])
        a, w = shape.rates.get(x, ZERO), derivative(angles[0], x.name)
        part = f / waves[0] * (a * waves[0] + w * call("sin", angles[0])) / (a**2 + w**2)
        rest = self(f - derivative(self.context.normal.simplified(part), x.name))
        return rest and part + rest

    def _by_parts(self, f: Term, shape: Shape) -> Term | None:
        for base, n in shape.powers.items():
            other = self(f / base**n) if base.op in _SIMPLER_WHEN_DIFFERENTIATED and natural(n) else None
            if other and (rest := self(other * derivative(base**n, self.x.name))):
                return other * base**n - rest
        return None

    def _changes(self, f: Term) -> Iterator[tuple[Term, Term, dict[Term, Term], tuple[Relation, ...]]]:
        """New variables y = u(x), each with what replaces x or its functions, and what is known of y."""
        x, context = self.x, self.context
        y = sym(fresh_name("y", f.free.union(self.integers, *(fact.free for fact in self.given))))
        nodes = [node for node in subterms(f) if x.name in node.free]
        for angle in dict.fromkeys(node.args[0] for node in nodes if node.op in _WAVES):
            pair, unit = [call(op, angle) for op in _WAVES], (below(-ONE, y, True), below(y, ONE, True))
            for u, other in (pair, pair[::-1]):
                if context.normal.simplified(f + replace(f, {other: -other})) is ZERO:
                    yield y, u, {u: y, other: call("sqrt", 1 - y**2)}, unit
            yield y, call("tan", angle / 2), {pair[0]: 2 * y / (1 + y**2), pair[1]: (1 - y**2) / (1 + y**2)}, ()
        for node in nodes:
            inner = node.args[0] if node.args else x
            rate = slope(inner, x, context) if node.op in ("exp", "log", "sqrt", "pow") else None
            known = (positive(y),) if node.op != "log" or context.signs(node) == POSITIVE else ()
            exponent = Fraction(1, 2) if node.op == "sqrt" else node.args[1].value if node.op == "pow" else None
            if rate and node.op in ("exp", "log"):
                old = call("log" if node.op == "exp" else "exp", y)
                yield y, node, {x: (old - substitute(inner, {x.name: 0})) / rate}, known
            elif rate and exponent and exponent.denominator > 1:
                order = lcm(exponent.denominator, 2 if call("sqrt", inner) in nodes else 1)
                yield y, inner ** Fraction(1, order), {x: (y**order - substitute(inner, {x.name: 0})) / rate}, known
            elif inner is x and exponent:
                yield y, node, {x: y ** (1 / exponent)}, known
            elif node.op not in ("sym", "mul", "div", "neg") and node is not f:
                line = slope(node, x, context)
                images = {x: (y - substitute(node, {x.name: 0})) / line} if line else {node: y}
                yield y, node, images, (positive(y),) if context.signs(node) == POSITIVE else ()
        if context.signs(x) == POSITIVE and any(x in shape_of(node, x, context).powers for node in nodes):
            yield y, 1 / x, {x: 1 / y}, (positive(y),)

    def _by_substitution(self, f: Term, shape: Shape) -> Term | None:
        x = self.x
        if self.nesting == _MAX_SUBSTITUTIONS or (is_rational(f, x, self.context) and len(shape.powers) < 2):
            return None
        outer = tuple(fact for fact in self.given if x.name not in fact.free)
        for y, u, images, known in self._changes(f):
            rate = derivative(u, x.name)
            if u.op == "tan":
                rate = derivative(u.args[0], x.name) * (1 + y**2)
            g = replace(self.context.normal.simplified(f / rate), images)
            if x.name not in g.free:
                inner = _Integrator(y, outer + known, self.integers, self.steps)
                inner.nesting = self.nesting + 1
                if found := inner(g):
                    return substitute(found, {y.name: u})
        return None


@lru_cache(maxsize=1024)
def find_primitive(body: Term, x: Term, given: tuple[Relation, ...], integers: frozenset[str]) -> Term | None:
    with suppress(_GaveUpError, RejectedError):
        integrator = _Integrator(x, given, integers, [])
        found = integrator(body)
        return found and integrator.context.normal.simplified(found)
    return None
