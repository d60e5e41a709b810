"""Static analysis of source code. It knows nothing of findings or reviews."""
