"""Building a mined project from scratch: its dependencies with the network, then its tests without."""
