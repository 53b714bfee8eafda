"""A concrete model of a claim's symbols, and what makes one well formed."""

from dataclasses import dataclass, field

from ....theory.terms.claim import SortedClaim
from ....theory.terms.relation import Relation
from ....theory.terms.sort import INTEGER, REAL, mapping, vector
from ....theory.terms.symbol_roles import finite_sets, is_filtration, leaf
from ....theory.terms.term import Term, all_subterms
from ..goal import require, require_name

MAX_SIZE = 64  # Of a vector, or of a side of a matrix.
MAX_WINDOW = 256


@dataclass(frozen=True)
class Model:
    """Values are terms in the draws and the open parameters. All draws are independent.

    A draw is a symbol, or a term of a sequence. A finite one takes the values 1, 2, ..., and its law is the vector of
    their probabilities, or a sequence of such vectors. A draw with no law is standard normal.
    """

    values: dict[str, Term]
    draws: tuple[tuple[Term, Term | None], ...] = ()
    # For each filtration, the draws that it learns, each with a delay: w at that time, and w[t] so long after t.
    reveals: dict[str, dict[str, int]] = field(default_factory=dict)
    # Hypotheses, by number, that are equations `x == ...` or `x[t + 1] == ... for all ...`. Where one applies, it
    # takes the place of the symbol's value. Recurrences run for ever, and come first.
    definitions: tuple[int, ...] = ()
    recurrences: tuple[int, ...] = ()
    picks: tuple[tuple[str, Term], ...] = ()  # Values to try for bound variables of these names, or in these sets.
    window: tuple[int, int] = (0, 0)  # The integers that are taken one at a time in an infinite range.
    # For a supremum that is not attained: a sequence `n -> [x, v]` of points x whose values are within 1/n of v.
    limits: tuple[tuple[Term, Term], ...] = ()
    # Real or whole parameters may be left open. Each point that meets these relations then gives a counterexample.
    region: tuple[Relation, ...] = ()
    integers: tuple[str, ...] = ()

    @property
    def parameters(self) -> frozenset[str]:
        return frozenset[str]().union(*(fact.free for fact in self.region))


def _require_draws(model: Model, claim: SortedClaim) -> None:
    names = [draw.name for draw, _ in model.draws]
    others = claim.symbols.keys() | model.parameters
    require(len(set(names)) == len(names) and others.isdisjoint(names), "each draw needs a name of its own")
    for draw, law in model.draws:
        require_name(draw.name)
        indices, value = leaf(draw.sort)
        require(value == (INTEGER if law else REAL).randomised(), "a draw is a random integer, or a normal one")
        require(all(index.kind == "real" for index in indices), "draws are indexed by numbers")
        if law:
            arguments, chances = leaf(law.sort)
            require(chances.kind == "vector" and not chances.random, "a law is a vector of probabilities")
            require(arguments in ([], indices), "a law has the indices of its draws, or none")


def require_well_formed(model: Model, claim: SortedClaim) -> None:
    symbols, constants = claim.symbols, claim.constant_names
    filtrations = {name for name, symbol in symbols.items() if is_filtration(symbol)}
    require(model.values.keys() == symbols.keys() - constants - filtrations, "each symbol needs one value")
    require(model.reveals.keys() == filtrations, "each filtration needs the draws that it learns")
    require(all(leaf(symbols[name].sort)[0] == [INTEGER] for name in filtrations), "a filtration has one index")
    require(0 <= model.window[1] - model.window[0] < MAX_WINDOW, f"the window holds 1 to {MAX_WINDOW} integers")
    parameters = model.parameters - constants
    require(parameters.isdisjoint(symbols) and parameters >= {*model.integers}, "a parameter needs its own name")
    _require_draws(model, claim)
    draws = {draw for draw, _ in model.draws}
    chosen = [term for _, term in (*model.draws, *model.picks, *model.limits) if term]
    require(not any(term.sort.random for term in chosen), "a law, a pick or a limit is not random")
    require(all(term.sort.fits(mapping("sequence", INTEGER, vector(2))) for _, term in model.limits), "it is no limit")
    for term in (*model.values.values(), *chosen):
        for symbol in term.symbols - draws:
            sort = INTEGER if symbol.name in model.integers else REAL
            require(symbol.name in parameters and symbol.sort == sort, f"a value may not depend on {symbol}")
    sizes = {name: model.values[name].value for name in claim.sizes}
    require(all(n and n.denominator == 1 and 1 <= n <= MAX_SIZE for n in sizes.values()), f"a size is 1 to {MAX_SIZE}")
    finite, numbers = finite_sets(claim), {name: int(n or 0) for name, n in sizes.items()}
    for name, value in model.values.items():
        require(value.sort.fits(symbols[name].sort.resized(numbers)), f"{name} is no {symbols[name].sort}")
        require(name not in finite or all(part.op != "set" for part in all_subterms(value)), f"{name} must be finite")
