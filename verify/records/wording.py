"""A result in words, for every format that has prose."""

import re
from collections.abc import Iterator, Mapping

from .report import counted, verdict_words
from .result import Result


def assignments(values: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())


def standing(result: Result) -> str:
    """The verdict, and how it compares with an expected failure."""
    words = verdict_words(result)
    if result.expect != "fails":
        return words
    return f"{words}, as expected" if result.shown_false else f"{words}, but expected to fail"


def evidence(result: Result) -> str:
    """How the verdict was reached."""
    parts = [result.method] if result.method else []
    if result.instances and result.verdict != "proved":
        parts.append(counted(result.instances, "instance"))
    if result.worst_ratio is not None:
        parts.append(f"worst ratio {result.worst_ratio:.6g}")
    return "; ".join(parts)


def hypotheses(result: Result) -> list[str]:
    """With `a <= x` and `x <= b` joined again, as they were most likely written."""
    chains: list[str] = []
    for text in result.given:
        start, sign, rest = text.partition(" <")
        if (
            sign
            and chains
            and not result.declare
            and " for " not in text + chains[-1]
            and chains[-1].endswith((f" < {start}", f" <= {start}"))
        ):
            chains[-1] += sign + rest
        else:
            chains.append(text)
    return chains


def _conditions(result: Result) -> list[str]:
    label = "integers" if len(result.integers) > 1 else "integer"
    whole = [f"{label} {', '.join(result.integers)}"] if result.integers else []
    return [*result.declare, *hypotheses(result), *whole]


def reading(result: Result) -> str:
    """The claim as the checker read it."""
    conditions = _conditions(result)
    return result.statement + (f"  for {', '.join(conditions)}" if conditions else "")


def reading_lines(result: Result, width: float) -> list[str]:
    """If the reading is too long, its hypotheses go beneath the statement, and lines break between them."""
    conditions = _conditions(result)
    if len(reading(result)) <= width or not conditions:
        return [reading(result)]
    lines = [result.statement, f"  for {conditions[0]}"]
    for condition in conditions[1:]:
        fits = len(lines[-1]) + len(condition) + 3 <= width
        lines[-1:] = [f"{lines[-1]}, {condition}"] if fits else [f"{lines[-1]},", f"      {condition}"]
    return lines


def findings(result: Result) -> Iterator[str]:
    if result.witness:
        yield f"counterexample: {assignments(result.witness)}"
    if result.path:
        yield f"path: {assignments(result.path)}"
    if result.constants:
        yield f"with {assignments(result.constants)}"
    if result.reason:
        yield f"{result.reason.word}: {result.reason.sentence}"
    yield from result.notes
    if result.assumes:
        yield f"assumes: {'; '.join(result.assumes)}"
    for mutant in result.mutants:
        found = assignments(mutant.witness or mutant.path or mutant.constants) if mutant.verdict != "supported" else ""
        word = "along" if mutant.path else "with" if mutant.constants else "at"
        fate = verdict_words(mutant) if mutant.shown_false else f"survives, {verdict_words(mutant)}"
        if mutant.cut_short and mutant.reason:
            fate = f"undecided ({mutant.reason.word})"
        yield f"mutant: {mutant.change}: {fate}" + (f" {word} {found}" if found else "")


def headline(result: Result) -> str:
    return standing(result) + (f" ({evidence(result)})" if evidence(result) else "")


def account(result: Result) -> list[str]:
    """Everything but the name and the place."""
    return [headline(result), reading(result), *findings(result)]


def file_and_line(location: str) -> tuple[str, str]:
    match = re.fullmatch(r"(.*):(\d+)", location, re.DOTALL)
    return (match[1], match[2]) if match else (location, "")
