"""The exponential and the outermost eigenvalues of matrices that are not symmetric, against SciPy."""

from types import SimpleNamespace

import numpy as np
import pytest
import scipy.linalg

from boundcheck.numerics.certified.enclosure import enclose
from boundcheck.numerics.search.models.float_operations import _ON_VALUES as FLOATS
from boundcheck.theory.terms.term import num
from boundcheck.verify.kernel.models.cases import Cases
from boundcheck.verify.kernel.models.operation_values import _ON_VALUES as EXACT
from boundcheck.verify.kernel.models.tensors import entries

REFERENCE = {
    "expm": scipy.linalg.expm,
    "abscissa": lambda a: np.linalg.eigvals(a).real.max(),
    "spectral_radius": lambda a: abs(np.linalg.eigvals(a)).max(),
}
MATRICES = {
    "one entry": [[-3]],
    "symmetric": [[1, 2], [2, -4]],
    "nilpotent": [[1, 1], [-1, -1]],
    "rotation": [[-1, 3], [-2, 0]],
    "real pair": [[-5, 3], [2, 0]],
    "Jordan block": [[-1, 1, 0], [0, -1, 1], [0, 0, -1]],
    "a repeat that is not adjacent": [[2, 0, 0, 0], [1, -3, 0, 0], [4, 5, 2, 0], [1, 1, 1, -3]],
    "cycle": [[0, 1, 0], [0, 0, 1], [-1, 0, 0]],
    "irreducible": [[0, 1, 0], [0, 0, 1], [-7, 2, 1]],
}


@pytest.mark.parametrize("op", REFERENCE)
@pytest.mark.parametrize("rows", MATRICES.values(), ids=MATRICES)
def test_the_kernel_and_the_search_have_the_right_value(op, rows):
    expected, cases = np.ravel(REFERENCE[op](np.array(rows, float))), Cases((), ())
    with cases.scope([]):
        exact = entries(EXACT[op](cases, tuple(tuple(map(num, row)) for row in rows)))
    for bounds, value in zip((enclose(term, cases.box) for term in exact), expected, strict=True):
        assert [float(bounds.lo), float(bounds.hi)] == pytest.approx([value, value], rel=1e-9, abs=1e-7)
    batch = SimpleNamespace(xp=np, room=0, array=np.array)
    found = FLOATS[op](batch, np.array([rows, np.full_like(rows, np.nan, float)]))
    assert np.ravel(found[0]) == pytest.approx(expected, rel=1e-9, abs=1e-7)
    assert np.isnan(found[1]).all()
