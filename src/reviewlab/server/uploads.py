"""Uploaded tasks. Each is a file under a name that the server made, so that it outlives a restart."""

import logging
import re
import secrets
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import Literal
from weakref import WeakValueDictionary

from pydantic import TypeAdapter

from reviewlab.core.case import Case
from reviewlab.core.text import count
from reviewlab.envs.review import ReviewTasks
from reviewlab.runtime.atomic import write_atomically
from reviewlab.server.errors import ApiError

_ID = re.compile(r"upload_\d{8}_\d{6}_[0-9a-f]{24}")
_UNDO_SECONDS = 300
_FREE_COMMENTS = 200  # they earn nothing, so they need no limit but one on memory


@dataclass(frozen=True)
class Upload:
    """A stored upload. `owner` is a digest of the session that sent it. `expires_at` is in seconds since 1970."""

    case: Case
    owner: str
    expires_at: float
    version: Literal[1] = 1

    @property
    def expiry(self) -> datetime:
        return datetime.fromtimestamp(self.expires_at, UTC)

    def is_from(self, session: str) -> bool:
        return self.owner == _digest(session)


class Uploads:
    """The store of uploads. Their code stays on disk until an episode needs it."""

    def __init__(self, folder: Path, limit: int, seconds: float) -> None:
        self._folder, self._limit, self._seconds = folder, limit, seconds
        self._format = TypeAdapter(Upload)
        self._lock = threading.Lock()
        self._in_use: WeakValueDictionary[str, ReviewTasks] = WeakValueDictionary()
        stored = (self._read(path.stem) for path in sorted(folder.glob("*.json")) if is_upload(path.stem))
        self._index = {upload.case.id: _strip_code(upload) for upload in stored if upload}
        self._deleted: dict[str, tuple[Upload, float]] = {}  # each with the time until which it can be restored
        for path in folder.glob("*.deleted"):
            path.unlink(missing_ok=True)

    def add(self, case: Case, session: str) -> Upload:
        task_id = f"upload_{time.strftime('%Y%m%d_%H%M%S')}_{secrets.token_hex(12)}"
        upload = Upload(replace(case, id=task_id), _digest(session), time.time() + self._seconds)
        self.expire()
        with self._lock:
            if self._deleted and len(self._index) + len(self._deleted) >= self._limit:
                self._purge(next(iter(self._deleted)))
            if len(self._index) >= self._limit:
                cause = f"the server is full: it keeps {count(self._limit, 'upload')}"
                raise ApiError(503, cause, "Delete one, or wait until one expires.")
            try:
                write_atomically(self._path(task_id), self._format.dump_json(upload), 0o600)
            except OSError as error:
                raise ApiError(503, f"the upload could not be stored: {error.strerror}", "Try again later.") from error
            self._index[task_id] = _strip_code(upload)
        return upload

    def list_active(self) -> list[Upload]:
        with self._lock:
            return [upload for upload in self._index.values() if upload.expires_at > time.time()]

    def get_tasks(self, task_id: str) -> ReviewTasks:
        """Returns the upload as a task set. Its sessions share one copy, which is freed with the last of them."""
        self._check(task_id)
        if tasks := self._in_use.get(task_id):
            return tasks
        if not (upload := self._read(task_id)):
            raise _make_not_found(task_id)
        tasks = ReviewTasks([upload.case])
        tasks[task_id].free_comments = _FREE_COMMENTS
        return self._in_use.setdefault(task_id, tasks)

    def delete(self, task_id: str, *, undoable: bool) -> None:
        with self._lock:
            self._check(task_id)
            if undoable:
                with suppress(FileNotFoundError):  # the cache was cleared, so there is nothing to restore
                    self._path(task_id).replace(self._deleted_path(task_id))
                    self._deleted[task_id] = self._index[task_id], time.time() + _UNDO_SECONDS
        self._remove([task_id])

    def restore(self, task_id: str) -> None:
        self.expire()
        with self._lock, suppress(KeyError, FileNotFoundError):
            upload, _ = self._deleted.pop(task_id)
            self._deleted_path(task_id).replace(self._path(task_id))
            self._index[task_id] = upload
        self._check(task_id)

    def expire(self) -> None:
        with self._lock:
            for task_id in [task_id for task_id, (_, until) in self._deleted.items() if until <= time.time()]:
                self._purge(task_id)
            expired = [task_id for task_id, upload in self._index.items() if upload.expires_at <= time.time()]
        self._remove(expired)

    def _check(self, task_id: str) -> None:
        if not (upload := self._index.get(task_id)) or upload.expires_at <= time.time():
            raise _make_not_found(task_id)

    def _remove(self, task_ids: list[str]) -> None:
        with self._lock:
            for task_id in task_ids:
                self._index.pop(task_id, None)
                self._path(task_id).unlink(missing_ok=True)

    def _purge(self, task_id: str) -> None:
        del self._deleted[task_id]
        self._deleted_path(task_id).unlink(missing_ok=True)

    def _read(self, task_id: str) -> Upload | None:
        try:
            upload = self._format.validate_json(self._path(task_id).read_bytes())
        except (OSError, ValueError):
            logging.getLogger("reviewlab").warning("%s is not an upload that can be read", self._path(task_id))
            return None
        return upload if upload.case.id == task_id else None

    def _path(self, task_id: str) -> Path:
        return self._folder / f"{task_id}.json"

    def _deleted_path(self, task_id: str) -> Path:
        return self._path(task_id).with_suffix(".deleted")


def is_upload(task_id: str) -> bool:
    return bool(_ID.fullmatch(task_id))


def _make_not_found(task_id: str) -> ApiError:
    return ApiError(404, f"there is no upload '{task_id}'", "It may have expired. Upload the files again.")


def _strip_code(upload: Upload) -> Upload:
    return replace(upload, case=replace(upload.case, files={}))


def _digest(session: str) -> str:
    return sha256(session.encode()).hexdigest()
