"""Curation by hand of each triplet: the questions, the saved answers, and the terminal screen."""
