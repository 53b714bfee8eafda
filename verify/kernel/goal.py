"""The statements that the kernel can establish. One that exists is well formed, whoever made it."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import get_args

from ...theory.errors import InputError
from ...theory.formula.reader import check_term, read_term
from ...theory.terms.claim import AnyClaim, Claim, Expectation, SortedClaim
from ...theory.terms.definedness import Grade
from ...theory.terms.relation import Relation
from ...theory.terms.term import MINUS_OO, OO, Term, is_infinite, symbols_of

RANGED = ("Sum", "Product", "Integral")
_COMPARISONS = ("<=", "<", ">=", ">", "==", "!=")


class RejectedError(Exception):
    """A rule does not apply. It says nothing about whether the goal is true."""


def require(condition: object, why: str) -> None:
    if not condition:
        raise RejectedError(why)


@lru_cache(maxsize=4096)
def require_name(name: str) -> None:
    """The kernel's own variables have names that no formula can spell. So no statement says anything about them."""
    with suppress(InputError):
        if name and read_term(name).name == name:
            return
    raise RejectedError(f"{name!r} is not a name that a formula can spell")


@lru_cache(maxsize=65536)
def _require_term(term: Term) -> None:
    require(term.is_scalar, "the rules for scalars know only real symbols and their own operations")
    require(not is_infinite(term), "oo may only be a limit of a sum, product or integral, or a whole side")
    if term.op == "sym":
        require_name(term.name)
    for place, arg in enumerate(term.args):
        if not (is_infinite(arg) and term.op in RANGED and place >= 2):
            _require_term(arg)


def require_side(term: Term) -> None:
    if not is_infinite(term):
        _require_term(term)


@lru_cache(maxsize=65536)
def require_relation(relation: Relation) -> None:
    require(relation.op in _COMPARISONS, f"there is no relation {relation.op!r}")
    small, large = relation.sides
    if relation.is_inequality and (large is OO or small is MINUS_OO):  # It says that the other side is finite.
        _require_term(small if large is OO else large)
    else:
        _require_term(small)
        _require_term(large)


def _require_all(relations: Iterable[Relation], names: Iterable[str]) -> None:
    for relation in relations:
        require_relation(relation)
    for name in names:
        require_name(name)


def _require_claim(claim: Claim) -> None:
    constants = claim.constant_names
    require(claim.statement, "the claim states nothing")
    _require_all(claim.statement + claim.given, claim.integers | constants | claim.parameters)
    require(len(constants) == len(claim.constants), "a constant is declared twice")
    require(not constants & claim.integers, "a constant cannot be an integer")
    require(not constants & claim.parameters, "a constant may not depend on a constant")


@dataclass(frozen=True)
class Regular:
    """`term` is defined; or it is also continuous (relative to its domain) or differentiable in `variable`."""

    term: Term
    grade: Grade = "defined"
    variable: str = ""

    def __post_init__(self) -> None:
        _require_term(self.term)
        require(self.grade in get_args(Grade), f"a term cannot be {self.grade!r}")
        if self.variable or self.grade != "defined":
            require_name(self.variable)

    @property
    def free(self) -> frozenset[str]:
        return self.term.free | ({self.variable} if self.variable else set())

    def __repr__(self) -> str:
        return f"{self.term} is {self.grade}" + (f" in {self.variable}" if self.variable else "")


@dataclass(frozen=True)
class Undefined:
    """`term` has no real value: it divides by zero, leaves a function's domain, diverges, or has no derivative."""

    term: Term

    def __post_init__(self) -> None:
        _require_term(self.term)

    @property
    def free(self) -> frozenset[str]:
        return self.term.free

    def __repr__(self) -> str:
        return f"{self.term} is undefined"


Target = Relation | Regular | Undefined


@dataclass(frozen=True)
class Goal:
    """`target` holds at every point where all of `given` are defined and true and all of `integers` are whole.

    A `Relation` as target is only claimed *where it is defined*. So a rule may pass to a target that is defined in more
    places, but before it relies on a relation, or assumes it, it must also ask for its definedness: see `establish`.
    """

    given: tuple[Relation, ...]
    target: Target
    integers: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        _require_all(self.given, self.integers)
        if not isinstance(self.target, Regular | Undefined):
            require_relation(self.target)

    @cached_property
    def free(self) -> frozenset[str]:
        return self.target.free.union(*(relation.free for relation in self.given))

    @property
    def names(self) -> frozenset[str]:
        """What a fresh variable must avoid."""
        return self.free | self.integers

    @property
    def relation(self) -> Relation:
        if not isinstance(self.target, Relation):
            raise RejectedError("the target is not a relation")
        return self.target

    def showing(self, target: Target) -> "Goal":
        return Goal(self.given, target, self.integers)

    def assuming(self, *relations: Relation) -> "Goal":
        return replace(self, given=tuple(dict.fromkeys((*self.given, *relations))))

    def keeping(self, keep: Callable[[Relation], bool]) -> "Goal":
        return replace(self, given=tuple(filter(keep, self.given)))

    def defined(self, term: Term) -> "Goal":
        return self.showing(Regular(term))

    def establish(self, *relations: Relation) -> list["Goal"]:
        """The goals that make each relation defined and true under these hypotheses."""
        return [goal for relation in relations for goal in (self.defined(relation.gap), self.showing(relation))]

    def __repr__(self) -> str:
        return f"{', '.join(map(str, self.given))} |- {self.target}"


@dataclass(frozen=True)
class _Verdict:
    stated: AnyClaim

    def __post_init__(self) -> None:
        if isinstance(self.stated, Claim):
            _require_claim(self.stated)
        else:
            for part in self.stated.parts:
                check_term(part)

    @property
    def claim(self) -> Claim:
        """For the rules about scalar claims, which thereby reject all others."""
        if not isinstance(self.stated, Claim):
            raise RejectedError("the claim is not a scalar one")
        return self.stated

    @property
    def sorted_claim(self) -> SortedClaim:
        if not isinstance(self.stated, SortedClaim):
            raise RejectedError("the claim is a scalar one")
        return self.stated


class Holds(_Verdict):
    """The claim is true, and something meets its hypotheses."""


class Fails(_Verdict):
    """The claim is false, for all positive values of its constants."""


@dataclass(frozen=True)
class Reduced:
    """A statement in words, and the claims that the prose of `argument` starts from. Only those are established."""

    statement: str
    concludes: Expectation
    argument: str
    obligations: tuple[Holds | Fails, ...]


@lru_cache(maxsize=65536)
def _require_statement(term: Term) -> None:
    require(term.sort.kind == "truth", f"{term} is no statement")
    check_term(term)


@lru_cache(maxsize=1024)
def _checked_symbols(statements: tuple[Term, ...]) -> dict[str, Term]:
    for statement in statements:
        _require_statement(statement)
    return symbols_of(*statements)


@dataclass(frozen=True)
class Sequent:
    """For all values of the symbols, and at almost every outcome: if all of `given` are true, so is `target`.

    To be true is also to be defined. A random statement speaks of the one outcome, and `surely` of almost all.
    """

    given: tuple[Term, ...]
    target: Term

    def __post_init__(self) -> None:
        _require_statement(self.target)
        known = _checked_symbols(self.given)
        require(all(known.get(s.name, s) is s for s in self.target.symbols), "a name may not have two sorts")

    @cached_property
    def names(self) -> frozenset[str]:
        """What a fresh variable must avoid."""
        return self.target.free.union(_checked_symbols(self.given))

    @cached_property
    def sizes(self) -> frozenset[str]:
        """Each is at least 1."""
        return self.target.sizes.union(*(fact.sizes for fact in self.given))

    def showing(self, target: Term) -> "Sequent":
        return Sequent(self.given, target)

    def assuming(self, *facts: Term) -> "Sequent":
        return Sequent(tuple(dict.fromkeys((*self.given, *facts))), self.target)

    def __repr__(self) -> str:
        return f"{', '.join(map(str, self.given))} |- {self.target}"


Statement = Goal | Sequent | Holds | Fails | Reduced


def mentions(name: str, items: Iterable[Term | Relation]) -> bool:
    return any(name in item.free for item in items)
