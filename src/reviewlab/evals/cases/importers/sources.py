"""Where an import reads from: a data set's own files, and clones of the repositories that it names."""

import json
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from reviewlab.core.case import FileTexts
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import decode
from reviewlab.evals.cases.clones import repository_at, texts_of
from reviewlab.git.files import changed_files
from reviewlab.git.repository import Repository

MAX_CHANGED_FILES = 300

_ADDRESS = re.compile(r"https?://[^/]+/([\w.-]+/[\w.-]+)/(?:pull/(\d+)|commit/([0-9a-f]{7,64}))(?:[/#?].*)?")


class Address(NamedTuple):
    """A pull request, by its `number`, or a `commit`."""

    repo: str
    number: str | None
    commit: str | None

    @classmethod
    def of(cls, url: str) -> "Address":
        if not (found := _ADDRESS.fullmatch(url.strip())):
            raise ReviewlabError("its address is not that of a pull request or a commit")
        return cls(found[1], found[2], found[3])

    @property
    def slug(self) -> str:
        return f"{self.repo.replace('/', '+')}-{self.number or self.commit}"


class DataSet:
    """A folder, or the newest commit of a bare clone."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        repository = repository_at(folder)
        self._bare = repository if repository and repository.bare else None
        self._root = repository.root if repository else folder

    def names(self, inside: str, ending: str) -> list[str]:
        """The paths of the files directly in one of its folders."""
        if self._bare:
            found = self._bare.paths("ls-tree", "-z", "--name-only", "HEAD", f"{inside}/")
        else:
            found = [str(PurePosixPath(inside, each.name)) for each in (self._root / inside).glob("*")]
        return sorted(name for name in found if name.endswith(ending))

    def read(self, name: str) -> str | None:
        if self._bare:
            run = self._bare.attempt("cat-file", "blob", f"HEAD:{name}")
            return None if run.returncode else decode(run.stdout)
        return decode(file.read_bytes()) if (file := self._root / name).is_file() else None


def read_rows(source: Path, inside: str, ending: str) -> Iterator[tuple[str, object]]:
    """The items of JSON lists, each with its place. `source` is one list, or a data set that has them `inside`."""
    if not source.is_dir():
        texts = {source.name: decode(source.read_bytes())}
    else:
        data = DataSet(source)
        texts = {name: data.read(name) or "" for name in data.names(inside, ending) or data.names(".", ending)}
    if not texts:
        raise ReviewlabError(f"{source} has no {inside}/*{ending}", "Name a clone of the data set, or one such file.")
    for name, text in texts.items():
        for number, row in enumerate(_as_list(name, text), 1):
            yield f"row {number} of {PurePosixPath(name).name}", row


def _as_list(name: str, text: str) -> list[object]:
    try:
        rows = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ReviewlabError(f"{name} is not valid JSON: {error}", "Get the file again.") from error
    if not isinstance(rows, list):
        raise ReviewlabError(f"{name} is not a JSON list", "Check that it is the data set's own file.")
    return rows


def find_clone(clones: Path, repo: str) -> Repository:
    """Looks for OWNER+NAME, OWNER/NAME and NAME, in any case, with or without `.git` at the end."""
    owner, name = repo.split("/")
    places = [(clones, f"{owner}+{name}"), *((each, name) for each in _folders_named(clones, owner)), (clones, name)]
    for parent, wanted in places:
        for folder in _folders_named(parent, wanted):
            if repository := repository_at(folder):
                return repository
    raise ReviewlabError(f"there is no clone of {repo}")


def _folders_named(parent: Path, name: str) -> list[Path]:
    wanted = (name.casefold(), f"{name.casefold()}.git")
    return sorted(each for each in parent.iterdir() if each.name.casefold() in wanted and each.is_dir())


def commit_in(clone: Repository, revision: str) -> str:
    if not (commit := clone.commit_id(revision)):
        raise ReviewlabError("its commits are not in the clone; `git clone --mirror` includes pull requests")
    return commit


def proposed_texts(clone: Repository, base: str, head: str) -> tuple[dict[str, FileTexts], dict[str, str]]:
    """What `head` changed since it left `base`, and the new name of each renamed file."""
    if not (start := clone.line("merge-base", base, head)):
        raise ReviewlabError("its commits share no history in the clone, which may be shallow")
    if len(clone.paths("diff", "--name-only", "-z", "-M", start, head, "--")) > MAX_CHANGED_FILES:
        raise ReviewlabError(f"it changes more than {MAX_CHANGED_FILES} files")
    files = list(changed_files(clone, [start, head], lambda path: True))
    if not (texts := texts_of(files)):
        raise ReviewlabError("it changes no text")
    return texts, {file.old_path: file.path for file in files if file.old_path and file.status == "renamed"}
