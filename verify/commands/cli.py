"""The command line."""

import atexit
import gc
import io
import re
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from ...numerics.search.threads import load_with_one_thread
from ...theory.errors import InputError
from ..reports.terminal import error_text
from .subcommands import COMMANDS

BAD_INPUT = 2
# Python's default is 700. Imports and terms leave few cycles, so most collections would find nothing.
_OBJECTS_PER_COLLECTION = 50_000
# The commands that take their defaults from pyproject.toml.
_CONFIGURED = ("check", "review", "verify", "show", "table")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"boundcheck {version('boundcheck')}")
        raise typer.Exit


def _start(
    context: typer.Context,
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Prove or refute the bounds in learning-theory and approximation-theory papers.

    Try:  boundcheck check "log(1 + x) <= x" --given "x > -1"
    """
    if context.invoked_subcommand in _CONFIGURED:
        from .config import defaults

        found = defaults(Path.cwd())
        if context.invoked_subcommand == "review" and found.get("format") in ("latex", "junit"):
            del found["format"]  # It is meant for the commands that have it.
        context.default_map = {context.invoked_subcommand: found}


def _application(arguments: Sequence[str]) -> typer.Typer:
    app = typer.Typer(
        callback=_start,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        app.command()(getattr(import_module(f".subcommands.{name}", __package__), name))
    return app


def _shielded(argument: str) -> str:
    """A leading space keeps a formula such as `-x^2 <= 0` from being taken for an option."""
    is_option = re.match(r"(--|-[A-Za-z]+)$|--[A-Za-z][\w-]+(=|$)", argument)
    return f" {argument}" if argument.startswith("-") and not is_option else argument


def run(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit status."""
    try:
        _application(arguments)([_shielded(argument) for argument in arguments], prog_name="boundcheck")
    except InputError as error:
        print(error_text(error), file=sys.stderr)
        return BAD_INPUT
    except OSError as error:  # Such as a full disk behind standard output.
        print(error_text(InputError(error.strerror or str(error), str(error.filename or ""))), file=sys.stderr)
        return BAD_INPUT
    except SystemExit as stop:
        return int(stop.code or 0)
    return 0


def collect_garbage_rarely() -> None:
    gc.set_threshold(_OBJECTS_PER_COLLECTION)


def main() -> None:
    # CI systems cancel a job with SIGTERM; it deserves the same partial report as Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    load_with_one_thread()
    collect_garbage_rarely()
    atexit.register(gc.freeze)  # This spares the last collection.
    sys.exit(run(sys.argv[1:]))
