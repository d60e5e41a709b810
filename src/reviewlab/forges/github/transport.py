"""One exchange with GitHub. Only this file knows the HTTP library."""

from collections.abc import Mapping
from urllib.parse import urlsplit

import httpx2

from reviewlab.forges.github.access import Access
from reviewlab.forges.github.answers import ApiResponse
from reviewlab.forges.github.errors import GitHubError, Rejected, Unavailable

MAX_ANSWER_BYTES = 100 << 20
_TIMEOUT = httpx2.Timeout(60, connect=15)
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


class GitHubTransport:
    def __init__(self, access: Access) -> None:
        self._access = access
        address = urlsplit(access.api_url)
        headers = {"user-agent": "reviewlab", "x-github-api-version": "2022-11-28"}
        try:
            self._client = httpx2.Client(
                headers=headers | ({"authorization": f"Bearer {access.token}"} if access.token else {}),
                timeout=_TIMEOUT,
                verify=address.scheme == "https",  # certificates are slow to load
                trust_env=address.scheme == "https" or address.hostname not in _THIS_MACHINE,
            )
        except (OSError, ValueError, ImportError, httpx2.InvalidURL) as error:
            raise GitHubError(f"the proxy or certificate settings are unusable ({error})") from error

    def close(self) -> None:
        self._client.close()

    def exchange(self, method: str, url: str, headers: Mapping[str, str], body: bytes | None) -> ApiResponse:
        if not self._access.owns(url):
            cause = f"GitHub pointed to {self._access.scrub(url)!r:.200}, which is not on its own host"
            raise GitHubError(cause, "The token is sent nowhere else. Check GITHUB_API_URL.")
        request = f"{method} {urlsplit(url).path}"
        try:
            with self._client.stream(method, url, headers=headers, content=body) as response:
                data = bytearray()
                for piece in response.iter_bytes():
                    data += piece
                    if len(data) > MAX_ANSWER_BYTES:
                        raise Rejected(f"the answer to {request} is larger than {MAX_ANSWER_BYTES >> 20} MB")
                return ApiResponse(request, response.status_code, dict(response.headers), bytes(data))
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            detail = self._access.scrub(str(error)) or type(error).__name__
            cause = f"{self._access.api_url} did not answer {request} ({detail})"
            raise Unavailable(cause, "Check the network and GITHUB_API_URL.") from error
