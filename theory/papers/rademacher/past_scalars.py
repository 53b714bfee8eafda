"""The claims of the TOML files beside this one, read once."""

from ..formulas import Formulas

FORMULAS = Formulas("rademacher")
