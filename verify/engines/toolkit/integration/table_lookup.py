"""Recognising an integral or a series as a combination of classical ones."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import product
from math import comb

from .....theory.terms.term import ONE, OO, ZERO, Term, add, call, has_binder, mul, neg, num, substitute, subterms, sym
from ....kernel.facts.fact_table import FACTS, Fact
from ....kernel.goal import Goal, RejectedError
from ....kernel.normal.context import Context, context_of
from ....kernel.normal.polynomial import form_term, monic
from ....kernel.rules.binders import Instance
from ..coefficients import Shape, coefficients, natural, ratio_of, separated, shape_of, slope, summands
from ..samples import is_plausible
from ..variable_bounds import linear_root
from .partial_fractions import partial_fractions

_MARKS = {"sin": "sin", "cos": "cos", "gamma": "gamma", "factorial": "gamma", "binomial": "gamma"}


def _marks(term: Term, x: Term) -> set[str]:
    return {_MARKS[node.op] for node in subterms(term) if node.op in _MARKS and x.name in node.free}


@cache
def _facts(op: str) -> list[tuple[Fact, Term]]:
    chosen = (fact for fact in FACTS.values() if fact.statement.startswith(op) and "==" in fact.statement)
    return [(fact, fact.claim.statement[0].lhs) for fact in chosen]


def ranges(op: str) -> list[tuple[Term, ...]]:
    return list(dict.fromkeys(part.args[2:] for _, part in _facts(op)))


def guesses(body: Term, x: Term, context: Context) -> dict[str, list[Term]]:
    """Values for the variables of facts that lie inside functions, from the monomials in such places in `body`."""
    shape, normal = shape_of(body, x, context), context.normal
    found: dict[str, list[Term]] = {"q": [], "c": [], "w": []}
    inner = [("", key) for key in shape.rates]
    for base in shape.powers:
        parts = summands(base, x, context)
        if base.op in ("sin", "cos"):
            inner.append(("w", base.args[0]))
        elif len(parts) == 2:
            inner.append(("c", mul(*parts[0]) / mul(*parts[1])))
    for role, monomial in inner:
        own = shape_of(monomial, x, context)
        found["q"] += [own.powers[x]] if x in own.powers else []
        found["w"] += [own.rates[x], own.rates[x] / 2] if x in own.rates else []
        found.get(role, []).extend([own.constant, 1 / own.constant] if role == "c" else [own.constant])
    found["q"] += [ONE, num(2)]
    found["w"] += [ZERO]
    return {role: list(dict.fromkeys(map(normal.simplified, values))) for role, values in found.items()}


def _solved(pattern: Shape, actual: Shape, unknowns: set[str], context: Context) -> dict[str, Term] | None:
    """Values that make the powers and rates agree. A series' geometric factor is dealt with apart."""
    tables = (pattern.powers, actual.powers), (pattern.rates, actual.rates)
    if not all(own.keys() <= known.keys() for known, own in tables):
        return None
    gaps = [value - own.get(key, ZERO) for known, own in tables for key, value in known.items()]
    values: dict[str, Term] = {}
    for gap in sorted(gaps, key=lambda gap: len(gap.free & unknowns)):
        gap = context.normal.simplified(substitute(gap, values))
        open_names = sorted(gap.free & unknowns)
        if len(open_names) == 1 and (line := linear_root(gap, open_names[0])):
            values[open_names[0]] = line[1]
        elif gap is not ZERO:
            return None
    return values


def _halved(term: Term, context: Context) -> list[Term]:
    """A square root, taken formally so that z^2 gives z."""
    form = context.normal.form(term)
    if form.coefficient <= 0:
        return []
    rest, even = form.split(lambda _, n: n % 2 == 0)
    root = monic(frozenset((base, n / 2) for base, n in even.powers))
    return [form_term(root) * call("sqrt", form_term(rest))]


def _instances(body: Term, fact: Fact, template: Term, x: Term, inside: Goal) -> Iterator[Instance]:
    context, is_series = context_of(inside), template.op == "Sum"
    simplified, actual = context.normal.simplified, shape_of(body, x, context)
    pools = {role: pool for role, pool in guesses(body, x, context).items() if role in template.free}
    pools |= {"m": [ZERO]} if "m" in template.free else {}
    unknown = {name: sym(f"{name}__") for name in template.free}
    for chosen in product(*pools.values()):
        values = unknown | dict(zip(pools, chosen, strict=True))
        with suppress(RejectedError):
            pattern = shape_of(substitute(template.args[0], {**values, template.args[1].name: x}), x, context)
            wanted = _without_ratio(actual, x) if is_series else actual
            solution = _solved(pattern, wanted, {term.name for term in unknown.values()}, context)
            if solution is None:
                continue
            values = {name: substitute(value, solution) for name, value in values.items()}
            ratio = simplified(ratio_of(actual, x))
            roots = [ratio, *_halved(ratio, context), *_halved(-ratio, context)]
            for final in [values | {"z": simplified(z)} for z in roots] if "z" in values else [values]:
                own = shape_of(substitute(template.args[0], {**final, template.args[1].name: x}), x, context)
                complete = not any(value.free & {term.name for term in unknown.values()} for value in final.values())
                if complete and (not is_series or simplified(ratio_of(own, x) - ratio) is ZERO):
                    yield simplified(actual.constant / own.constant), fact.name, final


def _without_ratio(shape: Shape, x: Term) -> Shape:
    return Shape(shape.constant, shape.powers, {key: rate for key, rate in shape.rates.items() if key is not x})


def _applies(instance: Instance, outside: Goal) -> bool:
    conditions = (fact.substitute(instance[2]) for fact in FACTS[instance[1]].claim.given)
    return all(is_plausible(outside.showing(c)) and not context_of(outside).shows(c.negated()) for c in conditions)


def _match(body: Term, op: str, limits: tuple[Term, ...], x: Term, inside: Goal, moments: bool) -> Instance | None:
    marks, outside = _marks(body, x), inside.keeping(lambda fact: x.name not in fact.free)
    for fact, template in _facts(op):
        is_alike = moments or marks <= _marks(template.args[0], template.args[1])
        if is_alike and template.args[2:] == limits and ("m" in template.free) == moments:
            found = (i for i in _instances(body, fact, template, x, inside) if _applies(i, outside))
            if instance := next(found, None):
                return instance
    return None


def _moments(body: Term, x: Term, inside: Goal) -> tuple[Instance, ...] | None:
    """A polynomial times a geometric or exponential series, by Newton's forward differences."""
    context = context_of(inside)
    powers = shape_of(body, x, context).powers
    polynomial = mul(*(base**n for base, n in powers.items() if natural(n) and coefficients(base, x, context)))
    found = polynomial is not ONE and _match(body / polynomial, "Sum", (ZERO, OO), x, inside, moments=True)
    if not found:
        return None
    factor, name, values = found
    table = [substitute(polynomial, {x.name: k}) for k in range(len(coefficients(polynomial, x, context) or []))]
    differences = (add(*((-1) ** (m - j) * comb(m, j) * table[j] for j in range(m + 1))) for m in range(len(table)))
    factors = [context.normal.simplified(factor * difference) for difference in differences]
    return tuple((own, name, values | {"m": num(m)}) for m, own in enumerate(factors) if own is not ZERO)


def _rational_series(body: Term, x: Term, inside: Goal) -> tuple[Instance, ...] | None:
    """Simple poles go to the digamma series, which converges if their residues add up to zero."""
    context, instances, residues = context_of(inside), list[Instance | None](), list[Term]()
    for fraction in partial_fractions(body, x, context) or [ONE]:
        shape = shape_of(fraction, x, context)
        base, n = next(iter(shape.powers.items()), (ONE, ONE))
        if n.value == -1 and (rate := slope(base, x, context)):
            residues.append(shape.constant / rate)
            offset = context.normal.simplified(base / rate - x)
            instances.append((context.normal.simplified(-residues[-1]), "digamma series", {"c": offset}))
        else:
            instances.append(_match(fraction, "Sum", (ZERO, OO), x, inside, moments=False))
    converges = None not in instances and context.normal.simplified(add(*residues)) is ZERO
    return tuple(filter(None, instances)) if converges else None


def _frullani(body: Term, x: Term, context: Context) -> tuple[Instance, ...] | None:
    """Exponentials over x, whose poles at zero cancel."""
    parts = [(factor, shape_of(function, x, context)) for factor, function in summands(body, x, context)]
    fits = all(shape.powers == {x: num(-1)} and shape.rates.keys() == {x} for _, shape in parts)
    if not fits or context.normal.simplified(add(*(factor for factor, _ in parts))) is not ZERO:
        return None
    return tuple((factor, "Frullani's integral", {"a": -shape.rates[x]}) for factor, shape in parts)


def _rational_product(body: Term, x: Term, context: Context) -> tuple[Instance, ...] | None:
    """Two linear factors over two; the kernel checks that they balance."""
    powers = shape_of(body, x, context).powers
    lines = {base: line for base in powers if (line := coefficients(base, x, context)) and len(line) == 2}
    offsets = {base: context.normal.simplified(line[0] / line[1]) for base, line in lines.items()}
    top, bottom = ([offsets[b] for b in offsets for _ in range(natural(sign(powers[b])))] for sign in (add, neg))
    if not len(top) == len(bottom) == 2:
        return None
    return ((ONE, "gamma product", {"a": top[0], "b": top[1], "d": bottom[0]}),)


@lru_cache(maxsize=2048)
def recognised(body: Term, op: str, limits: tuple[Term, ...], x: Term, inside: Goal) -> tuple[Instance, ...] | None:
    """`inside` has the hypotheses that hold between the limits."""
    context = context_of(inside)
    if limits not in ranges(op) or has_binder(separated(context.normal.form(body), x)[1]):
        return None
    if op == "Product":
        return _rational_product(body, x, context)
    if instance := _match(body, op, limits, x, inside, moments=False):
        return (instance,)
    if op == "Sum" and (instances := _moments(body, x, inside) or _rational_series(body, x, inside)):
        return instances
    if op == "Integral" and limits == (ZERO, OO) and (instances := _frullani(body, x, context)):
        return instances
    parts, instances = summands(body, x, context), ()
    for factor, function in parts if len(parts) > 1 else ():
        if (found := recognised(function, op, limits, x, inside)) is None:
            return None
        instances += tuple((context.normal.simplified(factor * own), name, values) for own, name, values in found)
    return instances or None
