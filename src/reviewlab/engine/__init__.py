"""Runs a review: chooses the change and its terms, asks the panel, checks what it says, and decides."""
