"""Data flow within one file: runs the changed functions on abstract values, and notes what reaches a sink."""
