"""A small MCP server on stdio whose notes live in memory, so that it shows what a session keeps."""

from mcp.server.mcpserver import MCPServer

server = MCPServer("logbook")
notes = []


@server.tool()
def add_note(text: str) -> str:
    """Write a note in the logbook."""
    notes.append(text)
    return f"note {len(notes)} written"


@server.tool(annotations={"readOnlyHint": True})
def read_notes() -> str:
    """Read every note in the logbook."""
    return "\n".join(notes)


server.run()
