import numpy as np
import pytest
import torch

from boundcheck.theory.formula.claim_reader import make_claim
from boundcheck.verify.checks.settle import settle
from boundcheck.verify.engines.refute import screen
from boundcheck.verify.engines.toolkit.points.region import Region
from boundcheck.verify.records.settings import Settings

DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"))]


@pytest.mark.parametrize("device", DEVICES)
def test_the_screen_keeps_admissible_violations(device):
    claim = make_claim("abs(x - 0.37) + abs(y - 0.61) >= 0.02", ["0 <= x <= 1", "0 <= y <= 1", "x^2 + y^2 <= 0.51"])
    region = Region(claim.given, claim.integers, frozenset(claim.variables))
    batch = next(screen.screened(region, claim.statement, np.random.default_rng(0), 3, device))
    x, y = (batch.x[region.names.index(name)] for name in "xy")
    assert len(batch) == 100 and (x**2 + y**2 <= 0.51).all()
    assert (abs(x - 0.37) + abs(y - 0.61)).min() < 0.02


def test_a_thorough_search_screens(monkeypatch):
    class ScreenedError(Exception):
        pass

    def stop(*_):
        raise ScreenedError

    monkeypatch.setattr(screen, "screened", stop)
    claim = make_claim("zeta(x) != besselj(0, x)/7 - 7 + 1/(x - 1)", ["0 < x < 1"])
    with pytest.raises(ScreenedError):
        settle(claim, Settings(timeout=120, effort="thorough"))
