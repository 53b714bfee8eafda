"""Methods and facts for matrices: identities, the positive order, eigenvalues, norms and determinants."""
