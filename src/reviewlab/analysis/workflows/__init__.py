"""GitHub workflows and composite actions: their steps, and what an outsider controls in them."""
