"""One result in full, for `boundcheck show`."""

from collections.abc import Iterable, Iterator, Mapping

from ..records.result import Result
from ..records.wording import findings, reading_lines
from .terminal import printable, wrapped
from .text import verdict_line

_WIDTH = 110


def _tree(result: Result, results: Mapping[str, Result], depth: int, seen: set[str]) -> Iterator[str]:
    for name in result.rests_on:
        premise = results.get(name)
        yield f"{'    ' * depth}{printable(name)}: {verdict_line(premise) if premise else 'not checked'}"
        if premise and name not in seen:
            seen.add(name)
            yield from _paragraphs(reading_lines(premise, _WIDTH - 4 * depth - 2), "    " * depth + "  ")
            yield from _tree(premise, results, depth + 1, seen)


def _paragraphs(texts: Iterable[str], margin: str = "    ") -> Iterator[str]:
    return wrapped((line for text in texts for line in text.split("\n")), margin, _WIDTH)


def story(name: str, results: Mapping[str, Result], names: Iterable[str]) -> str:
    """`names` are all those in the same paper or file, among which are this claim's repair and further faults."""
    result = results[name]
    argument = {"proved": "Proof", "refuted": "Refutation"}.get(result.verdict, "Argument")
    related = [other for other in names if other.startswith(f"{name}.") and other not in results]
    sections = {
        "Statement": _paragraphs(reading_lines(result, _WIDTH - 4)),
        "Source": _paragraphs([result.source, result.location]),
        "Findings": _paragraphs(findings(result)),
        argument: _paragraphs(result.explanation),
        "Rests on": _tree(result, results, 1, {name}),
        "Trusted": _paragraphs(result.trusted),
        "See also": _paragraphs(related),
    }
    blocks = ["\n".join([title, *lines]) for title, section in sections.items() if (lines := list(section))]
    return "\n\n".join([f"{printable(name)}: {verdict_line(result)}", *blocks])
