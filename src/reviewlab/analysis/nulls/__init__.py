"""Uses of values that can be null. These build on the nullness facts of `analysis.cfg`."""
