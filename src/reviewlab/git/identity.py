"""What tells one project from another, whichever clone or worktree of it is at hand."""

import re
from collections.abc import Sequence

from reviewlab.git.offline import NO_FETCHING
from reviewlab.git.repository import Repository

_HOSTED = re.compile(r"(?:(?!file:)\w+://[^/]+/|[^/:]+:(?!/))(?:.*/)?([^/]+/[^/]+?)(?:\.git)?/?")


def list_remote_names(repository: Repository) -> list[str]:
    """OWNER/NAME for each remote that is on a host, with `origin` first."""
    lines = (repository.line("config", "--get-regexp", r"^remote\..*\.url$") or "").splitlines()
    ordered = sorted(lines, key=lambda line: not line.startswith("remote.origin."))
    return [found[1] for line in ordered if (found := _HOSTED.fullmatch(line.partition(" ")[2]))]


def get_folder_name(repository: Repository) -> str:
    """The name of the clone's folder, from any of its worktrees. OWNER+NAME stands for OWNER/NAME."""
    folder = (repository.root / (repository.line("rev-parse", "--git-common-dir") or ".")).resolve()
    folder = folder.parent if folder.name == ".git" else folder
    folder = folder.parent if folder.name == "repo" else folder
    return folder.name.removesuffix(".git").replace("+", "/")


def resolve_commits(repository: Repository, ids: Sequence[str]) -> dict[str, str]:
    """The full id of each of these commits that is here. A partial clone does not ask its remote for the others."""
    offline = Repository(repository.root, bare=repository.bare, variables=NO_FETCHING)
    answers = offline.run("cat-file", "--batch-check", stdin="".join(f"{id_}\n" for id_ in ids).encode())
    rows = zip(ids, map(str.split, answers.decode().splitlines()), strict=True)
    return {asked: row[0] for asked, row in rows if row[1] == "commit"}
