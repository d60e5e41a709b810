"""The coding agents' command lines, used as plain models on the user's own login."""
