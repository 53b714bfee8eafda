"""What a claim's hypotheses suggest about each symbol, so that models can meet them by construction."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, permutations

from ....theory.terms.claim import SortedClaim
from ....theory.terms.equations import Equation, equation_of, head_and_arguments, is_well_founded, shift, uses
from ....theory.terms.sorted_operations import AGGREGATES, QUANTIFIERS
from ....theory.terms.symbol_roles import derivative_orders, finite_sets, index_count, is_filtration, is_unbounded, leaf
from ....theory.terms.term import Term, all_subterms, is_infinite

_MAX_ORDERS = 120
_OF_SEQUENCES = ("increasing", "decreasing", "independent", "iid", "rademacher", "bernoulli", "normal", "subgaussian")


def atoms(statement: Term) -> Iterator[Term]:
    if statement.op in ("forall", "surely", "and"):
        for part in statement.args if statement.op == "and" else statement.args[:1]:
            yield from atoms(part)
    else:
        yield statement


def _premises(statement: Term) -> Iterator[Term]:
    for atom in atoms(statement):
        if atom.op in ("implies", "iff"):
            yield from atoms(atom.args[0])
            yield from _premises(atom.args[1])


def head(term: Term) -> str:
    """The symbol of which it is a term, an entry or the whole."""
    while term.op in ("index", "entry"):
        term = term.args[0]
    return term.name


class Traits:
    def __init__(self, claim: SortedClaim) -> None:
        self.claim, self.symbols = claim, claim.symbols
        self.nodes = list(all_subterms(*claim.parts))
        self.ops = {node.op for node in self.nodes}
        self.orders, self.finite = derivative_orders(claim), finite_sets(claim)
        self.filtrations = [name for name, symbol in self.symbols.items() if is_filtration(symbol)]
        self.marks: dict[str, set[str]] = defaultdict(set)  # Properties, by their operations' names, and signs.
        self.laws: dict[str, Term] = {}
        self.sources: dict[str, str] = {}  # For a symbol that is independent of others: the first of its group.
        self.twins: dict[str, str] = {}
        self.delays: dict[str, int] = {}  # X[t] is known so long after t.
        self.members: dict[str, str] = {}  # The set of indices to which it belongs.
        self.has_index_sets = any(node.op == "index" and not node.args[0].sort.domain.whole for node in self.nodes)
        for part in claim.parts:
            for atom in atoms(part) if part in claim.given else _premises(part):
                self._note(atom)
        equations = [atom for part in claim.given for atom in atoms(part) if atom.op == "=="]
        self.has_unit_totals = any(side.value == 1 or side.op == "Ones" for atom in equations for side in atom.args)
        self.is_unbounded = any(map(self._is_unbounded, self.nodes))
        self.counts = self._counts()
        self.numbers = sorted({int(x.value) for x in self.nodes if x.value is not None and x.value.denominator == 1})
        self.definitions, self.recurrences, self.startless = self._equations()

    def _note(self, atom: Term) -> None:
        op, names = atom.op, [head(arg) for arg in atom.args]
        if op in ("<=", "<", ">=", ">"):
            small, large = atom.args if "<" in op else atom.args[::-1]
            if large.sort.size:
                self.marks[head(small)].add("symmetric")
                self.marks[head(large)] |= {"symmetric", "positive" if small.op == "Zero" else "above"}
            elif (small.value is not None and small.value >= 0) or "nonnegative" in self.marks[small.name]:
                self.marks[head(large)].add("nonnegative")
            for side in (side for side in atom.args if side.op == "apply"):
                self.marks[head(head_and_arguments(side)[0])].add("bounded")
        elif op in ("rademacher", "bernoulli", "normal"):
            self.laws[names[0]] = atom
        elif op in ("independent", "iid"):
            for arg in atom.args:
                group = sorted(
                    symbol.name for symbol in arg.symbols if symbol.sort.random and not is_filtration(symbol)
                )
                for name in group:
                    self.sources.setdefault(name, group[0])
                    self.marks[name].add("whole" if arg.sort.kind == "sequence" else "some")
        elif op == "same_law" and all(names):
            self.twins[names[1]] = self.twins.get(names[0], names[0])
        elif op == "known" and atom.args[0].op == "index" and atom.args[1].op == "index":
            own, time = head_and_arguments(atom.args[0])[1][0], atom.args[1].args[1]
            for variable in own.symbols:
                if (ahead := shift(time, variable)) is not None and (behind := shift(own, variable)) is not None:
                    self.delays[names[0]] = ahead - behind
        elif op == "in" and atom.args[1].op == "sym" and self.is_index_set(atom.args[1]):
            self.members[names[0]] = names[1]
        if names:
            self.marks[names[0]].add(op)
        if op in ("smooth", "lipschitz") and names[0] in self.symbols:
            self.orders[names[0]] = max(self.orders.get(names[0], 0), int(op == "smooth"))

    def is_index_set(self, symbol: Term) -> bool:
        sort = leaf(symbol.sort)[1]
        return sort.kind == "set" and sort.inner.kind == "real" and (self.has_index_sets or sort.inner.whole)

    def _is_unbounded(self, node: Term) -> bool:
        if node.op in (*QUANTIFIERS, *AGGREGATES):
            return node.args[1].sort.whole and is_unbounded(*node.args[1:])
        if node.op in ("Sum", "Product"):
            return any(map(is_infinite, node.args[2:]))
        return node.op in _OF_SEQUENCES and any(arg.sort.kind == "sequence" for arg in node.args)

    def _counts(self) -> list[str]:
        """The integers that fix a model's shape."""
        places = {"Sum": 2, "Product": 2, "index": 1, "entry": 1, "matrix_power": 1, "singular": 1, "eigenvalue": 1}
        places |= dict.fromkeys((*QUANTIFIERS, *AGGREGATES), 2)
        used = {
            name for node in self.nodes if node.op in places for x in node.args[places[node.op] :] for name in x.free
        }
        return [name for name in sorted(self.claim.integers) if name in used]

    def _equations(self) -> tuple[dict[int, Equation], dict[int, Equation], set[Term]]:
        """By the numbers of their hypotheses: those that end or do not recur, and those that recur for ever. Last, the
        sequences of recurrences that cannot be run forward, as they have no start.
        """
        claim, found = self.claim, dict[int, Equation]()
        for number, fact in enumerate(claim.given):
            equation = equation_of(fact)
            if equation is None or not fact.free.isdisjoint(claim.constant_names):
                continue
            name, is_fixed = equation.symbol.name, [added is None for _, added in equation.places]
            is_taken = any(other.symbol.name == name and other.places == equation.places for other in found.values())
            is_pointwise = any(is_fixed[index_count(equation.symbol) : len(is_fixed) - equation.rank])
            if name in (*claim.sizes, *self.counts, *self.sources, *self.laws) or is_taken or is_pointwise:
                continue
            time, ahead = equation.places[0] if equation.places else (fact, None)
            offsets = [offset for _, offset in uses(equation.value, frozenset({name}), time)]
            if len(equation.places) == equation.rank:  # An entry's place is no time.
                ahead = None
            if all(ahead is not None and offset is not None and offset < ahead for offset in offsets) and (
                ahead is not None or not _reaches(equation.value, name, found)
            ):
                found[number] = equation
        endless = {
            number: eq
            for number, eq in found.items()
            if len(eq.places) > eq.rank and eq.places[0][1] is not None and is_unbounded(eq.places[0][0], eq.condition)
        }
        cyclic = {eq.symbol.name for eq in endless.values() if _reaches(eq.value, eq.symbol.name, endless)}
        recurring = [number for number, eq in endless.items() if any(_reaches(eq.value, x, endless) for x in cyclic)]
        orders = (order for order in islice(permutations(recurring), _MAX_ORDERS))
        order = next((order for order in orders if is_well_founded([found[number] for number in order])), ())
        definitions = {number: eq for number, eq in found.items() if number not in recurring}
        startless = {found[number].symbol for number in recurring if number not in order}
        return definitions, {number: found[number] for number in order}, startless


def _reaches(term: Term, name: str, equations: dict[int, Equation]) -> bool:
    names = set(term.free)
    for _ in equations:
        names |= {other for eq in equations.values() if eq.symbol.name in names for other in eq.value.free}
    return name in names
