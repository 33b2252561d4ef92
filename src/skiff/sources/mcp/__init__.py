"""MCP servers as a source, through the official SDK."""
