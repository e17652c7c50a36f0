"""Importing the database of claude-mem, another memory tool.

Start with `importer`. It has `read_tables` copy the tables, and `rows` turn them into records.
"""
