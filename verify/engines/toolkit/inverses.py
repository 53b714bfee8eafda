"""What both root finders know: where a function takes a value, and the quadratic formula.

`analysis.roots` looks for places to cut a range, and will take logarithms or squares to find one. `refute.roots` looks
for exact points to try, so it also follows periods and steps.
"""

from collections.abc import Callable

from ....theory.terms.term import PI, ZERO, Term, call

Preimages = dict[str, Callable[[Term], list[Term]]]

# The arguments at which a function takes the value v; for a periodic one, those of one period.
PREIMAGES: Preimages = {
    "exp": lambda v: [call("log", v)],
    "log": lambda v: [call("exp", v)],
    "abs": lambda v: [v, -v],
    "sin": lambda v: [call("asin", v), PI - call("asin", v)],
    "cos": lambda v: [call("acos", v), -call("acos", v)],
    "asin": lambda v: [call("sin", v)],
    "atan": lambda v: [call("tan", v)],
    "LambertW": lambda v: [v * call("exp", v)],
}


def quadratic_roots(c: Term, b: Term, a: Term) -> list[Term]:
    """Of c + b*x + a*x^2, where a may be zero."""
    radical = call("sqrt", b**2 - 4 * a * c)
    return [-c / b] if a is ZERO else [(radical - b) / (2 * a), (-radical - b) / (2 * a)]
