"""Products of vectors and matrices, transposes, norms, inner products and the functions of a matrix."""

import re
from dataclasses import replace
from itertools import pairwise

from ...errors import InputError
from ...formula.syntax import Node as Tree
from ..syntax.nodes import Node, Row, has_label, latex, split
from ..syntax.symbols import SET_OPERATIONS
from .lexicon import TERMS
from .reader_state import Reader
from .usage import argument_after
from .values import Factor, Kind, NotScalarError, Value, called, made, named, number

PRIMAL, DUAL = "some_norm", "dual_norm"
_STEP_SIZES = re.compile(r"(eta|gamma|lambda|alpha|tau|rho|(var)?epsilon|sigma|kappa|c|t)\b")
SCALARS = frozenset({*"ct", "alpha", "beta", "gamma", "delta", "epsilon", "varepsilon", "eta", "lambda", "mu", "sigma"})
_MATRICES = frozenset({*"ABHMPQSUVW", "Sigma", "Lambda"})  # Capitals that more often name a matrix than a vector.
_POINTS = frozenset({*"uvwx", "theta"})
_BOUNDS = frozenset("CDGKLNRT")  # Capitals that, once a hypothesis bounds them, are numbers even before a vector.
_OPERATOR_NORMS = ("", "2", "op", "spec", "2to2")
_OF_A_MATRIX = {"tr": "trace", "Tr": "trace", "trace": "trace", "Trace": "trace", "det": "det", "rank": "rank"}
_SPECTRAL = {"lambda_min": "eigmin", "lambda_max": "eigmax"}


def _letter(slot: str) -> str:
    return re.split(r"[_\[(?]", slot)[0]


def as_tensor(reader: Reader, value: Value, row: Row) -> Value:
    """In a norm or an inner product a small letter is a vector. A capital may be a matrix, too."""
    if value.kind == "real" and value.open:
        is_small = any(_letter(slot)[0].islower() and not slot.startswith("unknown") for slot in value.open)
        if reader.guessing and not is_small:
            kind: Kind = "matrix" if _letter(value.open[0]) in _MATRICES else "vector"
            reader.lexicon.learn((f"{slot.rstrip('?')}?" for slot in value.open), kind)
        reader.lexicon.learn(value.open, "vector" if is_small else "tensor")
    if value.kind == "tensor":
        raise NotScalarError(f"{latex(row)} may be a vector or a matrix; declare which")
    return value


def guess_matrices(reader: Reader, factors: list[Value]) -> None:
    """Two capitals of the kind that name matrices, side by side, are such, unless something shows them as numbers."""
    for pair in pairwise(factors) if not reader.sorts.is_inequality else ():
        first, second = ({_letter(name) for name, why in own.suspects if why == "capital"} & _MATRICES for own in pair)
        if first and second and len(first | second) > 1:
            reader.lexicon.learn((f"{slot.rstrip('?')}?" for own in pair for slot in own.open), "matrix")


def transposed(reader: Reader, base: Value, node: Node) -> Value:
    if base.kind in ("real", "tensor") and base.open:
        is_small = any(_letter(slot)[0].islower() for slot in base.open)
        reader.lexicon.learn(
            base.open if is_small else (f"{slot}?" for slot in base.open), "vector" if is_small else "matrix"
        )
    if base.kind == "matrix":
        return Value(called("transpose", base.tree), "matrix")
    if base.kind not in ("vector", "row"):
        raise NotScalarError(f"{latex((node,))} is transposed, and is not known as a vector or a matrix; declare it")
    return Value(base.tree, "row" if base.kind == "vector" else "vector")


def matrix_power(base: Value, exponent: Tree) -> Value:
    spelt = " ".join(node.text or node.kind for node in exponent.walk())
    root = called("sqrt", base.tree)
    special = {"neg 1": called("inv", base.tree), "product 1 over 2": root}
    special["neg product 1 over 2"] = called("inv", root)
    return Value(special.get(spelt) or made("pow", base.tree, exponent), "matrix")


def product(reader: Reader, factors: list[Value], signs: list[str], row: Row) -> Value:
    """`signs` has the one before each factor."""
    if len(factors) == 1:
        return factors[0]
    if "\\odot" in signs:
        cut = len(signs) - 1 - signs[::-1].index("\\odot")
        parts = [product(reader, factors[a:b], ["", *signs[a + 1 : b]], row) for a, b in ((0, cut), (cut, len(signs)))]
        kind: Kind = "matrix" if any(part.kind == "matrix" for part in parts) else "vector"
        return Value(called("entrywise", *(reader.as_kind(part, kind, row).tree for part in parts)), kind)
    suspects = tuple(suspect for factor in factors for suspect in factor.suspects)
    if all(factor.kind == "real" for factor in factors):
        return Value(made("product", *(factor.tree for factor in factors)), "real", _last_open(factors), suspects)
    _learn_from_places(reader, factors)
    for sign, pair in zip(signs[1:], pairwise(factors), strict=True) if reader.guessing else ():
        for one, other in (pair, pair[::-1]) if sign == "\\cdot" else ():  # As in w_t . w^*, where only one is known.
            is_point = one.kind == "real" and one.open and all(_letter(slot) in _POINTS for slot in one.open)
            if is_point and other.kind == "vector" and not any(node.stem == "e" for node in row):
                reader.lexicon.learn((f"{slot.rstrip('?')}?" for slot in one.open), "vector")
    folded: list[Value] = []
    for factor, sign in zip(factors, signs, strict=True):
        folded = _with_factor(folded, factor, sign)
    tensors = [factor for factor in folded if factor.kind != "real"]
    kinds = "".join(factor.kind[0] for factor in tensors)
    if kinds[:1] == "r" and set(kinds[1:]) <= {"m"}:
        turned = [called("transpose", factor.tree) for factor in reversed(tensors[1:])]
        numbers = [factor.tree for factor in folded if factor.kind == "real"]
        return Value(made("product", *numbers, *turned, tensors[0].tree), "row")
    if not re.fullmatch("m*v?|t", kinds) or any(factor.kind == "truth" for factor in tensors):
        raise NotScalarError(
            f"the product {latex(row)} is not read with these vectors and matrices; check each transpose"
        )
    last = tensors[-1] if tensors else Value(folded[0].tree)
    return Value(
        made("product", *(factor.tree for factor in folded)), last.kind, last.open if len(tensors) == 1 else ()
    )


def _last_open(factors: list[Value]) -> tuple[str, ...]:
    """The factor that would be the vector, if the product were one."""
    candidates = [factor.open for factor in factors if factor.open]
    likely = [slots for slots in candidates if not all(_STEP_SIZES.fullmatch(_letter(slot)) for slot in slots)]
    chosen = (likely or candidates or [()])[-1]
    return tuple(f"{slot}?" for slot in chosen) if len(likely or candidates) > 1 else chosen


def _learn_from_places(reader: Reader, factors: list[Value]) -> None:
    """A vector must follow a transposed one, and a capital beside a vector or a matrix is seldom a number."""
    lexicon, kinds = reader.lexicon, [factor.kind for factor in factors]
    for i, factor in enumerate(factors):
        after = [value for value in factors[i + 1 :] if value.kind != "real"]
        if factor.kind == "row" and "vector" not in kinds:
            rest = [value for value in factors[i + 1 :] if value.kind in ("real", "tensor")]
            lexicon.learn(_last_open(rest), "vector")
        if factor.kind == "matrix" and not after and i + 1 < len(factors):
            small = [slot for slot in _last_open(factors[i + 1 :]) if _letter(slot)[0].islower()]
            lexicon.learn((f"{s}?" for s in small if not _STEP_SIZES.fullmatch(_letter(s))), "vector")
        if factor.kind == "tensor" and after:
            lexicon.learn(factor.open, "matrix")
        if factor.kind == "real" and factor.open and all(_letter(slot)[0].isupper() for slot in factor.open):
            is_inside = "row" in kinds[:i] and "vector" in kinds[i:]
            is_bound = all(_letter(slot) in _BOUNDS for slot in factor.open) and not factor.suspects
            is_bound |= reader.guessing and factor.open == ("L",)
            is_beside = any(kind != "real" for kind in kinds[max(i - 1, 0) : i + 2])
            if is_inside or (is_beside and not is_bound and (after or kinds[i - 1] == "matrix")):
                lexicon.learn((slot if is_inside else f"{slot}?" for slot in factor.open), "matrix")


def _with_factor(folded: list[Value], factor: Value, sign: str) -> list[Value]:
    """Closes an inner or an outer product, if this factor ends one."""
    places = [i for i, value in enumerate(folded) if value.kind in ("row", "vector")]
    if not places or factor.kind not in ("row", "vector"):
        return [*folded, factor]
    at = places[-1]
    first, between = folded[at], folded[at + 1 :]
    if factor.kind == "vector" and (first.kind == "row" or (sign == "\\cdot" and not between)):
        right = made("product", *(value.tree for value in (*between, factor)))
        return [*folded[:at], Value(called("dot", first.tree, right))]
    if (first.kind, factor.kind) == ("vector", "row") and all(value.kind == "real" for value in between):
        return [*folded[:at], *between, Value(called("outer", first.tree, factor.tree), "matrix")]
    return [*folded, factor]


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
        and all(_letter(slot)[0].isupper() and "_cal" not in slot for slot in weight.open)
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
        and not _letter("".join(reader.term(body).open) or "x")[0].isupper()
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
