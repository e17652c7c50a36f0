"""The files of instructions that agents' clients load by themselves, such as AGENTS.md.

`loading` reads those of one client, `holding` tells whether they hold a memory, and `entries` puts
one into such a file.
"""
