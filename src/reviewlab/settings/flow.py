"""A project's own sources, sinks and sanitisers."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FlowSettings:
    """The `[flow]` table."""
