"""Weighing the signs of whether `a(b + c)` is a call or a product, where nothing settles it."""

import re

from ..syntax.nodes import Node, Row, latex, rows_within
from ..syntax.symbols import BIG_OPERATORS
from .hints import Hints
from .names import family, identity, is_star
from .usage import Usage, argument_after, has_separator, is_coefficient, is_lone

_FUNCTIONS = frozenset({*"fFh", "ell", "phi", "varphi", "psi", "Phi", "Psi", "Pi"})
_COEFFICIENTS = frozenset(
    {*"abcdijkmnstCKNT", "alpha", "beta", "gamma", "delta", "epsilon", "varepsilon", "kappa", "lambda", "rho", "tau"}
)
_CONSTANTS = frozenset("cCK")  # With a prime, one of these is another constant.
_SHIFTED_TIME = re.compile("[nt][-+]1")
_STRONG, _FAIR, _WEAK = 3.0, 2.0, 0.5  # The weights of signs. Those for a call count as positive.


def is_likely_a_call(node: Node, argument: Node, usage: Usage, hints: Hints) -> bool:
    role, name, inside = usage.role(node), identity(node), argument.inside
    is_transposed = latex(argument.sup) in ("\\top", "T")
    if has_separator(inside) or (role == "function" and argument.text != "\\{"):
        return True
    if is_lone(inside):
        return not (inside[0].stem == node.stem and is_transposed) and not (
            role == "real" and inside[0].kind == "number"
        )
    is_sum = any(part.is_sign("+", "-") for part in inside[1:])
    is_tall = any(part.text == "\\frac" or part.is_sign("/", "-", *BIG_OPERATORS) for part in inside)
    is_primed = node.primes and node.stem not in _CONSTANTS
    is_marked = is_primed or is_star(node.sup) or latex(node.sup) == "-1" or "\\mathcal" in node.marks
    is_usual = (
        node.stem in _FUNCTIONS or latex((node,)) in ("g", "\\hat{L}") or len(node.stem) > 1 and node.kind == "word"
    )
    signs = [
        (role in ("real", "matrix", "vector"), -2 * _STRONG),
        (name in usage.functions, _STRONG + _WEAK),
        (name not in usage.functions and family(node) in usage.called, _FAIR if node.sub else _WEAK),
        (name in usage.operands or name in usage.compared, -_STRONG),
        (node.stem in hints.called, _FAIR + _WEAK),
        (is_usual or is_marked, _FAIR),
        (node.stem in _COEFFICIENTS and not (node.sub and node.stem.isupper()), -_FAIR),
        (node.stem == "eta", -_STRONG),
        (is_sum, -_WEAK),
        (bool(node.sub or node.marks) and bool(_SHIFTED_TIME.fullmatch(latex(inside))), _FAIR + _WEAK),
        (
            not is_sum,
            _WEAK if is_tall or (argument.sup and inside[1:]) else _FAIR + _WEAK,
        ),  # A product would need no brackets.
        (is_transposed and not is_usual, -_STRONG),
        (argument.spaced or argument.text == "[", -_FAIR + _WEAK),
        (argument.text == "\\{" or is_coefficient(node, argument), -_STRONG),
    ]
    return sum(weight for is_seen, weight in signs if is_seen) > 0


def never_called(names: set[str], display: list[Row], facts: list[Row]) -> set[str]:
    """Those of the names that the display adds or multiplies, and that nothing shows to be functions."""
    operands = {
        identity(node)
        for row in display
        for part in rows_within(row)
        for i, node in enumerate(part)
        if node.kind == "letter" and node.stem not in _FUNCTIONS | {"g"} and not argument_after(part, i)
        if any(own is not node and (own.is_name or own.is_sign("+", "-")) for own in part[max(i - 1, 0) : i + 2])
    }
    suspects = names & operands
    return suspects and suspects - Usage({}, (), display + facts, guessing=True).functions


def note_likely_calls(usage: Usage, hints: Hints) -> None:
    """So that a letter that is bound, or is called with a sum, is known for a function."""
    for part in usage.parts:
        for i, node in enumerate(part):
            argument = argument_after(part, i) if node.kind == "letter" and node.text not in "eEPO" else None
            if argument and latex(node.sup) != "\\top" and is_likely_a_call(node, argument, usage, hints):
                usage.called.add(family(node))
                usage.functions.add(identity(node))
