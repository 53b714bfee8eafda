"""Norms, inner products, single bars and the functions of a matrix."""

import re
from dataclasses import replace

from ...errors import InputError
from ..syntax.nodes import Node, Row, has_label, latex, split
from ..syntax.symbols import SET_OPERATIONS
from .lexicon import TERMS
from .linear_algebra import as_tensor, letter_of
from .reader_state import Reader
from .usage import argument_after
from .values import Factor, Kind, NotScalarError, Value, called, made, named, number

PRIMAL, DUAL = "some_norm", "dual_norm"
_OPERATOR_NORMS = ("", "2", "op", "spec", "2to2")
_OF_A_MATRIX = {"tr": "trace", "Tr": "trace", "trace": "trace", "Trace": "trace", "det": "det", "rank": "rank"}
_SPECTRAL = {"lambda_min": "eigmin", "lambda_max": "eigmax"}


def read(reader: Reader, row: Row, i: int) -> Factor | None:
    node = row[i]
    if node.is_bracket("\\lVert", "\\langle", "\\lvert"):
        exponent = () if has_label(node) else node.sup
        bare = node.without_sup if exponent else node
        if node.is_bracket("\\lvert"):
            value = _bars(reader, bare)
        elif node.is_bracket("\\lVert"):
            value = reader.or_unknown(lambda: _norm(reader, bare), (bare,), nonnegative=True)
        else:
            parts = split(node.inside, ",")
            is_square = len(parts) == 2 and parts[0] == parts[1] and not node.sub
            value = reader.or_unknown(lambda: _inner(reader, bare), (bare,), nonnegative=is_square)
        if (
            node.is_bracket("\\lVert")
            and latex(exponent) == "2"
            and value.tree.args[0:1]
            and value.tree.args[0].text == "sqrt"
        ):
            return Value(value.tree.args[1]), i + 1
        return reader.scripted(value, Node("sign", "", sup=exponent)), i + 1
    return _of_a_matrix(reader, row, i)


def _norm(reader: Reader, node: Node) -> Value:
    value = as_tensor(reader, reader.term(node.inside), node.inside) if not _is_of_matrices(node) else None
    value = value or reader.as_kind(reader.term(node.inside), "matrix", node.inside)
    order, tree = _order(node), value.tree
    if value.kind == "real":
        cause = f"{latex(node.inside)} is read as a number; declare it a vector or a matrix"
        if not reader.guessing or order not in ("", "2") or node.sup:
            raise InputError(cause)
        reader.clashes.add(cause)
        return Value(called("abs", tree))
    if not reader.guessing:
        return _known_norm(reader, node, value)
    try:
        return _known_norm(reader, node, value)
    except InputError as error:
        head = (replace(node, rows=((Node("sign", "\\cdot"),),)),)
        return replace(reader.unknown(head, "real", error.cause, [value], nonnegative=True), open=())


def _known_norm(reader: Reader, node: Node, value: Value) -> Value:
    order, tree = _order(node), value.tree
    if value.kind == "matrix" and not node.sup and order in ("F", "Fro", *_OPERATOR_NORMS):
        if not order:
            reader.doubts["norm"] = "which norm of a matrix is meant is not stated"
        return Value(called("norm" if order in _OPERATOR_NORMS else "frobenius", tree))
    if value.kind not in ("vector", "row") or node.primes or (node.sup and (order or latex(node.sup) != "*")):
        raise InputError("this norm is outside the language")
    if "*" in (order, latex(node.sup)):
        reader.has_unknown_norm = True
        if not reader.takes_second_reading:
            reader.guesses["the dual norm is read as Euclidean"] = ""
            return Value(called("norm", tree))
        return Value(made("call", reader.symbol(DUAL, "real", "function"), tree))
    reader.has_unknown_norm |= not order and reader.lexicon.hints.has_other_norm
    if reader.guessing and not order and reader.has_unknown_norm and not reader.takes_second_reading:
        reader.guesses["the norm is read as Euclidean, though the text speaks of others"] = ""
    if reader.guessing and re.fullmatch(r"\\mathcal\{[HK]\}", latex(node.sub)):
        reader.guesses[f"the norm of {latex(node.sub)} is read as Euclidean"], order = "", "2"
    if not order and reader.takes_second_reading and reader.has_unknown_norm:
        return Value(made("call", reader.symbol(PRIMAL, "real", "function"), tree))
    if order in ("", "2"):
        return Value(called("norm", tree))
    script = _ell_free(node.sub)
    if any(argument_after(script, k) for k in range(len(script))):
        raise InputError("this norm is outside the language")
    weight = reader.term(script)
    if (
        reader.guessing
        and weight.open
        and all(letter_of(slot)[0].isupper() and "_cal" not in slot for slot in weight.open)
    ):
        reader.lexicon.learn((f"{slot.rstrip('?')}?" for slot in weight.open), "matrix")
    if weight.kind == "matrix":
        return Value(called("sqrt", called("dot", tree, made("product", weight.tree, tree))))
    is_order = order in ("p", "q", "r", "infty") or (weight.tree.value or 0) >= 1
    if order == "0":
        index = named("entry")
        count = called("indicator", made("chain", made("bracket", tree, index), number(0), text="!="))
        return Value(called("Sum", count, made("tuple", index, number(1), called("dim", tree))))
    if reader.guessing and order in ("p", "q"):
        reader.implied.append(made("chain", weight.tree, number(1), text=">="))
    elif not is_order or (order in "pqr" and order not in reader.usage.compared):
        raise InputError(f"the norm {latex(node.sub)} is not known; declare a matrix, or state p >= 1")
    return Value(called("norm", tree, weight.tree))


def _ell_free(script: Row) -> Row:
    """`\\ell_2` and `\\ell^2` are `2`."""
    return (
        script[0].sub or script[0].sup
        if len(script) == 1 and script[0].text == "\\ell" and script[0].has_scripts
        else script
    )


def _order(node: Node) -> str:
    return re.sub(r"\\(mathrm|text)|[\\{} ]", "", latex(_ell_free(node.sub)))


def _is_of_matrices(node: Node) -> bool:
    return _order(node) in ("F", "Fro", "op", "spec")


def _inner(reader: Reader, node: Node) -> Value:
    rows = split(node.inside, ",")
    if len(rows) != 2 or node.sup or node.primes:
        raise InputError("this inner product is outside the language")
    values = [reader.term(row) for row in rows]
    known: list[Kind] = [value.kind for value in values if value.kind in ("vector", "matrix")]
    kind: Kind = (
        known[0] if known else ("matrix" if _order(node) == "F" else as_tensor(reader, values[1], rows[1]).kind)
    )
    left, right = (reader.as_kind(value, kind, row).tree for value, row in zip(values, rows, strict=True))
    if kind == "matrix" and _order(node) in ("", "F"):
        return Value(called("trace", made("product", called("transpose", left), right)))
    weight = reader.term(node.sub) if node.sub and _order(node) != "2" else None
    if kind != "vector" or (weight and weight.kind != "matrix"):
        raise InputError("this inner product is outside the language")
    return Value(called("dot", left, made("product", weight.tree, right) if weight else right))


def _bars(reader: Reader, node: Node) -> Value:
    """An absolute value, a set's size, a vector's length or a determinant."""
    inside = node.inside
    first = inside[0] if inside else node
    is_lone = len(inside) == 1
    if any(part.is_sign(*SET_OPERATIONS) for part in inside) or (is_lone and first.is_bracket("\\{")):
        return reader.unknown((node,), nonnegative=True)
    if node.has_scripts:
        return reader.unknown((node,))
    try:
        value = reader.term(inside)
        if is_lone and "\\mathcal" in first.marks and value.open:
            if reader.guessing:
                reader.lexicon.learn(value.open, "set")
            return reader.unknown((node,), why=f"declare `set {value.open[0]}`", nonnegative=True)
        if not reader.guessing:
            reader.sorts.check_numbers(value)
    except NotScalarError as error:
        return reader.unknown((node,), why=error.cause)
    if value.kind in ("real", "set"):
        return Value(called("abs" if value.kind == "real" else "card", value.tree))
    if reader.guessing and value.kind in ("vector", "matrix"):
        reader.lexicon.learn([slot for slot in value.open if slot.endswith(TERMS)], "real")  # As in |x_i|.
        name = "norm" if value.kind == "vector" else "det"
        reader.guesses[f"{latex((node,))} is read as a {name}"] = ""
        return Value(called(name, value.tree))
    why = "single bars round a vector or a matrix have several meanings; write \\| \\| or \\det"
    return reader.unknown((node,), why=why, nonnegative=value.kind == "vector")


def _of_a_matrix(reader: Reader, row: Row, i: int) -> Factor | None:
    node, argument = row[i], argument_after(row, i)
    spelt = f"{node.stem}_{_order(node)}" if node.sub else node.stem
    is_operator = node.kind in ("word", "sign") and spelt in (*_OF_A_MATRIX, "diag", "Diag") and not node.sup
    is_spectral = argument and node.kind == "letter" and not node.marks and spelt in (*_SPECTRAL, "sigma_max")
    if not (is_operator or is_spectral) or reader.usage.role(node) == "function":
        return None
    end = i + 2 if argument else len(row)
    body = argument.inside if argument else row[i + 1 :]
    if (
        is_spectral
        and reader.term(body).kind == "real"
        and not letter_of("".join(reader.term(body).open) or "x")[0].isupper()
    ):
        return None
    whole = (node.without_sup, replace(argument, sub=(), sup=())) if argument else row[i:]

    def value() -> Value:
        if not argument and (len(body) != 1 or (body[0].sup and spelt != "tr")):
            reader.guess(f"the argument of {node.stem} is unclear; add brackets", f"{node.stem} is of {latex(body)}")
        inner = reader.term(body)
        if reader.guessing and _OF_A_MATRIX.get(spelt) == "trace" and inner.kind == "real" and not inner.open:
            return inner
        matrix = reader.as_kind(inner, "matrix", body).tree
        return Value(called(_OF_A_MATRIX.get(spelt) or _SPECTRAL.get(spelt, "norm"), matrix))

    if spelt.lower() == "diag":
        found = Value(called("diag", reader.as_kind(reader.term(body), "vector", body).tree), "matrix")
    else:
        found = reader.or_unknown(value, whole, nonnegative=spelt in ("rank", "sigma_max"))
    found = reader.scripted(found, argument) if argument else found
    return reader.scripted(found, Node("sign", "", sup=node.sup)), end
