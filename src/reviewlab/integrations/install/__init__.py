"""Writes an assistant's project files, and takes out again exactly what it wrote."""
