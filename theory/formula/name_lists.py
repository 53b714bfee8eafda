"""Lists of names as users type them."""

import re
from collections.abc import Iterable


def names(lists: str | Iterable[str] | None) -> list[str]:
    """The items of comma-separated lists. A comma inside brackets, as in `C(alpha, beta)`, separates nothing."""
    texts = [lists] if isinstance(lists, str) else lists or ()
    return [item.strip() for text in texts for item in re.split(r",(?![^(]*\))", text) if item.strip()]
