"""Mutation operators, which inject bugs into source code."""
