"""Which letters are indexed in a way that may mean something else: `x^k` for an iterate, and `p(i)` for an entry."""

import re
from collections.abc import Iterator, Mapping

from ..syntax.nodes import Node, Row, latex, split
from .hints import Hints, key
from .names import family, identity
from .usage import INDEXED_ABOVE, Role, argument_after

TIME = re.compile(r"[ijklmnrstKNT]([-+][0-9])?|\\(tau|ell)([-+]1)?")
_ENTRY = re.compile(r"([ijkla]'?(_\w|\^\*)?|[dnNK])([-+]1)?|[1-9]")
_COMPARED = re.compile(r"(<|>|\\[lg]e) ?1|-1")  # What follows the base of a geometric sequence.
POINTS = frozenset({*"uvwxyz", "theta"})


def iterates(parts: list[Row], places: list[tuple[Row, int]], roles: Mapping[str, Role], hints: Hints) -> Iterator[str]:
    """The letters whose superscripts count steps."""
    yield from (name[:-1] for name in roles if name.endswith(INDEXED_ABOVE))
    letters = [part[i] for part, i in places if part[i].text != "e"]
    unraised = {identity(node) for node in letters if not TIME.fullmatch(latex(node.sup))}
    for node in (node for node in letters if node.sup):
        script, role, hint = latex(node.sup), roles.get(family(node)), hints.get(key(node))
        is_point = node.stem in POINTS and identity(node) not in unraised and hint != "real"
        is_vector = role == "vector" or hint == "vector" or ("\\mathbf" in node.marks and node.stem.islower())
        is_counted = hints.get(family(node)) == "sequence" and not node.sub
        is_timed = script != "T" and TIME.fullmatch(script) and (is_point or is_vector or is_counted)
        if role not in ("real", "matrix") and (is_timed or (script in "01" and node.stem.islower())):
            yield family(node)
    numbers = {latex(part[:1]) for part in parts if len(part) == 3 and _COMPARED.fullmatch(latex(part[1:]))}
    for part in parts:
        for i, node in enumerate(part):
            for inner in _as_points(part, i, numbers) if node.kind == "bracket" or node.is_sign("\\odot") else ():
                is_timed = latex(inner.sup) != "T" and TIME.fullmatch(latex(inner.sup))
                if is_timed and inner.text != "e" and roles.get(family(inner)) not in ("real", "matrix"):
                    yield family(inner)


def _as_points(row: Row, i: int, numbers: set[str]) -> list[Node]:
    """The letters that this bracket or sign shows to be no powers, as in `f(x^k)` and `(x^k)^2`."""
    node = row[i]
    if node.kind == "sign":
        found = [row[k : k + 1] for k in (i - 1, i + 1)]
    elif node.is_bracket("\\lVert", "\\langle") or latex(node.sup) in ("\\top", "T"):
        found = split(node.inside, "+-,")
    else:
        is_argument = i > 0 and row[i - 1].kind == "letter" and row[i - 1].stem not in ("O", "o", "Omega", "Theta")
        found = split(node.inside, ",;") if latex(node.sup) == "2" or is_argument else []
        found = [own for own in found if own and latex((own[0].without_sup,)) not in numbers]
    return [own[0] for own in found if len(own) == 1 and own[0].kind == "letter" and own[0].stem.islower()]


def listed_vectors(places: list[tuple[Row, int]], roles: Mapping[str, Role], hints: Hints) -> set[str]:
    """The vectors whose entries are written `p(i)` or `x[i]`."""
    arguments: dict[str, set[str]] = {}
    bare: set[str] = set()
    for part, i in places:
        if argument := argument_after(part, i):
            arguments.setdefault(key(part[i]), set()).add(latex(argument.inside))
            is_vector = "vector" in (roles.get(family(part[i])), hints.get(key(part[i])))
            bare |= {key(part[i])} if is_vector else set()
        else:
            bare.add(key(part[i]))
    return {
        name
        for name in bare & arguments.keys()
        if all(map(_ENTRY.fullmatch, arguments[name]))
        and any(text[0] in "ijkla" and text[-2:-1] not in ("+", "-") for text in arguments[name])
        and name[0].islower()
        and roles.get(name.rstrip("_")) not in ("function", "real")
    }
