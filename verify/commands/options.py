"""Options that several commands share."""

import re
from collections.abc import Iterable
from enum import StrEnum
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...theory.errors import InputError, did_you_mean
from ...theory.formula.name_lists import names

if TYPE_CHECKING:
    from ...theory.formula.declarations import Declarations

MAX_TIMEOUT = 10**6
MAX_JOBS = 1024
MAX_SEED = 2**32 - 1
VERDICTS = ("proved", "refuted", "argued", "supported", "undecided", "cited")

Formats = StrEnum("Formats", ["text", "json", "latex", "junit", "github"])
PlainFormats = StrEnum("PlainFormats", ["text", "json"])
Devices = StrEnum("Devices", ["auto", "cpu", "cuda"])
Efforts = StrEnum("Efforts", ["normal", "thorough"])


def number(value: object) -> Fraction:
    """A decimal or a fraction, exactly."""
    text = str(value).strip().replace("−", "-")
    decimal = r"([0-9]{1,100}\.?[0-9]{0,100}|\.[0-9]{1,100})([eE][-+]?[0-9]{1,3})?"
    if re.fullmatch(rf"[-+]?{decimal}(\s*/\s*{decimal})?", text):
        top, _, bottom = text.partition("/")
        if Fraction(bottom or 1):
            return Fraction(top) / Fraction(bottom or 1)
    raise typer.BadParameter(f"{text!r} is not a number such as 2, 0.25, 1e-6 or 1/3")


def number_option(help: str, *flags: str) -> Any:
    """For `Annotated[Fraction, number_option("...")]`."""
    return typer.Option(*flags, parser=number, metavar="NUMBER", help=help)


def seconds(value: object) -> float:
    if not 0 < number(value) <= MAX_TIMEOUT:
        raise typer.BadParameter(f"{value} is not a time above 0 and at most {MAX_TIMEOUT:,} seconds")
    return float(number(value))


def _whole(value: object, least: int, most: int) -> int:
    if number(value).denominator != 1 or not least <= number(value) <= most:
        raise typer.BadParameter(f"{value} is not a whole number from {least} to {most:,}")
    return int(number(value))


def job_count(value: object) -> int:
    return _whole(value, 1, MAX_JOBS)


def whole_number(value: object) -> int:
    if number(value).denominator != 1:
        raise typer.BadParameter(f"{value} is not a whole number")
    return int(number(value))


def seed_value(value: object) -> int:
    return _whole(value, 0, MAX_SEED)


def verdict_list(value: object) -> str:
    for word in names([str(value)]) or [""]:
        if word not in (*VERDICTS, "none"):
            hint = did_you_mean(word, VERDICTS) or f"; choose from {', '.join(VERDICTS)}, or none"
            raise typer.BadParameter(f"{word!r} is not a verdict{hint}")
    return str(value)


def failing_verdicts(lists: Iterable[str] | None) -> frozenset[str]:
    """What `--fail-on` asks for. A refutation fails the run under any choice but `none`."""
    words = set(names(lists or ["undecided"]))
    if "none" in words and len(words) > 1:
        raise InputError("--fail-on takes verdicts, or none, but not both")
    return frozenset() if "none" in words else frozenset({"refuted", *words})


def declarations(
    given: list[str] | None, integers: list[str] | None, constants: list[str] | None, declare: list[str] | None
) -> "Declarations":
    from ...theory.formula.declarations import Declarations

    return Declarations([text.strip() for text in given or ()], names(integers), names(constants), declare or ())


Given = Annotated[list[str] | None, typer.Option(metavar="RELATION", help="A hypothesis of the formula. Repeatable.")]
Declare = Annotated[
    list[str] | None,
    typer.Option(metavar="'vector x, y'", help="Vectors, matrices, sequences, functions or random things. Repeatable."),
]
Integers = Annotated[list[str] | None, typer.Option(metavar="n,k", help="The formula's integer symbols.")]
Constants = Annotated[
    list[str] | None,
    typer.Option(metavar="C", help="Positive constants that are said to exist. C(alpha) may depend on alpha."),
]
Timeout = Annotated[float, typer.Option(parser=seconds, metavar="SECONDS", help="The time allowed for each claim.")]
ToolTimeout = Annotated[
    float, typer.Option(parser=seconds, metavar="SECONDS", help="Give up after this much processor time.")
]
Effort = Annotated[Efforts, typer.Option(help="How many instances to try.")]
EffortTimeout = Annotated[
    float | None,
    typer.Option(parser=seconds, metavar="SECONDS", help="The time for each claim.  [default: 10, or 120 if thorough]"),
]
# A main theorem of a paper certifies a hundred instances, and screens a hundred thousand.
PAPER_SECONDS = {Efforts.normal: 120, Efforts.thorough: 1200}
PaperTimeout = Annotated[
    float | None,
    typer.Option(parser=seconds, metavar="SECONDS", help="Time for each claim.  [default: 120, or 1200 if thorough]"),
]
MixedTimeout = Annotated[
    float | None,
    typer.Option(parser=seconds, metavar="SECONDS", help="The time for each claim.  [default: 10, or 120 if built in]"),
]
Jobs = Annotated[
    int | None, typer.Option(parser=job_count, metavar="N", help="Worker processes.  [default: one for each core]")
]
Seed = Annotated[int, typer.Option(parser=seed_value, metavar="N", help="The seed of every random search.")]
Device = Annotated[Devices, typer.Option(help="Where torch runs.")]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to.")]
Format = Annotated[Formats, typer.Option("--format", help="How to print the results.")]
TextOrJson = Annotated[PlainFormats, typer.Option("--format", help="How to print the result.")]
Certificates = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Save certificates here, and reuse those that still apply.")
]
FailOn = Annotated[
    list[str] | None,
    typer.Option(
        parser=verdict_list,
        metavar="VERDICTS",
        help="The verdicts that give exit status 1 beside refuted, or none.  [default: undecided]",
    ),
]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run the claims on this Dask cluster.")]
Explain = Annotated[bool, typer.Option("--explain", help="Also print each proof or counterexample in words.")]
Mutate = Annotated[bool, typer.Option("--mutate", help="Also tighten each claim, and say which changes are refuted.")]
Bare = Annotated[bool, typer.Option("--bare", help="In LaTeX, write the tabular alone.")]
