"""The commands for the bot and for coding assistants."""
