"""The names and constants that a claim declares."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import count

from ..errors import InputError, did_you_mean
from ..terms.claim import Constant
from .reader import CONSTANTS
from .syntax import latin_name, parse


def fresh_names(stem: str, taken: Collection[str]) -> Iterator[str]:
    return (name for i in count() if (name := f"{stem}{i or ''}") not in taken)


def variable_name(text: str) -> str:
    node = parse(text)
    if node.kind != "name" or node.args or node.text in CONSTANTS:
        raise InputError(f"{text!r} is not the name of a variable")
    return node.text


def _constant(text: str, names: Collection[str]) -> Constant:
    match = re.fullmatch(r"\s*([^()]+?)\s*(?:\(([^()]*)\))?\s*", latin_name(text))
    if not match:
        raise InputError(f"{text!r} is not a constant; write 'C' or 'C(alpha)'")
    parameters = tuple(map(variable_name, match[2].split(","))) if match[2] else ()
    constant = Constant(variable_name(match[1]), parameters)
    for name in (constant.name, *parameters):
        if name not in names:
            raise InputError(f"{name!r}, named among the constants, is not in the claim{did_you_mean(name, names)}")
    return constant


def read_constants(texts: Iterable[str], names: Collection[str]) -> list[Constant]:
    """`names` are the claim's free symbols."""
    constants = [_constant(text, names) for text in dict.fromkeys(texts)]
    declared = [constant.name for constant in constants]
    for constant in constants:
        if declared.count(constant.name) > 1:
            raise InputError(f"the constant {constant.name} is declared twice")
        if set(constant.parameters) & set(declared):
            raise InputError(f"the constant {constant} may depend on variables, not on constants")
    return constants
