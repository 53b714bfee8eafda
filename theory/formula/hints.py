"""What to write in place of something that cannot be read. A hint that might lead to another meaning is not given."""

import re
from difflib import get_close_matches

from .vocabulary import FUNCTION_NAMES

_CHARACTERS = {
    "\\": "; LaTeX belongs in a .tex file",
    "²": "; write ^2",
    "³": "; write ^3",
    "√": "; write sqrt(...)",
    "@": "; write A*x, or dot(x, y)",
    "'": "; write transpose(A), grad(f, x), or another name such as x_prime",
    "&": "; join relations with 'and'",
    "‖": "; write norm(...)",
    "%": "; write a remainder as n - m*floor(n/m), and a percentage as a fraction",
    "∀": "; write 'for all' after the relation",
}
_HYPOTHESES = "hypotheses go in --given, or under the key given"
_TOKENS = {
    **dict.fromkeys(("if", "where", "when"), _HYPOTHESES),
    "for": f"{_HYPOTHESES}, and a quantifier starts with 'for all' or 'for some'",
    ",": "join whole relations with 'and', and write numbers without commas",
    "..": "write a range as t in 1..T",
}
# Functions that the language lacks, and whose names are close to those of others.
_FORMULAS = {
    "sinc": "sin(x)/x, or sin(pi*x)/(pi*x)",
    "log1p": "log(1 + x)",
    "expm1": "exp(x) - 1",
    "exp2": "2^x",
    "lg": "log2(x) or log10(x)",
    "loglog": "log(log(x))",
    "cbrt": "x^(1/3)",
    "pow": "x^y",
    "square": "x^2",
    "relu": "max(x, 0)",
    "sigmoid": "1/(1 + exp(-x))",
    "logit": "log(x/(1 - x))",
    "softplus": "log(1 + exp(x))",
    "round": "floor(x + 1/2)",
    "mod": "n - m*floor(n/m)",
    "trigamma": "polygamma(1, x)",
    "binom": "binomial(m, k)",
    "erfcx": "exp(x^2)*erfc(x)",
    "cosec": "csc(x)",
    "logdet": "log(det(A))",
    "E": "E[X], and declare random X",
    "P": "P[X >= t], and declare random X",
    "Pr": "P[X >= t], and declare random X",
    "Var": "Var[X], and declare random X",
    "Cov": "Cov[X, Y], and declare random X, Y",
    "O": "the relation with <~, as in a <~ b",
}
_UNRELATED = re.compile(r"inv$|^(arg|inv|log|a|arc|d)|^(erfi|bessel.|gammainc|pinv|factorial2|subfactorial|expint)$")
_LIKELY_TYPO = 0.8


def character_hint(source: str, column: int) -> str:
    qualified = re.search(r"\b(\w+)\.$", source[: column + 1]), re.match(r"\.(\w+)", source[column:])
    if qualified[0] and qualified[1]:
        name = qualified[1][1]
        if name == "T":
            return f"; write transpose({qualified[0][1]})"
        if name in FUNCTION_NAMES or name in ("pi", "e"):
            return f"; write {name} without {qualified[0][0]!r}"
    return _CHARACTERS.get(source[column], "")


def token_hint(source: str, column: int, kind: str, text: str, wants_operand: bool) -> str:
    before = source[:column].rstrip()[-60:]
    if text == "|":
        return "unexpected '|'; write abs(...), or norm(...) of a declared vector"
    if kind == "relation" and before.endswith("=") and not before.endswith(("<=", ">=", "==")):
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
        return f"write {last[0]}(...) with brackets, or {last[0]}*... if it is a variable"
    if kind == "number" and before[-1:].isdigit():
        return "write a number without spaces"
    return f"an operator is missing before {text!r}; write products with '*'"


def power_of_function_hint(name: str, exponent: str) -> str:
    inverse = "; an inverse function has a name of its own, such as asin" if "-" in exponent else ""
    return f"write the power after the brackets, as in {name}(x)^{exponent}{inverse}"


def unknown_function(name: str) -> str:
    if name in _FORMULAS:
        return f"unknown function {name!r}; write {_FORMULAS[name]}"
    known = {known.lower(): known for known in sorted(FUNCTION_NAMES, reverse=True)}
    spelt = name.lower().replace("_", "")
    close = [spelt] if spelt in known else get_close_matches(spelt, known, 1, _LIKELY_TYPO)
    if close and len(name) > 1 and (spelt in known or not _UNRELATED.search(spelt)):
        return f"unknown function {name!r}; did you mean {known[close[0]]!r}?"
    return (
        f"unknown function {name!r}; declare 'function {name}' if it is any function, or write {name}*(...) if a number"
    )
