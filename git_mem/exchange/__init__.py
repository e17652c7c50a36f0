"""Importing and exporting memories.

Start with `records`, which says what a record holds. `jsonl` and `claude_mem` read records, and
`importing` stores them. `exporting` makes them from the store.
"""
