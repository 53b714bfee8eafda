"""What kind of thing a term stands for."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from ..errors import InputError

Kind = Literal["real", "truth", "vector", "matrix", "set", "function", "sequence", "algebra"]
Size = int | str  # A number, or the name of an integer that is at least 1.

SHARED_SIZE = "dim"  # Of the vectors and matrices that are declared with no size.
MAX_STATED_SIZE = 10**6


class IllFormedError(InputError):
    """No such term exists: the operation is unknown, or its arguments are of the wrong number or sorts."""


@dataclass(frozen=True)
class Sort:
    """A function or sequence of several arguments takes them one at a time. An event is a random truth."""

    kind: Kind
    size: tuple[Size, ...] = ()
    whole: bool = False
    of: "Sort | None" = None  # A set's members; the values of a function or a sequence.
    argument: "Sort | None" = None
    random: bool = False  # Only ever set on the outermost sort.

    def __post_init__(self) -> None:
        takes_argument = self.kind in ("function", "sequence")
        is_sound = (
            len(self.size) == {"vector": 1, "matrix": 2}.get(self.kind, 0)
            and (self.kind == "real" or not self.whole)
            and (self.of is not None) == (takes_argument or self.kind == "set")
            and (self.argument is not None) == takes_argument
            and not any(part.random for part in (self.of, self.argument) if part)
            and (self.kind != "sequence" or self.domain.kind == "real")
            and (self.kind != "function" or not self.domain.whole)
        )
        if not is_sound:
            raise IllFormedError(f"there is no such sort of {self.kind}")
        if any(not isinstance(size, str) and not 1 <= size <= MAX_STATED_SIZE for size in self.size):
            raise IllFormedError(f"a size is a name, or a whole number from 1 to {MAX_STATED_SIZE:,}")

    @property
    def domain(self) -> "Sort":
        assert self.argument
        return self.argument

    @property
    def inner(self) -> "Sort":
        """The sort of a member or a value, which is random if this is."""
        assert self.of
        return self.of.randomised(self.random)

    @property
    def is_linear(self) -> bool:
        """Whether such things can be added and scaled."""
        return self.kind in ("real", "vector", "matrix")

    @property
    def is_square(self) -> bool:
        return self.kind == "matrix" and self.size[0] == self.size[1]

    @cached_property
    def shape(self) -> "Sort":
        """Without being whole or random."""
        return replace(self, whole=False, random=False) if self.whole or self.random else self

    @cached_property
    def sizes(self) -> frozenset[str]:
        named = frozenset(size for size in self.size if isinstance(size, str))
        return named.union(*(part.sizes for part in (self.of, self.argument) if part))

    def randomised(self, random: bool = True) -> "Sort":
        return self if self.random == random else replace(self, random=random)

    def fits(self, wanted: "Sort") -> bool:
        """Whether everything of this sort is of that one."""
        return (
            (self.kind, self.size, self.argument) == (wanted.kind, wanted.size, wanted.argument)
            and self.whole >= wanted.whole
            and self.random <= wanted.random
            and (self.of is None or wanted.of is None or self.of.fits(wanted.of))
        )

    def resized(self, sizes: Mapping[str, Size]) -> "Sort":
        if self.sizes.isdisjoint(sizes):
            return self
        size = tuple(sizes.get(n, n) if isinstance(n, str) else n for n in self.size)
        of, argument = (part and part.resized(sizes) for part in (self.of, self.argument))
        return replace(self, size=size, of=of, argument=argument)

    def __str__(self) -> str:
        """In the words of a declaration, which leave out what use shows: the number and sorts of arguments."""
        words, sort = [], self
        if sort.kind == "sequence" and sort.inner.kind == "algebra":
            return "filtration"
        for kind in ("sequence", "random", "set", "function"):
            if sort.kind == kind or (kind == "random" and self.random):
                words.append(kind)
            while sort.kind == kind:
                sort = sort.inner
        if sort.kind == "truth":
            return " ".join([*(word for word in words if word != "random"), "event" if self.random else "statement"])
        if sort.size:
            is_shared = set(sort.size) == {SHARED_SIZE}
            words.append(sort.kind if is_shared else f"{sort.kind}({', '.join(map(str, sort.size))})")
        elif sort.whole or sort.kind != "real" or not words:
            words.append("integer" if sort.whole else sort.kind)
        return " ".join(words)


REAL, INTEGER, TRUTH = Sort("real"), Sort("real", whole=True), Sort("truth")
FILTRATION = Sort("sequence", of=Sort("algebra"), argument=INTEGER, random=True)


def vector(size: Size) -> Sort:
    return Sort("vector", (size,))


def matrix(rows: Size, columns: Size) -> Sort:
    return Sort("matrix", (rows, columns))


def mapping(kind: Literal["function", "sequence"], argument: Sort, value: Sort) -> Sort:
    return Sort(kind, of=value.randomised(False), argument=argument, random=value.random)
