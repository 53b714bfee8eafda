"""Running checks: workers, the cluster and stored certificates."""
