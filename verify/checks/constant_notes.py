"""What can be said of a claim with constants when nothing was established."""

import math
from dataclasses import replace

from ...numerics.certified.arb import precision
from ...theory.terms.claim import Claim
from ..engines.constants.constant_search import ConstantSearch
from ..engines.constants.demands import Estimate
from ..records.result import Reason, Result
from .counterexample_notes import support


def account(search: ConstantSearch, heading: Result, reason: Reason) -> Result:
    """Samples alone support no claim whose need keeps growing."""
    refuter = search.refuter
    if search.growing and search.growing.peak:
        return replace(heading, reason=_growth(search.growing))
    if refuter and search.sampled and refuter.evidence.count and not refuter.uncertified:
        sampled = Claim(refuter.statement, refuter.given, search.claim.integers)
        return support(replace(heading, constants=search.sampled), sampled, refuter.evidence)
    return replace(heading, reason=reason)


def _growth(estimate: Estimate) -> Reason:
    assert estimate.peak
    with precision(4096):
        point = estimate.landscape.point(estimate.peak.position)
    place = ", ".join(f"{axis.name} = {point[axis.name].str(6, radius=False)}" for axis in estimate.landscape.axes)
    decades = estimate.height / math.log(10)
    ratio = "no value is enough" if decades == math.inf else f"the ratio of the sides has reached 10^{decades:.3g}"
    return Reason("unbounded", f"the constants seem not to exist, but no path was certified: {ratio} near {place}")
