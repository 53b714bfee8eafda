"""Classical facts that proofs may quote."""
