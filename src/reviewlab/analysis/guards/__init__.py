"""Which inputs a change lets past a test that used to stop them, and what then happens to them."""
