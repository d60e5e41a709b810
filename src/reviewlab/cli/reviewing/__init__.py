"""The commands that review a change and act on its findings."""
