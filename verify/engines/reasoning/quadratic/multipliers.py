"""Weights with which some inequalities, and squares, add up to another, as formulas in the parameters.

A semidefinite program at one sample says which inequalities are needed. The linear equations for their weights are
solved exactly. Where those leave a choice, a weight, an entry or a pivot is made to vanish, or a pivot is made as large
as it can be, so long as the program stays feasible. Completing the squares does the rest.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

from .....theory.terms.relation import Relation, equal, nonnegative
from .....theory.terms.term import ONE, ZERO, Term
from ...toolkit.samples import Point
from ..parameter_field import Affine, Family, Field, Parameters, Poly, Ratio
from ..weights import Row, Weights, coefficients_of, equations
from .cone_program import Cell, Cones, Line, Solution, narrowed, solve

_POINTS_TRIED, _STRIDE = 4, 2
_UNUSED, _SURELY_USED = 1e-5, 0.02  # Shares of the largest row's.
_MOST_PRUNED = 12
_MOST_CHOICES = 30
_FEW_POINTS, _FEW_CHOICES = 2, 4
_COMPLETION_WORK = 5
_SPARE_VARIABLES = 6
_LARGEST_PIVOT = 400  # Of those that hold unknowns, in terms.
_NEARLY_ZERO = 0.02
_DENOMINATORS = (1, 4, 24, 1000)
_CELLS_PER_UNIT = 6


@dataclass(frozen=True)
class Block:
    """Numbers, vectors or matrices, and the inner product of the i-th with the j-th, doubled if i < j."""

    elements: tuple[Term, ...]
    products: Mapping[tuple[int, int], Row]


@dataclass(frozen=True)
class Square:
    weight: Term
    parts: tuple[tuple[Term, Term], ...]  # Coefficients and elements.


@dataclass(frozen=True)
class Decomposition:
    weights: Weights
    squares: tuple[Square, ...]
    case: Relation | None = None  # If it is good only on one side of this.


Matrix = dict[tuple[int, int], Ratio]


def _complement(matrix: Matrix, k: int) -> Matrix:
    """What is left once the square on the k-th element is completed."""
    ratios = {i: c / matrix[k, k] for (i, j), c in matrix.items() if j == k and c}
    return {
        (i, j): c - ratios[i] * matrix[k, j] if i in ratios and j in ratios else c
        for (i, j), c in matrix.items()
        if k not in (i, j)
    }


class MultiplierSearch:
    def __init__(
        self,
        target: Row,
        rows: Mapping[int, Row],
        blocks: Sequence[Block],
        parameters: Parameters,
        spend: Callable[[int], None],
    ) -> None:
        self.target, self.blocks, self.parameters, self._spend = target, blocks, parameters, spend
        unsigned = frozenset(i for i, row in rows.items() if row.is_equation)
        self.cones = Cones(tuple(rows), unsigned, tuple(tuple(range(len(block.elements))) for block in blocks))
        cells = {Cell(b, *pair): row for b, block in enumerate(blocks) for pair, row in block.products.items()}
        self.columns: dict[Hashable, Row] = {**cells, **rows}
        self._choices = self._most_choices = 0
        self._partial: list[tuple[Decomposition, list[Point]]] = []  # Each with the samples at which it fails.

    def run(self, is_thorough: bool) -> Decomposition | None:
        """Each sample at which the weights fail joins those that the next ones must suit."""
        self._most_choices = _MOST_CHOICES if is_thorough else _FEW_CHOICES
        points, tried = self.parameters.typical[:1], set[Cones]()
        for _ in range((_POINTS_TRIED if is_thorough else _FEW_POINTS) if points else 0):
            if (cones := self.support(points)) is None:
                return None
            if (cones not in tried or self._partial) and (found := self._exact(cones, points)):
                return found
            tried.add(cones)
            later = (
                *(point for _, failures in self._partial[::-1] for point in failures[::_STRIDE]),
                *self.parameters.typical,
            )
            if not (unseen := [other for other in later if all(other is not seen for seen in points)]):
                break
            points = [unseen[0], *points]
            if self._partial and not any(failure for _, failure in self._partial):
                break
        partial = [found for found, _ in self._partial]
        return next(
            (found for found in partial if found.case and found.case.op == "=="), partial[0] if partial else None
        )

    def _solve(self, cones: Cones | None, lines: Sequence[Line]) -> Solution | None:
        self._spend(2 + len(cones.unknowns) // _CELLS_PER_UNIT if cones else 1)
        return cones and solve(cones, lines)

    def _lines(self, point: Point) -> list[Line]:
        table: dict[Hashable, dict[Hashable, float]] = {}
        for unknown, row in (*self.columns.items(), (None, self.target)):
            for key, term in row.coefficients.items():
                table.setdefault(key, {})[unknown] = self.parameters.at(term, point) * (-1 if unknown is None else 1)
        return list(table.values())

    def support(self, points: list[Point]) -> Cones | None:
        """Rows that serve at each of the samples, of which none can be left out, and the elements that they leave."""
        systems = list(map(self._lines, points))

        def feasible(cones: Cones) -> tuple[Cones, dict[int, float]] | None:
            alive, shares = set[Hashable](), dict.fromkeys(cones.rows, 0.0)
            for lines in systems:
                own = narrowed(cones, lines)
                if not own or not (solution := self._solve(own, lines)):
                    return None
                alive.update(own.unknowns)
                largest = max((*solution.shares.values(), _SURELY_USED))
                shares |= {i: max(shares[i], share / largest) for i, share in solution.shares.items()}
            return cones.without(set(cones.unknowns) - alive), shares

        if not (found := feasible(self.cones)):
            return None
        cones, shares = found
        for least in (_SURELY_USED, _UNUSED):
            unused = set[Hashable](i for i in cones.rows if shares[i] < least)
            if not unused or (found := feasible(cones.without(unused))):
                cones = found[0] if found else cones
                break
        for i in sorted(cones.rows, key=shares.__getitem__) if len(cones.rows) <= _MOST_PRUNED else ():
            if i in cones.rows and (found := feasible(cones.without({i}))):
                cones = found[0]
        return cones

    def _exact(self, cones: Cones, points: list[Point]) -> Decomposition | None:
        columns = {unknown: self.columns[unknown] for unknown in cones.unknowns}
        field = Field(self.parameters, coefficients_of(self.target, *columns.values()), _SPARE_VARIABLES)
        self._choices = self._most_choices
        return self._settled(equations(self.target, columns, field), cones, points)

    def _settled(self, family: Family | None, cones: Cones, points: list[Point]) -> Decomposition | None:
        self._spend(1)
        if not (family := _with_forced_zeros(family, cones)):
            return None
        if not family.free:
            return self._completed(family, cones, points[0])
        solutions = []
        for point in points:
            lines = [
                {other: family.field.at(c, point) for other, c in value.items()} | {unknown: -1.0}
                for unknown, value in family.fixed.items()
            ]
            if not (solution := self._solve(cones, lines)):
                return None
            solutions.append(solution)
        for line in _choices(family, cones, points[0], solutions[0]):
            self._choices -= 1
            if self._choices < 0:
                break
            if found := self._settled(family.with_zero(line), cones, points):
                return found
        return None

    def _completed(self, family: Family, cones: Cones, point: Point) -> Decomposition | None:
        self._spend(_COMPLETION_WORK)
        field = family.field
        weights = {i: family[i].get(None, field.zero) for i in cones.rows if family[i]}
        if not all(field.at(weight, point) >= 0 for i, weight in weights.items() if cones.is_signed(i)):
            return None
        squares: list[tuple[Ratio, dict[Term, Ratio]]] = []
        for b, block in enumerate(self.blocks):
            if (own := _squares(_matrix(family, cones, b), block.elements, field, point)) is None:
                return None
            squares += own
        rest = next((weight for weight, parts in squares if parts.keys() == {ONE}), field.zero)
        found = Weights({i: field.term(weight) for i, weight in weights.items()}, field.term(rest))
        written = tuple(
            Square(field.term(weight), tuple((field.term(c), element) for element, c in parts.items()))
            for weight, parts in squares
            if parts.keys() != {ONE}
        )
        signed = [weight for i, weight in found.of_rows.items() if cones.is_signed(i)]
        for weight in (*signed, *(square.weight for square in written), found.rest):
            if failure := self.parameters.breaking(weight):
                self._partial.append((Decomposition(found, written, nonnegative(weight)), failure))
                return None
        for weight in (*weights.values(), *(weight for weight, _ in squares)):
            for factor, _ in weight.bottom.factor()[1]:
                if field.may_vanish(factor):
                    self._partial.append((Decomposition(found, written, equal(field.written(factor), ZERO)), []))
                    return None
        return Decomposition(found, written)


def _with_forced_zeros(family: Family | None, cones: Cones) -> Family | None:
    """Where the diagonal is 0, so is its row."""
    cells = [cell for b in range(len(cones.blocks)) for cell in cones.cells(b)]
    while family:
        empty = {cell[:2] for cell in cells if cell.i == cell.j and not family[cell]}
        lines = [family[c] for c in cells if family[c] and ((c.block, c.i) in empty or (c.block, c.j) in empty)]
        if not lines:
            break
        family = family.with_zero(*lines)
    return family


def _matrix(family: Family, cones: Cones, block: int) -> Matrix:
    """The free unknowns are the field's spare variables."""
    field, matrix = family.field, {}
    meanings = {None: field.one} | dict(zip(family.free, map(field.unknown, field.spare), strict=False))
    for cell in cones.cells(block):
        entry = sum((c * meanings[unknown] for unknown, c in family[cell].items()), field.zero)
        matrix[cell.i, cell.j] = matrix[cell.j, cell.i] = entry
    return matrix


def _squares(
    matrix: Matrix, elements: Sequence[Term], field: Field, point: Point
) -> list[tuple[Ratio, dict[Term, Ratio]]] | None:
    """Weights, and combinations with no denominators. None if the matrix is not semidefinite at the sample."""
    found = []
    while matrix := {pair: field.zero if field.is_zero(c) else c for pair, c in matrix.items()}:
        pivots = {i: c for (i, j), c in matrix.items() if i == j and c}
        if not all(field.at(c, point) >= 0 for c in pivots.values()) or not pivots:
            return None if any(matrix.values()) else found
        k = min(pivots, key=lambda i: (elements[i] is ONE, field.may_vanish(pivots[i].top), pivots[i].size))
        ratios = {elements[i]: c / pivots[k] for (i, j), c in matrix.items() if j == k and c}
        scale = field.whole(reduce(lambda a, b: a * b / a.gcd(b), (c.bottom for c in ratios.values())))
        found.append((pivots[k] / scale / scale, {element: c * scale for element, c in ratios.items()}))
        matrix = _complement(matrix, k)
    return found


def _critical(matrix: Matrix, places: Sequence[int]) -> Iterator[Poly]:
    """The entries as the squares are completed, the minors of order 2, and the slopes of the pivots."""

    def degree(entry: Ratio) -> int:
        return sum(int(poly.degrees()[place]) for poly in (entry.top, entry.bottom) for place in places)

    while pivots := {i: c for (i, j), c in matrix.items() if i == j and c and c.size < _LARGEST_PIVOT}:
        yield from (c.top for (i, j), c in matrix.items() if i <= j and c)
        minors = [
            pivots[i] * pivots[j] - c * c for (i, j), c in matrix.items() if i < j and c and i in pivots and j in pivots
        ]
        for c in (*pivots.values(), *minors):
            yield c.top
            yield from (c.top.derivative(place) * c.bottom - c.top * c.bottom.derivative(place) for place in places)
        matrix = _complement(matrix, min(pivots, key=lambda i: (degree(pivots[i]), pivots[i].size)))


def _choices(family: Family, cones: Cones, point: Point, solution: Solution) -> Iterator[Affine]:
    """Linear equations in the free unknowns. Those come first that the solution in floats nearly meets."""
    field, free = family.field, family.free
    lines = [family[unknown] for unknown in cones.unknowns]
    places = dict(zip(free, field.spare, strict=False))
    for b in range(len(cones.blocks)) if len(free) == len(places) else ():
        for poly in _critical(_matrix(family, cones, b), list(places.values())):
            for factor, _ in poly.factor()[1] if any(poly.degrees()[place] > 0 for place in field.spare) else ():
                if max(sum(degrees[place] for place in field.spare) for degrees in factor.monoms()) == 1:
                    slopes = {unknown: field.whole(factor.derivative(place)) for unknown, place in places.items()}
                    constant = field.whole(factor.subs(dict.fromkeys(field.spare, 0)))
                    lines.append({unknown: c for unknown, c in (slopes | {None: constant}).items() if c})
    distinct: dict[str, Affine] = {}
    for line in lines:
        if lead := next((line[unknown] for unknown in free if unknown in line), None):
            monic = {unknown: line[unknown] / lead for unknown in (*free, None) if unknown in line}
            distinct.setdefault(str(monic), monic)
    largest = max(abs(x) for x in solution.values.values())

    def merit(line: Affine) -> tuple[bool, int]:
        parts = [field.at(c, point) * solution.values.get(unknown, 1) for unknown, c in line.items()]
        scale = max(sum(map(abs, parts)), _NEARLY_ZERO * largest)
        return not abs(sum(parts)) <= _NEARLY_ZERO * scale, sum(c.size for c in line.values())

    yield from sorted(distinct.values(), key=merit)
    for value in dict.fromkeys(Fraction(solution.values[free[-1]]).limit_denominator(n) for n in _DENOMINATORS):
        yield {free[-1]: field.one, None: field.number(-value)}
