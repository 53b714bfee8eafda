"""Integrals, derivatives and gradients."""

from dataclasses import replace

from ...errors import InputError
from ..syntax.nodes import Node, Row, TooDeepError, latex, letters, split, walk
from .calls import arguments, function_of, unknown_function
from .iterates import POINTS
from .names import identity
from .ranges import bound_variable, check_untied
from .reach import differential, is_d, is_variable, loose_letters
from .reader_state import Bound, Reader
from .usage import argument_after
from .values import Factor, Kind, Value, called, free_names, made, named

_WHOLE_LINE = {"sub": (Node("sign", "-"), Node("sign", "\\infty")), "sup": (Node("sign", "\\infty"),)}


def read(reader: Reader, row: Row, i: int) -> Factor | None:
    node = row[i]
    if node.is_sign("\\int"):
        return _integral(reader, row, i)
    is_indexed = len(node.sub) == 1 and node.sub[0].stem in ("i", "j", "k") and argument_after(row, i + 1)
    if (
        node.is_sign("\\nabla", "\\partial") and is_indexed and not node.sup and not row[i + 2].sub
    ):  # An entry of the gradient.
        return _gradient(reader, (*row[:i], node.without_sub, row[i + 1], replace(row[i + 2], sub=node.sub)), i)
    if node.is_sign("\\nabla"):
        return _gradient(reader, row, i)
    return _derivative(reader, row, i) if node.text == "\\frac" and node.kind == "command" else None


def _in_a_real(reader: Reader, row: Row, variable: Node) -> Value:
    name = identity(variable)
    with reader.binding({name: Bound(Value(named(name)), words=frozenset({"real"}))}):
        body = reader.term(row)
    check_untied(reader, body, name)
    return body


def _is_over_a_density(reader: Reader, integrand: Row, variable: Node) -> bool:
    """As against an antiderivative, whose variable is free beside it."""
    is_weighted = any(
        node.kind == "letter" and (own := argument_after(integrand, k)) and own.inside == (variable,)
        for k, node in enumerate(integrand)
    )
    return is_weighted and variable.stem not in reader.free_letters and reader.term((variable,)).kind == "real"


def _integral(reader: Reader, row: Row, i: int) -> Factor:
    node, found = row[i], differential(row, i)
    if reader.guessing and found and not node.has_scripts and _is_over_a_density(reader, *found[:2]):
        reader.guesses["an integral with no limits is read as over all numbers"] = ""
        node = replace(node, **_WHOLE_LINE)
    if found is None or not (node.sub and node.sup) or argument_after(row, found[2] - 1) or letters(found[1].sub):
        body = tuple(part for part in (found[0] if found else row[i + 1 :]) if not reader.usage.is_function(part))
        return reader.unknown_like(row[i:], body, keeps_sign=False), len(row)
    integrand, variable, end = found
    has_another = end + 2 <= len(row) and is_d(row[-2]) and not any(part.is_sign("\\int") for part in row[end:])
    if has_another or variable.stem in loose_letters(row[end:]) - letters(node.sub + node.sup):
        raise InputError(f"the end of the integral in {latex(row[i:])} is unclear; put its integrand in brackets")
    body, name = _in_a_real(reader, integrand, variable), identity(variable)
    free = {*free_names(body.tree)}
    unsettled = [p for p in walk(integrand) if p.is_name and identity(p) in free and not reader.usage.is_real(p)]
    if name not in free and unsettled and not reader.guessing:
        other = identity(unsettled[0])
        raise InputError(f"{other} may be a function of {name}; give its argument, or declare `real {other}`")
    limits = made("tuple", named(name), reader.real(node.sub), reader.real(node.sup))
    return body.like(called("Integral", body.tree, limits)), end


def _derivative(reader: Reader, row: Row, i: int) -> Factor | None:
    top, bottom = row[i].rows[0], row[i].rows[1]
    sign = top[:1]
    if not (top and len(bottom) > 1 and all(is_d(part[0]) or part[0].is_sign("\\partial") for part in (top, bottom))):
        return None
    is_upright = all(node.kind != "letter" for node in sign)
    if bottom[1].kind != "letter" or not (is_upright or (len(bottom) == 2 and (len(top) > 1 or i + 1 < len(row)))):
        return None
    variable = bottom[1].without_sup
    operand, end = (top[1:], i + 1) if top[1:] else (row[i + 1 :], len(row))
    order = tuple(part for node in sign for part in node.sup)
    is_plain = len(bottom) == 2 and order == bottom[1].sup and is_variable((variable,))
    if is_plain and not top[1:]:
        is_bracketed = operand and operand[0].is_bracket("(", "[") and len(operand) > 1
        if not operand or any(node.is_sign("\\cdot") for node in operand) or is_bracketed:
            raise InputError(f"the reach of the derivative in {latex(row[i:])} is unclear; add brackets")
    is_of_a_number = reader.term((variable,)).kind == "real"
    if is_plain and is_of_a_number and not row[i].has_scripts and (value := _exact(reader, operand, variable, order)):
        return value, end
    whole = (*row[i:end], Node("sign", "\\anything"))  # An unknown command, so it may depend on any variable.
    value = reader.unknown_like(whole, operand, keeps_sign=False) if is_of_a_number else reader.unknown(whole, "tensor")
    for name in reader.unknowns.keys() & {*free_names(value.tree)}:
        reader.unknowns[name] = replace(reader.unknowns[name], latex=latex(row[i:end]))
    return value, end


def _exact(reader: Reader, operand: Row, variable: Node, order: Row) -> Value | None:
    """Nothing if the operand does not show how it depends on the variable."""
    name = identity(variable)
    is_at_a_number = len(operand) == 2 and operand[1].is_bracket("(") and latex(operand[1].inside).isdigit()
    if is_at_a_number and reader.usage.role(operand[0]) == "function" and not order and not operand[1].has_scripts:
        return Value(called("grad", function_of(reader, operand[0])[0].tree, reader.real(operand[1].inside)))
    body = _in_a_real(reader, operand, variable)
    free = {*free_names(body.tree)}
    if name not in free or free & reader.unknowns.keys() or (name in reader.bound and reader.bound[name].is_index):
        return None
    if reader.guessing and order and not latex(order).isdigit():
        return None
    orders = [reader.real(order)] if order else []
    return Value(called("Derivative", body.tree, named(name), *orders), body.kind)


def _gradient(reader: Reader, row: Row, i: int) -> Factor:
    node, order = row[i], latex(row[i].sup)
    head, argument = row[i + 1 : i + 2], argument_after(row, i + 1)
    is_call = bool(head and head[0].is_name and argument and reader.usage.role(head[0]) not in ("real", "matrix"))
    end = i + 3 if is_call else len(row)
    if not head or order not in ("", "2"):
        raise InputError(f"{latex(row[i:])} is not read; name it with `let`")
    bare = (node, *head, replace(argument, sub=(), sup=())) if is_call and argument else row[i:]
    try:
        value = _of_a_call(reader, node, head[0], argument) if is_call and argument else None
        value = value or _of_a_formula(reader, node, bare[1:])
    except TooDeepError:
        raise
    except InputError as error:
        reader.may_pass_over(error)
        kind: Kind = "matrix" if order else "tensor" if node.sub else "vector"
        value = unknown_function(reader, bare[:2], bare[2], kind, error.cause, {}) if is_call else None
        value = value or reader.unknown(bare, kind, error.cause)
    return (reader.scripted(value, argument) if is_call and argument else value), end


def _differentiated(node: Node, function: Value, point: Value) -> Value:
    if function.kind != "real" or (node.sup and point.kind == "matrix"):
        raise InputError("only a real function has a gradient")
    kind: Kind = "matrix" if node.sup and point.kind == "vector" else point.kind
    return Value(called("hessian" if node.sup else "grad", function.tree, point.tree), kind)


def _of_a_call(reader: Reader, node: Node, head: Node, argument: Node) -> Value | None:
    """Nothing if the subscript asks for the gradient of the whole formula."""
    inside = argument.inside
    is_named = len(node.sub) == 1 and len(inside) == 1 and node.sub[0].stem == inside[0].stem
    if reader.guessing and (value := _in_the_first(reader, node, head, argument)):
        return value
    first, *others = split(inside, ";")
    if others and not node.sub and len(first) == 1 and first[0].is_name:  # What follows the ; is held fixed.
        variable, point = Node("letter", "point"), reader.term(first)
        reader.lexicon.learn(point.open, "vector")
        with reader.binding({"point": Bound(Value(named("point"), point.kind))}):
            body = reader.term((head, replace(argument, rows=((variable, *inside[1:]),), sub=(), sup=())))
        function = made("binder", body.tree, named("point", *{point.kind} - {"real"}), text="function")
        return _differentiated(node, body.like(function), point)
    if (node.sub and not is_named) or len(split(inside, ",;")) > 1:
        return None
    function, scripts = function_of(reader, head)
    if scripts.sup:
        raise InputError(f"the scripts of {latex((head,))} are not read under a gradient")
    point = reader.term(inside)
    if reader.guessing and point.is_zero:
        reader.lexicon.functions.setdefault(function.tree.text or function.tree.args[0].text, ["vector"])
    if point.kind == "real" and not any(slot[0].isupper() for slot in point.open):
        reader.lexicon.learn(point.open, "vector")
    return _differentiated(node, function, arguments(reader, function.tree, inside)[0])


def _in_the_first(reader: Reader, node: Node, head: Node, argument: Node) -> Value | None:
    """The gradient in the first of several arguments, as a function of them all. Proofs can use that as an atom."""
    first, *others = split(argument.inside, ",;")
    stems = {part.stem for row in others for part in row if part.is_name}
    variable = node.sub[0].stem if len(node.sub) == 1 else latex(node.sub)
    if not others or (node.sub and (variable in stems or variable not in {"1", *letters(first)})):
        return None
    if not node.sub and (latex(first[:1])[:1], latex(others[0][:1])[:1]) in (("x", "y"), ("u", "v")):
        return None  # It may as well be in both.
    point = reader.term(first)
    if not node.sub or variable in POINTS:
        reader.lexicon.learn([slot for slot in point.open if slot[0].islower()], "vector")
    kind: Kind = "matrix" if node.sup and point.kind == "vector" else point.kind
    return unknown_function(reader, (node.without_sub, head), replace(argument, sub=(), sup=()), kind, "", {})


def _of_a_formula(reader: Reader, node: Node, row: Row) -> Value:
    if len(node.sub) != 1 or not node.sub[0].is_name:
        raise InputError("the variable of the gradient is not named")
    point = reader.term(node.sub)
    reader.lexicon.learn(point.open, "vector")
    variable, bound = bound_variable(reader, node.sub[0])
    with reader.binding({identity(node.sub[0]): bound}):
        body = reader.term(row)
    check_untied(reader, body, variable.text)
    if variable.text not in {*free_names(body.tree)} or {*free_names(body.tree)} & reader.unknowns.keys():
        raise InputError(f"{latex(row)} does not show how it depends on {latex(node.sub)}")
    return _differentiated(node, body.like(made("binder", body.tree, variable, text="function")), point)
