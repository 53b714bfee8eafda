"""The prover for claims past scalars. It brings each goal down to scalar goals, for the prover that it is given."""
