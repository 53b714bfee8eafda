"""The formulas in a sentence, set as mathematics. Only the typography changes, and no character passes unescaped."""

import re
from collections.abc import Iterator
from contextlib import suppress

from ....theory.errors import InputError
from ....theory.formula.latex_printer import GREEK, symbol
from ....theory.formula.reader import read_relations, read_term
from ....theory.terms.claim import Claim
from .table_record import Cell, Math

_FUNCTIONS = {name: "\\" + name for name in ("exp", "log", "ln", "sin", "cos", "max", "min", "sup")} | {
    name: rf"\operatorname{{{name}}}" for name in ("abs", "diag", "floor", "span")
}
_SIGNS = {
    "<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne", "->": r"\to", "...": r"\dots", "||": r"\|", "*": r"\cdot",
    "L1": "L^1", "L2": "L^2", "oo": r"\infty",
}  # fmt: skip
_NAME = r"[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)*"
_TOKEN = re.compile(rf"[<>=!]=|->|\.\.\.|\|\||\d+(?:\.\d+)?|{_NAME}|\S")
_PLAIN = re.compile(r"[A-Za-z0-9_^*/+\-=<>|'().,\[\]! ]+")
_OPERATOR = re.compile(r"[-+=<>]|[<>=!]=|->")
# Mathematics only beside a sign: articles, numbers, and references such as (30)-(32), (ii) and B.2.
_DOUBTFUL = re.compile(r"[aAI]|[\d.,]+|(\((\d[\d.]*|i+)\)-?)+|[A-Z]\.\d+")
_QUOTED = re.compile(r"(?<!\S)'([a-z].*?)'(?![a-z])")
_RANGE_DASH = re.compile(r"(?<=\d\))-(?=\(\d[\d.]*\))")  # As in (30)-(32).
_WORDLIKE = re.compile(r"[A-Za-z]-[a-z]{2}|[a-z]{2}-[a-z]|'s\b|[a-z]\.[a-z]")


def _is_symbol(name: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z]\d*", name)) or "_" in name or name.rstrip("0123456789") in GREEK


def _is_formula(word: str) -> bool:
    if not _PLAIN.fullmatch(word) or _DOUBTFUL.fullmatch(word):
        return False
    if re.search(r"[A-Za-z]\(|[\^*]", word):
        return True
    names = re.findall(_NAME, word)
    return not _WORDLIKE.search(word) and all(_is_symbol(name) or name in ("log", "ln", "sup", "max") for name in names)


def _depth(text: str) -> int:
    return sum(map(text.count, "([")) - sum(map(text.count, ")]"))


def _argument(tokens: list[str]) -> str:
    """Takes from `tokens` one token or bracket, with its sign. A bracket with no sign is not needed."""
    taken = [tokens.pop(0) for _ in tokens[: 2 if tokens[:1] == ["-"] else 1]]
    while tokens and _depth("".join(taken)) > 0:
        taken.append(tokens.pop(0))
    return _transcribed(taken[1:-1] if taken[:1] == ["("] and taken[-1] == ")" else taken)


def _transcribed(tokens: list[str]) -> str:
    parts: list[str] = []
    while tokens:
        token = tokens.pop(0)
        if token in ("^", "_"):
            base = parts.pop() if parts else ""
            parts.append(
                f"{base if re.fullmatch(r'.?[A-Za-z0-9]+', base) else f'{{{base}}}'}{token}{{{_argument(tokens)}}}"
            )
        elif token == "[" and parts and re.fullmatch("[A-Za-z]", parts[-1]) and tokens[1:2] == ["]"]:
            index, _ = tokens.pop(0), tokens.pop(0)
            parts.append(f"{parts.pop()}_{{{_transcribed([index])}}}")
        elif token == "sqrt":
            parts.append(rf"\sqrt{{{_argument(tokens)}}}")
        elif token == "'":
            parts.append("{}'")
        else:
            parts.append(_SIGNS.get(token) or _FUNCTIONS.get(token) or (symbol(token) if token[0].isalpha() else token))
    return " ".join(parts)


def _formula(text: str) -> Cell:
    """What is in formula syntax is read. The rest is as an author would type it, such as c' exp(V t) P."""
    if re.search(r"\*|(Integral|Sum|abs|sqrt|floor)\(|^\w+_\w+$", text):
        with suppress(InputError):
            return Claim(read_relations(text)) if re.search("[<>=]", text) else read_term(text)
    return Math(_transcribed(_TOKEN.findall(text)))


def _continues(run: str, word: str) -> bool:
    last, core = run.rpartition(" ")[2], word.rstrip(".,;:") or word
    if not _PLAIN.fullmatch(f"{run} {core}"):
        return False
    if _OPERATOR.fullmatch(last) or (_depth(run) > 0 and _has_formula(run)):
        return True
    if last.endswith((",", ".")):
        return False
    return bool(_OPERATOR.fullmatch(core)) or (
        _is_formula(core) and (_is_formula(last) or last.isdigit() or " " in run)
    )


def _has_formula(run: str) -> bool:
    return any(_is_formula(word.rstrip(".,")) for word in run.split())


def _runs(sentence: str) -> Iterator[str]:
    run, *words = sentence.split(" ")
    for word in words:
        if _continues(run, word):
            run += f" {word}"
        else:
            yield run
            run = word
    yield run


def with_math(sentence: str) -> Cell:
    cells: list[Cell] = []
    for i, run in enumerate(_runs(_RANGE_DASH.sub("–", _QUOTED.sub(r"‘\1’", sentence)))):
        core, space = run.rstrip(".,;:"), " " if i else ""
        if _PLAIN.fullmatch(core) and _has_formula(core):
            cells += [space, _formula(core), run[len(core) :]]
        elif (hyphenated := re.fullmatch(r"([b-zB-HJ-Z])(-[a-z]{2}.*)", run)) is not None:
            cells += [space, Math(hyphenated[1]), hyphenated[2]]
        else:
            cells.append(space + run)
    return tuple(cells)
