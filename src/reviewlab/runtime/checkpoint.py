"""Checkpoints for long jobs: an append-only JSON Lines journal, from which a job that was stopped resumes."""

import json
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from filelock import lock_descriptor

from reviewlab.core.errors import ReviewlabError
from reviewlab.runtime.folders import cache_folder


class JournalLine(NamedTuple):
    """One record of a journal, with its line number for errors and its offset for `Journal.read`."""

    number: int
    offset: int
    record: Any


class DamagedJournalError(ReviewlabError):
    """A whole line of a journal is not JSON."""

    def __init__(self, path: Path, number: int) -> None:
        super().__init__(f"{path}, line {number}: it is damaged", "Remove that line.")
        self.number = number


class Journal:
    """An open journal. A last line that a kill cut short is skipped by readers and replaced by the next append."""

    def __init__(self, path: Path, file: BinaryIO, *, fsync: bool = False) -> None:
        self.path, self._file, self._fsync = path, file, fsync
        self._is_repaired = False

    def __iter__(self) -> Iterator[JournalLine]:
        self._file.seek(offset := 0)
        for number, line in enumerate(self._file, 1):
            if not line.isspace() and not _is_cut_short(line):
                try:
                    record = json.loads(line)
                except (ValueError, RecursionError) as error:
                    raise DamagedJournalError(self.path, number) from error
                yield JournalLine(number, offset, record)
            offset += len(line)
            self._file.seek(offset)  # the caller may have read elsewhere

    @property
    def is_empty(self) -> bool:
        return not os.fstat(self._file.fileno()).st_size

    def read(self, offset: int) -> Any:
        """Reads one record again, so that a job need keep only offsets in memory."""
        self._file.seek(offset)
        return json.loads(self._file.readline())

    def append(self, record: object) -> int:
        """Writes a record, and returns its offset."""
        if not self._is_repaired:  # not on opening, so that a file which the caller refuses stays as it was
            self._file.seek(0)
            for line in self._file:
                if _is_cut_short(line):
                    self._file.truncate(self._file.tell() - len(line))
                elif not line.endswith(b"\n"):  # an editor or a shell took it off
                    self._file.write(b"\n")
            self._is_repaired = True
        offset = self._file.seek(0, os.SEEK_END)
        self._file.write(json.dumps(record).encode() + b"\n")
        self._file.flush()
        if self._fsync:
            os.fsync(self._file.fileno())
        return offset

    def clear(self) -> None:
        """Drops every record, once the job's output holds them. An empty journal is deleted when it is closed."""
        self._file.truncate(0)


@contextmanager
def open_journal(path: Path, *, busy: ReviewlabError | None = None, fsync: bool = False) -> Iterator[Journal]:
    """Creates or reopens a journal, and locks it. Raises `busy` if another process has it.

    Every append survives a kill. With `fsync`, it survives a power cut too.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b") as file:
        if not lock_descriptor(file.fileno(), blocking=False):
            raise busy or ReviewlabError(f"another run is writing {path}", "Wait for it to end.")
        journal = Journal(path, file, fsync=fsync)
        try:
            yield journal
            os.fsync(file.fileno())
        finally:
            if journal.is_empty:
                path.unlink(missing_ok=True)


def open_cached_journal(job: str, key: object) -> AbstractContextManager[Journal]:
    """Opens a journal in the user's cache folder, which only a job with the same `key` finds."""
    (folder := cache_folder() / job).mkdir(mode=0o700, parents=True, exist_ok=True)
    busy = ReviewlabError("the same command is already running", "Wait for it to end.")
    return open_journal(folder / f"{sha256(repr(key).encode()).hexdigest()[:32]}.jsonl", busy=busy)


@contextmanager
def read_journal(path: Path) -> Iterator[Journal]:
    """Opens a journal for reading alone, even while a job appends to it."""
    with path.open("rb") as file:
        yield Journal(path, file)


def _is_cut_short(line: bytes) -> bool:
    if not line.endswith(b"\n"):
        try:
            json.loads(line)
        except (ValueError, RecursionError):
            return True
    return False
