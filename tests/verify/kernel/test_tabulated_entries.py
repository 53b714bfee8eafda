"""Vectors and matrices whose entries a formula gives."""

import pytest
from both_ways import is_provable, is_refutable

from boundcheck.theory.errors import InputError
from boundcheck.theory.formula.claim_reader import Declarations, read_claim


def claim(statement, *given):
    return read_claim(statement, Declarations(given, declare=["sequence a"]))


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("Vector(n, i -> 1/i)[n] == 1/n", "Vector(n, i -> 1/i)[n + 1] == 1/(n + 1)"),
        ("Vector(n, i -> 1/i)[1] == 1", "Vector(n, i -> 1/(i - 2))[1] == -1"),
        ("Matrix(m, n, i -> j -> i - 2*j)[m, 1] == m - 2", "Matrix(m, n, i -> j -> i - 2*j)[m, 1] == 1 - 2*m"),
        ("Matrix(m, n, i -> j -> sqrt(n - j))[1, n] == 0", "Matrix(m, n, i -> j -> sqrt(m - j))[1, 1] >= 0"),
        ("transpose(Matrix(n, n, a))[1, n] == a[n, 1]", "transpose(Matrix(n, n, a))[1, n] == a[1, n]"),
        ("Sum(Vector(n, j -> i*j)[n], (i, 1, 2)) == 3*n", "Vector(n, j -> i*j)[n] == n"),
        ("Matrix(n, n, a)*Id == Matrix(n, n, a)", "Matrix(n, n, a) + Id == Matrix(n, n, a)"),
    ],
)
def test_an_entry_has_its_formula_if_all_the_entries_are_defined(true, false):
    assert is_provable(claim(true), 300) and not is_refutable(claim(true))
    assert is_refutable(claim(false)) and not is_provable(claim(false), 100)


@pytest.mark.parametrize(
    "term", ["Vector(n, 3)", "Vector(n, i -> j -> i)", "Matrix(n, n, i -> i)", "Vector(n, i -> Ones(2))"]
)
def test_each_entry_needs_a_number(term):
    with pytest.raises(InputError, match="a number for each entry"):
        claim(f"{term} == 0")
