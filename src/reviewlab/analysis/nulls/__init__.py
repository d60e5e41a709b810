"""Uses of values that can be null, or are not there yet. These build on `analysis.cfg`."""
