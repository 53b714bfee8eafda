"""One value for a constant that several steps share."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace

from ....theory.formula.reader import read_term
from ....theory.terms.claim import AnyClaim, SortedClaim
from ....theory.terms.relation import positive
from ...records.result import Result

Offer = dict[str, str]  # A value for each constant.
_MAX_REMEMBERED = 64
_found: dict[tuple[object, ...], Offer] = {}  # So that the steps of a group do not each search again.


def common_offer(
    claims: Sequence[AnyClaim], cited: Sequence[AnyClaim], shared: set[str], decide: Callable[[AnyClaim], Result]
) -> Offer | None:
    """Values that suit all the claims that are not refuted, but for cited ones that are not proved.

    A value is searched for only where the best so far fails. In a shuffled order that happens about log n times.
    """
    key = (*claims, len(cited), *sorted(shared))
    if key in _found:
        return _found[key]
    pending, searched = random.Random(0).sample(claims, len(claims)), list[AnyClaim]()
    offers: list[Offer] = []
    offer: Offer = {}

    def suits(claim: AnyClaim, values: Offer) -> bool:
        return claim.constant_names & shared <= values.keys() and decide(with_values(claim, values)).verdict == "proved"

    while (claim := next((claim for claim in pending if not suits(claim, offer)), None)) is not None:
        pending.remove(claim)
        alone = decide(claim)
        if alone.verdict == "refuted" or (claim in cited and alone.verdict != "proved"):
            continue
        searched.append(claim)
        offers.append({name: value for name, value in alone.constants.items() if name in shared})
        candidates = _common_values(offers, {name for own in offers for name in own})
        best = next((values for values in candidates if all(suits(other, values) for other in searched)), None)
        if best is None:
            return None
        offer = best
    if len(_found) >= _MAX_REMEMBERED:
        _found.clear()
    _found[key] = offer
    return offer


def _common_values(offers: list[Offer], shared: set[str]) -> list[Offer]:
    """The largest and the smallest of the values that the steps found, then each step's own."""
    found = {name: list(dict.fromkeys(offer[name] for offer in offers if name in offer)) for name in sorted(shared)}
    if not all(found.values()):
        return []

    def extreme(choose: str, texts: list[str]) -> str:
        values = [read_term(text).value for text in texts]
        if None in values:
            return f"{choose}({', '.join(texts)})" if len(texts) > 1 else texts[0]
        return str({"max": max, "min": min}[choose](value or 0 for value in values))

    extremes = [{name: extreme(choose, texts) for name, texts in found.items()} for choose in ("max", "min")]
    candidates = extremes + [extremes[0] | offer for offer in offers]
    return [dict(items) for items in dict.fromkeys(tuple(candidate.items()) for candidate in candidates)]


def with_values(claim: AnyClaim, texts: Offer) -> AnyClaim:
    own = {name: read_term(texts[name]) for name in claim.constant_names & texts.keys()}
    if isinstance(claim, SortedClaim):
        return claim.with_constants(own)
    signs = tuple(positive(value) for value in own.values() if value.value is None)
    return replace(
        claim,
        statement=tuple(relation.substitute(own) for relation in claim.statement) + signs,
        given=tuple(relation.substitute(own) for relation in claim.given),
        constants=tuple(constant for constant in claim.constants if constant.name not in own),
    )
