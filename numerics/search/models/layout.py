"""The shape of a model: its sizes, draws and families, and which parameters each part has.

Parts are laid out as the evaluation first asks for them. Each choice is recorded, to be made again or changed.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from math import prod
from random import Random
from typing import Any, Literal, NamedTuple, TypeVar

from ....theory.terms.sort import Sort
from ....theory.terms.symbol_roles import index_count, leaf
from ....theory.terms.term import Term
from .families import Chances, ConvexSets, Family, Tensors, UnsupportedError
from .family_choice import STEPS, family_for
from .ridge_functions import Functions, Tables
from .traits import Traits, atoms, head

T = TypeVar("T")
Indices = tuple[int, ...]
MAX_PARAMETERS, MAX_TABLE = 400, 64
_FAR = 10**7
# By level: the sizes, the other integers, and the numbers of outcomes from which to choose.
_SIZES = ((1,), (1, 2, 2), (1, 1, 2, 2, 2, 3), (1, 2, 3, 3, 4, 5), (1, 2, 5, 6, 8, 10, 17))
_COUNTS = ((0, 1, 1), (0, 1, 2, 2, 3), (-1, 0, 1, 2, 2, 3, 3, 4), (1, 2, 3, 4, 5, 6), (1, 2, 6, 8, 10, 12, 20, 30, 120))
_OUTCOMES = ((1,), (2,), (2, 2, 3, 3, 4), (2, 3, 4, 5), (2, 3, 6, 8))

# The coins whose parity each variable is, in turn: independent in pairs, or in threes.
_PARITIES = (((1,), (2,), (1, 2), (3,), (1, 3), (2, 3), (1, 2, 3)), ((1,), (2,), (3,), (1, 2, 3)))
_COINS = ((1,), (2,), (1, 2), (1, 2), (), (3,), (1, 3), (2, 3), (1, 2, 3))

_MATRICES = {"any": "general", "gram": "positive", "low rank": "low-rank"}
# What multiplies the last term of a sequence from the start of its tail on. They serve for floats and for terms.
DECAYS: dict[str, Callable[[Any, Any], Any]] = {
    "geometric": lambda t, start: 2 ** (start - t) if isinstance(t, Term) else 0.5 ** (t - start),
    "harmonic": lambda t, start: start / t,
    "rising": lambda t, start: 2 - start / t,
}
# A recurrence over all integers cannot be run forward. Its solutions are sought as a + b*course(t), for every t.
COURSES: dict[str, Callable[[Any], Any]] = {
    "linear": lambda t: t,
    "halving": lambda t: 2 ** (-t),
    "doubling": lambda t: 2**t,
    "overshooting": lambda t: (-2) ** t,
}
ChanceKind = Literal["weights", "fair", "coin", "normal"]


class Choices:
    def __init__(self, seed: int, level: int, made: dict[Hashable, Any] | None = None) -> None:
        self.seed, self.level, self.made, self._random = seed, level, dict(made or {}), Random(seed)

    def __call__(self, key: Hashable, *by_level: Sequence[T]) -> T:
        """The last options serve for all higher levels."""
        if key not in self.made:
            self.made[key] = self._random.choice(by_level[min(self.level, len(by_level) - 1)])
        return self.made[key]

    def reductions(self) -> list[tuple[Hashable, int]]:
        """Changes of one number that make the model smaller, the boldest first."""
        found = []
        for key, n in self.made.items():
            least = 0 if key == "slack" or (isinstance(key, tuple) and key[0] == "ridges") else 1
            if type(n) is int and (isinstance(key, str) or key[0] in ("ridges", "outcomes", "card")):  # pyright: ignore
                found += [(key, smaller) for smaller in sorted({least, 2, n // 2, n - 1}) if least <= smaller < n]
        return found


class Draw(NamedTuple):
    source: str
    indices: Indices = ()


@dataclass(frozen=True)
class Source:
    """Independent draws. Those of one source have one law, unless it `varies` with the index."""

    kind: ChanceKind
    count: int
    arguments: tuple[Sort, ...] = ()
    varies: bool = False
    law: str = ""  # Whose parameters it uses: another source's, or for a coin, a symbol's.


@dataclass(frozen=True)
class Cell:
    """A block of parameters: one member of the family for each outcome of the draws."""

    family: Family
    start: int
    rows: int = 1
    fixed: tuple[float, ...] = ()  # In place of parameters.

    @property
    def end(self) -> int:
        return self.start if self.fixed else self.start + self.rows * len(self.family.units)


@dataclass
class Part:
    """A symbol at some indices."""

    cell: Cell
    draws: tuple[Draw, ...] = ()
    is_own: bool = False  # Whether its first draw has the part's own indices.
    is_parity: bool = False  # Whether it depends only on the parity of the sum of its draws.


@dataclass
class Layout:
    traits: Traits
    choose: Choices
    constants: dict[str, Any] = field(default_factory=dict)  # Numbers or arrays for hidden constants, and the like.
    formulas: dict[str, Term] = field(default_factory=dict)  # For symbols that are to have no parameters.
    units: list[float] = field(default_factory=list)
    owners: list[str] = field(default_factory=list)  # The symbol or source of each parameter.
    cells: dict[Hashable, Cell] = field(default_factory=dict)
    parts: dict[str, dict[Indices, Part]] = field(default_factory=dict)
    sources: dict[str, Source] = field(default_factory=dict)
    laws: dict[Draw, Cell] = field(default_factory=dict)
    picks: dict[tuple[str, Hashable], Cell] = field(default_factory=dict)
    is_frozen: bool = False

    def __post_init__(self) -> None:
        traits, choose = self.traits, self.choose
        stated = [n + step for n in traits.numbers if 2 < n <= 40 for step in (0, 1)]
        self.integers = {
            name: choose(name, *_SIZES[:2], *([*x, *stated[:2]] for x in _SIZES[2:]))
            for name in sorted(traits.claim.sizes)
        }
        self.integers |= {
            name: choose(name, _COUNTS[0], *([*x, *stated[:4]] for x in _COUNTS[1:])) for name in traits.counts
        }
        self.first = min(0, *self.integers.values(), 0)
        # Floats follow a supremum to its limit only if it lies within no other binder.
        extrema = [node for node in traits.nodes if node.op in ("Sup", "Inf")]
        has_extrema = bool(extrema) and all(node.free <= traits.symbols.keys() for node in extrema)
        may_go_on = has_extrema and any(
            traits.is_index_set(x) and name not in traits.finite for name, x in traits.symbols.items()
        )
        self.has_endless_sets = may_go_on and choose("endless", [False], [False] * 3 + [True])
        self.is_unbounded = traits.is_unbounded or self.has_endless_sets
        # Where sequences are quantified without end, their terms past the horizon follow one rule.
        self.horizon, self.decay = _FAR // 10, ""
        if self.is_unbounded:
            self.horizon = max([1, *self.integers.values()]) + choose("slack", [0], [0, 1], [0, 1, 2])
            decays = (
                [*DECAYS]
                if self.has_endless_sets
                else ["", "", "", *DECAYS]
                if has_extrema
                else ["", "", "geometric", "harmonic"]
            )
            self.decay = choose("decay", [""], decays)
        # The inequalities of the statement, if they are to be measured by the ratio of their sides.
        orders = {x for part in traits.claim.statement for x in atoms(part) if x.op in ("<=", "<", ">=", ">")}
        is_by_ratio = (
            bool(orders) and not self.formulas and choose("ratio", [False], [False, False, True], [False, True])
        )
        self.ratios = {node for node in orders if is_by_ratio and not node.args[0].sort.size}
        is_used = bool(traits.definitions) and choose("definitions", [True], [True], [True] * 7 + [False])
        self.definitions = traits.definitions if is_used else {}
        self.recurrences = traits.recurrences if traits.recurrences and choose("recur", [True, True, False]) else {}
        self.coursing = set(filter(_may_follow_a_course, traits.startless))
        self.course = choose("course", [""], ["", "linear", *COURSES]) if self.coursing and not self.decay else ""
        if not self.course:
            self.coursing.clear()

    @property
    def window(self) -> tuple[int, int]:
        return (self.first - 1, self.horizon + 3) if self.is_unbounded else (0, 0)

    @property
    def counts(self) -> list[int]:
        """The integers, and the sizes of the sets of indices."""
        sets = [name for name, symbol in self.traits.symbols.items() if self.traits.is_index_set(symbol)]
        return [*self.integers.values(), *(len(self.index_set(name)) for name in sets)]

    @property
    def families(self) -> list[str]:
        """In words."""
        names = [f"{source.kind} laws" for source in self.sources.values() if source.kind == "normal"]
        for family in (cell.family for cell in self.cells.values()):
            if isinstance(family, Functions):
                plain = ("constant", "affine", "quadratic")[family.ridges.degree]
                names.append(f"{family.ridges.profile if family.ridges.count else plain} functions")
            elif isinstance(family, Tables):
                names.append("step functions")
            elif isinstance(family, ConvexSets):
                names.append(f"{family.kind}s")
            elif isinstance(family, Tensors) and len(family.sizes) == 2 and family.sizes != (1, 1):
                names.append(f"{_MATRICES.get(family.kind, family.kind)} matrices")
        return names

    def decays(self, symbol: Term) -> bool:
        arguments, sort = leaf(symbol.sort)
        is_plain = (
            len(arguments) == index_count(symbol) > 0
            and self.is_ordered(arguments[0])
            and sort.is_linear
            and not sort.whole
        )
        is_free = symbol.name not in self.traits.laws and "iid" not in self.traits.marks[symbol.name]
        return bool(self.decay) and is_plain and is_free and self.choose(("decays", symbol.name), [True, True, False])

    def sized(self, sort: Sort) -> Sort:
        return sort.resized(self.integers).randomised(False)

    def is_endless(self, name: str) -> bool:
        return self.has_endless_sets and name not in self.traits.finite

    def is_ordered(self, index: Sort) -> bool:
        """Whether a sequence with such an index has a tail."""
        return index.whole or self.has_endless_sets

    def index_set(self, name: str) -> range:
        if self.is_endless(name):
            return range(1, self.horizon + 3)
        return range(1, self.choose(("card", name), *_SIZES[:2], (2, 2, 3, 4), *_SIZES[3:]) + 1)

    def cell(self, key: Hashable, owner: str, family: Family, rows: int = 1, fixed: tuple[float, ...] = ()) -> Cell:
        if key not in self.cells:
            cell = Cell(family, len(self.units), rows, fixed)
            if (self.is_frozen and not fixed) or cell.end > MAX_PARAMETERS or rows > MAX_TABLE:
                raise UnsupportedError("the model is too large")
            self.cells[key] = cell
            self.units += family.units * rows if not fixed else []
            self.owners += [owner] * (cell.end - cell.start)
        return self.cells[key]

    def pick(self, variable: Term, key: Hashable = None) -> Cell:
        sort = self.sized(variable.sort)
        if not sort.is_linear:
            raise UnsupportedError(f"no {sort} can be picked")
        cell = self.cell(("pick", variable, key), variable.name, Tensors(tuple(map(int, sort.size))))
        return self.picks.setdefault((variable.name, (sort, key)), cell)

    def clamped(self, symbol: Term, indices: Indices) -> Indices:
        sorts = leaf(symbol.sort)[0]
        return tuple(
            min(max(k, self.first), self.horizon + 1) if self.is_ordered(s) else k
            for k, s in zip(indices, sorts, strict=False)
        )

    def part(self, symbol: Term, indices: Indices) -> Part:
        """The indices are clamped."""
        name, parts = symbol.name, self.parts.setdefault(symbol.name, {})
        if indices not in parts:
            sort = symbol.sort
            for _ in indices:
                sort = sort.inner
            family = family_for(self, name, self.sized(sort))
            parts[indices] = (
                self._random_part(symbol, indices, family) if sort.random else self._fixed_part(name, indices, family)
            )
        return parts[indices]

    def _fixed_part(self, name: str, indices: Indices, family: Family) -> Part:
        may_be_constant = bool(indices) and self.traits.symbols[name] not in self.coursing
        is_constant = may_be_constant and self.choose(
            ("constant", name), [True, False], [False], [False], [False] * 3 + [True], [False, True]
        )
        return Part(self.cell((name, () if is_constant else indices), name, family))

    def _source(self, name: str, source: Source) -> str:
        self.sources.setdefault(name, source)
        return name

    def _outcomes(self, key: str) -> int:
        return self.choose(("outcomes", key), *_OUTCOMES)

    def law(self, draw: Draw) -> Cell:
        """Its floats are the probabilities, or for a coin, that of the first outcome."""
        source = self.sources[draw.source]
        indices = tuple(min(max(k, self.first), self.horizon + 1) for k in draw.indices) if source.varies else ()
        if source.kind == "coin":
            cell = self.part(self.traits.symbols[source.law], indices).cell
        else:
            fixed = (1.0,) * source.count if source.kind == "fair" or source.count == 1 else ()
            cell = self.cell(
                ("law", source.law or draw.source, indices, source.count), "", Chances(source.count), 1, fixed
            )
        return self.laws.setdefault(Draw(draw.source, indices), cell)

    def _random_part(self, symbol: Term, indices: Indices, family: Family) -> Part:
        traits, choose, name = self.traits, self.choose, symbol.name
        marks, law = traits.marks[name], traits.laws.get(name)
        is_pairwise = (
            "some" in marks and "whole" not in marks and choose("pairwise", [False], [False], [False, False, True])
        )
        if is_pairwise and not (law and law.op == "normal"):
            coins = choose("parities", _PARITIES[:1] * 2 + _PARITIES[1:])
            place = sum(part.is_parity for parts in self.parts.values() for part in parts.values())
            draws = tuple(
                Draw(self._source("c", Source("fair", 2, (_WHOLE,))), (k,)) for k in coins[place % len(coins)]
            )
            return Part(self.cell((name, indices), name, family, 2, (1.0, -1.0) if law else ()), draws, is_parity=True)
        if name in traits.sources or (law and (law.op == "normal" or choose(("own", name), [True], [True, False]))):
            return self._own_part(symbol, indices, family)
        draws = self._shared_draws(name, indices)
        rows = prod(self.sources[draw.source].count for draw in draws)
        return Part(self.cell((name, indices), name, family, rows), draws)

    def _own_part(self, symbol: Term, indices: Indices, family: Family) -> Part:
        traits, choose, name = self.traits, self.choose, symbol.name
        law, twin, group = traits.laws.get(name), traits.twins.get(name, name), traits.sources.get(name, name)
        arguments, fixed = tuple(leaf(symbol.sort)[0][: len(indices)]), ()
        is_alike = "iid" in traits.marks[name] or name in traits.twins or choose(("alike", twin), [True], [True, False])
        if law and law.op == "normal":
            source, family = Source("normal", 0, arguments), Tensors((2,))
            is_alike = is_alike or not any(x.op == "index" for arg in law.args[1:] for x in (arg, *arg.args))
            if name not in traits.sources and choose(("joint", name), [False], [False, True]):
                source, group, is_alike = Source("normal", 0), "normal", False
        elif law:
            chance, fixed, is_alike = law.args[-1], (1.0, -1.0), True
            owner = chance.args[0] if chance.op == "index" and len(indices) == 1 else chance
            is_tied = (
                law.op == "bernoulli" and owner.op == "sym" and owner.name in traits.symbols and not owner.sort.whole
            )
            is_tied = is_tied and all(
                eq.symbol is not owner for eq in (*self.definitions.values(), *self.recurrences.values())
            )
            varies = law.op == "bernoulli" and bool(indices) and not chance.free <= traits.symbols.keys()
            kind = "fair" if law.op == "rademacher" else "coin" if is_tied else "weights"
            source = Source(
                kind, 2, arguments, varies or (is_tied and owner is not chance), owner.name if is_tied else ""
            )
        else:
            source = Source("weights", self._outcomes(twin), arguments, law=f"of {twin}")
            is_argument = any(node.op == "apply" and head(node.args[1]) == name for node in traits.nodes)
            if (
                is_argument
                and family == Tensors(())
                and choose("tables", [False], [False, True])
                and not traits.marks[name] & {"<=", "nonnegative"}
            ):
                source = replace(source, count=choose("steps", *STEPS))
                fixed = tuple(map(float, range(source.count)))  # One outcome for each step of a table.
        source = self.sources[self._source(key := f"of {group}", source)]
        if source.arguments not in ((), arguments):
            raise UnsupportedError("the group has no one source")
        cell = self.cell(
            (twin, () if is_alike else indices, family),
            name,
            family,
            max(source.count, 1),
            fixed if source.count == len(fixed) else (),
        )
        return Part(cell, (Draw(key, indices if source.arguments else ()),), is_own=bool(source.arguments))

    def _shared_draws(self, name: str, indices: Indices) -> tuple[Draw, ...]:
        traits, choose = self.traits, self.choose
        conditions = any(
            node.op in ("mean", "probability", "Var", "known") and len(node.args) > 1 for node in traits.nodes
        )
        ways = (
            ("time",)
            if traits.filtrations
            else ("joint", "coins")
            if conditions or "independent" in traits.ops
            else ("joint",)
        )
        way = choose("space", ways[:1], ways, [*ways * 3, "time"] if indices else ways)
        is_fair = bool(traits.twins or traits.laws) and choose("fair", [True, False])
        if way == "joint":
            draws = [Draw(self._source("w", Source("fair" if is_fair else "weights", self._outcomes("w"))))]
        else:
            count = choose("branches", [1], [2], [2, 2, 2, 3])
            self._source("w", Source("fair" if is_fair else "weights", count, (_WHOLE,), varies=True))
            if way == "coins":
                times = choose(("coins", name, indices), _COINS[:5], _COINS[:5], _COINS)
            else:
                start, length = (
                    choose("start", [1], [1], [1, 1, 0, 2]),
                    choose("times", [1], [1, 2], [2, 2, 3], [2, 3, 4]),
                )
                delay = traits.delays[name] if name in traits.delays else choose(("delay", name), [0, 1, 99])
                last = indices[0] + delay if indices else choose(("known", name), [99], [99, 99, 0, 1, 2])
                times = range(start, min(start + length, last + 1))
            draws = [Draw("w", (time,)) for time in times]
        # It may depend on the independent ones too.
        for other in sorted(set(traits.sources.values())):
            symbol = traits.symbols[other]
            own = (*indices, 1, 1, 1)[: index_count(symbol)]
            firsts = [(k, *own[1:]) for k in (1, 2, 3)] if own else [own]
            seen = choose(("sees", name, other), [0], [0, 1], [0, 0, 1, 1, 2, 3])
            for places in firsts[:seen] if seen > 1 else [own][:seen]:
                more = self.part(symbol, self.clamped(symbol, places)).draws
                draws += [draw for draw in more if draw not in draws and self.sources[draw.source].count]
        return tuple(draws)


def _may_follow_a_course(symbol: Term) -> bool:
    arguments, sort = leaf(symbol.sort)
    return len(arguments) == index_count(symbol) == 1 and sort.is_linear and not (sort.whole or symbol.sort.random)


_WHOLE = Sort("real", whole=True)
