"""Agents for the review environment."""
