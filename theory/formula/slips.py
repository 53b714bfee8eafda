"""Names that are read as variables, as the language says, and were most likely meant as something else."""

from collections.abc import Iterable, Iterator

from ..terms.claim import AnyClaim
from .syntax import latin_name
from .vocabulary import FUNCTION_NAMES

_CONSTANTS = {"inf": "oo", "infty": "oo", "infinity": "oo", "pi": "pi"}
_FUNCTIONS = ("exp", "log", "ln", "sqrt", "sin", "cos", "tan", "sinh", "cosh", "tanh")


def _meant(name: str, variables: set[str]) -> str:
    if name.lower() in _CONSTANTS:
        return _CONSTANTS[name.lower()]
    if name in _FUNCTIONS:
        return f"{name}(...)"
    for split in range(1, len(name)):
        head, tail = name[:split], name[split:]
        if tail in variables and head in FUNCTION_NAMES:
            return f"{head}({tail})"
        if tail in variables and head in variables:
            return f"{head}*{tail}"
    return ""


def slips(claim: AnyClaim, integers: Iterable[str] = ()) -> Iterator[str]:
    """A sentence for each. `integers` are those declared, of which the claim keeps only the ones that it mentions."""
    variables = set(claim.names)
    for name in sorted(variables):
        if meant := _meant(name, variables):
            yield f"{name} was read as a variable; did you mean {meant}?"
    for name in integers:
        if latin_name(name) not in variables:
            yield f"{name} is declared an integer, but it is not a free variable of the claim."
