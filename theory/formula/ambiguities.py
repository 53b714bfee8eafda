"""Formulas that have a reading, but very likely not the one that their writer meant. They are refused.

Only claims are looked at. What a certificate states has the plain reading, whatever its writer meant.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

from ..errors import InputError
from ..terms.claim import AnyClaim
from ..terms.relation import Relation
from ..terms.term import BINDERS, Term, all_subterms, scope_of
from .latex_printer import GREEK
from .reader import check_term, relations_of, term_of
from .suggestions import ELEMENTARY, power_of_function_hint
from .syntax import Node, parse, parse_statement
from .vocabulary import FUNCTION_NAMES

_INDEX_LETTERS = "ijklmnst"
_SHIFT = r"(?:(?:p|m|plus|minus)?[0-9]+|next|prev|sq|hat|bar|tilde|prime)?"
_WORDS = ("min", "max", "est", "tot", "sum", "lim")  # As subscripts, they are not indices run together.
_SAFE_SPELLINGS = {"gamma": "; for the function write Gamma(...)", "Gamma": "; for the function write gamma(...)"}


def refuse_misleading_text(
    claimed: Sequence[Node], assumed: Sequence[Node], declared: Collection[str], variables: Iterable[str] = ()
) -> None:
    """`variables` are names that are known from elsewhere to be variables."""
    nodes = [node for formula in (*claimed, *assumed) for node in formula.walk()]
    _refuse_double_roles(nodes, declared, variables)
    for node in nodes:
        if node.kind in ("call", "bracket", "tuple", "list", "members") and node.source:
            _refuse_grouped_digits(node)
    _refuse_run_together(nodes)
    own = {*declared, *(node.args[1].text for node in nodes if node.kind == "binder")}
    conditions = [node.args[0 if node.kind == "implies" else -1] for node in nodes if node.kind in ("implies", "with")]
    for node in dict.fromkeys(node for formula in (*assumed, *conditions) for node in formula.walk()):
        if node.kind in ("chain", "in"):
            _refuse_constant_as_variable(node, own)


def read_formula(text: str, variables: Iterable[str] = ()) -> Term:
    """A user's scalar term that is no part of a claim."""
    node = parse(text)
    refuse_misleading_text([node], (), (), variables)
    term = check_term(term_of(node))
    refuse_bound_subscripts([term], (), [node])
    return term


def read_comparisons(text: str, variables: Iterable[str] = ()) -> tuple[Relation, ...]:
    """A user's scalar relations that are read apart from their claim."""
    node = parse_statement(text)
    refuse_misleading_text([node], (), (), variables)
    relations = relations_of(node)
    refuse_bound_subscripts((side for relation in relations for side in relation.sides), (), [node])
    return relations


def _heads(nodes: Iterable[Node]) -> set[Node]:
    return {node.args[0] for node in nodes if node.kind in ("call", "bracket")}


def _refuse_double_roles(nodes: list[Node], declared: Collection[str], known: Iterable[str]) -> None:
    heads = _heads(nodes)
    variables = {*known, *(node.text for node in nodes if node.kind == "name" and node not in heads)} - {"Id", "Ones"}
    for node in (node for node in nodes if node.source):  # What was never text is not in doubt.
        name = node.args[0].text if node.kind == "call" else ""
        if name in variables and name in FUNCTION_NAMES and name not in declared:
            remedy = _SAFE_SPELLINGS.get(name, "; for the function, rename the variable")
            raise node.error(f"{name} is both a variable and a function here; for a product write {name}*(...){remedy}")
        base = node.args[0] if node.kind == "pow" else node
        if base is not node and base.text in ELEMENTARY and base.text not in declared:
            raise base.error(power_of_function_hint(base.text, node.args[1].text or "2"))


def _refuse_run_together(nodes: list[Node]) -> None:
    with_factorials = {node.source for node in nodes if node.kind == "factorial"}
    for chain in (node for node in nodes if node.kind == "chain" and node.source):
        is_glued = chain.source.startswith("!=", chain.column) and not chain.source[chain.column - 1].isspace()
        if is_glued and chain.source in with_factorials:
            raise chain.error("this may be a factorial and '='; write n! == ..., or a space before '!='")
        for part in (part for side in chain.args[1:-1] if side.kind == "add" for part in side.args[1:]):
            if part.kind == "neg" and re.search(r"\n\s*$", part.source[max(0, part.column - 80) : part.column]):
                raise part.error("this line may start another relation; put 'and' before it, or '-' on the line above")


def _digits(node: Node, end: int) -> Node | None:
    """The whole number with which a formula starts (`end` 0) or ends (-1)."""
    while node.kind in ("add", "product", "neg", "over", "pow", "factorial", "chain"):
        node = node.args[end]
    return node if node.kind == "number" else None


def _refuse_grouped_digits(node: Node) -> None:
    """`10,000` and `0,5`, where a comma also separates arguments."""
    name, items = (node.args[0].text.lower(), node.args[1:]) if node.kind in ("call", "bracket") else ("", node.args)
    takes_any_number = node.kind == "call" and name in ("min", "max", "log", "ln")
    is_spaced = any(map(_follows_a_space, items[1:]))  # If other commas have a space, one without it stands out.
    has_variable = any(item.value is None for item in items)  # Beside it, one of two numbers would be idle.
    for before, after in pairwise(items):
        left, right = _digits(before, -1), _digits(after, 0)
        if not (left and right and left.text.isdigit()):
            continue
        between = node.source[left.column + len(left.text) : right.column]
        count = len(right.text) - len(right.text.lstrip("0123456789"))
        is_padded = count > 1 and right.text[0] == "0" and between.strip() == ","
        is_thousands = takes_any_number and count == 3 and len(left.text) <= 3 and left.text != "0"
        stands_out = is_spaced and (takes_any_number or node.kind in ("list", "members"))
        is_pointless = takes_any_number and (left, right) == (before, after) and has_variable
        if is_padded or (between == "," and (is_thousands or stands_out or is_pointless)):
            remedy = "write one number without a comma, as in 10000 or 0.5, or two with a space after the comma"
            raise left.error(f"{left.text},{right.text} may be one number or two; {remedy}")


def _follows_a_space(item: Node) -> bool:
    start = min(part.column for part in item.walk())
    return item.source[item.source.rfind(",", 0, start) + 1].isspace()


def _refuse_constant_as_variable(chain: Node, declared: Collection[str]) -> None:
    for sides in pairwise(chain.args):
        nodes = [node for side in sides for node in side.walk()]
        heads, bound = _heads(nodes), {node.args[0].text for node in nodes if node.kind == "tuple"}
        names = [node for node in nodes if node.kind == "name" and node not in heads and node.text not in bound]
        if names and all(node.text in ("E", "e", "pi", "oo") and node.text not in declared for node in names):
            for constant in (node for node in names if node.text != "oo"):
                raise constant.error(constant_hypothesis(constant.text))


def constant_hypothesis(name: str) -> str:
    value = "3.14159..." if name == "pi" else "2.71828..."
    return f"{name} is the number {value}, so this hypothesis has no variable; rename it, or declare 'real {name}'"


def _is_subscripted_by(name: str, index: str, letters: Collection[str], is_index_used: bool) -> bool:
    stem, *subscripts = name.split("_")
    shifted = f"[0-9]*{re.escape(index)}{_SHIFT}"
    if any(re.fullmatch(shifted, part) for part in subscripts):
        return True
    if len(index) != 1:
        return False
    parts = (part for part in subscripts if index in part and len(part) <= 3)
    if any(all(c in letters or c in _INDEX_LETTERS for c in part) for part in parts):
        return not any(word in subscripts for word in _WORDS)
    joined = re.fullmatch(rf"(.+){re.escape(index)}", stem)
    is_letter = joined is not None and (len(joined[1]) == 1 or joined[1] in (*GREEK, "eps", "lam"))
    return is_letter and not (stem in GREEK and is_index_used)


def error_at(name: str, cause: str, formulas: Iterable[Node]) -> InputError:
    """At the first place where the name is written."""
    places = (node for formula in formulas for node in formula.walk() if node.text == name)
    return next((place.error(cause) for place in places), InputError(cause))


def refuse_bound_subscripts(terms: Iterable[Term], declared: Collection[str], formulas: Iterable[Node] = ()) -> None:
    """`x_i` is one variable, so under a sum over i it would be a constant."""
    binders = [node for node in all_subterms(*terms) if scope_of(node)]
    letters = {binder.args[1].name for binder in binders}
    indices = letters.union(*(binder.free for binder in binders))
    for binder in binders:
        index, inside = binder.args[1].name, [binder.args[0], *binder.args[2 : scope_of(binder)]]
        names = frozenset[str]().union(*(part.free for part in inside))
        for name in sorted(name for name in names if name not in letters and name not in declared):
            if index in name and _is_subscripted_by(name, index, indices, index in binder.args[0].free):
                stem = re.split(rf"_|{re.escape(index)}$", name)[0]
                is_continuous = binder.op in ("Integral", "Derivative")
                word, use = ("function", f"{stem}({index})") if is_continuous else ("sequence", f"{stem}[{index}]")
                cause = f"{name} is one variable, which does not change with the bound {index}"
                remedy = f"write {use} and declare '{word} {stem}', or declare 'real {name}' if it is fixed"
                raise error_at(name, f"{cause}; {remedy}", formulas)


def refuse_tied_constants(claim: AnyClaim, declared: Collection[str], formulas: Iterable[Node]) -> None:
    """Given `y == x^2`, y is still a constant under a derivative, an integral or a sum in x."""
    equations = [_sides(fact)[::way] for fact in claim.given if fact.op == "==" for way in (1, -1)]
    values = {name.name: value for name, value in equations if name.op == "sym" and name.name not in declared}
    terms = (side for part in (*claim.statement, *claim.given) for side in _sides(part) if values)
    for binder in (node for node in all_subterms(*terms) if node.op in BINDERS):
        index = binder.args[1].name
        for name in sorted(binder.args[0].free.intersection(values) - {index}):
            if any(other == index or other.endswith(f"_{index}") for other in values[name].free):
                cause = f"{name} is one number, which does not change with the bound {index}"
                remedy = (
                    f"declare 'let {name}({index}) = ...' and write {name}({index}), or 'real {name}' if it is fixed"
                )
                raise error_at(name, f"{cause}; {remedy}", formulas)


def _sides(statement: Relation | Term) -> tuple[Term, ...]:
    return statement.args if isinstance(statement, Term) else statement.sides
