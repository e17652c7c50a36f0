"""The MCP server: the same reading and writing as the command line, as tools for agents."""
