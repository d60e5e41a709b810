"""Taint analysis: an abstract interpreter that follows untrusted input through one file, from sources to sinks."""
