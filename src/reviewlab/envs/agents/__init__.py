"""Agents that play the environments, and the means to train and measure them. See docs/agents.md."""
