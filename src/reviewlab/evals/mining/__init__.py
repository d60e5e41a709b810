"""Mines cases from the fixes in a repository's history, and traces bugs to their commits with SZZ."""
