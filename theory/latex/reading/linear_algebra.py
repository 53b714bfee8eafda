"""Products of vectors and matrices, and their transposes and powers."""

import re
from itertools import pairwise

from ...formula.syntax import Node as Tree
from ..syntax.nodes import Node, Row, latex
from .reader_state import Reader
from .values import Kind, NotScalarError, Value, called, made

_STEP_SIZES = re.compile(r"(eta|gamma|lambda|alpha|tau|rho|(var)?epsilon|sigma|kappa|c|t)\b")
SCALARS = frozenset({*"ct", "alpha", "beta", "gamma", "delta", "epsilon", "varepsilon", "eta", "lambda", "mu", "sigma"})
_MATRICES = frozenset({*"ABHMPQSUVW", "Sigma", "Lambda"})  # Capitals that more often name a matrix than a vector.
_POINTS = frozenset({*"uvwx", "theta"})
_BOUNDS = frozenset("CDGKLNRT")  # Capitals that, once a hypothesis bounds them, are numbers even before a vector.


def letter_of(slot: str) -> str:
    return re.split(r"[_\[(?]", slot)[0]


def as_tensor(reader: Reader, value: Value, row: Row) -> Value:
    """In a norm or an inner product a small letter is a vector. A capital may be a matrix, too."""
    if value.kind == "real" and value.open:
        is_small = any(letter_of(slot)[0].islower() and not slot.startswith("unknown") for slot in value.open)
        if reader.guessing and not is_small:
            kind: Kind = "matrix" if letter_of(value.open[0]) in _MATRICES else "vector"
            reader.lexicon.learn((f"{slot.rstrip('?')}?" for slot in value.open), kind)
        reader.lexicon.learn(value.open, "vector" if is_small else "tensor")
    if value.kind == "tensor":
        raise NotScalarError(f"{latex(row)} may be a vector or a matrix; declare which")
    return value


def guess_matrices(reader: Reader, factors: list[Value]) -> None:
    """Two capitals of the kind that name matrices, side by side, are such, unless something shows them as numbers."""
    for pair in pairwise(factors) if not reader.sorts.is_inequality else ():
        first, second = (
            {letter_of(name) for name, why in own.suspects if why == "capital"} & _MATRICES for own in pair
        )
        if first and second and len(first | second) > 1:
            reader.lexicon.learn((f"{slot.rstrip('?')}?" for own in pair for slot in own.open), "matrix")


def transposed(reader: Reader, base: Value, node: Node) -> Value:
    if base.kind in ("real", "tensor") and base.open:
        is_small = any(letter_of(slot)[0].islower() for slot in base.open)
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
            is_point = one.kind == "real" and one.open and all(letter_of(slot) in _POINTS for slot in one.open)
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
    likely = [slots for slots in candidates if not all(_STEP_SIZES.fullmatch(letter_of(slot)) for slot in slots)]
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
            small = [slot for slot in _last_open(factors[i + 1 :]) if letter_of(slot)[0].islower()]
            lexicon.learn((f"{s}?" for s in small if not _STEP_SIZES.fullmatch(letter_of(s))), "vector")
        if factor.kind == "tensor" and after:
            lexicon.learn(factor.open, "matrix")
        if factor.kind == "real" and factor.open and all(letter_of(slot)[0].isupper() for slot in factor.open):
            is_inside = "row" in kinds[:i] and "vector" in kinds[i:]
            is_bound = all(letter_of(slot) in _BOUNDS for slot in factor.open) and not factor.suspects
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
