"""What an assistant may call, and the gate through which every call goes. None of it needs the MCP SDK."""
