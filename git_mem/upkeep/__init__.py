"""Tending the store: `gc` finds what can be archived, and `rename_projects` reunites names."""
