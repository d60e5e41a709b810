"""Where a forge's API is, and the token for it."""

import os
import re
from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar
from urllib.parse import urlsplit

from reviewlab.core.errors import ReviewlabError

_URL = re.compile(r"https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?(/[^\s?#]*)?")


@dataclass(frozen=True)
class Access(ABC):
    """The API's URL and a token. With none, requests are anonymous. `ca_file` holds a private certificate authority."""

    api_url: str
    token: str = field(default="", repr=False)
    ca_file: str = ""

    # For messages: the forge's name, and the variables that the user sets.
    forge: ClassVar[str]
    url_variable: ClassVar[str]
    token_variable: ClassVar[str]

    @property
    @abstractmethod
    def web_url(self) -> str:
        """Where the pages and the git repositories are."""

    @property
    @abstractmethod
    def headers(self) -> dict[str, str]:
        """The headers of every request, the token's among them."""

    @property
    @abstractmethod
    def git_user(self) -> str:
        """The user name that goes with the token in git's requests."""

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
        return b64encode(f"{self.git_user}:{self.token}".encode()).decode()


def check_url(url: str, variable: str, example: str) -> str:
    if not _URL.fullmatch(url):
        raise ReviewlabError(f"{variable} is not the address of an API", f"Give one like {example}.")
    return url


def read_token(variable: str, environment: Mapping[str, str]) -> str:
    if not re.fullmatch(r"[!-~]*", token := environment.get(variable, "").strip()):
        raise ReviewlabError(f"{variable} holds a space or a character that no token has", "Copy it again.")
    return token
