"""Calling a function in untrusted Python code in about a millisecond, in a confined child of a warm interpreter."""

from reviewlab.sandbox.warm.calls import CallLimits, CallOutcome, CallRequest, CallResult, Unordered
from reviewlab.sandbox.warm.pool import ForkServers, Isolation, shared_servers

__all__ = [
    "CallLimits",
    "CallOutcome",
    "CallRequest",
    "CallResult",
    "ForkServers",
    "Isolation",
    "Unordered",
    "shared_servers",
]
