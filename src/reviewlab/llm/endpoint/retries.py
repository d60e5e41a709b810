"""Whether to send a request again, and after how long."""

import re
import time
from contextlib import suppress

from reviewlab.llm.endpoint.transport import Response
from reviewlab.llm.failures import CallFailed, Failure
from reviewlab.runtime.loose_json import amount_at, parse

RETRY_PAUSES = (0.5, 2.0)
RATE_LIMIT_PAUSES = (1, 2, 4, 8, 16, 32)  # together they outlast a limit per minute
_MAX_PAUSE = 120
_PROXY_TIMEOUT = 524  # the model ran on and was billed, and would take as long again
_DELAY_IN_BODY = r'(?:"retryDelay":\s*"|(?:retry|try again) (?:in|after) )(?:(\d+)m)?(\d+(?:\.\d+)?) ?(ms|s)'


class Retries:
    """The attempts that one call has left, for each kind of failure."""

    def __init__(self, deadline: float) -> None:
        self._deadline = deadline
        self._pauses: dict[Failure, list[float]] = {
            Failure.SERVER: [*RETRY_PAUSES],
            Failure.UNREACHABLE: [*RETRY_PAUSES],
            Failure.RATE_LIMIT: [*RATE_LIMIT_PAUSES],
        }

    def choose_pause(self, failed: CallFailed, response: Response | None) -> float:
        """The seconds to wait before the next attempt. Raises the failure if there should be none."""
        advice = response.headers.get("x-should-retry") if response else None
        pauses = self._pauses.get(failed.kind, self._pauses[Failure.SERVER] if advice == "true" else [])
        if not pauses or advice == "false" or (response and response.status == _PROXY_TIMEOUT):
            raise failed
        usual, asked = pauses.pop(0), _read_delay(response) if response else None
        pause = usual if asked is None else asked
        if pause > min(self._deadline - time.monotonic(), _MAX_PAUSE):
            failed.detail += f" (it asks for a wait of {asked:.0f} s)" if asked else ""
            raise failed
        return pause


def _read_delay(response: Response) -> float | None:
    """The seconds that a server asks a client to wait, in a header or in the error itself."""
    from email.utils import mktime_tz, parsedate_tz

    if (milliseconds := amount_at(parse(response.headers.get("retry-after-ms", "")))) is not None:
        return milliseconds / 1000
    if (seconds := amount_at(parse(retry_after := response.headers.get("retry-after", "")))) is not None:
        return seconds
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(retry_after):
            return max(mktime_tz(date) - time.time(), 0)
    if delay := re.search(_DELAY_IN_BODY, response.body.decode(errors="replace"), re.IGNORECASE):
        return 60 * float(delay[1] or 0) + float(delay[2]) / (1000 if delay[3] == "ms" else 1)
    return None
