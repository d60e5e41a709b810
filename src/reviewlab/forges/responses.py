"""One HTTP exchange with a forge, and what its response says: the next page, a rate limit, or an error."""

import json
import math
import re
import ssl
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any
from urllib.parse import urlsplit

import httpx2

from reviewlab.core.text import one_line
from reviewlab.forges import errors
from reviewlab.forges.access import Access

MAX_RESPONSE_BYTES = 100 << 20
_SECONDARY_LIMIT_SECONDS = 60
_ERRORS: Mapping[int, tuple[type[errors.ForgeError], str]] = {
    400: (errors.Rejected, ""),
    401: (errors.BadToken, "Set {token} to a token that is valid."),
    403: (errors.Forbidden, "Check the token's permissions."),
    404: (errors.NotFound, "Check the name, and that the token may see it."),
    406: (errors.Rejected, ""),
    410: (errors.NotFound, ""),
    422: (errors.Rejected, ""),
    451: (errors.Forbidden, ""),
}
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class ApiResponse:
    """A response from the API. `request` is the method and path, for messages. Header names are in lower case."""

    request: str
    status: int
    headers: Mapping[str, str]
    body: bytes

    def json(self) -> Any:
        """Parses the body, or returns None if it is empty."""
        try:
            return json.loads(self.body) if self.body else None
        except (ValueError, RecursionError) as error:
            cause = f"the answer to {self.request} is not JSON"
            raise errors.Unavailable(cause, "Check the API's URL and any proxy.", self.status) from error

    @property
    def next_page(self) -> str | None:
        link = re.search(r'<([^>]+)>\s*;\s*rel="?next\b', self.headers.get("link", ""))
        return link[1] if link else None

    @property
    def is_rate_limited(self) -> bool:
        says_so = "retry-after" in self.headers or self._is_exhausted or re.search(rb"(?i)rate limit|abuse", self.body)
        return self.status == 429 or (self.status == 403 and bool(says_so))

    def seconds_to_wait(self, earlier_waits: int) -> float:
        """The wait asked for: `retry-after`, else until the reset, else a minute that doubles each time."""
        if (asked := self._read_number("retry-after")) is not None:
            return asked
        return self.seconds_to_reset or float(_SECONDARY_LIMIT_SECONDS << earlier_waits)

    @property
    def seconds_to_reset(self) -> float:
        """Seconds until an exhausted rate limit resets, by the server's clock, since ours may be minutes out."""
        if not self._is_exhausted or (reset := self._read_limit("reset")) is None:
            return 0
        date = parsedate_tz(self.headers.get("date", ""))
        return max(reset - (mktime_tz(date) if date else time.time()), 0) + 1

    def to_error(self, access: Access) -> errors.ForgeError:
        kind, remedy = _ERRORS.get(self.status, (errors.ForgeError, ""))
        if self.is_rate_limited:
            kind, remedy = errors.RateLimited, "Try again later" + ("." if access.token else ", or set {token}.")
        elif self.status >= 500:
            kind, remedy = errors.Unavailable, "Try again later."
        try:
            record = self.json()
            texts = [str(record.get("message") or record.get("error_description") or record.get("error", ""))]
            texts += [*map(_format_error, record.get("errors") or ())]
        except (errors.Unavailable, AttributeError, TypeError):
            texts = [""]
        message, *details = (one_line(access.scrub(text))[:300] for text in texts)
        messages = "; ".join(filter(None, [message, *details[:5]]))
        cause = f"{access.forge} answered {self.status} to {self.request}" + (f" ({messages})" if messages else "")
        return kind(cause, remedy.format(token=access.token_variable), self.status, tuple(details))

    @property
    def _is_exhausted(self) -> bool:
        return self._read_limit("remaining") == 0

    def _read_limit(self, name: str) -> float | None:
        """GitHub's headers have an `x-` that GitLab's lack."""
        header = f"ratelimit-{name}"
        return self._read_number(header if header in self.headers else f"x-{header}")

    def _read_number(self, header: str) -> float | None:
        try:
            number = float(self.headers.get(header, ""))
        except ValueError:
            return None
        return number if 0 <= number < math.inf else None


class Transport:
    """The HTTP connection. It sends the token to the API's own host and nowhere else."""

    def __init__(self, access: Access) -> None:
        self._access = access
        address = urlsplit(access.api_url)
        try:
            self._client = httpx2.Client(
                headers={"user-agent": "reviewlab", **access.headers},
                timeout=httpx2.Timeout(60, connect=15),
                # Certificates are slow to load.
                verify=address.scheme == "https" and _load_certificates(access.ca_file),
                trust_env=address.scheme == "https" or address.hostname not in _LOOPBACK,
            )
        except (OSError, ValueError, ImportError, httpx2.InvalidURL) as error:
            raise errors.ForgeError(f"the proxy or certificate settings are unusable ({error})") from error

    def close(self) -> None:
        self._client.close()

    def exchange(self, method: str, url: str, headers: Mapping[str, str], body: bytes | None) -> ApiResponse:
        if not self._access.owns(url):
            cause = f"{self._access.forge} pointed to {self._access.scrub(url)!r:.200}, which is not on its own host"
            raise errors.ForgeError(cause, f"The token is sent nowhere else. Check {self._access.url_variable}.")
        request = f"{method} {urlsplit(url).path}"
        try:
            with self._client.stream(method, url, headers=headers, content=body) as response:
                data = bytearray()
                for piece in response.iter_bytes():
                    data += piece
                    if len(data) > MAX_RESPONSE_BYTES:
                        raise errors.Rejected(f"the answer to {request} is larger than {MAX_RESPONSE_BYTES >> 20} MB")
                return ApiResponse(request, response.status_code, dict(response.headers), bytes(data))
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            detail = self._access.scrub(str(error)) or type(error).__name__
            cause = f"{self._access.api_url} did not answer {request} ({detail})"
            raise errors.Unavailable(cause, f"Check the network and {self._access.url_variable}.") from error


def _load_certificates(ca_file: str) -> ssl.SSLContext:
    context = httpx2.create_ssl_context()
    if ca_file:
        context.load_verify_locations(ca_file)
    return context


def _format_error(error: object) -> str:
    """Formats one of `errors`, which are strings in some answers and objects in others."""
    if not isinstance(error, dict):
        return str(error)
    return " ".join(str(error[key]) for key in ("field", "code", "message") if error.get(key))
