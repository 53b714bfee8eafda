"""Terms that are read as unknown scalars: norms, probabilities, expectations, inner products and unknown calls.

Where it is unclear how far such a term reaches, all that it could reach goes into the one scalar. Every reading then
gives that scalar some value, so a proof for all values covers them all.
"""

import re
from dataclasses import replace

from ...errors import InputError
from ...terms.term import E, Term, call, sym
from ..syntax.nodes import Factor, Node, Row, TooDeepError, has_label, has_relation, latex, split, walk
from ..syntax.symbols import NAMED, SET_OPERATIONS
from .names import family, identity, is_star, plain_name
from .reader_state import Reader
from .usage import NotScalarError, argument_after, has_separator, is_lone

_NONNEGATIVE = {"Var", "var", "KL", "kl", "TV", "rank", "dim", "diam", "dist", "vol", "Vol", "card"}
_NUMERIC = _NONNEGATIVE | {"tr", "Tr", "trace", "det", "deg", "gcd"}  # Numbers, whatever they are applied to.
_SPECTRAL = {"lambda", "sigma", "kappa", "rho"}
_UNNUMERIC = {"diag", "Diag", "softmax", "proj", "Proj", "prox", "vec", "argmin", "argmax", "span", "supp", "conv"}


def read(reader: Reader, row: Row, i: int) -> Factor | None:
    node = row[i]
    if product := _vector_product(reader, row, i):
        return product
    if node.is_bracket("\\lVert"):
        return _scripted(reader, (node,), "norm", nonnegative=True), i + 1
    if node.is_bracket("\\langle"):
        parts = split(node.inside, ",")
        is_square = len(parts) == 2 and parts[0] == parts[1] and not node.sub
        return _scripted(reader, (node,), "inner", nonnegative=is_square), i + 1
    if node.is_bracket("\\lvert"):
        return _bars(reader, node), i + 1
    if node.is_name or node.is_sign(*NAMED):
        return _probability(reader, row, i) or _expectation(reader, row, i) or _call(reader, row, i)
    argument = argument_after(row, i)
    if node.is_bracket("(", "[") and argument and is_lone(argument.inside) and not is_lone(node.inside):
        return _scripted(reader, row[i : i + 2], "value"), i + 2  # As in (f + g)(x).
    return None


def _scripted(reader: Reader, row: Row, prefix: str, **known: bool) -> Term:
    """The scalar for `row`, to the power that its last node carries."""
    last = row[-1]
    if reader.usage.is_transposed(last) and last.is_bracket("(", "["):
        raise NotScalarError(f"{latex(row)} is read only in a product of vectors")
    exponent = () if has_label(last) else last.sup
    bare = (*row[:-1], replace(last, sup=()) if exponent else last)
    content = bare[1:] if row[0].kind != "bracket" and len(row) > 1 else bare
    if last.has_scripts and len(row) > 1 and (last.sub or last.primes or not exponent):
        known = {}
    return reader.raised(reader.scalar(bare, prefix, content, (), **known), Node("sign", "", sup=exponent))


def is_nonnegative(reader: Reader, term: Term | None) -> bool:
    """By its form alone, wherever it is defined."""
    if term is None or term.value is not None:
        return term is not None and (term.value or 0) >= 0
    if term.op == "sym":
        return term.name in reader.scalars and reader.scalars[term.name].nonnegative
    if term.op == "pow":
        exponent = term.args[1].value
        return (exponent is not None and exponent % 2 == 0) or is_nonnegative(reader, term.args[0])
    if term.op in ("add", "mul", "div", "min", "max"):
        return (any if term.op == "max" else all)(is_nonnegative(reader, arg) for arg in term.args)
    return term is E or term.op in ("abs", "sqrt", "exp", "cosh", "pi")


def _is_at_most_one(reader: Reader, term: Term | None) -> bool:
    return term is not None and term.name in reader.scalars and reader.scalars[term.name].at_most_one


def probe(reader: Reader, row: Row) -> Term | None:
    """The body of an operator if it can be read. Raises if it may be no number, for then neither is the whole."""
    was_probing, reader.is_probing = reader.is_probing, True
    try:
        return reader.term(row)
    except (NotScalarError, TooDeepError):
        raise
    except InputError:
        if any(
            node.is_name and reader.usage.objection(node) and not reader.usage.is_function(node) for node in walk(row)
        ):
            raise
        return None
    finally:
        reader.is_probing = was_probing


def _bars(reader: Reader, node: Node) -> Term:
    """An absolute value, a set's size, a vector's length or a determinant."""
    inside, usage = node.inside, reader.usage
    first = inside[0] if inside else node
    is_set = any(part.is_sign(*SET_OPERATIONS) or (part.is_name and usage.role(part) == "set") for part in inside)
    if is_set or (len(inside) == 1 and first.is_bracket("\\{")):
        return _scripted(reader, (node,), "size", nonnegative=True, whole=is_set and usage.role(first) == "set")
    if node.sub or (len(inside) == 1 and "\\mathcal" in first.marks and not usage.role(first)):
        return _scripted(reader, (node,), "size", nonnegative=not node.sub)
    try:
        term = reader.term(inside)
        reader.sorts.check_numbers(term, reader.spellings)
        return reader.raised(call("abs", term), node)
    except NotScalarError:
        is_length = all(usage.ends_in_vector(part) for part in split(inside, "+-") if part)
        return _scripted(reader, (node,), "length" if is_length else "bars", nonnegative=is_length)


def _with_round_brackets(node: Node) -> Node:
    return replace(node, text="(", closing=")")


def _is_point(row: Row) -> bool:
    return len(row) == 1 and (row[0].kind == "number" or (row[0].kind == "letter" and row[0].stem.islower()))


def _probability(reader: Reader, row: Row, i: int) -> Factor | None:
    node, argument = row[i], argument_after(row, i)
    is_event = argument is not None and has_relation(argument.inside)
    is_special = node.kind == "word" or "\\mathbb" in node.marks
    if node.text == "1" or (node.text == "I" and node.marks and (is_event or "\\mathbb" in node.marks)):
        # With no event in sight it may be an identity matrix, or an information.
        is_set = argument is not None and (
            node.text == "1" or not (has_separator(argument.inside) or _is_point(argument.inside))
        )
        if argument and (is_event or (is_set and not node.sub and "\\mathbb" in node.marks)):
            return _indicator(reader, (node, _with_round_brackets(argument))), i + 2
        if node.sub and "\\mathbb" in node.marks and _is_point(node.sub):
            raise NotScalarError(f"{latex((node,))} may be a vector or a matrix; name the term round it with `let`")
        if node.sub and ("\\mathbb" in node.marks or any(part.is_relation for part in walk(node.sub))):
            end = i + 1 + bool(argument and is_lone(argument.inside))
            return _indicator(reader, row[i:end]), end
    # A P with no event may be a mean or a density, as in P_n(f) and P(x).
    if (
        argument
        and node.stem in ("P", "Pr", "Prob")
        and (is_event or node.stem != "P" or (is_special and not node.sub and not _is_point(argument.inside)))
    ):
        head = (
            replace(node, kind="sign", text="\\Pr", marks=())
            if node.kind != "letter" or node.marks == ("\\mathbb",)
            else node
        )
        return _scripted(
            reader, (head, _with_round_brackets(argument)), "prob", nonnegative=True, at_most_one=True
        ), i + 2
    return None


def _indicator(reader: Reader, row: Row) -> Term:
    return _scripted(reader, row, "indicator", nonnegative=True, at_most_one=True, whole=True)


def is_expectation(row: Row, i: int) -> bool:
    node, argument = row[i], argument_after(row, i)
    if not node.is_name or node.text != "E":
        return False
    return node.kind == "word" or "\\mathbb" in node.marks or (argument is not None and argument.text == "[")


def _expectation(reader: Reader, row: Row, i: int) -> Factor | None:
    if not is_expectation(row, i) or reader.usage.role(row[i]):
        return None
    node, argument = row[i], argument_after(row, i)
    # Round brackets may hold only a part, as in E(X - m)^2 and E(X - a)(Y - b).
    is_closed = argument and (
        argument.text == "[" or (not argument.has_scripts and (i + 2 == len(row) or is_expectation(row, i + 2)))
    )
    if argument and is_closed:
        if inner := _power_inside(argument):
            reader.has_power_of_mean = True
            argument = inner if reader.takes_powers_inside else argument
        body = probe(reader, split(argument.inside, ["|", "\\mid", ";"])[0])
        square = replace(argument, text="[", closing="]")
        known = {"nonnegative": is_nonnegative(reader, body), "at_most_one": _is_at_most_one(reader, body)}
        return _scripted(reader, (node, square), "mean", **known), i + 2
    if i + 1 == len(row):
        raise InputError(f"{latex((node,))} lacks an operand")
    whole = (node, Node("bracket", "[", (row[i + 1 :],), "]"))
    is_unsigned = is_nonnegative(reader, probe(reader, row[i + 1 :]))
    # Whether it covers the other factors or not, so it is kept apart from the bracketed form that does.
    key = whole if i + 2 == len(row) and not argument else row[i:]
    return reader.scalar(row[i:], "mean", row[i + 1 :], key, nonnegative=is_unsigned), len(row)


def _power_inside(argument: Node) -> Node | None:
    """`[X^2]` for `[X]^2`. Nobody means that by a root or an inverse, as in `E[|X|^p]^{1/p}`."""
    is_root = any(node.kind == "command" or node.is_sign("/", "-") for node in argument.sup)
    if not argument.sup or has_label(argument) or is_root:
        return None
    body = split(argument.inside, ["|", "\\mid", ";"])[0]
    is_atom = len(body) == 1 and body[0].kind in ("letter", "bracket") and not body[0].sup
    base = body[0] if is_atom else Node("bracket", "(", (body,), ")")
    return replace(argument, rows=((replace(base, sup=argument.sup), *argument.inside[len(body) :]),), sup=())


def _call(reader: Reader, row: Row, i: int) -> Factor | None:
    node, argument, usage = row[i], argument_after(row, i), reader.usage
    is_operator = node.kind == "sign" or (node.kind == "word" and len(node.text) > 1 and not usage.is_real(node))
    if is_operator and (node.stem in _UNNUMERIC or node.stem == "arg"):
        raise NotScalarError(f"{node.stem} gives no number; name the scalar term round it with `let`")
    is_followed = i + 1 < len(row) and not row[i + 1].is_sign("/", "\\cdot")
    if not argument and is_followed and (is_operator or "\\mathbb" in node.marks):
        if node.stem not in _NUMERIC:
            probe(reader, row[i + 1 :])
        return reader.scalar(row[i:], f"{node.stem}_of", row[i + 1 :]), len(row)
    name = identity(node)
    if not argument or name in reader.bound or (name == "e_" and node.sup):
        return None
    written = [identity(part[0]) if is_lone(part) else "" for part in split(argument.inside, ",")]
    if reader.constants.get(name) == written and not node.sup:
        return reader.raised(sym(name), argument), i + 2  # As in C(\alpha).
    if not is_operator:
        if name in ("pi_", "e_") and not is_lone(argument.inside) and family(node) not in usage.called:
            return None
        if not usage.is_call(node, argument):
            return None
        if objection := usage.objection(node, called=True):
            raise NotScalarError(objection)
    is_divergence = node.stem == "D" and latex(node.sub) in ("\\mathrm{KL}", "K L")
    is_unsigned = not node.sup and (is_divergence or (is_operator and node.stem in _NONNEGATIVE))
    if node.stem in ("Var", "var", "Cov", "cov") and (len(split(argument.inside, ",")) == 1 or not is_unsigned):
        for part in split(argument.inside, ","):
            probe(reader, split(part, ["|", "\\mid"])[0])
    script = "" if is_star(node.sup) else "inverse" if latex(node.sup) == "-1" else latex(node.sup)
    prefix = "_".join([(plain_name(node) or family(node)).rstrip("_"), *re.findall(r"[A-Za-z0-9]+", script), "of"])
    term = _scripted(reader, (node, argument), prefix, nonnegative=is_unsigned)
    if node.stem not in _NUMERIC | _SPECTRAL and any(map(usage.may_be_matrix, walk(argument.inside))):
        reader.of_matrices |= term.free
    return term, i + 2


def _vector_product(reader: Reader, row: Row, i: int) -> Factor | None:
    """A row vector, any matrices, then a column vector; or two vectors with a dot between."""
    usage = reader.usage
    head = i + row[i].is_sign("\\nabla")
    if head < len(row) and row[head].is_name and argument_after(row, head) and family(row[head]) in usage.called:
        head += not usage.is_transposed(row[head])
    if head + 1 >= len(row) or not (row[head].is_name or row[head].is_bracket("(", "[")):
        return None
    is_dotted = row[head + 1].is_sign("\\cdot") and row[head].is_name and bool(usage.objection(row[head]))
    if not (is_dotted or usage.is_transposed(row[head])):
        return None
    start = end = head + 1 + is_dotted
    while end < len(row) and (row[end].is_name or row[end].is_bracket("(", "[") or row[end].is_sign("\\nabla")):
        end += 1
    if end == start or usage.is_transposed(row[end - 1]) or (row[end - 1].sup and not has_label(row[end - 1])):
        return None
    if is_dotted and not (end == start + 1 and row[start].is_name and usage.objection(row[start])):
        return None
    if usage.ends_in_vector(row[i : head + 1]) and usage.ends_in_vector(row[start:end]):
        return reader.scalar(row[i:end], "inner", row[i:end]), end
    return None
