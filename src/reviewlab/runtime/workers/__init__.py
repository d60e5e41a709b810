"""Spreading work over this machine's cores, or a Ray cluster's."""
