"""Calling a function in untrusted Python code in about a millisecond, in a confined child of a warm interpreter."""

from reviewlab.sandbox.warm.calls import Call, Limits, Outcome, Request, Unordered
from reviewlab.sandbox.warm.launching import Isolation
from reviewlab.sandbox.warm.pool import ForkServers, shared_servers

__all__ = ["Call", "ForkServers", "Isolation", "Limits", "Outcome", "Request", "Unordered", "shared_servers"]
