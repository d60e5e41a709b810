"""Plugging in: the GitHub bot, the MCP server, and the hook and installer for coding assistants."""
