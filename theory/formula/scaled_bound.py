"""A bound between the quantities of a problem, with the symmetries of that problem.

The symbols of such a bound are not independent variables: they are an error, a norm or a rate that one problem has.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction

from ..errors import InputError, did_you_mean
from ..terms.claim import Claim
from ..terms.relation import Relation
from ..terms.term import Term, as_term
from .ambiguities import read_comparisons, read_formula
from .syntax import latin_name


@dataclass(frozen=True)
class Symmetry:
    """For each positive factor it turns a problem into another, and multiplies each quantity by a power of that."""

    name: str
    powers: tuple[tuple[str, Term], ...]  # A quantity that is not listed stays as it is.


@dataclass(frozen=True)
class Instance:
    """One problem that meets the bound's hypotheses. `facts` hold for all values of the `free` parameters.

    A fact is `quantity == value`, or a bound on the quantity that is the left side. Any other quantity is some positive
    number that does not move with the free parameters. `evidence` must be proved; `argument` leads from it to `facts`.
    """

    facts: tuple[Relation, ...]
    free: tuple[str, ...] = ()
    argument: str = ""
    evidence: tuple[Claim, ...] = ()


@dataclass(frozen=True)
class ScaledBound:
    claim: Claim
    symmetries: tuple[Symmetry, ...]
    instance: Instance | None = None
    by: str = ""  # Why the author believes it. If every term balances, the bound is then `cited`.

    def __post_init__(self) -> None:
        if len(self.claim.statement) != 1 or not self.claim.statement[0].is_inequality:
            raise self._error("scaling analysis needs a single inequality")
        if not self.symmetries:
            raise self._error("scaling analysis needs at least one symmetry")
        scaled = {name for symmetry in self.symmetries for name, _ in symmetry.powers}
        for symmetry in self.symmetries:
            for name, power in symmetry.powers:
                self._known(f"the symmetry {symmetry.name!r}", name, *power.free)
                if power.free & scaled:
                    raise self._error(f"the power {power} of {name} is itself scaled by a symmetry")
        if self.instance:
            self._check(self.instance)

    def _error(self, cause: str) -> InputError:
        return InputError(cause, self.claim.location)

    def _known(self, user: str, *names: str) -> None:
        for name in names:
            if name not in self.claim.variables:
                hint = did_you_mean(name, self.claim.variables)
                raise self._error(f"{name!r}, named in {user}, is not a quantity of the claim{hint}")

    def _check(self, instance: Instance) -> None:
        self._known("the instance", *instance.free)
        described = list(instance.free)
        for fact in instance.facts:
            if fact.lhs.op != "sym" or not fact.rhs.free <= set(instance.free) or fact.op in ("!=", "<~", ">~"):
                raise self._error(f"write {fact} as one quantity against a formula in the free parameters")
            self._known("the instance", fact.lhs.name)
            if fact.lhs.name in described:
                raise self._error(f"the instance describes {fact.lhs.name} twice")
            if fact.is_inequality and not self._is_telling(fact):
                raise self._error(f"{fact} does not bound the claim's left side from the other side; use ==")
            described.append(fact.lhs.name)

    def _is_telling(self, fact: Relation) -> bool:
        """Whether the claim stays true when the quantity is replaced by its bound."""
        (relation,), quantity = self.claim.statement, fact.lhs
        factors = relation.lhs.args if relation.lhs.op == "mul" else (relation.lhs,)
        constants = self.claim.constant_names
        elsewhere = relation.rhs.free.union(
            *(hypothesis.free for hypothesis in self.claim.given if hypothesis.gap is not quantity),
            *(constant.parameters for constant in self.claim.constants),
            *(power.free for symmetry in self.symmetries for _, power in symmetry.powers),
        )
        alone = [factor for factor in factors if factor.name not in constants] == [quantity]
        return alone and quantity.name not in elsewhere and fact.op[0] != relation.op[0]


def symmetry(name: str, powers: Mapping[str, int | Fraction | str | Term]) -> Symmetry:
    """As in `symmetry("multiply the target by eps", {"error": 1, "variance": 2})`."""
    read = {latin_name(key): read_formula(p, powers) if isinstance(p, str) else as_term(p) for key, p in powers.items()}
    return Symmetry(name, tuple(read.items()))


def instance(
    facts: Iterable[str | Relation], free: Iterable[str] = (), argument: str = "", evidence: Iterable[Claim] = ()
) -> Instance:
    """As in `instance(["error >= 1/600", "gamma == 5"], free=["m"])`."""
    relations = (link for fact in facts for link in (read_comparisons(fact) if isinstance(fact, str) else [fact]))
    return Instance(tuple(relations), tuple(map(latin_name, free)), argument, tuple(evidence))
