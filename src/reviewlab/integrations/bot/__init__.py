"""The GitHub bot. `running.py` is one run from top to bottom."""
