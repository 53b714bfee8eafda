"""Functions whose behaviour is known, from which planted claims are built."""

from fractions import Fraction

from boundcheck.theory.formula.reader import read_term
from boundcheck.theory.terms.term import num, substitute, sym

X, Y, N = map(sym, "xyn")
TINY = num(Fraction(1, 10**40))


def functions(*texts):
    return [lambda u, body=body: substitute(body, {"u": u}) for body in map(read_term, texts)]


# Strictly increasing on the whole line.
INCREASING = functions(
    "exp(u)", "atan(u)", "tanh(u)", "sinh(u)", "erf(u)", "u^3", "3*u - 1", "2^u", "-exp(-u)", "u + sin(u)/2",
    "log(1 + exp(u))", "u/(1 + abs(u))", "2*u + abs(u)", "u + floor(u)", "asinh(u)", "LambertW(exp(u))", "-erfc(u)",
)  # fmt: skip
# Defined on the whole line.
TOTAL = INCREASING + functions(
    "sin(u)", "cos(u)", "abs(u)", "u^2", "cosh(u)", "sqrt(1 + u^2)", "log(1 + u^2)", "1/(1 + u^2)", "max(u, 0)",
    "min(u, 1)", "ceiling(u)", "gamma(1 + u^2)", "abs(u)^(1/3)", "besselj(0, u)", "besseli(1, u)",
)  # fmt: skip
# Zero at 0 and positive elsewhere.
WELLS = functions(
    "u^2", "u^4", "abs(u)", "exp(u) - 1 - u", "cosh(u) - 1", "cos(u) - 1 + u^2/2", "log(1 + u^2)", "u*atan(u)",
    "abs(u) - abs(sin(u))", "sqrt(1 + u^2) - 1", "u^2 - log(1 + u^2)", "u*tanh(u)", "1 - exp(-u^2)", "u*erf(u)",
)  # fmt: skip
# 1 at 0, and between 0 and 1 elsewhere.
BUMPS = functions("exp(-u^2)", "1/(1 + u^2)", "max(0, 1 - abs(u))", "1/cosh(u)", "0^abs(u)", "floor(1/(1 + u^2))")
# Undefined at 0 alone, and not negative elsewhere.
POLES = functions(
    "1/u^2", "u/u", "u^2/abs(u)", "log(u^2)^2", "0*log(abs(u))", "exp(-1/u^2)", "exp(log(u^2))", "(1/u)^0",
    "1/(1 + 1/u^2)", "gamma(u^2)", "(sin(u)/u)^2", "abs(u)^(-1/2)", "atan(1/u)^2", "besselk(0, abs(u))",
    "u^2*zeta(1 + u^2)", "min(1, 1/u^2)", "1 + sin(1/u)", "tan(pi/(2 + u^2))", "1/u - 1/u",
    "abs(DerivativeAt(abs(v), v, u))",
)  # fmt: skip
# Equal to u on the whole line.
SPELLINGS = functions(
    "log(exp(u))", "(u + 10^30) - 10^30", "tan(atan(u))", "max(u, 0) + min(u, 0)", "u*(sin(u)^2 + cos(u)^2)",
    "sqrt(2)^2*u/2", "(u + 1)^2/4 - (u - 1)^2/4", "u*0^0", "-ceiling(-u) + u - floor(u)", "sinh(asinh(u))",
)  # fmt: skip
# For u >= 3 each is positive, and outgrows every multiple of those before it.
ORDERS = functions(
    "exp(-u)", "1/u", "atan(u)", "log(log(u))", "sqrt(log(u))", "log(u)", "log(u)^3", "u^(1/100)", "sqrt(u)",
    "u/log(u)", "u", "u*log(u)", "u^2", "u^log(u)", "exp(sqrt(u))", "(101/100)^u", "exp(u)", "gamma(u)", "u^u",
)  # fmt: skip
# Each takes every positive value, on the range that follows it.
CHARTS = [
    ("sqrt(x)", "x >= 0"), ("x^(1/3)", "x > 0"), ("x^(-3/2)", "x > 0"), ("sqrt(x - 1)", "x > 1"), ("log(x)", "x > 1"),
    ("exp(x/2)",), ("abs(x)",), ("sqrt(x/y)", "x < 0", "y < 0"), ("sqrt(x*y)", "x > 0", "y > 0"),
    ("tan(x)", "0 < x < pi/2"), ("sqrt(-x)", "x <= 0"), ("(1 - x)^(1/3)", "x < 1"), ("sqrt(-log(x))", "0 < x < 1"),
]  # fmt: skip
