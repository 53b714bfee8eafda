"""From a layout and its parameters in floats to the kernel's exact model."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import product

import numpy as np

from ....numerics.certified.arb import ball
from ....numerics.certified.array import Array
from ....numerics.search.models.families import Exact, UnsupportedError, listed, magnitude
from ....numerics.search.models.layout import COURSES, DECAYS, Cell, Draw, Indices, Layout, Part
from ....numerics.search.models.violation import Problem
from ....theory.terms.propositions import FALSE, compare, conjunction, disjunction
from ....theory.terms.sort import INTEGER, REAL, Sort, mapping
from ....theory.terms.symbol_roles import index_count, is_filtration, leaf
from ....theory.terms.term import ONE, ZERO, Term, applied_to, call, fresh_name, num, scope_of, sym
from ...kernel.models.concrete_model import Model
from ...kernel.models.folding import minus, plus, root, times
from ..toolkit.simple_numbers import closed_form

_INDICES = "tijkl"
_MAX_COEFFICIENT, _NOISE = 100, 1e-13
_APPROACH = 10**6  # So many times n is an index at which a tail is within 1/n of its limit.


def _surd(x: float) -> Term | None:
    """If it solves a quadratic equation with small whole coefficients."""
    a, b = np.meshgrid(np.arange(1, _MAX_COEFFICIENT), np.arange(-2 * _MAX_COEFFICIENT, 2 * _MAX_COEFFICIENT))
    c = -(a * x * x + b * x)
    errors = np.where(abs(c - c.round()) < 1e-11 * a * (1 + x * x), a + abs(b), np.inf)
    if np.isinf(errors.min()):
        return None
    first, second, third = (round(float(part.flat[errors.argmin()])) for part in (a, b, c))
    centre = Fraction(-second, 2 * first)
    radius = root(num(abs(centre**2 - Fraction(third, first))))
    return plus(num(centre), radius if x > centre else -radius)


def recognised(x: float, may_be_irrational: bool) -> Exact:
    if float(short := f"{x:.2g}") == x and abs(x) > _NOISE:
        return Fraction(short)
    for denominator, tolerance in ((100, 1e-7), (10**4, 1e-11), (10**6, 1e-15)):
        if abs((simple := Fraction(x).limit_denominator(denominator)) - x) <= tolerance * (
            abs(x) + (not simple) * 1e-3
        ):
            return simple
    if may_be_irrational and (form := closed_form(ball(abs(x)), 1e-11, 2000) or _surd(abs(x))):
        return (form if x > 0 else -form) if form.value is None else form.value * (1 if x > 0 else -1)
    return Fraction(f"{x:.12g}")


def exact_parameters(problem: Problem, x: Array) -> list[Exact]:
    exact = [recognised(float(value), bool(problem.is_equation.any())) for value in x]
    for group in (group for group, power in problem.spheres if power == 1):
        *others, largest = sorted(group, key=lambda k: abs(x[k]))
        exact[largest] = sum((-magnitude(exact[k]) for k in others), Fraction(1))
    return exact


def chosen(condition: Term, value: Term, otherwise: Term) -> Term:
    if value is otherwise:
        return value
    if value.op == "function":
        return call("function", chosen(condition, value.args[0], otherwise.args[0]), value.args[1])
    if value.sort.kind == "truth":
        first = FALSE if value is FALSE else conjunction(condition, value)
        return disjunction(first, FALSE if otherwise is FALSE else conjunction(call("not", condition), otherwise))
    if not value.sort.is_linear:
        raise UnsupportedError(f"there is no formula that chooses a {value.sort}")
    return call("Piecewise", value, condition, otherwise)


def by_index(layout: Layout, values: dict[Indices, Term], indices: Sequence[Term]) -> Term:
    """An integer index that is not listed goes with the next that is."""
    if not indices:
        return values[()]
    index, keys = indices[0], sorted({key[0] for key in values})
    parts = [
        by_index(layout, {key[1:]: value for key, value in values.items() if key[0] == k}, indices[1:]) for k in keys
    ]
    term = parts[-1]
    for place in reversed(range(len(keys) - 1)):
        if not layout.is_ordered(index.sort) or parts[place] is not parts[place + 1]:
            term = chosen(
                compare(index, "<=" if layout.is_ordered(index.sort) else "==", keys[place]), parts[place], term
            )
    return term


def as_sequence(body: Term, indices: Sequence[Term]) -> Term:
    for index in reversed(indices):
        body = call("sequence", body, index)
    return body


def _is_zero(value: Term) -> bool:
    return all(map(_is_zero, value.args)) if value.op == "list" else value is ZERO


def _index_variables(sorts: Sequence[Sort]) -> list[Term]:
    return [sym(name, sort) for name, sort in zip(_INDICES, sorts, strict=False)]


class _Writer:
    def __init__(self, layout: Layout, parameters: Sequence[Exact]) -> None:
        self.layout, self.parameters = layout, parameters
        self.draws: dict[str, Term] = {}

    def members(self, cell: Cell) -> list[list[Exact]]:
        flat: list[Exact] = [*map(Fraction, cell.fixed)] or list(self.parameters[cell.start : cell.end])
        size = len(flat) // cell.rows
        return [flat[k : k + size] for k in range(0, len(flat), size)]

    def draw(self, name: str, indices: Sequence[Term | int]) -> Term:
        if name not in self.draws:
            source = self.layout.sources[name]
            sort = (REAL if source.kind == "normal" else INTEGER).randomised()
            for argument in reversed(source.arguments):
                sort = mapping("sequence", argument, sort)
            taken = {node.name for node in self.layout.traits.nodes} | {draw.name for draw in self.draws.values()}
            self.draws[name] = sym(fresh_name("xi" if source.kind == "normal" else "omega", taken), sort)
        return applied_to(self.draws[name], *indices)

    def part(self, part: Part, indices: Sequence[Term]) -> Term:
        rows, sources = self.members(part.cell), self.layout.sources

        def drawn(draw: Draw) -> Term:
            return self.draw(draw.source, indices if part.is_own else draw.indices)

        if part.draws and sources[part.draws[0].source].kind == "normal":
            mean, spread = map(listed, rows[0])
            return plus(mean, times(spread, drawn(part.draws[0])))
        members, counts = [part.cell.family.term(row) for row in rows], [sources[x.source].count for x in part.draws]
        outcomes = list(product(*map(range, counts)))
        table = {key: members[sum(key) % 2 if part.is_parity else row] for row, key in enumerate(outcomes)}

        def at(prefix: tuple[int, ...]) -> Term:
            if len(prefix) == len(counts):
                return table[prefix]
            *others, term = (at((*prefix, k)) for k in range(counts[len(prefix)]))
            for k, other in reversed(list(enumerate(others))):
                if other is not term:
                    term = chosen(compare(drawn(part.draws[len(prefix)]), "==", k + 1), other, term)
            return term

        return at(())

    def value(self, symbol: Term) -> Term:
        layout, name = self.layout, symbol.name
        if name in layout.integers:
            return num(layout.integers[name])
        indices = _index_variables(leaf(symbol.sort)[0][: index_count(symbol)])
        if layout.traits.is_index_set(symbol):
            endless = call(
                "set", compare(sym("z", leaf(symbol.sort)[1].inner), ">=", 1), sym("z", leaf(symbol.sort)[1].inner)
            )
            return as_sequence(
                endless if layout.is_endless(name) else call("members", *layout.index_set(name)), indices
            )
        values, start = {key: self.part(part, indices) for key, part in layout.parts[name].items()}, layout.horizon + 1
        if symbol in layout.coursing and (0,) in values:
            centre, amplitude = values[0,], values[1,]
            moving = COURSES[layout.course](indices[0]) * amplitude
            return as_sequence(
                centre if _is_zero(amplitude) else moving if _is_zero(centre) else centre + moving, indices
            )
        for key, value in values.items():
            if key and key[0] == start and not _is_zero(value) and layout.decays(symbol):
                time = indices[0] if any(other[0] < start for other in values) else call("max", indices[0], start)
                values[key] = DECAYS[layout.decay](time, start) * value
        return as_sequence(by_index(layout, values, indices), indices)

    def law(self, name: str) -> Term | None:
        source, laws = self.layout.sources[name], dict[Indices, Term]()
        for draw, cell in self.layout.laws.items():
            if draw.source == name:
                (row,) = self.members(cell)
                chance = cell.family.term(row) if source.kind != "coin" else listed(magnitude(row[0]))
                laws[draw.indices] = listed([chance, minus(ONE, chance)]) if source.kind == "coin" else chance
        if len(set(laws.values())) <= 1:
            return None if source.kind == "normal" else next(iter(laws.values()))
        indices = _index_variables(source.arguments)
        return as_sequence(by_index(self.layout, laws, indices), indices)


def exact_model(problem: Problem, parameters: Sequence[Exact]) -> Model:
    """The problem was last evaluated at these parameters alone."""
    layout, writer, n = problem.layout, _Writer(problem.layout, parameters), sym("n", INTEGER)
    ends = {node: float(np.ravel(value)[0]) for node, value in problem.limits.items()}
    limits = [(node, listed([_APPROACH * n, recognised(end, True)])) for node, end in ends.items() if not np.isnan(end)]
    claim, symbols = layout.traits.claim, layout.traits.symbols
    free = [
        symbol for name, symbol in symbols.items() if name not in claim.constant_names and not is_filtration(symbol)
    ]
    values = {symbol.name: writer.value(symbol) for symbol in free}
    timed = {draw.name: 0 for name, draw in writer.draws.items() if layout.sources[name].arguments}
    picks = [(name, cell.family.term(writer.members(cell)[0])) for (name, _), cell in layout.picks.items()]
    if layout.has_endless_sets:
        names = {node.args[1].name for node in layout.traits.nodes if scope_of(node)} | symbols.keys()
        picks += [(name, num(k)) for name in sorted(names) for k in range(1, layout.horizon + 3)]
    return Model(
        values,
        tuple((draw, writer.law(name)) for name, draw in writer.draws.items()),
        dict.fromkeys(layout.traits.filtrations, timed),
        tuple(layout.definitions),
        tuple(layout.recurrences),
        tuple(dict.fromkeys(picks)),
        layout.window,
        tuple((node, as_sequence(approach, [n])) for node, approach in limits),
    )
