"""Registering hooks and the MCP server with coding agents, in their own settings files.

Start at `registration`. `destinations` says which entry goes in which file, `edit_settings` puts
it there, and `receipts` notes what is needed to take it out again.
"""
