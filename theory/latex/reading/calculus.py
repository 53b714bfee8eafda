"""Integrals and derivatives."""

from dataclasses import replace

from ...errors import InputError
from ...formula.vocabulary import applied
from ...terms.term import ONE, OO, all_subterms, sym
from ..syntax.nodes import ANYTHING, Factor, Row, latex, letters, walk
from .abstraction import is_nonnegative, probe
from .names import identity
from .reach import UNIT, differential, hides, is_d, is_variable, loose_letters, read_body
from .reader_state import Reader
from .usage import NotScalarError, argument_after


def read_integral(reader: Reader, row: Row, i: int) -> Factor:
    node, found = row[i], differential(row, i)
    if found is None or not (node.sub and node.sup) or argument_after(row, found[2] - 1) or letters(found[1].sub):
        probe(
            reader,
            tuple(part for part in (found[0] if found else row[i + 1 :]) if not reader.usage.is_function(part)) or UNIT,
        )
        return reader.scalar(row[i:], "integral", row[i + 1 :]), len(row)
    integrand, variable, end = found
    has_another = end + 2 <= len(row) and is_d(row[-2]) and not any(part.is_sign("\\int") for part in row[end:])
    if has_another or variable.stem in loose_letters(row[end:]) - letters(node.sub + node.sup):
        raise InputError(f"the end of the integral in {latex(row[i:])} is unclear; put its integrand in brackets")
    body, lower, upper = read_body(reader, integrand, variable), reader.term(node.sub), reader.term(node.sup)
    if hides(reader, body, variable):
        is_ordered = upper is OO or (lower.value is not None and upper.value is not None and lower.value <= upper.value)
        return reader.scalar(
            row[i:end], "integral", integrand, nonnegative=is_ordered and is_nonnegative(reader, body)
        ), end
    unsettled = [
        part
        for part in walk(integrand)
        if part.is_name and identity(part) in body.free and not reader.usage.is_real(part)
    ]
    if identity(variable) not in body.free and unsettled:
        name = identity(unsettled[0])
        raise InputError(
            f"{name} may be a function of {identity(variable)}; give its argument, or declare `real {name}`"
        )
    return applied("Integral", [body, (sym(identity(variable)), lower, upper)]), end


def read_derivative(reader: Reader, row: Row, i: int) -> Factor | None:
    top, bottom = row[i].rows
    if not (top and len(bottom) > 1 and all(is_d(part[0]) or part[0].is_sign("\\partial") for part in (top, bottom))):
        return None
    is_upright = top[0].kind != "letter"
    if bottom[1].kind != "letter" or not (is_upright or (len(bottom) == 2 and (len(top) > 1 or i + 1 < len(row)))):
        return None
    rest, variable = row[i + 1 :], replace(bottom[1], sup=())
    if len(top) == 1 and len(bottom) == 2 and top[0].sup == bottom[1].sup and is_variable((variable,)):
        if not rest or any(node.is_sign("\\cdot") for node in rest) or (rest[0].is_bracket("(", "[") and len(rest) > 1):
            raise InputError(f"the reach of the derivative in {latex(row[i:])} is unclear; add brackets")
        body, symbol = read_body(reader, rest, variable), sym(identity(variable))
        is_formula = not any(part.name in reader.scalars for part in all_subterms(body))
        if symbol.name in body.free and is_formula and not hides(reader, body, variable):
            order = reader.term(top[0].sup) if top[0].sup else ONE
            return applied("Derivative", [body, symbol, order]), len(row)
    end = len(row) if len(top) == 1 else i + 1
    for node in (*top[1:], *bottom):
        if node.is_name and (objection := reader.usage.objection(node, called=reader.usage.is_function(node))):
            raise NotScalarError(objection)
    term = reader.scalar(row[i:end], "derivative", row[i:end])
    reader.scalars[term.name] = replace(reader.scalars[term.name], letters=letters(row[i:end]) | {ANYTHING})
    return term, end
