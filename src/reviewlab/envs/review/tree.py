"""The rest of a task's repository, as an agent may see it. Each look opens git anew, so sessions share nothing."""

import re
from collections.abc import Iterator
from functools import lru_cache

from reviewlab.core.case import Case
from reviewlab.core.paths import count_shared_folders
from reviewlab.core.project import TextTree, select_under
from reviewlab.core.secrets.files import mask_file
from reviewlab.evals.cases.checkouts import Checkout
from reviewlab.git.trees import CommitTree

_PRINTABLE_ASCII = re.compile(r"[ -~]+")

_mask = lru_cache(maxsize=256)(mask_file)


class TaskTree:
    """The regular files around a case, without its own. Their secrets are masked."""

    def __init__(self, case: Case, checkout: Checkout) -> None:
        self._checkout, self._changed = checkout, list(case.files)
        self._revision, texts = checkout.find_surroundings(case)
        self._texts = {path: text for path, text in texts.items() if path.isprintable()}
        self._texts |= dict.fromkeys([*case.files, *case.context])

    def __contains__(self, path: str) -> bool:
        if path in self._texts:
            return self._texts[path] is not None
        return path in _list_files(self._checkout, self._revision)

    def list_paths(self) -> set[str]:
        added = {path for path, text in self._texts.items() if text is not None}
        return added.union(_list_files(self._checkout, self._revision) - self._texts.keys())

    def measure_distance(self, path: str) -> tuple[int, int, str]:
        """Sorts the files that are nearest to the change first."""
        shared = max((count_shared_folders(path, changed) for changed in self._changed), default=0)
        return -shared, path.count("/"), path

    def read(self, path: str) -> str | None:
        """A file's text, or None if it is binary or too large."""
        with self._checkout.open() as repository:
            text = TextTree(self._texts, CommitTree(repository, self._revision)).read(path)
        return text and _mask(path, text)

    def find(self, text: str, under: str | None) -> Iterator[tuple[str, str]]:
        """The path and text of each file that may hold `text` in any case, nearest first."""
        with self._checkout.open() as repository:
            below = CommitTree(repository, self._revision)
            # Git folds only the case of ASCII, so it narrows the search by that part.
            piece = max(_PRINTABLE_ASCII.findall(text), key=len, default="")
            found = below.paths_containing([piece], ignore_case=True) if piece else self.list_paths()
            paths = filter(self.__contains__, {*found, *self._texts})
            tree, wanted = TextTree(self._texts, below), text.casefold()
            for path in sorted(select_under(under, paths) if under else paths, key=self.measure_distance):
                if (content := tree.read(path)) and wanted in content.casefold():
                    yield path, _mask(path, content)


@lru_cache(maxsize=16)
def _list_files(checkout: Checkout, revision: str) -> frozenset[str]:
    """No link or submodule, and no name that JSON or a line of a listing cannot hold."""
    return frozenset(filter(str.isprintable, CommitTree(checkout.open(), revision).blob_ids()))
