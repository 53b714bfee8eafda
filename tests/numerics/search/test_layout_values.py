import numpy as np
import pytest

from boundcheck.numerics.search.models.families import UnsupportedError
from boundcheck.numerics.search.models.layout_values import Batch


def test_a_vector_of_many_independent_entries_is_refused_before_it_is_built():
    batch = Batch(None, None)
    entries = [batch.along(key, np.arange(3)) for key in range(10)]
    assert batch.stacked(entries[:3], -1).shape == (3, 3, 3, 1, 3)
    with pytest.raises(UnsupportedError, match="too large"):
        batch.stacked(entries, -1)
