"""OAuth logins for every kind of HTTP source. The protocol is the MCP SDK's."""
