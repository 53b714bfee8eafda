"""Calls of the author's own functions, and of operators that are known only by name."""

import re
from dataclasses import replace

from ...errors import InputError
from ...formula.syntax import Node as Tree
from ..syntax.nodes import Node, Row, TooDeepError, has_label, latex, letters, split
from ..syntax.symbols import NAMED
from .call_or_product import is_likely_a_call
from .functions import powered
from .indices import entry, with_indices_apart
from .lettering import is_transpose, read_letter
from .lexicon import kind_of
from .names import family, identity
from .reader_state import Reader
from .usage import argument_after, has_separator, is_lone
from .values import Factor, Kind, Value, called, made, named

_NONNEGATIVE = {"KL", "kl", "TV", "dim", "diam", "dist", "vol", "Vol", "card"}
_NUMERIC = _NONNEGATIVE | {"deg", "gcd"}  # Numbers, whatever they are applied to.
_UNNUMERIC = {"softmax", "proj", "Proj", "prox", "vec", "argmin", "argmax", "span", "supp", "conv"}
_SEPARATORS = (",", ";", "\\|")
_LOOSE_SEPARATORS = (*_SEPARATORS, "|", "\\mid")


def read(reader: Reader, row: Row, i: int) -> Factor | None:
    node, argument, usage = row[i], argument_after(row, i), reader.usage
    is_linear = node.rows and any(part.is_name and usage.role(part) in ("matrix", "vector") for part in node.inside)
    if node.is_bracket("(", "[") and argument and is_lone(argument.inside) and not (is_lone(node.inside) or is_linear):
        return _unknown_call(reader, node, argument), i + 2  # As in (f + g)(x).
    if not (node.is_name or node.is_sign(*NAMED)):
        return None
    name = identity(node)
    is_word = node.kind == "sign" or (node.kind == "word" and len(node.text) > 1)
    is_operator = is_word and not usage.is_real(node) and not usage.role(node) and name not in reader.lets
    is_followed = i + 1 < len(row) and not row[i + 1].is_sign("/", "\\cdot")
    if reader.guessing and node.stem in ("argmin", "argmax"):
        return reader.unknown(row[i:]), len(row)
    if reader.guessing and is_word and node.has_scripts and node.stem not in _UNNUMERIC | _NUMERIC:
        is_followed = False  # As in Wealth_t \beta_t.
    if not argument and is_followed and (is_operator or ("\\mathbb" in node.marks and node.text not in "1I")):
        if node.stem in _UNNUMERIC or node.stem == "arg":
            return reader.unknown(row[i:], "tensor"), len(row)
        is_number = node.stem in _NUMERIC
        return reader.unknown(row[i:]) if is_number else reader.unknown_like(row[i:], row[i + 1 :], "", False), len(row)
    bound = reader.bound.get(name)
    if not argument or (name == "e_" and node.sup) or (bound and "function" not in bound.words):
        return None
    written = [identity(part[0]) if is_lone(part) else "" for part in split(argument.inside, ",")]
    if reader.constants.get(name) == written and not node.sup:
        return reader.scripted(Value(named(name)), argument), i + 2  # As in C(\alpha).
    if not (is_operator or bound or name in reader.definitions or _is_projection(reader, node)):
        is_constant = name in ("pi_", "e_") and not is_lone(argument.inside) and family(node) not in usage.called
        is_matrix = (name in reader.lets and reader.lets[name].kind == "matrix") or _is_a_matrix(reader, node)
        is_vector = usage.role(node) == "vector"
        is_index = argument.text == "[" or (is_lone(argument.inside) and letters(argument.inside) <= {*"ijkl"})
        if is_vector and is_index and latex(argument.sup) not in ("T", "\\top"):
            value = entry(reader, reader.term((node,)), replace(node, sub=argument.inside))  # As in p(i) and x[i].
            return reader.scripted(value, argument), i + 2
        if is_constant or is_matrix or (is_vector and argument.sup) or not _is_call(reader, node, argument):
            return None
    try:
        value = _call(reader, node, argument, is_operator)
    except TooDeepError:
        raise
    except InputError as error:
        reader.may_pass_over(error)
        return _unknown_call(reader, node, argument, error.cause), i + 2
    return reader.scripted(value, argument), i + 2


def _is_call(reader: Reader, node: Node, argument: Node) -> bool:
    if not reader.guessing:
        return reader.usage.is_call(node, argument)
    is_call = is_likely_a_call(node, argument, reader.usage, reader.lexicon.hints)
    is_unclear = not is_lone(argument.inside) and not reader.usage.role(node) and not has_separator(argument.inside)
    if is_unclear and (is_call or identity(node) not in reader.usage.operands | reader.usage.compared):
        meaning, item = ("a function", "function") if is_call else ("a factor", "real")
        reader.guesses[f"{latex((node,))} before a bracket is read as {meaning}"] = f"{item} {family(node)}"
    return is_call


def _is_a_matrix(reader: Reader, node: Node) -> bool:
    name = identity(node)
    is_transposed = is_transpose(node.sup) and reader.usage.role(node) != "function"
    return (
        is_transposed
        or reader.lexicon.meaning(node, name, name).kind in ("matrix", "vector")
        and reader.usage.role(node) != "function"
        and node.stem[0].isupper()
    )


def _is_projection(reader: Reader, node: Node) -> bool:
    is_onto_a_set = len(node.sub) == 1 and reader.lexicon.is_declared(identity(node.sub[0]), "set")
    if reader.guessing and node.stem != "P" and len(node.sub) == 1 and not reader.usage.role(node.sub[0]):
        is_onto_a_set = node.sub[0].kind == "letter" and node.sub[0].stem[0].isupper() and not node.sub[0].sup
    return node.stem in ("Pi", "P", "proj", "Proj") and is_onto_a_set and not node.sup and not reader.usage.role(node)


def _is_unsigned(node: Node) -> bool:
    is_divergence = node.stem == "D" and latex(node.sub) in ("\\mathrm{KL}", "K L")
    return not node.sup and (is_divergence or (node.kind != "letter" and node.stem in _NONNEGATIVE))


def unknown_function(
    reader: Reader, name: Row, argument: Node, kind: Kind, why: str, known: dict[str, bool]
) -> Value | None:
    """If the arguments can be read, only the function is unknown."""
    if not reader.guessing or argument.has_scripts:
        return None
    try:
        shape, values = _shape(reader, argument.inside)
        head, indices = with_indices_apart(reader, name[-1])
    except InputError:
        return None
    if any(value.kind not in ("real", "vector", "matrix") for value in (*indices, *values)):
        return None
    return reader.unknown((*name[:-1], head, replace(argument, rows=(shape,))), kind, why, indices + values, **known)


def _shape(reader: Reader, row: Row) -> tuple[Row, list[Value]]:
    """What is left of a list of arguments without its values. Of `X_1, \\dots, X_n`, those are the two indices."""
    parts, shape, values = split(row, _LOOSE_SEPARATORS), list[Node](), list[Value]()
    dots = {k for k, part in enumerate(parts) if latex(part) == "\\dots"}
    for k, part in enumerate(parts):
        if k in dots:
            shape += part
        elif dots & {k - 1, k + 1} and len(part) == 1:
            end, indices = with_indices_apart(reader, part[0])
            shape.append(end)
            values += indices
        else:
            values.append(reader.term(part))
        shape += _separators(row)[k : k + 1]
    return tuple(shape), values


def _separators(row: Row) -> Row:
    return tuple(node for node in row if node.is_sign(*_LOOSE_SEPARATORS))


def _unknown_call(reader: Reader, node: Node, argument: Node, why: str = "") -> Value:
    is_kept = has_label(argument) and not is_transpose(argument.sup)
    own = replace(argument, sup=argument.sup if is_kept else ())
    declared = reader.lexicon.declaration(node) if node.is_name else None
    kind: Kind = (
        "tensor" if node.stem in _UNNUMERIC else "vector" if declared and "vector" in declared.words else "real"
    )
    known = {"nonnegative": True} if _is_unsigned(node) and not own.has_scripts else {}
    value = unknown_function(reader, (node,), own, kind, why, known) or reader.unknown(
        (node, own), kind, why, (), **known
    )
    return reader.scripted(value, Node("sign", "", sup=() if is_kept else argument.sup))


def function_of(reader: Reader, node: Node) -> tuple[Value, Node]:
    """The function that a letter names, with the kind of its values; and the scripts that act on those."""
    name = identity(node)
    if name in reader.definitions and not has_label(node):
        return Value(named(name), reader.defined_kinds[name]), replace(node, sub=(), primes=0)
    return read_letter(reader, node, is_called=True)


def arguments(reader: Reader, function: Tree, row: Row) -> list[Value]:
    """A function takes the same kinds of argument throughout."""
    parts = split(row, _SEPARATORS)
    is_pair = [len(part) == 1 and part[0].is_bracket("(") and not part[0].has_scripts for part in parts]
    rows = [
        own
        for part, pair in zip(parts, is_pair, strict=True)
        for own in (split(part[0].inside, ",") if pair else [part])
    ]
    values = [reader.term(part) for part in rows]
    head = function.args[0] if function.kind == "bracket" else function
    between = latex(_separators(row)).replace(";", ",")
    if reader.guessing and reader.lexicon.separators.setdefault(head.text, between).strip(",") != between.strip(","):
        raise InputError(f"{head.text} is used with two kinds of separator")
    kinds = reader.lexicon.functions.setdefault(head.text, [value.kind for value in values])
    if len(kinds) != len(values):
        raise InputError(f"{head.text} is used with two different numbers of arguments")
    for k, value in enumerate(values):
        if value.kind in ("vector", "matrix", "set") and kinds[k] in ("real", "tensor"):
            kinds[k] = value.kind
            reader.lexicon.learn([f"argument {k} of {head.text}"], value.kind)
        values[k] = reader.as_kind(value, kinds[k], rows[k])
        if values[k].kind in ("tensor", "row"):
            raise InputError(f"{latex(rows[k])} may be a vector or a matrix; declare which")
    return values


def _parameter(reader: Reader, node: Node) -> Row:
    """Where some operator runs over the theta of `f_\\theta(x)`, that is `f(theta, x)` throughout."""
    lexicon, stem = reader.lexicon, family(node)
    if len(node.sub) != 1 or node.sub[0].kind != "letter" or lexicon.is_sequence(stem) or stem in reader.bound:
        return ()
    bound = reader.bound.get(identity(node.sub[0]))
    if bound and not bound.is_index:
        lexicon.learn([f"parameter of {stem}"], "real")
    return node.sub if f"parameter of {stem}" in lexicon.kinds else ()


def _is_derivative(reader: Reader, plain: Node, argument: Node) -> bool:
    """Whether `f'(x)` is one, and not the value of a second function."""
    name = identity(plain)
    if name in reader.bound or reader.term(split(argument.inside, _LOOSE_SEPARATORS)[0]).kind != "real":
        return False
    is_other = plain.stem in "fgh" and bool(re.fullmatch(r"[xzXZ](_[ij]|\^\{\([ij]\)\})", latex(argument.inside)))
    if is_other or reader.lexicon.functions.get(name, ["real"])[0] != "real":
        return False
    reader.guesses[f"the primes of {name} are read as derivatives"] = f"function {name}"
    return True


def _projection(reader: Reader, node: Node, argument: Node) -> Value:
    declared, point = reader.lexicon.declared.get(identity(node.sub[0])), reader.term(argument.inside)
    kind: Kind = kind_of(declared, inner=True) if declared else "matrix" if point.kind == "matrix" else "vector"
    point = reader.as_kind(point, kind, argument.inside)
    members = reader.as_kind(reader.term(node.sub), "set", node.sub).tree
    if reader.guessing:
        if not declared:
            reader.symbol(members.text, "set", kind)
        reader.implied.append(called("convex", members))
        reader.guesses[f"{latex((node,))} is read as the projection on a convex set"] = f"set {kind} {members.text}"
    return Value(called("proj", members, point.tree), point.kind)


def _for_so_many(reader: Reader, function: Value, node: Node, argument: Node) -> Value:
    """`f(w, z)` is another function than `f(w)`, which keeps the name."""
    count, name = len(split(argument.inside, _SEPARATORS)), function.tree.text
    if not reader.guessing or function.tree.kind != "name" or count == 1 or name in reader.bound:
        return function
    defined = reader.definitions.get(name)
    is_unary = identity(node) in reader.usage.unary or name in reader.lexicon.stated
    if not (len(defined.parameters) == 1 if defined else is_unary):
        return function
    return replace(function, tree=reader.symbol(f"{name}_of_{count}", function.kind, "function"))


def _call(reader: Reader, node: Node, argument: Node, is_operator: bool) -> Value:
    lexicon, plain = reader.lexicon, replace(node, primes=0)
    if _is_projection(reader, node):
        return _projection(reader, node, argument)
    if node.stem in ("sign", "sgn") and is_operator and not node.has_scripts:
        return Value(called("sign", reader.real(argument.inside)))
    if (
        is_operator and not reader.guessing
    ):  # It may look at its argument as a whole, as an entropy does, and not at a value.
        raise InputError("")
    if reader.guessing and len(node.sub) == 1 and node.sub[0].sub and reader.usage.is_function(node.sub[0]):
        raise InputError(f"the subscript of {latex((node,))} is a function, and no index")
    if parameter := _parameter(reader, node):
        node = plain = node.without_sub
        argument = replace(argument, rows=((*parameter, Node("sign", ","), *argument.inside),))
    is_own = (
        identity(node) in lexicon.declared or identity(node) in reader.bound or identity(node) in reader.definitions
    )
    is_derivative = node.primes in (1, 2) and not is_own and reader.usage.role(plain) == "function"
    if reader.guessing and node.primes in (1, 2) and identity(node) not in reader.bound:
        is_derivative = _is_derivative(reader, plain, argument)
    function, scripts = function_of(reader, plain if is_derivative else node)
    function = _for_so_many(reader, function, node, argument)
    values = arguments(reader, function.tree, argument.inside)
    if is_derivative:
        if reader.guessing and values[1:]:  # It is taken in the first argument.
            body = made("call", function.tree, named("point"), *(value.tree for value in values[1:]))
            function, values = function.like(made("binder", body, named("point", "real"), text="function")), values[:1]
        if [value.kind for value in values] != ["real"] or function.kind != "real":
            raise InputError(f"{latex((node,))} is read only as the derivative in one number")
        tree = called("grad" if node.primes == 1 else "hessian", function.tree, values[0].tree)
        return powered(reader, Value(tree), scripts)
    head = (function.tree.args[0] if function.tree.kind == "bracket" else function.tree).text
    is_declared = is_own or reader.usage.role(node) == "function"
    is_divergence = any(part.is_sign("\\|") for part in argument.inside)
    if not is_own and (node.primes or (node.sup and has_label(node)) or is_divergence or "\\mathbb" in node.marks):
        reader.doubts[head] = f"what {latex((node,))} stands for was not read"
    tree = made("call", function.tree, *(value.tree for value in values))
    is_of_matrices = not is_declared and function.kind == "real" and any(v.kind == "matrix" for v in values)
    value = replace(function, tree=called("abs", tree) if _is_unsigned(node) else tree)
    value = replace(value, suspects=((head, "value"),)) if is_of_matrices else value
    if scripts.sup and not is_transpose(scripts.sup) and not latex(scripts.sup).isdigit():
        raise InputError(f"{latex((node,))} may be a power, an inverse or an iterate; write it out")
    return reader.scripted(value, Node("sign", "", sup=scripts.sup))
