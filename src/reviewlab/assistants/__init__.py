"""Plugging into coding assistants: tools over MCP, a hook after each edit, and the files that register both."""
