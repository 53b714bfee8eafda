"""What the signs of a function's arguments say about its own sign, where it is defined."""

from ....theory.terms.term import PI, Term
from .normal_form import KnownSigns
from .polynomial import is_alternating
from .signs import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, Signs


def _on_half_turn(context: KnownSigns, angle: Term) -> Signs:
    """The sine of an angle that lies within a half turn of zero."""
    for side, way in ((NONNEGATIVE, 1), (NONPOSITIVE, -1)):
        signs = context.signs(angle)
        if signs <= side and (room := context.signs(PI - way * angle)) <= NONNEGATIVE:
            return signs if room == POSITIVE else side
    return ANY


def atom_signs(context: KnownSigns, base: Term) -> Signs:
    signs = context.signs
    x = base.args[-1] if base.args else base
    match base.op:
        case "exp" | "erfc" | "besselk":
            return POSITIVE
        case "log":
            return signs(x - 1)
        case "abs":
            return frozenset(map(abs, signs(x)))
        case "atan" | "asin" | "LambertW":
            return signs(x)
        case "sin":
            return _on_half_turn(context, x)
        case "cos":
            return _on_half_turn(context, x + PI / 2) & _on_half_turn(context, PI / 2 - x)
        case "gamma":
            return POSITIVE if signs(x) <= POSITIVE else NONZERO
        case "polygamma" if base.args[0].value and signs(x) <= POSITIVE:
            return POSITIVE if base.args[0].value % 2 else NEGATIVE
        case "besseli" if signs(x) <= POSITIVE and signs(base.args[0] + 1) <= NONNEGATIVE:
            return POSITIVE
        case "pow":
            first = signs(base.args[0])
            return NONZERO if is_alternating(base) else first | POSITIVE if first <= NONNEGATIVE else ANY
        case "min" | "max":
            pick = min if base.op == "min" else max
            each = [signs(arg) or ANY for arg in base.args]
            return frozenset(range(pick(map(min, each)), pick(map(max, each)) + 1))
        case "binomial" if all(map(context.is_integer, base.args)) and signs(base.args[0]) <= NONNEGATIVE:
            return NONNEGATIVE
    return ANY
