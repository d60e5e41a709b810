"""Name resolution across files: where imports lead, which definitions changed, and what uses them."""
