"""The files of one revision, as import resolution needs them. The tree is listed at the first question about it."""

import posixpath
import re
from collections.abc import Collection, Container, Iterable, Mapping
from functools import cached_property

from reviewlab.analysis.memo import Memo
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.project import TextTree, Tree

MAX_SEARCHES = 50  # each reads the whole project, so one for every name of a large change would be quadratic


class Layout(Memo):
    """A revision's paths and texts. `texts` override the tree's; None stands for a file that cannot be read."""

    def __init__(
        self, tree: Tree, texts: Mapping[str, str | None], excluded: Container[str] = (), changed: Iterable[str] = ()
    ) -> None:
        super().__init__()
        self._tree = tree
        self._excluded = excluded
        self._texts = dict(texts)
        self._searched: set[tuple[str, tuple[str, ...]]] = set()
        self.changed = frozenset((*texts, *changed))

    @cached_property
    def _listing(self) -> tuple[Collection[str], bool]:
        tree: Tree | None = self._tree
        overlay: dict[str, str | None] = {}
        while isinstance(tree, TextTree):
            overlay, tree = {**tree.texts, **overlay}, tree.below
        try:
            listed = tree.blob_ids() if tree else {}
        except ReviewlabError:
            listed = {}
        hidden = {path for path, text in overlay.items() if text is None}
        return (listed.keys() | overlay.keys()) - hidden | self.changed, bool(listed)

    @property
    def is_whole(self) -> bool:
        """Whether every file of the project is listed. If not, a file that is not here may still exist."""
        return self._listing[1]

    @property
    def paths(self) -> Collection[str]:
        return self._listing[0]

    def __contains__(self, path: object) -> bool:
        return path in self.changed or path in self._listing[0]

    @cached_property
    def folders(self) -> dict[str, list[str]]:
        """The paths of the files directly in each folder. The root is the empty string."""
        folders = group_by(sorted(self._listing[0]), lambda path: path.rpartition("/")[0])
        for folder in list(folders):
            while folder and (folder := folder.rpartition("/")[0]) not in folders:
                folders[folder] = []
        return folders

    @cached_property
    def _folders_by_name(self) -> dict[str, list[str]]:
        return group_by(sorted(self.folders), posixpath.basename)

    def find_folders(self, ending: str) -> list[str]:
        """The folders whose last parts are `ending`."""
        named = self._folders_by_name.get(posixpath.basename(ending), [])
        return [folder for folder in named if f"/{folder}".endswith(f"/{ending}")]

    def read(self, path: str) -> str | None:
        """A file's text; None if it is absent, excluded or unreadable."""
        if path not in self._texts:
            try:
                self._texts[path] = self._tree.read(path) if path in self and path not in self._excluded else None
            except ReviewlabError:
                self._texts[path] = None
        return self._texts[path]

    def may_declare(self, path: str, name: str) -> bool:
        """A cheap test that spares parsing a file. An index can answer it without reading the file."""
        return (text := self.read(path)) is None or name in text

    def search(self, word: str, suffixes: tuple[str, ...]) -> list[str] | None:
        """The files that hold a word; None if the search failed, or too many have been made."""
        if self.can_search:
            self._searched.add((word, suffixes))
        return self.search_any((word,), suffixes) if (word, suffixes) in self._searched else None

    @property
    def can_search(self) -> bool:
        return len(self._searched) < MAX_SEARCHES

    def search_any(self, words: tuple[str, ...], suffixes: tuple[str, ...]) -> list[str] | None:
        """The files that hold one of a fixed list of words; None if the search failed."""
        return self.shared(Layout._search, words, suffixes)

    def _search(self, words: tuple[str, ...], suffixes: tuple[str, ...]) -> list[str] | None:
        try:
            return sorted(self._tree.paths_with(words, suffixes))
        except ReviewlabError:
            return None

    def may_ignore(self, path: str) -> bool:
        """Whether a `.gitignore` names this path's stem or one of its folders, so that a build may put a file there."""
        for folder in list_ancestors(path):
            ignored = re.findall(
                r"(?m)^(?![#!])(?:.*/)?([\w-]+)[^/\n]*(?:/\**)?\s*$", self.read(join(folder, ".gitignore")) or ""
            )
            if any(name.partition(".")[0] in ignored for name in path.removeprefix(folder).split("/")):
                return True
        return False


def list_ancestors(path: str) -> list[str]:
    """The folders around a path, from the nearest to the root."""
    folders = []
    while path:
        folders.append(path := path.rpartition("/")[0])
    return folders


def join(folder: str, *rest: str) -> str:
    """A normalised path from the root, which is itself the empty string."""
    return "" if (path := posixpath.normpath(posixpath.join(folder, *rest))) == "." else path
