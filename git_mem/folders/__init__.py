"""Blocks of recent memories in folders' context files, which never get in git's way.

Start at `refresh`: `changes` names the folders to look at, `targets` reads them, `planning` decides
and `edits` writes. `blocks` parses a file. `git_filter`, `hiding` and `cleaning` keep blocks out of
git.
"""
