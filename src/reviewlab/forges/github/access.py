"""Where GitHub is, and the token for it."""

import os
import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from reviewlab.core.errors import ReviewlabError

PUBLIC_API = "https://api.github.com"


@dataclass(frozen=True)
class GitHubAccess:
    """The API's URL, which on Enterprise Server ends in `/api/v3`, and a token. With none, requests are anonymous."""

    api_url: str
    token: str = field(default="", repr=False)

    @classmethod
    def from_environment(
        cls, token_variables: Sequence[str] = ("GITHUB_TOKEN",), environment: Mapping[str, str] = os.environ
    ) -> "GitHubAccess":
        url = environment.get("GITHUB_API_URL", "").strip().rstrip("/") or PUBLIC_API
        if not re.fullmatch(r"https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?(/[^\s?#]*)?", url):
            raise ReviewlabError("GITHUB_API_URL is not the address of an API", f"Give one like {PUBLIC_API}.")
        for name in token_variables:
            if token := environment.get(name, "").strip():
                if not re.fullmatch(r"[!-~]+", token):
                    raise ReviewlabError(f"{name} holds a space or a character that no token has", "Copy it again.")
                return cls(url, token)
        return cls(url)

    @property
    def web_url(self) -> str:
        """Where the pages and the git repositories are."""
        address = urlsplit(self.api_url)
        return f"{address.scheme}://{address.netloc.removeprefix('api.')}"

    def owns(self, url: str) -> bool:
        """Whether the token may be sent there."""
        return url.lower().startswith("{}://{}/".format(*urlsplit(self.api_url.lower())))

    def git_environment(self) -> dict[str, str]:
        """Variables that give git the token for this host alone. It neither shows in `ps` nor stays in a clone."""
        if not self.token:
            return {}
        index = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        variables = {"GIT_CONFIG_COUNT": str(index + 2)}
        # The empty value drops a header that the clone has kept, since GitHub refuses two.
        for at, header in enumerate(["", f"Authorization: Basic {self._basic_credentials}"], index):
            variables |= {f"GIT_CONFIG_KEY_{at}": f"http.{self.web_url}/.extraHeader", f"GIT_CONFIG_VALUE_{at}": header}
        return variables

    def scrub(self, text: str) -> str:
        """Masks the token in text from a server or from git, either of which may repeat what it was sent."""
        return text.replace(self._basic_credentials, "[token]").replace(self.token, "[token]") if self.token else text

    @property
    def _basic_credentials(self) -> str:
        return b64encode(f"x-access-token:{self.token}".encode()).decode()
