"""`0`, `Id` and `Ones` take their sizes from where they stand."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, product

from ..terms.renaming import resized
from ..terms.sort import IllFormedError, Size, Sort
from ..terms.sorted_operations import zero_of
from ..terms.term import ZERO, Term

OPEN = "?"  # A size that is not known yet.
_MAX_TRIES = 64


def is_open(term: Term) -> bool:
    return term is ZERO or OPEN in term.sort.sizes


def _tensor_sorts(sort: Sort) -> Iterator[Sort]:
    if sort.size and OPEN not in sort.size:
        yield sort.shape
    for part in filter(None, (sort.argument, sort.of)):
        yield from _tensor_sorts(part)


def _readings(term: Term, sorts: Sequence[Sort]) -> list[Term]:
    if term is ZERO:
        return [ZERO, *map(zero_of, sorts)]
    sizes = dict.fromkeys(size for sort in sorts for size in sort.size) if is_open(term) else {}
    return [term, *(resized(term, {OPEN: size}) for size in sizes)]


def fitted(make: Callable[..., Term], args: Sequence[Term], usual: Size | None) -> Term:
    """`make(*args)`, with sizes taken from the other arguments if need be. What they leave open is `usual`."""
    try:
        return _closed(make(*args), usual)
    except IllFormedError:
        sorts = list(dict.fromkeys(sort for arg in args for sort in _tensor_sorts(arg.sort)))
        sorts += [arg.sort for arg in args if arg.sort.size and not sorts]
        alike = ([_readings(arg, [sort])[-1] for arg in args] for sort in sorts[:_MAX_TRIES])
        for choice in chain(islice(product(*(_readings(arg, sorts) for arg in args)), 1, _MAX_TRIES), alike):
            with suppress(IllFormedError):
                return _closed(make(*choice), usual)
        raise


def _closed(term: Term, usual: Size | None) -> Term:
    if OPEN not in term.sizes or is_open(term):
        return term
    if usual is None:
        raise IllFormedError("nothing here shows the size of Id or Ones; write it, as in Id(n)")
    return resized(term, {OPEN: usual})
