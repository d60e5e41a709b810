"""The benchmark of evidence retrieval."""
