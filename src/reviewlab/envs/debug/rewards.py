"""What each step earns, in tenths, so that the sums are exact. A change here needs a new environment version."""

from collections.abc import Sequence

from reviewlab.sandbox.warm import CallOutcome, CallResult

UNIT = 10

FIXED = 10
ANALYSIS = 1
UNFIXED = -10
_WRONG_ANSWER, _RAISED, _DID_NOT_FINISH = -2, -3, -5


def failed_attempt(visible: Sequence[CallResult]) -> int:
    """Passing more tests makes it no milder: that would pay for hard-coding them, and tell of the hidden ones."""
    if any(call.outcome.ends_run for call in visible):
        return _DID_NOT_FINISH
    return _RAISED if any(call.outcome is CallOutcome.RAISED for call in visible) else _WRONG_ANSWER
