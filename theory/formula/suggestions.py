"""What to write in place of something that cannot be read. A hint that might lead to another meaning is not given."""

import re
import unicodedata
from difflib import get_close_matches

from .vocabulary import FUNCTION_NAMES, SCALAR_NAMES

_CHARACTERS = {
    "\\": "; LaTeX belongs in a .tex file",
    "√": "; write sqrt(...)",
    "@": "; write A*x, or dot(x, y)",
    "'": "; write a name such as x_prime, grad(f, x) for a derivative, or transpose(A)",
    "&": "; join relations with 'and'",
    "‖": "; write norm(...)",
    "%": "; write a remainder as n - m*floor(n/m), and a percentage as a fraction",
    "∀": "; write 'for all' after the relation",
}
# Names that nobody gives to a variable.
ELEMENTARY = ("exp", "log", "ln", "sqrt", "sin", "cos", "tan", "sinh", "cosh", "tanh")
_HYPOTHESES = "hypotheses go in --given, or under the key given"
_TRAILING = "a quantifier follows its relation, as in a[t] >= 0 for all t in 1..T"
_TOKENS = {
    **dict.fromkeys(("where", "when"), _HYPOTHESES),
    "if": f"{_HYPOTHESES}, and cases are Piecewise((a, x > 0), (b, otherwise))",
    "for": f"{_HYPOTHESES}; a quantifier is 'for all t in 1..T', and a sum is Sum(a[t], (t, 1, T))",
    ",": "join whole relations with 'and', and write numbers without commas",
    "..": "write a range as t in 1..T",
    "mod": "write n - m*floor(n/m)",
    "choose": "write binomial(n, k)",
    "is": "write a relation, as in n == 2*k with an integer k, or a property, as in convex(f)",
    "{": "brackets that group are round, and a subscript needs none, as in x_1",
    "->": "write 'implies' or 'iff' between two relations",
    **dict.fromkeys(("forall", "exists", "all", "some"), _TRAILING),
}
# Functions that the language lacks, and whose names are close to those of others.
_SPELLINGS = {
    "sinc": "sin(x)/x, or sin(pi*x)/(pi*x)",
    "log1p": "log(1 + x)",
    "expm1": "exp(x) - 1",
    "exp2": "2^x",
    "exp10": "10^x",
    "lg": "log2(x) or log10(x)",
    "loglog": "log(log(x))",
    "cbrt": "x^(1/3), or sign(x)*abs(x)^(1/3) if x may be negative",
    "pow power": "x^y",
    "square sqr": "x^2 for a square, or sqrt(x) for a root",
    "rsqrt": "1/sqrt(x)",
    "relu": "max(x, 0)",
    "maximum": "max(x, y)",
    "minimum": "min(x, y)",
    "fabs": "abs(x)",
    "sigmoid expit": "1/(1 + exp(-x))",
    "logit": "log(x/(1 - x))",
    "softplus": "log(1 + exp(x))",
    "round": "floor(x + 1/2), which rounds halves up",
    "mod": "n - m*floor(n/m)",
    "gammaln": "loggamma(x)",
    "trigamma": "polygamma(1, x)",
    "binom choose comb": "binomial(m, k)",
    "fact": "factorial(n)",
    "erfcx": "exp(x^2)*erfc(x)",
    "normcdf ndtr": "erfc(-x/sqrt(2))/2",
    "cosec": "csc(x)",
    "integrate": "Integral(f, (x, a, b))",
    "diff": "Derivative(f, x)",
    "prod": "Product(f, (k, a, b))",
    "logdet": "log(det(A))",
    "inner": "dot(x, y)",
    "norm1 norm2": "norm(x, p), and declare vector x",
    "lambda_max lambda_min": "eigmax(A) or eigmin(A) for an eigenvalue, or a product with '*'",
    "psd": "A >= 0, and declare matrix A",
    "nonincreasing": "decreasing(f), which is weak",
    "nondecreasing": "increasing(f), which is weak",
    "E": "E[X], and declare random X; or E*(...) for a product",
    "P Pr": "P[X >= t], and declare random X; or P*(...) for a product",
    "Var var": "Var[X], and declare random X",
    "Cov cov": "Cov[X, Y], and declare random X, Y",
    "O": "the relation with <~, as in a <~ b",
}
_FORMULAS = {name: formula for names, formula in _SPELLINGS.items() for name in names.split()}
_LIBRARIES = ("np", "numpy", "jnp", "math", "mp", "mpmath", "sp", "sympy", "special", "torch")
_LIKELY_TYPO = 0.7
_LONG_NAME = 7
_CONTEXT = 60  # Characters before the fault that a hint looks at.


def character_hint(source: str, column: int) -> str:
    before = source[max(0, column - _CONTEXT) : column]
    owner, name = re.search(r"\w+$", before), re.match(r"\.(\w+)", source[column:])
    if owner and name and name[1] == "T":
        return f"; write transpose({owner[0]}) for a matrix, or dot(x, y) for vectors"
    if owner and name and owner[0] in _LIBRARIES:
        if name[1] in ("inf", "oo"):
            return "; write oo"
        if name[1] in _FORMULAS:
            return f"; write {_FORMULAS[name[1]]}"
        if name[1] in (*SCALAR_NAMES - {"sum", "product"}, "sign", "pi", "e"):
            return f"; write {name[1]} without '{owner[0]}.'"
    if before.endswith("..") and source[column] == ".":
        return "; a range has two points, as in t in 1..T"
    if raised := re.match("[⁻⁰¹²³⁴-⁹]+", source[column:]):
        exponent = unicodedata.normalize("NFKC", raised[0]).replace("−", "-")
        is_function = owner and owner[0] in SCALAR_NAMES
        return f"; {power_of_function_hint(owner[0], exponent)}" if owner and is_function else f"; write ^({exponent})"
    return _CHARACTERS.get(source[column], "")


def token_hint(source: str, column: int, kind: str, text: str, wants_operand: bool) -> str:
    before = source[:column].rstrip()[-_CONTEXT:]
    if text == "|":
        other = "" if wants_operand else ", 'or' between relations, or a condition within E[...] or P[...]"
        return f"unexpected '|'; write abs(...), norm(...) of a declared vector{other}"
    if (
        text == ","
        and not re.match(r",\d", source[column:])
        and (re.match(r", *for ", source[column:]) or re.search(r"for (all|some) [^()]*$", before))
    ):
        return "unexpected ','; quantifiers take no commas, as in ... for all i in 1..n for all t >= 1"
    if text in (">", "->") and before.endswith(("<=", "<")):
        return "write 'iff' between two relations, or != for 'is not equal'"
    if before in ("forall", "exists"):
        return _TRAILING
    if text == "==" and before.endswith("!="):
        return "write factorial(n) == ... for a factorial, or != for 'is not equal'"
    if text in ("<", ">") and before.endswith("=") and not before.endswith(("<=", ">=", "==")):
        return f"write {text}= with the = last, or 'implies' between two relations"
    if wants_operand:
        return f"unexpected {text!r}"
    if text in _TOKENS:
        return f"unexpected {text!r}; {_TOKENS[text]}"
    if kind not in ("name", "number", "(", "["):
        return f"unexpected {text!r}"
    raised = re.search(r"(\w+)\s*(?:\^|\*\*)\s*(\(?\s*-?[\w./]+\s*\)?)$", before)
    if raised and raised[1] in FUNCTION_NAMES:
        return power_of_function_hint(raised[1], raised[2])
    if (last := re.search(r"\w*$", before)) and last[0] in FUNCTION_NAMES:
        other = "" if last[0] in ELEMENTARY else f", or {last[0]}*... if it is a variable"
        return f"write {last[0]}(...) with brackets{other}"
    if kind == "number" and before[-1:].isdigit():
        return "write a number without spaces, and with one point at most"
    if re.search(r"(/|\^|\*\*)\s*-?[\w.]+$", before):
        cause = f"an operator is missing before {text!r}"
        return f"{cause}; write products with '*', and a whole divisor or exponent in brackets, as in 1/(2*n)"
    return f"an operator is missing before {text!r}; write products with '*'"


def power_of_function_hint(name: str, exponent: str) -> str:
    if name == "exp":
        return "write exp(x) or e^x, and a power of it as exp(x)^2"
    if "-" in exponent:
        return f"an inverse function has a name of its own, such as asin; a reciprocal is 1/{name}(x)"
    return f"write the power after the brackets, as in {name}(x)^{exponent}"


def index_hint(name: str) -> str:
    """For square brackets after what is no sequence. `name` is empty unless that is a real variable."""
    if name in ("Pr", "Prob", "Exp", "Ex", "V"):
        return f"write P[...], E[...] or Var[...] for chance, or declare 'sequence {name}'"
    if not name or name in FUNCTION_NAMES:
        return "use round brackets"
    return f"declare 'sequence {name}', 'vector {name}' or 'filtration {name}', or write {name}*(...) for a product"


def _misspelt(name: str) -> str:
    """A known name with letters exchanged or doubled, or a long one with a letter missing or added inside.
    With more at either end, as `nonincreasing`, `rsqrt` and `gamma_t` have, it is something else."""
    known = {known.lower().replace("_", ""): known for known in sorted(FUNCTION_NAMES)}
    spelt = name.lower().replace("_", "")
    for close in get_close_matches(spelt, known, 3, _LIKELY_TYPO):
        is_exchange = set(close) == set(spelt) and close[0] == spelt[0] and len(spelt) >= len(close) and spelt.isalpha()
        is_inner = len(spelt) >= _LONG_NAME and (close[:2], close[-1]) == (spelt[:2], spelt[-1])
        if close == spelt or is_exchange or (is_inner and abs(len(close) - len(spelt)) == 1):
            return known[close]
    return ""


def unknown_function(name: str) -> str:
    formula = _FORMULAS.get(name) or (_FORMULAS.get(name.lower()) if len(name) > 3 else "")
    if formula:
        return f"unknown function {name!r}; write {formula}"
    if meant := _misspelt(name):
        return f"unknown function {name!r}; did you mean {meant!r}?"
    if base := re.fullmatch(r"log(?:_(\w+)|([0-9]+))", name):
        return f"unknown function {name!r}; write log(x, {base[1] or base[2]}) for a logarithm to that base"
    return f"unknown function {name!r}; write {name}*(...) for a product, or declare 'function {name}' for any function"
