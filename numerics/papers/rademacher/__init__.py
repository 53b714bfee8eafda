"""Shared-node kernel approximations with signs, their certified errors, and Rademacher complexities."""
