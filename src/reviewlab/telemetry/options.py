"""What the user may choose about traces."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TraceOptions:
    """The `[traces]` table. Past any limit the oldest traces are deleted; with `keep` at 0, none is stored."""

    keep: int = 1000
    keep_days: float = 30
    keep_mb: float = 100
    content: bool = False
