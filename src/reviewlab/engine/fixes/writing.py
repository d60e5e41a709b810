"""Puts a fixed file in place in one step, so that a kill leaves the old file or the new one."""

import errno
import os
import shutil
from contextlib import suppress
from pathlib import Path

from reviewlab.engine.fixes.drafts import Draft
from reviewlab.engine.fixes.source import Refusal, Source


def write_draft(root: Path, git_folder: Path, draft: Draft) -> None:
    """The new file is made in git's own folder, so that a kill leaves nothing in the working tree either."""
    try:
        try:
            _replace(root, git_folder, draft)
        except OSError as error:
            if error.errno not in (errno.EXDEV, errno.EACCES, errno.EROFS):
                raise
            _replace(root, (root / draft.path).parent, draft)
    except OSError as error:
        raise Refusal(error.strerror or str(error)) from error


def _replace(root: Path, folder: Path, draft: Draft) -> None:
    target, aside = root / draft.path, folder / f".reviewlab-fix-{os.urandom(4).hex()}"
    _check_unchanged(root, draft)
    try:
        with open(aside, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(draft.data)
            file.flush()
            os.fsync(file.fileno())
        _copy_attributes(target, aside)
        _check_unchanged(root, draft)
        aside.replace(target)
    finally:
        with suppress(OSError):
            aside.unlink()


def _check_unchanged(root: Path, draft: Draft) -> None:
    if Source.read(root, draft.path) != draft.source:
        raise Refusal("it was edited while the fixes were being checked; run this again")


def _copy_attributes(original: Path, copy: Path) -> None:
    if hasattr(os, "chown"):
        with suppress(PermissionError):
            os.chown(copy, (status := original.stat()).st_uid, status.st_gid)
    shutil.copystat(original, copy)
    os.utime(copy)  # Build tools and git go by the time.
