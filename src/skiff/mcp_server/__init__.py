"""skiff as an MCP server."""
