"""What tells one project from another, whichever clone or worktree of it is at hand."""

import re
from collections.abc import Sequence
from pathlib import Path

from reviewlab.git.offline import NO_FETCHING
from reviewlab.git.repository import Repository

_HOSTED = re.compile(r"(?:(?!file:)\w+://[^/]+/|[^/:]+:(?!/))(?:.*/)?([^/]+/[^/]+?)(?:\.git)?/?")


def list_names(repository: Repository) -> list[str]:
    """The project's names, best first: OWNER/NAME on each host, its folder's, and those of its local remotes."""
    lines = (repository.line("config", "--get-regexp", r"^remote\..*\.url$") or "").splitlines()
    urls = [line.partition(" ")[2] for line in sorted(lines, key=lambda line: not line.startswith("remote.origin."))]
    hosted = {url: found[1] for url in urls if (found := _HOSTED.fullmatch(url))}
    # A worktree has a folder of its own, but shares this one.
    common = (repository.root / (repository.line("rev-parse", "--git-common-dir") or ".")).resolve()
    return [*hosted.values(), *map(_name_folder, [common, *(Path(url) for url in urls if url not in hosted)])]


def _name_folder(folder: Path) -> str:
    """OWNER+NAME stands for OWNER/NAME."""
    folder = folder.parent if folder.name == ".git" else folder
    folder = folder.parent if folder.name == "repo" else folder
    return folder.name.removesuffix(".git").replace("+", "/")


def resolve_commits(repository: Repository, ids: Sequence[str]) -> dict[str, str]:
    """The full id of each of these commits that is here. A partial clone does not ask its remote for the others."""
    offline = Repository(repository.root, bare=repository.bare, variables=NO_FETCHING)
    answers = offline.run("cat-file", "--batch-check", stdin="".join(f"{id_}\n" for id_ in ids).encode())
    rows = zip(ids, map(str.split, answers.decode().splitlines()), strict=True)
    return {asked: row[0] for asked, row in rows if row[1] == "commit"}
