"""The server's options. A combination that would expose the machine is refused here."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from ipaddress import ip_address
from pathlib import Path
from typing import Literal

from reviewlab.core.errors import ReviewlabError
from reviewlab.engine.reviewers.model.options import PanelOptions

TOKEN_VARIABLE = "REVIEWLAB_TOKEN"
MIN_TOKEN_LENGTH = 16

Mode = Literal["local", "token", "public"]

_ORIGIN = re.compile(r"https?://[^/\s*]+")
_HOST = re.compile(r"[\w.-]+|[0-9a-f]*:[0-9a-f]*:[0-9a-f:.]*", re.IGNORECASE)


@dataclass(frozen=True)
class ServerOptions:
    """The options of `reviewlab serve`.

    `reviewers` are those that a request may choose from, and `max_sessions` counts for each environment and protocol.
    With `only`, nothing is served but that environment, over OpenEnv.
    """

    host: str = "127.0.0.1"
    port: int = 8000
    token: str | None = field(default=None, repr=False)
    public: bool = False
    allowed_hosts: Sequence[str] = ()
    allowed_origins: Sequence[str] = ()
    reviewers: Sequence[str] = ("builtin",)
    models: PanelOptions = field(default_factory=PanelOptions)
    judge: str | None = None
    config: Path | None = None
    cases: Path | None = None
    clones: Sequence[Path] = ()
    test_command: str | None = None
    since: str | None = None
    debug_tasks: Path | None = None
    results: Path | None = None
    no_sandbox: bool = False
    only: str | None = None
    max_sessions: int = 512
    idle_seconds: float = 900
    max_uploads: int = 100
    upload_seconds: float = 3600
    max_reviews: int = 4

    def __post_init__(self) -> None:
        if not self.host:
            raise ReviewlabError("--host is empty", "Give an address, such as 127.0.0.1.")
        if self.token is not None and not re.fullmatch(f"[!-~]{{{MIN_TOKEN_LENGTH},}}", self.token):
            cause = f"the token must have at least {MIN_TOKEN_LENGTH} ASCII characters, and no space"
            raise ReviewlabError(cause, "Make one with: openssl rand -hex 24")
        if self.mode == "local" and not self.is_local_only:
            cause = f"serving {[self.host, *self.allowed_hosts][-1]} would let others run code and spend money here"
            raise ReviewlabError(cause, f"Set {TOKEN_VARIABLE}, or give --public for a demonstration.")
        if self.public and (others := [name for name in self.reviewers if name != "builtin"]):
            raise ReviewlabError(f"--public allows no reviewer but builtin, so not {others[0]}", "Use a token instead.")
        if self.public and self.judge:
            raise ReviewlabError(
                "--public calls no model, so it has no judge", "Leave out --judge, or use a token instead."
            )
        if self.public and self.results:
            raise ReviewlabError("--public shows no stored results", "Leave out --results, or use a token instead.")
        if self.public and self.no_sandbox:
            raise ReviewlabError("--public runs no code outside the sandbox", "Leave out --no-sandbox.")
        if wrong := [name for name in self.allowed_hosts if not _HOST.fullmatch(name)]:
            raise ReviewlabError(f"'{wrong[0]}' is not a host name", "Write it with no scheme and no port.")
        if wrong := [origin for origin in self.allowed_origins if not _ORIGIN.fullmatch(origin)]:
            raise ReviewlabError(f"'{wrong[0]}' is not an origin", "Write it as https://example.com, with no path.")

    @property
    def mode(self) -> Mode:
        return "public" if self.public else "token" if self.token else "local"

    @property
    def is_local_only(self) -> bool:
        return is_loopback(self.host) and not self.allowed_hosts


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
