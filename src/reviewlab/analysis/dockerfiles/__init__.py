"""Dockerfiles: their stages, who the image runs as, and what it downloads."""
