"""Clients for code hosts."""
