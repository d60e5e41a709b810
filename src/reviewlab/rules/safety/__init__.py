"""Faults on some path through a function: null dereferences, indexes out of bounds and resource leaks."""
