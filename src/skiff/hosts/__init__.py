"""Agent hosts: the MCP servers that their files name. Those files are only ever read."""
