"""Control-flow graphs and the data-flow analyses on them. Start with `flow.py`."""
