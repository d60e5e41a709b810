"""Reading GitHub's answers: the next page, how long a rate limit lasts, and why a request was refused."""

import json
import math
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from reviewlab.core.text import one_line
from reviewlab.forges.github.access import Access
from reviewlab.forges.github.errors import (
    BadToken,
    Forbidden,
    GitHubError,
    NotFound,
    RateLimited,
    Rejected,
    Unavailable,
)

_SECONDARY_LIMIT_SECONDS = 60
_REFUSALS: Mapping[int, tuple[type[GitHubError], str]] = {
    401: (BadToken, "Set GITHUB_TOKEN to a token that is valid."),
    403: (Forbidden, "Check the token's permissions."),
    404: (NotFound, "Check the name, and that the token may see it."),
    406: (Rejected, ""),
    410: (NotFound, ""),
    422: (Rejected, ""),
    451: (Forbidden, ""),
}


@dataclass(frozen=True)
class ApiResponse:
    """`request` is the method and the path, for messages. Header names are in lower case."""

    request: str
    status: int
    headers: Mapping[str, str]
    body: bytes

    def json(self) -> Any:
        """None for an empty body."""
        try:
            return json.loads(self.body) if self.body else None
        except (ValueError, RecursionError) as error:
            cause = f"the answer to {self.request} is not JSON"
            raise Unavailable(cause, "Check GITHUB_API_URL and any proxy.", self.status) from error

    @property
    def next_page(self) -> str | None:
        link = re.search(r'<([^>]+)>\s*;\s*rel="?next\b', self.headers.get("link", ""))
        return link[1] if link else None

    @property
    def is_rate_limited(self) -> bool:
        says_so = "retry-after" in self.headers or self._is_spent or re.search(rb"(?i)rate limit|abuse", self.body)
        return self.status == 429 or (self.status == 403 and bool(says_so))

    def seconds_to_wait(self, earlier_waits: int) -> float:
        """As GitHub asks: what `retry-after` says, else until the reset, else a minute that doubles each time."""
        if (asked := self._number("retry-after")) is not None:
            return asked
        return self.seconds_to_reset or float(_SECONDARY_LIMIT_SECONDS << earlier_waits)

    @property
    def seconds_to_reset(self) -> float:
        """Zero while requests are left. It goes by the server's clock, since this machine's may be minutes out."""
        if not self._is_spent or (reset := self._number("x-ratelimit-reset")) is None:
            return 0
        date = parsedate_tz(self.headers.get("date", ""))
        return max(reset - (mktime_tz(date) if date else time.time()), 0) + 1

    def refusal(self, access: Access) -> GitHubError:
        kind, remedy = _REFUSALS.get(self.status, (GitHubError, ""))
        if self.is_rate_limited:
            kind, remedy = RateLimited, "Try again later" + ("." if access.token else ", or set GITHUB_TOKEN.")
        elif self.status >= 500:
            kind, remedy = Unavailable, "Try again later."
        message, *details = (one_line(access.scrub(text))[:300] for text in self._explanations())
        said = "; ".join(filter(None, [message, *details[:5]]))
        cause = f"GitHub answered {self.status} to {self.request}" + (f" ({said})" if said else "")
        return kind(cause, remedy, self.status, tuple(details))

    def _explanations(self) -> list[str]:
        """The message, then each of `errors`, which are strings in some answers and objects in others."""
        try:
            record = self.json()
            return [str(record.get("message", "")), *map(_explanation, record.get("errors") or ())]
        except (Unavailable, AttributeError, TypeError):
            return [""]

    @property
    def _is_spent(self) -> bool:
        return self._number("x-ratelimit-remaining") == 0

    def _number(self, header: str) -> float | None:
        try:
            number = float(self.headers.get(header, ""))
        except ValueError:
            return None
        return number if 0 <= number < math.inf else None


def _explanation(error: object) -> str:
    if not isinstance(error, dict):
        return str(error)
    return " ".join(str(error[key]) for key in ("field", "code", "message") if error.get(key))
