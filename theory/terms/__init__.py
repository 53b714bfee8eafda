"""The term tree, its table of operations, sorts, relations and claims."""

from . import operations, sorted_operations

__all__ = ["operations", "sorted_operations"]  # Importing them fills the table.
