"""Python values that can be checked."""

from dataclasses import replace
from typing import TypeGuard

from ...theory.terms.claim import AnyClaim
from ..checks.settle import ClaimCheck
from ..records.protocol import Check


def as_check(item: AnyClaim | Check, name: str = "") -> Check:
    """A claim with no name of its own takes `name`, or else its statement."""
    if isinstance(item, AnyClaim):
        return ClaimCheck(replace(item, name=item.name or name or item.text))
    return item


def is_checkable(value: object) -> TypeGuard[AnyClaim | Check]:
    methods = all(callable(getattr(type(value), method, None)) for method in ("heading", "decide"))
    return isinstance(value, AnyClaim) or methods
