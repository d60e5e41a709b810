"""Scoring answers to the two tasks made from review triplets: writing the comment, and acting on it."""
