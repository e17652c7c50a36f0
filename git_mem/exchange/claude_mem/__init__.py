"""Importing the database of claude-mem, another memory tool."""
