"""The type of a batch of numbers: a NumPy array, a torch tensor or a plain number."""

from typing import Any

Array = Any
