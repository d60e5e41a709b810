"""Dismissed findings: by a stored fingerprint, or by an ignore comment in the code."""
