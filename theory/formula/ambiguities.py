"""Formulas that have a reading, but very likely not the one that their writer meant. They are refused.

Only claims are looked at. What a certificate states has the plain reading, whatever its writer meant.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

from ..errors import InputError
from ..terms.term import Term, all_subterms, scope_of
from .hints import power_of_function_hint
from .latex_printer import GREEK
from .syntax import Node
from .vocabulary import FUNCTION_NAMES

_INDEX_LETTERS = "ijklmnst"
_SHIFT = r"(?:(?:p|m|plus|minus)?[0-9]+|next|prev)?"
_SAFE_SPELLINGS = {"gamma": "; for the function write Gamma(...)", "Gamma": "; for the function write gamma(...)"}


def refuse_misleading_text(claimed: Sequence[Node], assumed: Sequence[Node], declared: Collection[str]) -> None:
    nodes = [node for formula in (*claimed, *assumed) for node in formula.walk()]
    _refuse_double_roles(nodes, declared)
    for node in nodes:
        if node.kind in ("call", "tuple", "list"):
            _refuse_grouped_digits(node)
    for chain in (node for formula in assumed for node in formula.walk() if node.kind == "chain"):
        _refuse_constant_as_variable(chain, {*declared, *(n.args[1].text for n in nodes if n.kind == "binder")})


def _heads(nodes: Iterable[Node]) -> set[Node]:
    return {node.args[0] for node in nodes if node.kind in ("call", "bracket")}


def _refuse_double_roles(nodes: list[Node], declared: Collection[str]) -> None:
    heads = _heads(nodes)
    variables = {node.text for node in nodes if node.kind == "name" and node not in heads} - {"Id", "Ones"}
    for node in nodes:
        name = node.args[0].text if node.kind == "call" else ""
        if name in variables and name in FUNCTION_NAMES and name not in declared:
            remedy = _SAFE_SPELLINGS.get(name, "; for the function, rename the variable")
            raise node.error(f"{name} is both a variable and a function here; for a product write {name}*(...){remedy}")
        base = node.args[0] if node.kind == "pow" else node
        if base is not node and base.text in ("sin", "cos", "tan", "log", "ln") and base.text not in declared:
            raise base.error(power_of_function_hint(base.text, node.args[1].text or "2"))


def _digits(node: Node, end: int) -> Node | None:
    """The whole number with which a formula starts (`end` 0) or ends (-1)."""
    while node.kind in ("add", "product", "neg", "over", "pow", "chain"):
        node = node.args[end]
    return node if node.kind == "number" else None


def _refuse_grouped_digits(node: Node) -> None:
    """`10,000` and `0,5`, where a comma also separates arguments."""
    name, items = (node.args[0].text.lower(), node.args[1:]) if node.kind == "call" else ("", node.args)
    takes_any_number = name in ("min", "max", "log")
    for before, after in pairwise(items):
        left, right = _digits(before, -1), _digits(after, 0)
        if left and right and left.text.isdigit() and left.column + len(left.text) + 1 == right.column:
            digits = re.match("[0-9]*", right.text)
            count = len(digits[0]) if digits else 0
            is_thousands = count == 3 and len(left.text) <= 3
            is_padded = count > 1 and right.text[0] == "0"
            if is_padded or (takes_any_number and (is_thousands or len(items) > 2)):
                remedy = "write one number without a comma, as in 10000 or 0.5, or two with a space after the comma"
                raise left.error(f"{left.text},{right.text} may be one number or two; {remedy}")


def _refuse_constant_as_variable(chain: Node, declared: Collection[str]) -> None:
    for sides in pairwise(chain.args):
        nodes = [node for side in sides for node in side.walk()]
        heads = _heads(nodes)
        names = [node for node in nodes if node.kind == "name" and node not in heads]
        if names and all(node.text in ("E", "e", "pi", "oo") and node.text not in declared for node in names):
            for constant in (node for node in names if node.text != "oo"):
                raise constant.error(constant_hypothesis(constant.text))


def constant_hypothesis(name: str) -> str:
    value = "3.14159..." if name == "pi" else "2.71828..."
    return f"{name} is the number {value}, so this hypothesis has no variable; rename it, or declare 'real {name}'"


def _is_subscripted_by(name: str, index: str, letters: Collection[str], is_index_used: bool) -> bool:
    stem, *subscripts = name.split("_")
    if index.lower() != index.upper() and any(re.fullmatch(re.escape(index) + _SHIFT, part) for part in subscripts):
        return True
    if len(index) != 1:
        return False
    if any(index in part and len(part) <= 3 and set(part) <= {*letters, *_INDEX_LETTERS} for part in subscripts):
        return "min" not in subscripts
    joined = re.fullmatch(rf"(.+){re.escape(index)}", stem)
    is_letter = joined is not None and (len(joined[1]) == 1 or joined[1] in GREEK)
    return is_letter and not (stem in GREEK and is_index_used)


def refuse_bound_subscripts(terms: Iterable[Term], declared: Collection[str]) -> None:
    """`x_i` is one variable, so under a sum over i it would be a constant."""
    binders = [node for node in all_subterms(*terms) if scope_of(node)]
    letters = {binder.args[1].name for binder in binders}
    for binder in binders:
        index, inside = binder.args[1].name, [binder.args[0], *binder.args[2 : scope_of(binder)]]
        names = frozenset[str]().union(*(part.free for part in inside))
        for name in sorted(names - letters - {*declared}):
            if _is_subscripted_by(name, index, letters, index in binder.args[0].free):
                stem = re.split(rf"_|{re.escape(index)}$", name)[0]
                is_continuous = binder.op in ("Integral", "Derivative")
                word, use = ("function", f"{stem}({index})") if is_continuous else ("sequence", f"{stem}[{index}]")
                cause = f"{name} is one variable, which does not change with the bound {index}"
                raise InputError(
                    f"{cause}; write {use} and declare '{word} {stem}', or declare 'real {name}' if it is fixed"
                )
