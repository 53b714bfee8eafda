import math
import weakref

import pytest
import torch

from boundcheck.numerics.search.device import CPU, has_gpu, working_size
from boundcheck.numerics.search.draws import uniform_rows
from boundcheck.numerics.search.floats import torch_function
from boundcheck.numerics.search.screening import Box, batch_rows, leaders, worst_points
from boundcheck.theory.formula.reader import read_term

DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not has_gpu(), reason="no GPU"))]


def test_the_draws_are_splitmix64():
    """Seed 0 starts from state 0, whose first words are published with the algorithm."""
    words = [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]
    assert uniform_rows(0, range(1), 3, CPU).tolist() == [[(word >> 11) / 2**53 for word in words]]


def test_the_draws_do_not_depend_on_the_batches():
    parts = [uniform_rows(5, rows, 4, CPU) for rows in (range(3), range(3, 10))]
    whole = uniform_rows(5, range(10), 4, CPU)
    assert torch.equal(torch.cat(parts), whole) and not torch.isin(whole, uniform_rows(6, range(10), 4, CPU)).any()


@pytest.mark.parametrize("device", DEVICES)
def test_climbing_reaches_the_peak_and_stays_in_the_box(device):
    def score(rows):
        return torch.where(rows[:, 0] < 0.1, torch.nan, rows[:, 1] - (rows[:, 0] - 0.7) ** 2)

    ((value, best), _), place = worst_points(Box(score, [0, 0], [1, 2]), 200, 2, 0, device)
    assert best == pytest.approx([0.7, 2], abs=0.01) and best[1] <= 2
    assert (value, place) == (pytest.approx(2, abs=1e-4), device)


def test_batches_shrink_as_the_intermediates_grow():
    constant, rows = torch.ones(10**6, dtype=torch.float64), torch.ones(1, 2, dtype=torch.float64)

    def sized(width):
        return batch_rows(lambda rows: (rows[:, :1] * constant[:width]).sum(1), rows)

    assert sized(64) == 16 * sized(1024) and sized(10**6) == 1


def test_a_batch_fits_what_is_free_on_a_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _: (2**28, 2**36))
    monkeypatch.setattr(torch.cuda, "memory_reserved", lambda _: 0)
    monkeypatch.setattr(torch.cuda, "memory_allocated", lambda _: 0)
    assert 2**20 < 8 * working_size(torch.device("cuda"), 1) < 2**28 / 32


def test_every_row_is_scored_once_and_the_best_are_kept():
    found, _ = leaders(Box(lambda rows: (rows * torch.ones(2**14)).mean(1), [0], [1]), 1001, 5, 3, math.inf, CPU)
    assert [x for (x,) in found] == uniform_rows(3, range(1001), 1, CPU)[:, 0].topk(5).values.tolist()


def test_a_long_formula_holds_few_intermediates():
    live, counts = weakref.WeakSet(), []

    class Counted(torch.Tensor):
        @classmethod
        def __torch_function__(cls, *call, **options):
            live.add(value := super().__torch_function__(*call, **options))
            counts.append(len(live))
            return value

    x = torch.ones(3, dtype=torch.float64)
    _, inner = torch_function(read_term("sin(" * 20 + "x" + ")" * 20), read_term("sin(x)"))({"x": Counted(x)})
    assert len(counts) == 20 and max(counts) == 3
    assert torch.equal(inner.as_subclass(torch.Tensor), x.sin())
