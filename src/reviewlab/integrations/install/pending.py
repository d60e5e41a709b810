"""A project file with edits pending. Nothing is written until every file has been read and edited."""

import os
import stat
from pathlib import Path

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import MAX_FILE_BYTES, find_encoding
from reviewlab.engine.fix.patch import format_masked_file
from reviewlab.runtime.outputs import write_output

_BOM = "\ufeff"


def edit_error(path: str, why: str) -> ReviewlabError:
    return ReviewlabError(f"cannot edit {path}: {why}", "Nothing was changed. Fix that, and run this again.")


class PendingFile:
    """A file being edited, in its own encoding, so that every other byte is written back as it was.

    `text` is None for no file. `was_empty` has the text of each empty container that an addition went into.
    """

    def __init__(self, root: Path, path: str, was_empty: dict[str, str]) -> None:
        self.path, self.was_empty = path, was_empty
        self._file = Path(os.path.realpath(root / path))
        if not self._file.is_relative_to(root):
            raise edit_error(path, f"a link leads out of the project, to {self._file}")
        self._encoding, self._bom = "utf-8", ""
        self._mode: int | None = None
        self.text = self.original = self._read()

    @property
    def is_changed(self) -> bool:
        return self.text != self.original

    @property
    def action(self) -> str:
        return "removed" if self.text is None else "created" if self.original is None else "updated"

    def diff(self) -> str:
        return format_masked_file(self.path, self.original, self.text)

    def check_writable(self) -> None:
        folder = next(parent for parent in self._file.parents if parent.exists())
        if not os.access(folder, os.W_OK) or (self._mode is not None and not self._mode & stat.S_IWUSR):
            raise edit_error(self.path, "it is read-only")

    def write(self) -> None:
        if self.text is None:
            self._file.unlink()
            return
        data = (self._bom + self.text).encode(self._encoding, "surrogateescape")
        write_output(self._file, data, 0o666 if self._mode is None else self._mode)
        if self._mode is not None:
            self._file.chmod(self._mode)

    def _read(self) -> str | None:
        try:
            status = self._file.stat()
            if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_FILE_BYTES:
                raise edit_error(self.path, f"it is not an ordinary file of at most {MAX_FILE_BYTES:,} bytes")
            data, self._mode = self._file.read_bytes(), stat.S_IMODE(status.st_mode)
            self._encoding = find_encoding(data)
            text = data.decode(self._encoding, "surrogateescape")
        except FileNotFoundError:
            return None
        except (OSError, UnicodeError) as error:
            raise edit_error(self.path, getattr(error, "strerror", None) or str(error)) from error
        self._bom = _BOM * text.startswith(_BOM)
        return text.removeprefix(_BOM)
