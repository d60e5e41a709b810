"""Environments that train review and debugging agents."""
