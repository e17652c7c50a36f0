"""Setting a repository up, and taking that out again."""
