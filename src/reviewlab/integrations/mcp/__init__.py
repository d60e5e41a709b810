"""The MCP tools, the gate that checks every call to them, and the server. Only the server needs the MCP SDK."""
