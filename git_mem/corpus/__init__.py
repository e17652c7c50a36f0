"""Named sets of memories that a model answers questions about."""
