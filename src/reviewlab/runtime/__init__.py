"""Files, caches, checkpoints, processes, workers and progress."""
