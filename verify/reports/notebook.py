"""A result in Jupyter."""

import re

from ...theory.errors import InputError
from ...theory.formula.latex_printer import latex, symbol
from ...theory.formula.reader import read_relations
from ...theory.formula.statement_latex import claim_latex
from ..records.result import Result
from ..records.wording import findings, headline, hypotheses, standing
from .markdown import escaped
from .rereading import sorted_claim_of
from .value_latex import value_latex


def _mathematics(text: str) -> str:
    """MathJax has no escapes inside \\text, so a statement in words loses the characters that would need them."""
    try:
        return latex(read_relations(text))
    except InputError:
        return r"\text{" + re.sub(r"[\\{}$%#&\n]", " ", text) + "}"


def _claim(result: Result) -> str:
    if claim := sorted_claim_of(result):
        statement, conditions = claim_latex(claim)
        return statement + r", \quad \text{where } " + r";\ ".join(conditions) if conditions else statement
    conditions = [
        *map(_mathematics, hypotheses(result)),
        *(symbol(n) + r" \in \mathbb{Z}" for n in result.integers),
    ]
    statement = _mathematics(result.statement)
    return statement + r" \quad \text{for } " + r",\ ".join(conditions) if conditions else statement


def _value(name: str, text: str, result: Result) -> str:
    if claim := sorted_claim_of(result):
        return value_latex(name, text, claim)
    return _mathematics(f"{name} = {text}")


def as_latex(result: Result) -> str:
    values = {**(result.witness or {}), **result.path, **result.constants}
    found = "".join(r",\ " + _value(name, text, result) for name, text in values.items())
    return rf"$\displaystyle {_claim(result)} \qquad \textbf{{{standing(result)}}}{found}$"


def as_markdown(result: Result) -> str:
    name = "" if result.name == result.statement else f"{result.name}: "
    lines = [f"**{escaped(name + headline(result))}**", "", f"$${_claim(result)}$$", ""]
    return "\n".join([*lines, *(f"- {escaped(finding)}" for finding in findings(result))])
