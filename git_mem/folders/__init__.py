"""Blocks of recent memories in folders' context files, which never get in git's way."""
