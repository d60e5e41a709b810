"""A pull request, and reading it and the files of its repository."""

import base64
import json
import re
from contextlib import suppress
from typing import Any
from urllib.parse import quote, urlsplit

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import encode_path
from reviewlab.forges.errors import ForgeError, NotFound
from reviewlab.forges.github.client import RAW, GitHub
from reviewlab.forges.records import PullRequest, User, read_commit, read_time
from reviewlab.runtime.loose_json import at, count_at, text_at

MAX_LISTED_FILES = 3000
_MAX_COMPARED_FILES = 300
REPOSITORY_NAME = r"\w[\w.-]*/(?!\.\.?(?:[/#]|$))[\w.-]+"


def read_pull(repository: str, record: object) -> PullRequest:
    number, head = count_at(record, "number"), read_commit(record, "head", "sha")
    if number is None or not head:
        raise ForgeError("the record of the pull request lacks its number or its head commit")
    source = text_at(record, "head", "repo", "full_name")
    return PullRequest(
        repository,
        number,
        head,
        read_commit(record, "base", "sha"),
        text_at(record, "head", "ref"),
        text_at(record, "title"),
        text_at(record, "body"),
        tuple(text_at(label, "name") for label in at(record, "labels") or ()),
        text_at(record, "state") != "closed",
        count_at(record, "changed_files"),
        read_user(at(record, "user")),
        text_at(record, "base", "ref"),
        source if re.fullmatch(REPOSITORY_NAME, source, re.ASCII) else "",
        read_time(record, "updated_at"),
    )


def read_user(record: object) -> User:
    login = text_at(record, "login")
    return User(login, count_at(record, "id"), text_at(record, "type") == "Bot" or login.endswith("[bot]"))


def make_pull_path(pull: PullRequest) -> str:
    return f"/repos/{pull.repository}/pulls/{pull.number}"


def parse_address(address: str) -> tuple[str | None, str, int]:
    """The host, the repository and the number, from a pull request's URL or from `owner/name#number`."""
    address = address.strip()
    if short := re.fullmatch(rf"({REPOSITORY_NAME})#(\d{{1,12}})", address, re.ASCII):
        return None, short[1], int(short[2])
    pattern = rf"(?:https?://)?([^/\s\[\]]+|\[[\da-f:]+\](?::\d+)?)/({REPOSITORY_NAME})/pulls?/(\d{{1,12}})([/?#.].*)?"
    if not (found := re.fullmatch(pattern, address, re.ASCII)):
        remedy = "Give one like https://github.com/OWNER/NAME/pull/12, or OWNER/NAME#12."
        raise ReviewlabError(f"{address!r:.200} is not the address of a pull request", remedy)
    return urlsplit(f"//{found[1]}").hostname, found[2], int(found[3])


def get_pull(github: GitHub, repository: str, number: int) -> PullRequest:
    record = github.get(f"/repos/{repository}/pulls/{number}")
    return read_pull(repository, {"number": number, **record} if isinstance(record, dict) else None)


def list_pulls_with_commit(github: GitHub, repository: str, commit: str) -> list[PullRequest]:
    records = github.paginate(f"/repos/{repository}/commits/{commit}/pulls")
    return [
        # A record that is too sparse to go by is asked for in full.
        read_pull(repository, record)
        if (number := count_at(record, "number")) is None or record.keys() >= {"head", "base", "labels"}
        else get_pull(github, repository, number)
        for record in records
    ]


def list_files(github: GitHub, pull: PullRequest) -> list[Any]:
    """Lists the changed files page by page, since a diff or a comparison stops at 300. A group has only those."""
    if pull.is_group:
        files = at(github.get(f"/repos/{pull.repository}/compare/{pull.base}...{pull.head}", per_page=1), "files")
        if not isinstance(files, list) or len(files) >= _MAX_COMPARED_FILES:
            raise ReviewlabError("GitHub does not list all of the group's files", "Check out with `fetch-depth: 0`.")
        return files
    return list(github.paginate(f"{make_pull_path(pull)}/files"))


def fetch_merge_base(github: GitHub, pull: PullRequest) -> str:
    """The merge base's commit id, or an empty string if GitHub does not give it."""
    try:
        comparison = github.get(f"/repos/{pull.repository}/compare/{pull.base}...{pull.head}", per_page=1)
    except NotFound:
        return ""
    return read_commit(comparison, "merge_base_commit", "sha")


def list_paths(github: GitHub, repository: str, commit: str) -> set[str] | None:
    """The paths of all files in a commit, or None if GitHub does not list them in full."""
    try:
        listing = github.get(f"/repos/{repository}/git/trees/{commit}", recursive=1)
    except ForgeError:
        return None
    if not isinstance(entries := at(listing, "tree"), list) or at(listing, "truncated"):
        return None
    return {text_at(entry, "path") for entry in entries if text_at(entry, "type") != "tree"}


def list_folder(github: GitHub, repository: str, commit: str, folder: str) -> list[str]:
    """The paths of all that is under a folder, for a repository that is too large to list."""
    try:
        entries = github.get(f"/repos/{repository}/contents/{quote(encode_path(folder))}", ref=commit)
    except NotFound:
        return []
    paths = [] if isinstance(entries, list) else [folder]
    for entry in entries if isinstance(entries, list) else ():
        path = text_at(entry, "path")
        paths += list_folder(github, repository, commit, path) if text_at(entry, "type") == "dir" else [path]
    return paths


def fetch_file(github: GitHub, repository: str, commit: str, path: str) -> bytes | None:
    """A file's bytes at a commit, or None if it is not there."""
    try:
        data = github.download(f"/repos/{repository}/contents/{quote(encode_path(path))}", RAW, ref=commit)
    except NotFound:
        return None
    # A proxy that ignores the media type gives the file wrapped in its record.
    with suppress(ValueError, RecursionError):
        record = json.loads(data) if data.startswith(b"{") and not path.endswith(".json") else None
        if text_at(record, "encoding") == "base64":
            return base64.b64decode(text_at(record, "content"))
    return data
