"""Operators that bind a variable: sums, products, integrals, derivatives, extrema and limits.

An operator is read exactly when its body is a formula in its variable. If the variable hides in a subscript or inside
an unknown scalar, that part is no constant, and the operator becomes a scalar itself.
"""

from ...errors import InputError
from ...terms.term import Term
from ..syntax.nodes import Factor, Row, latex
from ..syntax.symbols import EXTREMA, LIMITS
from .abstraction import is_nonnegative, probe
from .calculus import read_derivative, read_integral
from .reach import summands
from .reader_state import Reader
from .sums_and_products import read_series


def overreaching(reader: Reader, row: Row) -> Term:
    """Summands that use a variable bound before them, as in `\\sum_t a_t - b_t`."""
    parts = [probe(reader, part) for part in summands(row, merge=False)]
    if all(part is not None and not reader.hidden_letters(part) for part in parts):
        raise InputError(f"in {latex(row)} a bound variable occurs after a + or -; put the operator's body in brackets")
    row = row[row[0].is_sign("+") :]
    return reader.scalar(row, "total", row)


def read(reader: Reader, row: Row, i: int) -> Factor | None:
    node = row[i]
    if node.is_sign("\\sum", "\\prod"):
        return read_series(reader, node, row[i + 1 :]), len(row)
    if node.is_sign("\\int"):
        return read_integral(reader, row, i)
    if node.is_sign(*EXTREMA, *LIMITS):
        return _extremum(reader, row[i:]), len(row)
    return read_derivative(reader, row, i) if node.text == "\\frac" and node.kind == "command" else None


def _extremum(reader: Reader, row: Row) -> Term:
    if len(row) == 1:
        raise InputError(f"{latex(row)} lacks an operand")
    try:
        body = probe(reader, row[1:])
    except InputError:
        if row[0].text in LIMITS:
            raise
        body = None  # What has a maximum is a number.
    return reader.scalar(row, row[0].stem, row[1:], nonnegative=is_nonnegative(reader, body))
