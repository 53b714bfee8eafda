"""A review for the terminal, for scripts and for GitHub Actions."""

import json
from collections.abc import Iterator
from typing import Any

from ...records.wording import assignments
from ...reports import github
from ...reports.json import FORMAT, error_data
from ...reports.terminal import coloured, columns, printable, wrapped
from .quotation import without_layout
from .reviewed import Review, ReviewedStep
from .rewriting import Change

_WHERE_THEY_APPLY = ("reason", "declare", "given", "repaired", "notes", "explanation", "comment", "rests_on")


def _in_words(change: Change) -> str:
    old, new = (without_layout(text).strip() for text in (change.old, change.new))
    return f"{old} becomes {new}" if old and new else f"add {new}" if new else f"remove {old}"


def _account(step: ReviewedStep, *others: ReviewedStep) -> Iterator[str]:
    yield f"printed: {step.latex}"
    if step.rewritten:
        yield f"repair:  {step.repair}"
        yield from (f"change:  {_in_words(change)}  ({change.location})" for change in step.rewritten.changes)
    yield from (f"it also mends the suspect step at {other.location}" for other in others)
    yield f"read as: {step.statement}" + (f"  for {', '.join(step.given)}" if step.given else "")
    yield from (f"fact: {fact.statement}  ({fact.location})" for fact in step.facts)
    if step.needs:
        yield f"needs: {', '.join(step.needs)}"
    if step.witness:
        yield f"counterexample: {assignments(step.witness)}"
    yield from step.notes
    yield from (f"it rests on the suspect step at {place}" for place in step.rests_on)


def as_text(review: Review) -> str:
    lines: list[str] = []
    for step, *others in review.findings:
        lines.append(f"{printable(step.location)}: {coloured('suspect', 'red')} ({printable(step.reason)})")
        lines += [*wrapped(_account(step, *others), "    ", columns()), ""]
    return "\n".join([*lines, review.summary, *review.caveats]) if review.steps else ""


def _step_data(step: ReviewedStep, rank: int | None) -> dict[str, Any]:
    data: dict[str, Any] = {key: getattr(step, key) for key in ("location", "status", "latex", "statement")}
    data["facts"] = [fact._asdict() for fact in step.facts]
    data |= {"needs": step.needs, "witness": step.witness, "repair": step.repair}
    if rank:
        data["rank"] = rank
    if step.rewritten:
        data["changes"] = [{"location": c.location, "old": c.old, "new": c.new} for c in step.rewritten.changes]
    return data | {key: value for key in _WHERE_THEY_APPLY if (value := getattr(step, key))}


def as_json(review: Review) -> str:
    """One step on each line, which suits both `grep` and `diff`."""
    steps = ",".join("\n  " + json.dumps(_step_data(step, review.rank(step))) for step in review.steps)
    rest = {
        "errors": [error_data(error) for error in review.errors],
        "reused": review.reused,
        "unfinished": review.unfinished,
        "seconds": round(review.seconds, 3),
    }
    closing = "".join(f',\n "{key}": {json.dumps(value)}' for key, value in rest.items())
    return f'{{"format": {FORMAT}, "counts": {json.dumps(review.counts)}, "steps": [{steps}]{closing}}}'


def remarks(review: Review) -> list[github.Entry]:
    """The suspects come first, as GitHub shows only ten annotations of each level."""
    conditional = [step for step in review.steps if step.status == "conditional"]
    return [
        *(("error", s[0].location, "suspect step", [s[0].reason, *_account(*s)]) for s in review.findings),
        *map(github.error_entry, review.errors),
        *(("notice", step.location, "conditional step", [*_account(step)]) for step in conditional),
    ]


def as_annotations(review: Review) -> str:
    return "\n".join([*(github.annotation(*entry) for entry in remarks(review)), review.summary, *review.caveats])


RENDERERS = {"text": as_text, "json": as_json, "github": as_annotations}
