"""Where GitLab is, and the token for it."""

import os
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from reviewlab.core.errors import ReviewlabError
from reviewlab.forges.access import Access, check_url, read_token

PUBLIC_URL = "https://gitlab.com"
_API = "/api/v4"
_ADDRESS = re.compile(
    r"(?:(https?)://)?(?:[^/@\s]*@)?([\w.-]+(?::\d{1,5})?|\[[\da-f:]+\](?::\d{1,5})?)"
    r"((?:/(?!\.\.?/)[\w.][\w.-]*){2,}?)(?:/-)?/merge_requests/(\d{1,12})(?:[/?#.].*)?",
    re.ASCII,
)


@dataclass(frozen=True)
class GitLabAccess(Access):
    """`is_job_token`: the token is a pipeline's own, which reads little and writes nothing."""

    is_job_token: bool = False

    forge = "GitLab"
    url_variable = "GITLAB_URL"
    token_variable = "GITLAB_TOKEN"

    @classmethod
    def at(cls, root: str) -> "GitLabAccess":
        """Access to the instance at `root`, with a token only if the environment says that it is for that host."""
        is_own_pipeline = _find_origin(root) == _find_origin(_find_pipeline())
        ca_file = os.environ.get("CI_SERVER_TLS_CA_FILE", "") if is_own_pipeline else ""
        if _find_origin(root) == _find_origin(_find_home()) and (token := read_token(cls.token_variable, os.environ)):
            return cls(root + _API, token, ca_file)
        token = read_token("CI_JOB_TOKEN", os.environ) if is_own_pipeline else ""
        return cls(root + _API, token, ca_file, is_job_token=bool(token))

    @classmethod
    def in_pipeline(cls) -> "GitLabAccess":
        if not (root := _find_pipeline()):
            remedy = "GitLab sets it. To review a merge request by hand, use `reviewlab review --pr URL`."
            raise ReviewlabError("CI_API_V4_URL is not set", remedy)
        return cls.at(root)

    @property
    def web_url(self) -> str:
        return self.api_url.removesuffix(_API)

    @property
    def headers(self) -> dict[str, str]:
        return {"job-token" if self.is_job_token else "private-token": self.token} if self.token else {}

    @property
    def git_user(self) -> str:
        return "gitlab-ci-token" if self.is_job_token else "oauth2"

    @property
    def has_own_token(self) -> bool:
        """Whether it has GITLAB_TOKEN, and so an account."""
        return bool(self.token) and not self.is_job_token

    def explain_missing_token(self) -> str:
        if os.environ.get(self.token_variable, "").strip():
            return f"GITLAB_TOKEN is sent only to {_find_home()}; if it is for {self.web_url}, set GITLAB_URL to that"
        return "GITLAB_TOKEN is not set"


def is_merge_request(address: str) -> bool:
    return "/merge_requests/" in address and not re.search(r"/pulls?/\d+([/?#.].*)?$", address)


def parse_address(address: str) -> tuple[GitLabAccess, str, int]:
    """The instance, the project's path and the number, from a merge request's URL."""
    if not (found := _ADDRESS.fullmatch(address.strip())):
        shown = re.sub(r"[^/]*@|\?.*", "", address)  # either may hold a token
        remedy = "Give one like https://gitlab.com/GROUP/PROJECT/-/merge_requests/12."
        raise ReviewlabError(f"{shown!r:.200} is not the address of a merge request", remedy)
    scheme, host, path, number = found.groups()
    # Nothing in a URL tells the folder that GitLab is served from apart from a group.
    for root in filter(None, (_find_home(), _find_pipeline())):
        known = urlsplit(root)
        if _find_origin(f"{known.scheme}://{host}") == _find_origin(root) and path.startswith(f"{known.path}/"):
            return GitLabAccess.at(root), path.removeprefix(f"{known.path}/"), int(number)
    return GitLabAccess.at(f"{scheme or 'https'}://{host}"), path[1:], int(number)


def _find_home() -> str:
    """The instance that GITLAB_TOKEN is for. GITLAB_HOST is how glab's users say that."""
    return _read_root("GITLAB_URL") or _read_root("GITLAB_HOST") or _find_pipeline() or PUBLIC_URL


def _find_pipeline() -> str:
    """The instance that runs this job, if any."""
    return _read_root("CI_API_V4_URL") or _read_root("CI_SERVER_URL")


def _read_root(variable: str) -> str:
    url = os.environ.get(variable, "").strip().rstrip("/").removesuffix(_API)
    return url and check_url(url if "://" in url else f"https://{url}", variable, PUBLIC_URL)


def _find_origin(url: str) -> tuple[str, str]:
    address = urlsplit(url.lower())
    return address.scheme, address.netloc.removesuffix(":443" if address.scheme == "https" else ":80")
