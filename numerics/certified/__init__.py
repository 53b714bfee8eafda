"""What a verdict may rest on."""

from .binders import enclosures as enclosures  # Importing it fills `enclosure.BINDER_RANGES`.
