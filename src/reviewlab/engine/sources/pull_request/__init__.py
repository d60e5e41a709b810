"""Loads a pull request for review, from a checkout if there is one and otherwise from the API."""
