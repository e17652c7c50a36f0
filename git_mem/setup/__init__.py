"""Setting a repository up, and taking that out again.

Start at `init` and `uninstall`. `hooks` deals with git, and `agents` with the coding agents.
"""
