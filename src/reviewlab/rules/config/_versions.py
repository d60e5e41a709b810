"""The two versions of a file of some kind."""

from functools import lru_cache

from reviewlab.analysis.file_kinds import FileKind
from reviewlab.core.change import FileChange
from reviewlab.core.finding import Evidence


def read_before(file: FileChange, kind: FileKind) -> str:
    """The old text. It is empty if the file was not of this kind, so that a rename cannot bring in a fault unseen."""
    return file.before or "" if file.old_path and file.status != "copied" and kind.includes(file.old_path) else ""


def read_line(text: str, line: int) -> str:
    return "".join(_split(text)[line - 1 : line]).strip()


@lru_cache(maxsize=2)
def _split(text: str) -> list[str]:
    return text.split("\n")


def cite_line(path: str, text: str, line: int, note: str) -> Evidence:
    return Evidence(note, path, line, line, read_line(text, line))
