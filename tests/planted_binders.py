"""Planted claims about sums and integrals. Each family gives a statement and its hypotheses, true or false as asked."""

import re

from known_functions import INCREASING, POLES, TINY, N

from boundcheck.theory.terms.term import num, sym

K = sym("k")
# Between 1 and 3 for t >= 1.
WEIGHTS = ["1", "1", "(2 + sin(t))", "(1 + 1/t)", "(1 + exp(-t))", "(3*t/(t + 1))"]
# A body on t >= 2, hypotheses under which its sum and integral converge, and weaker ones that let them diverge.
TAILS = [
    ("1/t^a", ["a > 1"], ["a >= 1"]),
    ("1/(t*log(t)^a)", ["a > 1"], ["a >= 1"]),
    ("a^t", ["0 < a < 1"], ["0 < a <= 1"]),
    ("exp(-a*t)/t", ["a > 0"], ["a >= 0"]),
    ("1/(t + a*t^2)", ["a > 0"], ["a >= 0"]),
    ("(1/t^2 + a/t)", ["a == 0"], ["0 <= a <= 10^-40"]),
    ("log(1 + 1/t^a)", ["2 <= a <= 3"], ["1 <= a <= 3"]),
]
# A function and its derivative off 0, where the function is continuous.
UNBROKEN = [
    ("atan(t)", "1/(1 + t^2)"), ("exp(-t^2)", "-2*t*exp(-t^2)"), ("t*abs(t)", "2*abs(t)"), ("abs(t)", "t/abs(t)"),
    ("sqrt(abs(t))", "t/(2*abs(t)^(3/2))"), ("t*sin(t)", "sin(t) + t*cos(t)"), ("t*log(t^2) - 2*t", "log(t^2)"),
]  # fmt: skip
# The same, but the function has a pole or a jump at 0.
BROKEN = [
    ("-1/t", "1/t^2"), ("log(abs(t))", "1/t"), ("atan(1/t)", "-1/(1 + t^2)"), ("t + abs(t)/t", "1"),
    ("-1/(2*t^2)", "1/t^3"), ("1/(1 + exp(1/t))", "exp(1/t)/(t*(1 + exp(1/t)))^2"),
]  # fmt: skip
# Equal to 1 at 0, increasing, and bounded on bounded ranges.
RISING = ["1", "exp(t)", "cosh(t)", "(1 + t^2)", "exp(t^2)", "sqrt(1 + t)"]
# Positive for x > 0, bounded on bounded ranges, and at least a multiple of x near 0.
OUTER = ["x^(1 - x)", "x^(1 - x)", "(2 + cos(x))", "x^x", "sqrt(x)", "(x + x^(2 - x))"]


def at(text, value):
    """The text with a value for t."""
    return re.sub(r"\bt\b", f"({value})", text)


def telescoped(rng, is_true):
    """The false twin is off by 1e-40, lets the range run backwards, or has a pole far along it."""
    f, first = rng.choice(INCREASING), rng.randint(-2, 3)
    total, value = f"Sum({f(K) - f(K - 1)}, (k, {first}, n))", f(N) - f(num(first - 1))
    fault = "" if is_true else rng.choice(["value", "range", "pole"])
    if fault == "pole":
        total += f" + 0*Sum({rng.choice(POLES)(K - rng.choice([4, 50, 10**9]))}, (k, {first}, n))"
    statement = f"{total} {rng.choice(['==', '<='])} {value - TINY if fault == 'value' else value}"
    return statement, [f"n >= {first - 2 if fault == 'range' else first - 1}"]


def tails(rng, is_true):
    """Convergence up to the edge of a parameter's range; the false twin takes the edge in."""
    shape, converges, may_diverge = rng.choice(TAILS)
    body = f"{rng.choice(WEIGHTS)}*{shape}"
    forms = [f"Sum({body}, (t, 2, oo))", f"Integral({body}, (t, 2, oo))", f"Integral({at(body, '-t')}, (t, -oo, -2))"]
    forms.append(f"Integral({at(body, '1/t')}/t^2, (t, 0, 1/2))")
    return f"{rng.choice(forms)} {rng.choice(['< oo', '> 0'])}", converges if is_true else may_diverge


def fundamental(rng, is_true):
    """The fundamental theorem of calculus across a point, at which the false twin's primitive breaks."""
    centre = rng.choice(["0", "0", "1", "1/3", "sqrt(2)"])
    primitive, slope = (at(text, f"t - {centre}") for text in rng.choice(UNBROKEN if is_true else BROKEN))
    lower, upper, *given = rng.choice(
        [("-1", "2"), ("-1", "x", "x > 2"), ("-x", "2*x", "x >= 1"), ("x", "-1", "x > 3")]
    )
    return f"Integral({slope}, (t, {lower}, {upper})) == {at(primitive, upper)} - ({at(primitive, lower)})", given


def closing_range(rng, power):
    """An integral whose limits meet at a pole when x = 0. Beside that it is about x^(1 - power)."""
    near, far = rng.choice([(1, 2), (1, 2), (1, 3), (2, 5)])
    centre, body = rng.choice([0, 0, 0, 1]), f"{rng.choice(RISING)}/t^({power})"
    if centre:
        return f"Integral({at(body, 't - 1')}, (t, 1 + {near}*x, 1 + {far}*x))", f"log({far}/{near})"
    return f"Integral({body}, (t, {near}*x, {far}*x))", f"log({far}/{near})"


def closing(rng, is_true):
    """At x = 0 such an integral is 0, and at a simple pole it jumps from there."""
    integral, least = closing_range(rng, 1)
    twins = [
        ((f"{integral} >= {least}", ["x > 0"]), (f"{integral} >= {least}", ["x >= 0"])),
        ((f"{integral} >= 0", ["x >= 0"]), (f"{integral} <= 100*x", ["0 < x <= 1/2"])),
        ((f"Derivative({integral}, x) > -oo", ["x > 0"]), (f"Derivative({integral}, x) > -oo", ["x >= 0"])),
        tuple(("Integral(1/(t + a*x), (t, 0, a*x)) >= 1/2", ["x > 1", f"a {op} 0"]) for op in (">", ">=")),
        tuple(("Sum(1/k, (k, n + 1, 2*n)) >= 1/2", [f"n >= {first}"]) for first in (1, 0)),
    ]
    return rng.choice(twins[:3] * 2 + twins)[0 if is_true else 1]


def nested(rng, is_true):
    """Such an integral inside another, which converges only if the pole is mild."""
    join = rng.choice("+*")
    power = rng.choice(["1/2", "1", "3/2"] if is_true else ["3", "4"] if join == "*" else ["2", "5/2", "3"])
    inner, _ = closing_range(rng, power)
    upper, *given = rng.choice([("1",), ("2",), ("a", "a > 0")])
    return f"Integral({rng.choice(OUTER)} {join} {inner}, (x, 0, {upper})) < oo", given


FAMILIES = (telescoped, tails, fundamental, closing, nested)
