"""`boundcheck best`."""

from typing import Annotated

import typer

from ....theory.formula.name_lists import names
from .. import options


def best(
    formula: Annotated[str, typer.Argument(metavar="FORMULA", help="An inequality with a constant in it.")],
    constant: Annotated[str, typer.Option("--for", metavar="C", help="The constant to find.")] = "C",
    given: options.Given = None,
    declare: options.Declare = None,
    integers: options.Integers = None,
    constants: options.Constants = None,
    digits: Annotated[
        int, typer.Option(parser=options.whole_number, metavar="D", help="Enclose it to a relative 10^-D.")
    ] = 6,
    format: options.TextOrJson = options.PlainFormats.text,
    timeout: Annotated[float, typer.Option(parser=options.seconds, metavar="SECONDS", help="The time allowed.")] = 30,
    seed: options.Seed = 0,
    certificates: options.Certificates = None,
) -> None:
    """Enclose the best value of a constant."""
    import json

    from ...records.report import UnsavedError
    from ...reports.json import FORMAT
    from ...reports.terminal import printable
    from ..api import best as find

    hypotheses = [text.strip() for text in given or ()]
    settings = {"digits": digits, "timeout": timeout, "seed": seed, "certificates": certificates}
    settings["declare"] = declare or ()
    try:
        found = find(formula.strip(), constant, hypotheses, names(integers), names(constants), **settings)
        unsaved = None
    except UnsavedError as error:
        found, unsaved = error.found, error
    if format == "json":
        data = {"format": FORMAT, "value": found.enclosure, "constant": found.constant, "statement": found.statement}
        data |= {"best": "least" if found.least else "greatest", "exists": found.exists, "sharp": found.is_sharp}
        optional = {"exact": found.exact, "path" if found.parameter else "at": found.at, "parameter": found.parameter}
        optional["supported"] = found.supported
        for key in ("declare", "assumes", "trusted"):
            optional[key] = list(dict.fromkeys(item for result in found.results for item in getattr(result, key)))
        print(json.dumps(data | {key: value for key, value in optional.items() if value}))
    else:
        print("\n".join(map(printable, str(found).split("\n"))))
    if unsaved:
        raise unsaved
    raise typer.Exit(0 if found.is_sharp else 1)
