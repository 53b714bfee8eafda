"""What several parts of the catalogue share."""

from ...checks.kinds import Cited, Formula, Reduction, Sampled

Entries = list[Cited | Formula | Reduction | Sampled]

# For the checks that compare their enclosures with torch.
TORCH = ("hypothesis", "torch", f"{__name__.rpartition('.verify.')[0]}.numerics.papers.encdec.families.rough_batch")

LATE_TAIL = "the tail starts at N + 2"
