"""Where CI and pre-commit get reviewlab from. It is on no package index, so that is always a URL."""

import json
import re
from dataclasses import dataclass, replace
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import decode_line
from reviewlab.git.repository import GitError, Repository
from reviewlab.runtime.loose_json import text_at

_REMEDY = "Give it as --source https://HOST/OWNER/reviewlab@COMMIT."
_COMMIT = re.compile(r"[\da-f]{40}|[\da-f]{64}")
_SCP = re.compile(r"((?:[\w.-]+@)?[\w.-]{2,}):(?!//)/?(.+)")
_ARCHIVE = (".whl", ".tar.gz", ".zip")
# It goes into YAML and a shell's command line.
_SAFE = re.compile(r"(?:(?:https?|ssh|git)://[\w\[]|file:///)[\w.~:/@%+\[\]-]*/[\w.~%+-]+( \w[\w./+-]*)?", re.ASCII)


@dataclass(frozen=True)
class Source:
    """A git repository at `revision`, or an archive. `url` has no credentials. `warning` says why it may not work."""

    url: str
    revision: str = ""
    warning: str = ""

    @classmethod
    def parse(cls, text: str) -> "Source":
        """Reads a URL as pip or git writes it, or a folder's path."""
        text = re.sub(r"^(reviewlab(\[.*?\])?\s*@\s*)?(git\+)?", "", text.strip())
        if scp := _SCP.fullmatch(text):
            text = f"ssh://{scp[1]}/{scp[2]}"
        elif "://" not in text and Path(text).is_dir():
            text = Path(text).resolve().as_uri()
        try:
            address = urlsplit(text)
            _ = address.port  # raises where a password with a slash in it has passed for the port
        except ValueError:
            address = urlsplit("")
        path, _, revision = address.path.partition("@")
        # Over SSH a user's name is part of the address. Over HTTP it may be a token.
        user = f"{address.username}@" if address.scheme == "ssh" and address.username else ""
        url = f"{address.scheme}://{user}{address.netloc.rpartition('@')[2]}{path.rstrip('/')}"
        if not _SAFE.fullmatch(f"{url} {revision}".rstrip()) or "subdirectory=" in address.fragment:
            # The text stays out of the message: it may hold a token.
            raise ReviewlabError("the source is not the URL of reviewlab's repository, or of an archive", _REMEDY)
        is_local = address.scheme == "file"
        return cls(url, revision, f"{url} is on this machine alone, so others will need --source URL." * is_local)

    @property
    def is_archive(self) -> bool:
        return self.url.endswith(_ARCHIVE)

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def http_url(self) -> str:
        """The URL for a CI job, which has no SSH key."""
        address = urlsplit(self.url)
        return f"https://{self.host}{address.path}" if address.scheme == "ssh" else self.url

    @property
    def requirement(self) -> str:
        """What pip installs, with the extra that a team's own rules need."""
        url = self.http_url.replace("file:///", "file://localhost/")  # before 24.1, pip wants a host
        return "reviewlab[rules] @ " + (url if self.is_archive else f"git+{url}@{self.revision}")

    @property
    def action(self) -> str:
        """A workflow's `uses`, or "" unless this is a commit on github.com."""
        found = re.fullmatch(r"https?://(?:www\.)?github\.com/([^/]+/[^/]+?)(?:\.git)?", self.http_url)
        return f"{found[1]}@{self.revision}" if found and _COMMIT.fullmatch(self.revision) else ""


def find_source(given: str | None) -> Source:
    """The source that was given, or else this installation's. A revision is pinned to its commit where git can."""
    origin = json.loads(distribution("reviewlab").read_text("direct_url.json") or "{}")
    url, checkout = text_at(origin, "url"), _open_checkout(origin)
    commit = text_at(origin, "vcs_info", "commit_id") or (checkout and checkout.head) or ""
    if given is not None:
        source = Source.parse(given)
        return source if source.is_archive else _pin(source, commit)
    if text_at(origin, "vcs_info", "vcs") == "git" or ("archive_info" in origin and not url.startswith("file:")):
        return replace(Source.parse(url), revision=commit)
    if not (checkout and commit and (remote := checkout.line("ls-remote", "--get-url"))):
        place = "a checkout with no remote" if checkout else "neither a git URL nor a git checkout"
        raise ReviewlabError(f"this copy of reviewlab came from {place}, so its source is unknown", _REMEDY)
    source = replace(Source.parse(remote), revision=commit)
    if not checkout.line("branch", "--remotes", "--contains", commit):
        return replace(
            source, warning=f"Push commit {commit[:8]} of reviewlab to {source.url}, which seems to lack it."
        )
    return source


def _open_checkout(origin: dict[str, object]) -> Repository | None:
    if "dir_info" not in origin:
        return None
    folder = Path(url2pathname(urlsplit(text_at(origin, "url")).path))
    # A copy inside another project's repository does not have that one's remote.
    return Repository(folder) if (folder / ".git").exists() else None


def _pin(source: Source, own_commit: str) -> Source:
    """This copy's commit is the last resort, since another repository need not have it."""
    if _COMMIT.fullmatch(revision := source.revision or "HEAD"):
        return source
    names = [f"refs/tags/{revision}^{{}}", f"refs/tags/{revision}", f"refs/heads/{revision}", revision]
    try:
        listing = decode_line(Repository(Path.cwd()).run("ls-remote", "--", source.url, *names, is_limited=True))
    except GitError as error:
        if not (revision := source.revision or own_commit):
            raise ReviewlabError(f"cannot ask {source.url} for its newest commit", _REMEDY) from error
        return replace(source, revision=revision, warning=f"{source.url} did not answer. Check that it has {revision}.")
    commits = {name: commit for commit, _, name in (line.partition("\t") for line in listing.splitlines())}
    if not (commit := next(filter(None, map(commits.get, names)), "")):
        raise ReviewlabError(f"{source.url} has no branch or tag '{revision}'", "Give one, or a commit's full id.")
    return replace(source, revision=commit)
