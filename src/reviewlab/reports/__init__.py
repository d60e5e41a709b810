"""Renders a review for people or for other programs, in a module for each format."""
