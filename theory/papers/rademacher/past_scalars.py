"""The claims of `formulas.toml`, read once."""

from ..formulas import formulas

FORMULAS = formulas("rademacher")
