"""What each step earns, in tenths, so that the sums are exact. A change here needs a new environment version."""

from collections.abc import Sequence

from reviewlab.sandbox.warm import CallOutcome, CallResult

UNIT = 10

FIXED = 10
ANALYSIS = 1
UNFIXED = -10
_WRONG_ANSWER, _RAISED, _DID_NOT_FINISH = -2, -3, -5


def penalize_attempt(visible: Sequence[CallResult]) -> int:
    """Returns the penalty for a failed fix.

    Passing more tests does not lessen it, which would reward hard-coding them.
    """
    if any(call.outcome.ends_run for call in visible):
        return _DID_NOT_FINISH
    return _RAISED if any(call.outcome is CallOutcome.RAISED for call in visible) else _WRONG_ANSWER
