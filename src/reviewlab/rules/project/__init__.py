"""Rules that look beyond the changed file: at callers, history and tests."""
