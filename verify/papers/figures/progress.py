"""A progress bar for figures that train."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from rich.console import Console
from rich.progress import track

Item = TypeVar("Item")


def tracked(items: Sequence[Item], description: str) -> Iterable[Item]:
    console = Console(stderr=True)
    return track(items, description, console=console, transient=True, disable=not console.is_terminal)
