"""The key `use`: the lemmas that a proof may draw on, each as `NAME` or `NAME with x = ..., y = ...`."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ..errors import InputError
from ..terms.claim import AnyClaim, SortedClaim, Use
from ..terms.outline import lemmas_cited
from ..terms.term import Term
from .declarations import Declarations
from .sorted_reader import sorted_claim
from .syntax import latin_name, parse, parse_statement

_WITH = re.compile(r"\s+with\s+")
_ASSIGNED = re.compile(r"(?:^|,|;|\band\b)\s*(\w+)\s*=(?!=)")


def used_name(text: str) -> str:
    return _WITH.split(text, maxsplit=1)[0].strip()


def _reread(claim: AnyClaim, declare: Sequence[str] = (), values: Sequence[str] = ()) -> SortedClaim:
    """With the values for its steps. A user's own declarations may name more than the claim's text does."""
    declared = Declarations((), sorted(claim.integers), [*map(str, claim.constants)], declare or claim.declarations)
    statement, given = ([parse_statement(str(part)) for part in parts] for parts in (claim.statement, claim.given))
    return sorted_claim(statement, given, declared, others=[*map(parse, values)])


def as_sorted(claim: AnyClaim) -> SortedClaim:
    if isinstance(claim, SortedClaim):
        return claim
    notes = {key: getattr(claim, key) for key in ("name", "location", "expect", "group", "source", "by")}
    return replace(_reread(claim), **notes)


def assignments(text: str) -> dict[str, str]:
    """Of `x = ..., y = ...`."""
    before, *parts = _ASSIGNED.split(text)
    if before.strip() or not parts:
        raise InputError(f"write a lemma's values as in 'NAME with x = w[t], y = u', not {text!r}")
    names = [latin_name(name) for name in parts[::2]]
    if len(set(names)) < len(names):
        raise InputError(f"a symbol has two values in {text!r}")
    return dict(zip(names, parts[1::2], strict=True))


def _values(text: str, claim: SortedClaim, declare: Sequence[str]) -> tuple[tuple[str, Term], ...]:
    written = assignments(text)
    return tuple(zip(written, _reread(claim, declare, [*written.values()]).steps, strict=True))


def using(claim: AnyClaim, lemmas: Sequence[str | AnyClaim], declare: Sequence[str] = ()) -> AnyClaim:
    cited = lemmas_cited(claim.outline) if isinstance(claim, SortedClaim) else []
    if not lemmas and not cited:
        return claim
    claim, uses = as_sorted(claim), list[Use]()
    for lemma in lemmas:
        if isinstance(lemma, str):
            _, *values = _WITH.split(lemma, maxsplit=1)
            uses.append(Use(used_name(lemma), _values(values[0], claim, declare) if values else ()))
        elif not isinstance(lemma, AnyClaim) or (lemma.by and not lemma.name):
            raise InputError("a lemma is a name or a claim, and a cited claim needs a name")
        else:
            uses.append(Use(lemma.name or lemma.text, claim=lemma))
    given = {use.name: use.claim for use in uses}
    return replace(claim, uses=(*uses, *(Use(name, claim=given.get(name), ground=name) for name in cited)))
