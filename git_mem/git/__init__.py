"""The only code that runs git.

Start at `repository`, which the other modules take as their first argument. Every command is
started by `process.run`. Agents' hooks use `gitdir` instead, which reads git's files where it can.
"""
