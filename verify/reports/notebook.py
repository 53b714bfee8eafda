"""A result in Jupyter."""

import re

from ...theory.errors import InputError
from ...theory.formula.latex_printer import latex, symbol
from ...theory.formula.reader import read_relations
from ..records.result import Result
from ..records.wording import findings, headline, hypotheses, standing
from .markdown import escaped


def _mathematics(text: str) -> str:
    """MathJax has no escapes inside \\text, so a statement in words loses the characters that would need them."""
    try:
        return latex(read_relations(text))
    except InputError:
        return r"\text{" + re.sub(r"[\\{}$%#&\n]", " ", text) + "}"


def _claim(result: Result) -> str:
    conditions = [
        *map(_mathematics, hypotheses(result)),
        *(symbol(n) + r" \in \mathbb{Z}" for n in result.integers),
    ]
    statement = _mathematics(result.statement)
    return statement + r" \quad \text{for } " + r",\ ".join(conditions) if conditions else statement


def as_latex(result: Result) -> str:
    values = {**(result.witness or {}), **result.path, **result.constants}
    found = "".join(r",\ " + _mathematics(f"{name} = {value}") for name, value in values.items())
    return rf"$\displaystyle {_claim(result)} \qquad \textbf{{{standing(result)}}}{found}$"


def as_markdown(result: Result) -> str:
    name = "" if result.name == result.statement else f"{result.name}: "
    lines = [f"**{escaped(name + headline(result))}**", "", f"$${_claim(result)}$$", ""]
    return "\n".join([*lines, *(f"- {escaped(finding)}" for finding in findings(result))])
