"""Where GitHub is, and the token for it."""

import os
from collections.abc import Mapping, Sequence
from urllib.parse import urlsplit

from reviewlab.forges.access import Access, check_url, read_token

PUBLIC_API = "https://api.github.com"


class GitHubAccess(Access):
    """On Enterprise Server, the API's URL ends in `/api/v3`."""

    forge, url_variable, token_variable = "GitHub", "GITHUB_API_URL", "GITHUB_TOKEN"

    @classmethod
    def from_environment(
        cls, token_variables: Sequence[str] = ("GITHUB_TOKEN",), environment: Mapping[str, str] = os.environ
    ) -> "GitHubAccess":
        url = environment.get(cls.url_variable, "").strip().rstrip("/") or PUBLIC_API
        tokens = (read_token(name, environment) for name in token_variables)
        return cls(check_url(url, cls.url_variable, PUBLIC_API), next(filter(None, tokens), ""))

    @property
    def web_url(self) -> str:
        address = urlsplit(self.api_url)
        return f"{address.scheme}://{address.netloc.removeprefix('api.')}"

    @property
    def headers(self) -> dict[str, str]:
        version = {"x-github-api-version": "2022-11-28"}
        return version | ({"authorization": f"Bearer {self.token}"} if self.token else {})

    @property
    def git_user(self) -> str:
        return "x-access-token"
