"""Registering hooks and the MCP server with coding agents, in their own settings files."""
