"""Reading a row of nodes as a statement: relations, memberships, events, and what `O`, `\\pm` and `cases` come to."""

import re
from dataclasses import replace

from ...errors import InputError
from ...formula.declarations import Declared
from ...formula.syntax import Node as Tree
from ..syntax.layout_grammar import plain_row
from ..syntax.nodes import Node, Row, has_relation, latex, sides, split
from ..syntax.rows import finished, ungrouped
from ..syntax.symbols import DEFINITION, FONTS, RELATIONS
from ..syntax.tokens import tokenize
from .big_operators import over
from .conditions import Conditions
from .names import identity
from .orders import bounded_by_orders, with_multiples
from .prose import CONDITION, with_prose_opened, words_of
from .ranges import ranges, set_named, set_of
from .reader_state import Bound, Reader
from .values import ORDER, Kind, NotScalarError, Value, called, compared, is_an_order, made, named, number, rewritten

EITHER_SIGN = "pm"  # The kind of tree of a summand after \pm, until its relation is written out for each sign.
_LOEWNER = {"\\preceq": "<=", "\\succeq": ">=", "\\prec": "<", "\\succ": ">"}
_JOINS = (("or", ("\\cup", "\\vee")), ("and", ("\\cap", "\\wedge", ",")))
_QUANTIFIERS = {"\\forall": "forall", "\\bigcap": "forall", "\\exists": "exists", "\\bigcup": "exists"}
_CASES = re.compile(r"\\begin\{d?cases\}(.*)", re.DOTALL)


def common_kind(values: list[Value]) -> Kind:
    """Of things that are added or compared. What is certain counts before what a use may still change."""
    known = [value for value in values if not value.is_zero and not is_an_order(value.tree)]
    ranked = sorted(known, key=lambda value: (bool(value.open), {"real": 2, "tensor": 1}.get(value.kind, 0)))
    return ranked[0].kind if ranked else "real"


def statement(reader: Reader, row: Row) -> Tree:
    row = tuple(_as_sign(node) for node in row)
    if not row:
        raise InputError("a statement is missing")
    if row[0].is_sign(*_QUANTIFIERS):
        return _quantified(reader, row)
    for kind, signs in _JOINS:
        parts = split(row, signs)
        if len(parts) > 1 and (all(map(_is_statement, parts)) or not has_relation(row)):
            return made(kind, *(statement(reader, part) for part in parts))
    if has_relation(row):
        parts, signs = [finished(side) for side in sides(row)], [node for node in row if node.is_relation]
        return made("and", *(relation(reader, *link) for link in zip(parts, signs, parts[1:], strict=False)))
    node = row[0]
    if len(row) == 1 and latex(node.sup) in ("c", "\\mathrm{c}", "\\complement"):
        return made("not", statement(reader, (node.without_sup,)))
    if node.is_sign("\\neg", "\\lnot") and len(row) == 2:
        return made("not", statement(reader, row[1:]))
    if len(row) == 1 and node.is_bracket("(", "[", "\\{") and not node.has_scripts:
        return statement(reader, node.inside)
    if (
        len(row) != 1
        or node.kind != "letter"
        or ("\\bar" in node.marks and identity(node) not in reader.lexicon.declared)
    ):
        raise InputError(f"the event {latex(row)} is outside the language")
    tree = reader.as_kind(reader.term(row), "truth", row).tree
    if any(part.text in reader.unknowns for part in tree.walk()):
        raise InputError(f"the event {latex(row)} is outside the language")
    return tree


def _as_sign(node: Node) -> Node:
    word = words_of(node) if node.kind in ("text", "word") and not node.has_scripts else ""
    return Node("sign", {"and": "\\cap", "or": "\\cup"}[word]) if word in ("and", "or") else node


def _is_statement(row: Row) -> bool:
    return has_relation(row) or (len(row) == 1 and row[0].kind == "bracket" and has_relation(row[0].inside))


def _quantified(reader: Reader, row: Row) -> Tree:
    node = row[0]
    if node.sub:
        head, body = node, row[1:]
    else:
        cuts = [
            i
            for i, part in enumerate(row)
            if part.is_sign(":") or (part.kind == "text" and words_of(part) in ("s.t", "such that"))
        ]
        cut = cuts[0] if cuts else max((i for i, part in enumerate(row) if part.is_sign(",")), default=0)
        head, body = replace(node, sub=row[1:cut]), row[cut + 1 :]
    variables, conditions = ranges(reader, head, is_discrete=bool(node.sub))
    return over(reader, _QUANTIFIERS[node.text], variables, conditions, lambda: Value(statement(reader, body))).tree


def relation(reader: Reader, lhs: Row, sign: Node, rhs: Row) -> Tree:
    try:
        if len(rhs) == 1 and (cases := _CASES.fullmatch(rhs[0].text)) and not rhs[0].has_scripts:
            return _by_cases(reader, lhs, sign, cases[1], rhs[0])
        if sign.is_sign("=", "\\in", DEFINITION) and (optimum := _optimum(rhs)):
            if reader.guessing and (own := _optimum(lhs)):  # The unknown that stands for it is known to be one.
                reader.implied.append(_attains(reader, lhs, *own))
            return _attains(reader, lhs, *optimum)
    except InputError as error:
        if sign.is_sign("\\in") or not reader.may_pass_over(error):
            raise
    if sign.is_sign("\\in", "\\notin") and not sign.has_scripts:
        member = _membership(reader, lhs, rhs)
        return member if sign.text == "\\in" else made("not", member)
    if reader.guessing and reader.is_claiming and sign.is_sign("\\approx", "\\simeq"):
        reader.doubts["approx"] = f"{sign.text} is read as =, which says more"
        sign = replace(sign, text="=")
    if sign.has_scripts or sign.text not in (*RELATIONS, *_LOEWNER, "\\asymp"):
        raise InputError(f"{latex((sign,))} states no bound that can be checked; use `by` or `skip` on this step")
    values = [_side(reader, lhs), _side(reader, rhs)]
    kind = "matrix" if sign.text in _LOEWNER else common_kind(values)
    if sign.text in _LOEWNER and any(slot[0].islower() for value in values for slot in value.open):
        raise InputError(f"{sign.text} is read only between matrices; declare them")
    is_ordered = sign.text not in ("=", "\\ne")
    if (
        reader.guessing
        and sign.text in ("\\le", "\\ge", "<", ">")
        and kind == "vector"
        and all(value.kind == "vector" or value.is_zero for value in values)
    ):
        return _entry_by_entry(reader, values, RELATIONS[sign.text])
    kind = "real" if is_ordered and kind != "matrix" else kind
    left, right = (
        value.tree if is_an_order(value.tree) else reader.as_kind(value, kind, row).tree
        for value, row in zip(values, (lhs, rhs), strict=True)
    )
    if kind == "tensor":
        raise NotScalarError(f"{latex(lhs)} may be a vector or a matrix; declare which")
    if kind == "matrix" and is_ordered and sign.text not in _LOEWNER:
        reader.doubts[""] = f"{sign.text} between matrices may compare their entries"
    operators = ["<~", ">~"] if sign.text == "\\asymp" else [{**RELATIONS, **_LOEWNER}[sign.text]]
    tree = made("and", *(found for op in operators for found in bounded_by_orders(left, op, right, kind)))
    if any(part.kind == ORDER for part in tree.walk()):
        cause = "O(...) is read only as a summand on the right of =, \\le, \\ge or \\lesssim"
        if not reader.is_claiming:
            raise InputError(cause)
        reader.guess(cause, "each O(...) is read as an unknown multiple of its own")
        reader.doubts["order"] = "O(...) is read as an unknown multiple"
        tree = with_multiples(reader, made("and", *(compared(left, op, right) for op in operators)))
    return _for_each_sign(
        reader, tree, [any(p.kind == EITHER_SIGN for p in side.walk()) for side in (left, right)], sign
    )


def _side(reader: Reader, row: Row) -> Value:
    try:
        return reader.term(row)
    except InputError as error:
        is_broken = not row or any(node.kind == "sign" for node in row[-1:]) or any(node.kind == "text" for node in row)
        if is_broken or not reader.may_pass_over(error):
            raise
        return reader.unknown(row, why=error.cause)


def _entry_by_entry(reader: Reader, values: list[Value], op: str) -> Tree:
    reader.guesses["vectors are compared entry by entry"] = ""
    if not any(value.is_zero for value in values) and not any("matrix" in own.words for own in reader.symbols.values()):
        reader.clashes.add("vectors are compared")  # More likely the text's word on some letter is out of date.
    index, vector = named("entry"), next(value.tree for value in values if not value.is_zero)
    left, right = (value.tree if value.is_zero else made("bracket", value.tree, index) for value in values)
    entries = made("in", made("range", number(1), called("dim", vector)))
    return made("binder", compared(left, op, right), index, entries, text="forall")


def _for_each_sign(reader: Reader, tree: Tree, has_sign: list[bool], sign: Node) -> Tree:
    """A bound holds for both signs, as does an equation with \\pm on each side. `x = a \\pm b` holds for one."""
    if not any(has_sign):
        return tree

    def signed(part: Tree, is_plus: bool) -> Tree | None:
        inner = rewritten(part.args[0], lambda node: signed(node, is_plus)) if part.kind == EITHER_SIGN else None
        return inner if inner is None or is_plus else made("neg", inner)

    both = rewritten(tree, lambda part: signed(part, True)), rewritten(tree, lambda part: signed(part, False))
    if sign.text != "=" or all(has_sign):
        return made("and", *both)
    if not reader.is_claiming:
        raise InputError("in a hypothesis \\pm may give two values or an interval; write it out")
    reader.doubts[""] = "\\pm may stand for an interval"
    return made("or", *both)


def _membership(reader: Reader, lhs: Row, rhs: Row) -> Tree:
    known = Conditions()
    if len(rhs) == 1 and rhs[0].kind == "bracket" and len(split(rhs[0].inside, ",")) > 1:
        items = split(rhs[0].inside, ",")
        if (
            rhs[0].is_bracket("\\{")
            and not any(node.is_sign("\\dots", ":", "|") for node in rhs[0].inside)
            and not rhs[0].has_scripts
        ):
            return made("or", *(relation(reader, lhs, Node("sign", "="), item) for item in items))
        known.add((*lhs, Node("sign", "\\in"), *rhs))
        if known.comparisons and not known.integers:
            return made("and", *(statement(reader, row) for row in known.comparisons))
    members = set_named(reader, rhs)
    declared = reader.lexicon.declared.get(members.text)
    if reader.guessing and not declared and len(lhs) == 1 and reader.usage.is_function(lhs[0]):
        set_of(reader, members.text, frozenset({"function"}))
        declared = Declared(frozenset({"function"}))
    if not declared:
        member = reader.term(lhs)
        if member.kind not in ("real", "vector", "matrix") or members.kind != "name":
            raise InputError(f"declare the set {latex(rhs)}, with the sort of its members")
        set_of(reader, members.text, frozenset({member.kind} - {"real"}))
        return made("in", member.tree, members)
    if "function" in declared.words and len(lhs) == 1:
        bound = reader.bound.get(identity(lhs[0])) if reader.guessing else None
        return made("in", bound.value.tree if bound else reader.symbol(identity(lhs[0]), "real", "function"), members)
    kind: Kind = "vector" if "vector" in declared.words else "matrix" if "matrix" in declared.words else "real"
    return made("in", reader.as_kind(reader.term(lhs), kind, lhs).tree, members)


def _optimum(row: Row) -> tuple[Node, Row] | None:
    """The operator and the body of `\\arg\\min_x f(x)`, in any spelling."""
    if len(row) > 2 and row[0].stem == "arg" and row[1].is_sign("\\min", "\\max") and not row[0].has_scripts:
        return row[1], row[2:]
    if len(row) > 1 and row[0].stem in ("argmin", "argmax"):
        return replace(row[0], kind="sign", text=f"\\{row[0].stem[3:]}"), row[1:]
    return None


def is_optimum(row: Row) -> bool:
    return _optimum(row) is not None


def _attains(reader: Reader, lhs: Row, node: Node, body: Row) -> Tree:
    """It is in the set, and nothing in the set does better."""
    if reader.guessing and not node.sub and len(lhs) == 1 and lhs[0].kind == "letter":
        node = replace(node, sub=(replace(lhs[0], sub=(), sup=(), marks=tuple({*lhs[0].marks} & {*FONTS})),))
    variables, conditions = ranges(reader, node, is_discrete=False)
    if len(variables) != 1:
        raise InputError("an optimum is read only in one variable")
    variable, point = variables[0], reader.term(lhs)
    name = identity(variable.letter)
    if point.kind in ("vector", "matrix") and name not in reader.lexicon.declared:
        reader.lexicon.learn([name], point.kind)
    kind = over(reader, "forall", variables, conditions, lambda: reader.term((variable.letter,))).kind
    point = reader.as_kind(point, kind, lhs)
    with reader.binding({name: Bound(point, point.kind == "real")}):
        best, feasible = reader.real(body), [statement(reader, row) for row in conditions]
        if variable.limits:
            feasible.append(made("in", point.tree, made("range", *map(reader.real, variable.limits))))
        elif variable.listed or (
            variable.members and not re.fullmatch(r"\\mathbb\{R\}(\^.*)?", latex(variable.members))
        ):
            feasible.append(statement(reader, node.sub))
    op = "<=" if node.text == "\\min" else ">="
    if any(part.text == name for part in point.tree.walk()):
        raise InputError(f"{name} is both the optimum and its variable; rename one")
    bound = over(reader, "forall", variables, conditions, lambda: Value(compared(best, op, reader.real(body))))
    return made("and", *feasible, bound.tree)


def _by_cases(reader: Reader, lhs: Row, sign: Node, text: str, at: Node) -> Tree:
    """The relation holds in each case; `otherwise` is where no earlier one applies."""
    nodes = tuple(ungrouped(plain_row(list(tokenize(text, at.token.file, at.token.line)))))
    conditions: list[Tree] = []
    found: list[Tree] = []
    for line in filter(None, split(nodes, ["\\\\"])):
        value, *rest = ([node for node in cell if not node.is_sign("\\quad")] for cell in split(line, "&"))
        written = with_prose_opened(tuple(rest[0])) if len(rest) == 1 else ()
        words = words_of(written[0]) if written and written[0].kind in ("text", "word") else ""
        row = _trimmed(written[1:] if words else written)
        if words in ("otherwise", "else", "o.w", "o/w") and not row and conditions:
            condition = made("not", made("or", *conditions))
        elif has_relation(row) and (not words or CONDITION.fullmatch(words)):
            condition = statement(reader, row)
        else:
            raise InputError(f"the case {latex(line)} is not read; write `value & \\text{{if }} condition`")
        conditions.append(condition)
        found.append(made("implies", condition, relation(reader, lhs, sign, _trimmed(tuple(value)))))
    if not found:
        raise InputError("these cases are empty")
    return made("and", *found)


def _trimmed(row: Row) -> Row:
    return finished(row[:-1] if row and row[-1].is_sign(",", ".", ";") else row)
