"""Guessing what the arrows of a display join: stages of a derivation, or a supposition and its consequences."""

from itertools import pairwise

from ..syntax.nodes import Row, has_relation, latex


def is_derived(start: Row, consequence: Row, lines: list[Row]) -> bool:
    """Whether what stands before the first arrow is asserted, as the lines of an aligned derivation are."""
    if not has_relation(start) or not consequence:
        return False
    line_of = {id(node): n for n, line in enumerate(lines) for node in line}
    signs = [node for node in start if node.is_relation]
    neighbours = [pair for line in lines for pair in pairwise(line) if any(node.is_sign("&") for node in pair)]
    is_aligned = any(node is sign for pair in neighbours for node in pair for sign in signs)
    has_own_line = line_of.get(id(signs[0]), 0) < line_of.get(id(consequence[0]), 0)
    is_solved = start[-2:-1] == (signs[-1],) and signs[-1].text == "=" and latex(start[-1:]) == "0"
    is_bare = len(start) == 2 * len(signs) + 1 and all(node.kind in ("letter", "number") for node in start[::2])
    return is_aligned and has_own_line and not is_solved and not is_bare
