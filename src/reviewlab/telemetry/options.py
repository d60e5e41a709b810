"""What the user may choose about traces."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TraceOptions:
    """The oldest traces go first, once any limit is passed. With `keep` at 0, none is stored."""

    keep: int = 1000
    keep_days: float = 30
    keep_mb: float = 100
    content: bool = False
