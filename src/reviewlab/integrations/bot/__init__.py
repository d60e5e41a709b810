"""The bot, on any forge. `running.py` is one run from top to bottom, and `forge.py` is what a forge supplies."""
