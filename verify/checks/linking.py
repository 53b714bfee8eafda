"""Finding the claims that a claim's `use` names."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ...theory.errors import InputError, did_you_mean
from ...theory.formula.lemma_names import as_sorted
from ...theory.library.entries import library
from ...theory.terms.claim import AnyClaim, SortedClaim, Use
from ..engines.reasoning.used_lemmas import fitted
from ..records.protocol import Check
from ..records.wording import file_and_line

_LONGEST_CHAIN = 100


def _named(name: str, user: SortedClaim, run: Mapping[str, Sequence[Check]]) -> AnyClaim | None:
    """Of the run; if several have that name, the one in the same file."""
    checks = run.get(name, ())
    near = [check for check in checks if file_and_line(check.heading().location)[0] == file_and_line(user.location)[0]]
    if len(near or checks) > 1:
        raise InputError(f"it uses {name!r}, and several claims have that name")
    for check in near or checks:
        if not isinstance(claim := getattr(check, "claim", None), AnyClaim):
            raise InputError(f"it uses {name!r}, which is not one formula")
        return claim
    return None


def linked(claim: SortedClaim, run: Mapping[str, Sequence[Check]]) -> SortedClaim:
    """With the claim of each use, at every depth, but for the library's lemmas."""
    done: dict[tuple[str, str, SortedClaim], SortedClaim] = {}

    def link(user: SortedClaim, chain: tuple[str, ...]) -> SortedClaim:
        key = user.name, user.location, user
        if key not in done:
            try:
                done[key] = replace(user, uses=tuple(found(use, user, chain) for use in user.uses))
            except InputError as error:
                raise error.at(error.location or claim.location) from None
        return done[key]

    def found(use: Use, user: SortedClaim, chain: tuple[str, ...]) -> Use:
        lemma = use.claim or _named(use.name, user, run)
        if lemma and use.name in chain:
            raise InputError(f"a claim uses itself: {' uses '.join((*chain[chain.index(use.name) :], use.name))}")
        if len(chain) > _LONGEST_CHAIN:
            raise InputError(f"a chain of lemmas may have at most {_LONGEST_CHAIN} links")
        if not lemma and use.name not in library():
            hint = did_you_mean(use.name, library()) or "; `boundcheck lemmas` lists the built-in ones"
            raise InputError(f"{user.name or 'it'} uses {use.name!r}, and no claim or lemma has that name{hint}")
        if lemma and lemma.expect == "fails":
            raise InputError(f"{user.name or 'it'} uses {use.name!r}, which is expected to fail")
        if lemma and lemma.by and lemma.constants:
            raise InputError(f"to use the cited {use.name!r}, give its constants values")
        stated = link(as_sorted(lemma), (*chain, use.name)) if lemma else None
        _require_values(use, stated or library()[use.name].claim)
        return replace(use, claim=stated)

    return link(claim, (claim.name,))


def _require_values(use: Use, lemma: SortedClaim) -> None:
    symbols: Iterable[str] = lemma.variables
    for name, value in use.values:
        if name not in symbols:
            raise InputError(f"{use.name} has no {name}; its symbols are {', '.join(symbols)}")
        if not fitted(lemma, {name: value}):
            raise InputError(f"in {use.name}, {name} has the sort {lemma.symbols[name].sort}, and {value} has not")
