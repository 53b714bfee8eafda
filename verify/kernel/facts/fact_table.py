"""Classical facts: definitions and textbook theorems that proofs may quote. Each is tested numerically."""

from dataclasses import dataclass
from functools import cached_property

from ....theory.formula.claim_reader import make_claim
from ....theory.terms.claim import Claim
from .classical_bounds import BOUNDS
from .classical_equations import EQUATIONS


@dataclass(frozen=True)
class Fact:
    """Wherever `given` holds, every relation of `statement` is defined and true."""

    name: str
    statement: str
    given: tuple[str, ...]
    citation: str
    integers: tuple[str, ...] = ()

    @cached_property
    def claim(self) -> Claim:
        return make_claim(self.statement, self.given, self.integers, name=self.name, source=self.citation)

    @property
    def cited(self) -> str:
        return f"{self.statement} ({self.citation})"


def _enveloping(function: str, citation: str, start: str, terms: list[str]) -> list[Fact]:
    """An asymptotic series whose remainder has the sign of the first term left out, for every x > 0."""
    return [
        Fact(
            f"{function}, {n} terms",
            f"{function} {'>' if term.startswith('+') else '<'} {' '.join([start, *terms[:n]])}",
            ("x > 0",),
            citation,
        )
        for n, term in enumerate(terms)
    ]


def _taylor(function: str, term: str, *errors: str) -> Fact:
    """A partial sum of a power series, whose error lies between two others."""
    partial, both = f"Sum({term}, (k, 0, n))", ", ".join(errors)
    statement = f"{partial} <= {function}(x) + max({both}) and {partial} >= {function}(x) + min({both})"
    return Fact(f"Taylor polynomials of {function}", statement, ("n >= 0",), "Taylor's theorem")


_TABLE = [
    Fact("floor", "x - 1 < floor(x) <= x", (), "the definition"),
    Fact("lambert", "LambertW(x)*exp(LambertW(x)) == x and LambertW(x) >= -1", ("x >= -1/E",), "the definition"),
    Fact("zeta", "1/(x - 1) < zeta(x) < x/(x - 1)", ("x > 1",), "the integral test"),
    Fact(
        "zeta, two terms",
        "1 + 2^(1 - x)/(x - 1) < zeta(x) < 1 + 2^(-x)*(x + 1)/(x - 1)",
        ("x > 1",),
        "the integral test",
    ),
    *_enveloping(
        "loggamma(x)",
        "DLMF 5.11(ii)",
        "(x - 1/2)*log(x) - x + log(2*pi)/2",
        ["+ 1/(12*x)", "- 1/(360*x^3)", "+ 1/(1260*x^5)", "- 1/(1680*x^7)"],
    ),
    *_enveloping(
        "polygamma(0, x)",
        "DLMF 5.11(ii)",
        "log(x) - 1/(2*x)",
        ["- 1/(12*x^2)", "+ 1/(120*x^4)", "- 1/(252*x^6)", "+ 1/(240*x^8)"],
    ),
    *_enveloping(
        "polygamma(1, x)",
        "Stirling's series, from Binet's formula",
        "1/x + 1/(2*x^2)",
        ["+ 1/(6*x^3)", "- 1/(30*x^5)", "+ 1/(42*x^7)", "- 1/(30*x^9)"],
    ),
    *_enveloping(
        "polygamma(2, x)",
        "Stirling's series, from Binet's formula",
        "-1/x^2 - 1/x^3",
        ["- 1/(2*x^4)", "+ 1/(6*x^6)", "- 1/(6*x^8)", "+ 3/(10*x^10)"],
    ),
    Fact(
        "binomial theorem",
        "Sum(binomial(n, k)*x^k*y^(n - k), (k, 0, n)) == (x + y)^n",
        ("n >= 0",),
        "DLMF 1.2.2",
    ),
    Fact(
        "binomial term",
        "binomial(n, k) <= (1 + x)^n/x^k",
        ("n >= 0", "x > 0"),
        "one term of the binomial theorem",
        integers=("n", "k"),
    ),
    _taylor("exp", "x^k/factorial(k)", *(f"-{size}*x^(n + 1)/factorial(n + 1)" for size in ("1", "exp(x)"))),
    _taylor("cos", "(-1)^k*x^(2*k)/factorial(2*k)", "0", "(-1)^n*x^(2*n + 2)/factorial(2*n + 2)"),
    _taylor("sin", "(-1)^k*x^(2*k + 1)/factorial(2*k + 1)", "0", "(-1)^n*x^(2*n + 3)/factorial(2*n + 3)"),
]
_TABLE += [Fact(name, statement, tuple(given), citation) for name, statement, citation, *given in EQUATIONS + BOUNDS]
FACTS = {fact.name: fact for fact in _TABLE}
