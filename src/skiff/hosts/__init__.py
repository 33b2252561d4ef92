"""Agent hosts: the MCP servers and skills that their files name. Those files are only ever read."""
