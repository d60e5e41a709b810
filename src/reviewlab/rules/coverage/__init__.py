"""What the tests do not check. `engine/prove` finds these, by running the tests."""
