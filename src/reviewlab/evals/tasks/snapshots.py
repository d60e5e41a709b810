"""A tree of files in memory. A task's trees are put together here, so that the disk never holds their history."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import decode_path, encode_path, find_encoding, is_binary
from reviewlab.git.export import export
from reviewlab.git.repository import Repository
from reviewlab.git.trees import CommitTree
from reviewlab.sandbox.untrusted import UntrustedFolder

FILE, PROGRAM, LINK = "100644", "100755", "120000"
BOM = "\ufeff"
KEPT_COMMITS = 4


class File(NamedTuple):
    """A file's bytes, or a link's target, with git's mode."""

    data: bytes
    mode: str = FILE

    @property
    def encoding(self) -> str:
        return find_encoding(self.data, legacy="latin-1")

    @property
    def text(self) -> str | None:
        """The text, with its byte-order mark and line ends. None unless it encodes back to the same bytes."""
        try:
            text = None if is_binary(self.data) else self.data.decode(encoding := self.encoding)
        except UnicodeError:
            return None
        return text if text is not None and text.encode(encoding, "replace") == self.data else None

    def with_text(self, text: str) -> "File":
        """The file with this very text, in its own encoding."""
        try:
            return self._replace(data=text.encode(self.encoding, "surrogateescape"))
        except UnicodeError as error:
            cause = f"the file is in {self.encoding}, which has no {text[error.args[2]]!a}"
            raise ReviewlabError(cause, "Write that character as an escape.") from error

    def edited(self, text: str) -> "File":
        """The file with a new text, which takes its byte-order mark and its line ends."""
        old = self.text or ""
        if 0 < old.count("\n") == old.count("\r\n"):
            text = text.replace("\r\n", "\n").replace("\n", "\r\n")
        return self.with_text(BOM + text.removeprefix(BOM) if old.startswith(BOM) else text)


Snapshot = Mapping[str, File]


def read_text(files: Snapshot, path: str) -> str | None:
    """A file's text without its byte-order mark. None for a link, and for a file that is missing or binary."""
    text = file.text if (file := files.get(path)) and file.mode != LINK else None
    return text and text.removeprefix(BOM)


def list_changed(old: Snapshot, new: Snapshot) -> list[str]:
    return sorted(path for path in old.keys() | new.keys() if old.get(path) != new.get(path))


def list_folders(path: str) -> list[str]:
    """The folders on the way to a path, the outermost first."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts))]


@lru_cache(maxsize=KEPT_COMMITS)
def read_commit(clone: Path, commit: str) -> Snapshot:
    collector = _Collector()
    with Repository.containing(clone) as repository:
        export(CommitTree(repository, commit), collector)
    return MappingProxyType(collector.files)


def write_files(files: Snapshot, folder: UntrustedFolder) -> None:
    """Writes in the order of the names, so that neither times nor inode numbers tell which files were changed."""
    for path, file in sorted(files.items()):
        if file.mode == LINK:
            folder.link(path, decode_path(file.data))
        else:
            folder.write(path, file.data, executable=file.mode == PROGRAM)


class _Collector:
    def __init__(self) -> None:
        self.files: dict[str, File] = {}

    def write(self, name: str, data: bytes, *, executable: bool = False) -> None:
        self.files[name] = File(data, PROGRAM if executable else FILE)

    def link(self, name: str, target: str) -> None:
        self.files[name] = File(encode_path(target), LINK)
