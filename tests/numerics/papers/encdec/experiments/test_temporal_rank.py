import numpy as np

from boundcheck.numerics.papers.encdec.experiments.temporal_rank import high_rank_target, low_rank_target

TIMES = np.arange(1, 31)


def test_the_diagonal_target_has_full_rank():
    kernel, rank = high_rank_target(30)
    np.testing.assert_allclose(kernel, np.diag(np.cos(TIMES)), atol=1e-15)
    assert rank == 30


def test_the_cosine_target_has_rank_two():
    kernel, rank = low_rank_target(30)
    expected = sum(np.outer(np.cos(n * np.pi * TIMES), np.cos(n * np.pi * TIMES)) / (n + 1) for n in range(100))
    np.testing.assert_allclose(kernel, expected, atol=1e-13)
    assert rank == 2
