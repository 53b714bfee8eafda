"""Terms in formula syntax. Reading what is printed gives back the same term."""

from collections.abc import Sequence
from fractions import Fraction

from gmpy2 import mpz, remove

from .relation import Relation
from .term import Term, has_minus_sign, neg

_SUM, _PRODUCT, _POWER, _ATOM = range(4)


def formula(term: Term) -> str:
    return _printed(term)[0]


def chain(relations: Sequence[Relation]) -> str:
    """Relations as a chain where one starts with the end of the last, and joined by `and` elsewhere."""
    text = ""
    for previous, relation in zip([None, *relations], relations, strict=False):
        if previous is None:
            text = str(relation)
        elif previous.rhs is relation.lhs and "!=" not in (previous.op, relation.op):
            text += f" {relation.op} {relation.rhs}"
        else:
            text += f" and {relation}"
    return text


def _number(value: Fraction) -> tuple[str, int]:
    # gmpy2 prints integers of any length; Python's `str` refuses past 4,300 digits.
    top, bottom = mpz(value.numerator), mpz(value.denominator)
    if bottom == 1:
        return str(top), _ATOM
    ratio = f"{top}/{bottom}"
    odd_part, twos = remove(bottom, 2)
    rest, fives = remove(odd_part, 5)
    if rest == 1:
        places = max(twos, fives)
        digits = str(top * mpz(10) ** places // bottom).rjust(places + 1, "0")
        if len(digits) + 1 < len(ratio):
            return f"{digits[:-places]}.{digits[-places:]}", _ATOM
    return ratio, _PRODUCT


def _operand(term: Term, level: int) -> str:
    text, own_level = _printed(term)
    return text if own_level >= level else f"({text})"


def _printed(term: Term) -> tuple[str, int]:
    args = term.args
    if has_minus_sign(term):
        return "-" + _operand(neg(term), _PRODUCT), _SUM
    if term.value is not None:
        return _number(term.value)
    match term.op:
        case "sym":
            return term.name, _ATOM
        case "pi" | "E" | "oo":
            return term.op, _ATOM
        case "add":
            rest = (
                f" - {_operand(neg(arg), _PRODUCT)}" if has_minus_sign(arg) else f" + {formula(arg)}"
                for arg in args[1:]
            )
            return formula(args[0]) + "".join(rest), _SUM
        case "mul":
            return "*".join([_operand(args[0], _PRODUCT), *(_operand(arg, _POWER) for arg in args[1:])]), _PRODUCT
        case "div":
            return f"{_operand(args[0], _PRODUCT)}/{_operand(args[1], _POWER)}", _PRODUCT
        case "pow":
            return f"{_operand(args[0], _ATOM)}^{_operand(args[1], _ATOM)}", _POWER
        case "Sum" | "Product" | "Integral":
            return f"{term.op}({args[0]}, ({args[1]}, {args[2]}, {args[3]}))", _ATOM
        case "Derivative" if args[1] is args[2]:
            return f"Derivative({args[0]}, {args[1]})", _ATOM
        case "Derivative":
            return f"DerivativeAt({args[0]}, {args[1]}, {args[2]})", _ATOM
    return f"{term.op}({', '.join(map(formula, args))})", _ATOM
