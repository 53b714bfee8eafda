"""Classical bounds that fix the size of a special function at every scale: name, statement, source, hypotheses."""

_HANKEL = "sqrt(pi/(2*x))*exp(-x)"
_POLE = "gamma(v)/2*(2/x)^v"

# fmt: off
BOUNDS = [
    ("besselk of low order", f"(1 + (2*v + 1)/(4*x))^(v - 1/2)*{_HANKEL} <= besselk(v, x) <= {_HANKEL}",
     "DLMF 10.32.8, with Jensen's inequality", "x > 0", "0 <= v <= 1/2"),
    ("besselk of high order", f"max({_HANKEL}, {_POLE}*exp(-x)) <= besselk(v, x) <= 2^v*({_HANKEL} + {_POLE}*exp(-x))",
     "DLMF 10.32.8", "x > 0", "v >= 1/2"),
    ("besselk below its pole", f"besselk(v, x) <= {_POLE}", "DLMF 10.32.10", "x > 0", "v > 0"),
    ("besselk of order 0", "exp(-x)*log(1 + 2/x)/2 <= besselk(v, x) <= besselk(0, 1) + log(1 + 1/x)",
     "DLMF 10.32.8 with 6.8.1, and 10.29.3 with 10.32.10", "x > 0", "v == 0"),
    ("besseli by the Wronskian", "1/2 <= x*besseli(v, x)*besselk(v + 1, x) <= 1",
     "DLMF 10.28.2, 10.37", "x > 0", "v >= 0"),
    ("besselj near zero", "abs(besselj(v, x)) <= min(1, (x/2)^v/gamma(v + 1))",
     "DLMF 10.14.1, 10.14.4", "x >= 0", "v >= 0"),
    ("besselj far out", "besselj(v, x)^2*sqrt(max(x^2 - v^2, 0)) <= 2/pi",
     "Watson, Theory of Bessel Functions, 13.74", "x >= 0", "v >= 0"),
    ("Mills' ratio", "1/(x + 1) <= sqrt(pi)*exp(x^2)*erfc(x) <= 2/(x + 1)", "DLMF 7.8", "x >= 0"),
    ("besseli by its order", "besseli(v, x) < besseli(v - 1, x)", "DLMF 10.37", "x > 0", "v >= 1"),
    ("besselk by its order", "besselk(v, x) > besselk(v - 1, x)", "DLMF 10.37", "x > 0", "v > 1/2"),
    ("besselj of high order", "abs(besselj(v, x)) <= 1/sqrt(2)", "DLMF 10.14.1", "x >= 0", "v >= 1"),
]
# fmt: on
