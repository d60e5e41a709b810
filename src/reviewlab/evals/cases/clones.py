"""Local clones, and the files of their changes as a case holds them."""

from collections.abc import Iterable
from pathlib import Path
from time import gmtime, strftime

from reviewlab.core.case import FileTexts
from reviewlab.core.change import FileChange
from reviewlab.core.errors import ReviewlabError
from reviewlab.git.identity import list_names
from reviewlab.git.repository import NotARepository, Repository


def find_repository(folder: Path) -> Repository | None:
    """The repository that is this folder or its `repo`, and never one around it."""
    return _open_if_clone(folder) or _open_if_clone(folder / "repo")


def open_clone(folder: Path) -> Repository:
    try:
        repository = find_repository(folder) or Repository.containing(folder)
    except NotARepository as error:
        raise ReviewlabError(error.cause, "Name a local clone.") from error
    if not repository.head:
        raise ReviewlabError(f"{folder} has no commits", "Name a repository with some history.")
    return repository


def list_clones(folder: Path) -> list[Repository]:
    """The clone that a folder is, or those that it holds as NAME or OWNER/NAME, or the one that it is in."""
    if not folder.is_dir():
        raise ReviewlabError(f"{folder} is not a folder", "Name a local clone, or a folder of clones.")
    if clone := _open_if_clone(folder):
        return [clone]
    clones: list[Repository] = []
    for child in sorted(filter(Path.is_dir, folder.iterdir())):
        clones += filter(None, [clone] if (clone := _open_if_clone(child)) else map(_open_if_clone, child.glob("*/")))
    return clones or [open_clone(folder)]


def _open_if_clone(folder: Path) -> Repository | None:
    return Repository.containing(folder) if _is_clone(folder) else None


def _is_clone(folder: Path) -> bool:
    return (folder / ".git").exists() or ((folder / "HEAD").is_file() and (folder / "objects").is_dir())


def resolve_commit(repository: Repository, revision: str) -> str:
    if not (commit := repository.commit_id(revision)):
        raise ReviewlabError(f"there is no commit '{revision}' in {repository.root}", "Name one with --revision.")
    return commit


def format_date(time: int) -> str:
    """A commit's time as a case's date, in UTC."""
    return strftime("%Y-%m-%d", gmtime(time))


def read_date(repository: Repository, commit: str) -> str:
    """When a commit was authored."""
    return format_date(int(repository.run("rev-list", "-1", "--format=%at", commit, "--").split()[-1]))


def get_repo_name(repository: Repository) -> str:
    return list_names(repository)[0]


def get_changed_texts(files: Iterable[FileChange]) -> dict[str, FileTexts]:
    """The text files that changed. A renamed file is listed under its new name, with its old text as `before`."""
    return {
        file.path: FileTexts(file.before, file.after)
        for file in files
        if file.kind == "file" and file.whole and file.before != file.after
    }
