"""The code around a change that a model needs in order to judge it."""
