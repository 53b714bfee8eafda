"""What several parts of the catalogue share."""

from ...checks.kinds.entry import Entry

Entries = list[Entry]

# For the checks that compare their enclosures with torch.
TORCH = ("hypothesis", "torch", f"{__name__.rpartition('.verify.')[0]}.numerics.papers.encdec.families.rough_batch")

LATE_TAIL = "the tail starts at N + 2"
