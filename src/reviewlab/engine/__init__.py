"""The review pipeline and its stages. Start at `pipeline.py`."""
