"""What the importers share: a data set's files, clones of the repositories that it names, and a summary."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from reviewlab.core.case import FileTexts
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count, decode, one_line
from reviewlab.evals.cases.clones import find_repository, format_date, get_changed_texts, read_date
from reviewlab.git.files import read_changed_files
from reviewlab.git.repository import Repository

MAX_CHANGED_FILES = 300

_URL = re.compile(r"https?://[^/]+/([\w.-]+/[\w.-]+)/(?:pull/(\d+)|commit/([0-9a-f]{7,64}))(?:[/#?].*)?")
_MAX_NAMED = 3


@dataclass
class ImportSummary:
    """Counts what was imported, and what was left out and why. A unit is a pull request, comment, program or test."""

    kept: Counter[str] = field(default_factory=Counter)
    omitted: dict[tuple[str, str], list[str]] = field(default_factory=dict)  # rows by unit and reason
    projects: dict[str, str] = field(default_factory=dict)  # for a repository that is a copy, the project it is of

    @contextmanager
    def row(self, unit: str, name: str) -> Iterator[None]:
        """Imports one row. An error in the block leaves the row out, and the import continues."""
        try:
            yield
        except ReviewlabError as error:
            self.omit(unit, error.cause, name)
        else:
            self.kept[unit] += 1

    def omit(self, unit: str, reason: str, name: str) -> None:
        self.omitted.setdefault((unit, reason), []).append(name)

    def describe(self, *, verbose: bool = False) -> list[str]:
        lines = [f"Imported: {', '.join(count(number, unit) for unit, number in self.kept.items()) or 'nothing'}."]
        for (unit, reason), rows in self.omitted.items():
            named = rows if verbose or len(rows) <= _MAX_NAMED else [*rows[:_MAX_NAMED], "..."]
            lines.append(one_line(f"Left out {count(len(rows), unit)}: {reason} ({', '.join(named)})"))
        return lines


class ChangeUrl(NamedTuple):
    """The URL of a pull request, which has a `number`, or of a `commit`."""

    repo: str
    number: str | None
    commit: str | None

    @classmethod
    def of(cls, url: str) -> "ChangeUrl":
        if not (found := _URL.fullmatch(url.strip())):
            raise ReviewlabError("its URL is not that of a pull request or a commit")
        return cls(found[1], found[2], found[3])

    @property
    def slug(self) -> str:
        return f"{self.repo.replace('/', '+')}-{self.number or self.commit}"


class DataSetFiles:
    """The files of a data set, in a folder or at the newest commit of a bare clone."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        repository = find_repository(folder)
        self._bare = repository if repository and repository.bare else None
        self._root = repository.root if repository else folder

    def list_files(self, inside: str, ending: str) -> list[str]:
        """The paths of the files directly in one of its folders."""
        if self._bare:
            found = self._bare.paths("ls-tree", "-z", "--name-only", "HEAD", f"{inside}/")
        else:
            found = [str(PurePosixPath(inside, entry.name)) for entry in (self._root / inside).glob("*")]
        return sorted(name for name in found if name.endswith(ending))

    def read(self, name: str) -> str | None:
        if self._bare:
            run = self._bare.attempt("cat-file", "blob", f"HEAD:{name}")
            return None if run.returncode else decode(run.stdout)
        return decode(file.read_bytes()) if (file := self._root / name).is_file() else None


def read_rows(source: Path, inside: str, ending: str) -> Iterator[tuple[str, object]]:
    """The items of JSON lists, each with its position. `source` is one list, or a data set that has them `inside`."""
    if not source.is_dir():
        texts = {source.name: decode(source.read_bytes())}
    else:
        data = DataSetFiles(source)
        names = data.list_files(inside, ending) or data.list_files(".", ending)
        texts = {name: data.read(name) or "" for name in names}
    if not texts:
        raise ReviewlabError(f"{source} has no {inside}/*{ending}", "Name a clone of the data set, or one such file.")
    for name, text in texts.items():
        try:
            rows = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise ReviewlabError(f"{name} is not valid JSON: {error}", "Get the file again.") from error
        if not isinstance(rows, list):
            raise ReviewlabError(f"{name} is not a JSON list", "Check that it is the data set's own file.")
        for number, row in enumerate(rows, 1):
            yield f"row {number} of {PurePosixPath(name).name}", row


def find_clone(clones: Path, repo: str) -> Repository:
    """Looks for OWNER+NAME, OWNER/NAME and NAME, in any case, with or without `.git` at the end."""
    owner, name = repo.split("/")
    places = [(clones, f"{owner}+{name}"), *((folder, name) for folder in _find_folders(clones, owner)), (clones, name)]
    for parent, wanted in places:
        for folder in _find_folders(parent, wanted):
            if repository := find_repository(folder):
                return repository
    raise ReviewlabError(f"there is no clone of {repo}")


def _find_folders(parent: Path, name: str) -> list[Path]:
    wanted = (name.casefold(), f"{name.casefold()}.git")
    return sorted(entry for entry in parent.iterdir() if entry.name.casefold() in wanted and entry.is_dir())


def require_commit(clone: Repository, revision: str) -> str:
    if not (commit := clone.commit_id(revision)):
        raise ReviewlabError("its commits are not in the clone; `git clone --mirror` includes pull requests")
    return commit


def read_first_date(clone: Repository, base: str, head: str) -> str:
    """When the oldest of a change's commits was authored, since a model may have seen its code from then on."""
    times = clone.run("rev-list", "--format=%at", head, f"^{base}", "--").split()[2::3]
    return format_date(min(map(int, times))) if times else read_date(clone, head)


def read_change(clone: Repository, base: str, head: str) -> tuple[dict[str, FileTexts], dict[str, str]]:
    """What `head` changed since it left `base`, and the new name of each renamed file."""
    if not (start := clone.line("merge-base", base, head)):
        raise ReviewlabError("its commits share no history in the clone, which may be shallow")
    if len(clone.paths("diff", "--name-only", "-z", "-M", start, head, "--")) > MAX_CHANGED_FILES:
        raise ReviewlabError(f"it changes more than {MAX_CHANGED_FILES} files")
    files = list(read_changed_files(clone, [start, head], lambda path: True))
    if not (texts := get_changed_texts(files)):
        raise ReviewlabError("it changes no text")
    return texts, {file.old_path: file.path for file in files if file.old_path and file.status == "renamed"}
