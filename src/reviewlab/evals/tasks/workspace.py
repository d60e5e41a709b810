"""The tree that an agent works in. It stays in memory until a command needs it on disk."""

import os
import stat
import weakref
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self

from reviewlab.builds import TestRun, run_command, run_tests
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import MAX_FILE_BYTES
from reviewlab.evals.tasks.junk import Junk
from reviewlab.evals.tasks.patches import MAX_BYTES, apply_patch, check_paths, make_patch
from reviewlab.evals.tasks.project import TaskProject
from reviewlab.evals.tasks.snapshots import FILE, LINK, PROGRAM, File, list_changed, read_text, write_files
from reviewlab.sandbox.job import RunResult
from reviewlab.sandbox.runner import Sandbox
from reviewlab.sandbox.scratch import Scratch


class Workspace:
    """A task's buggy tree, without its history and its hidden tests. It takes one call at a time.

    Its folder goes when it is closed or collected, or when the process dies.
    """

    def __init__(self, project: TaskProject) -> None:
        self._project = project
        self._files = dict(project.visible)
        self._scratch: Scratch | None = None
        self._folders = ExitStack()
        self._close = weakref.finalize(self, self._folders.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._close()

    @property
    def root(self) -> Path:
        """The tree as commands see it. Asking puts it on disk."""
        return self._lay_out().project.path

    def files(self) -> list[str]:
        """The paths, without what builds have left."""
        return sorted(self._files)

    def read(self, path: str) -> str | None:
        """A file's text, with its line ends. None if it is missing, a link, binary or too large."""
        if (file := self._files.get(path)) is None:
            check_paths({}, [path])
            data = self._scratch.project.read(path) if self._scratch else None  # a build's report, say
            file = None if data is None else File(data)
        return read_text({path: file}, path) if file and len(file.data) <= MAX_FILE_BYTES else None

    def write(self, path: str, text: str | None) -> None:
        """Writes a file, which keeps its encoding, byte-order mark, line ends and mode. None removes it."""
        files = dict(self._files)
        old = files.pop(path, None)
        if text is not None:
            files[path] = (old if old and old.mode != LINK else File(b"")).edited(text)
        check_paths(files, [] if old else [path])
        self._become(files)

    def apply(self, patch: str) -> None:
        """Applies a diff. Raises `BadPatch`, and changes nothing, if it does not fit."""
        self._become(apply_patch(self._files, patch))

    def run(self, command: str, seconds: float | None = None) -> RunResult:
        """Runs a shell command in the sandbox, with the toolchain of the test command."""
        result = run_command(self._limit(seconds), self._lay_out(), self._project.command, command)
        self._collect()
        return result

    def test(self, only: Sequence[str] | None = None, seconds: float | None = None) -> TestRun:
        """Runs the tests as they now are, or `only` those with these ids or in these files."""
        run = run_tests(self._limit(seconds), self._lay_out(), self._project.command, only)
        self._collect()
        return run

    def diff(self) -> str:
        """What was changed, as a git diff, without what builds have left."""
        return make_patch(self._project.visible, self._files)

    @cached_property
    def _junk(self) -> Junk:
        return Junk(self._project.visible)

    def _limit(self, seconds: float | None) -> Sandbox:
        sandbox = self._project.sandbox
        limit = sandbox.options.timeout_seconds
        return replace(sandbox, options=replace(sandbox.options, timeout_seconds=min(seconds or limit, limit)))

    def _lay_out(self) -> Scratch:
        if not self._close.alive:
            raise ReviewlabError("the workspace is closed", "Open the task again.")
        self._scratch = self._scratch or self._folders.enter_context(self._project.lay_out(self._files))
        return self._scratch

    def _become(self, files: dict[str, File]) -> None:
        if self._scratch:
            changed, folder = list_changed(self._files, files), self._lay_out().project
            for path in changed:
                folder.remove(path)
            write_files({path: files[path] for path in changed if path in files}, folder)
        self._files = files

    def _collect(self) -> None:
        """Takes in what a command changed. New links, binary files and odd files stay on disk alone."""
        folder, known = self._lay_out().project, self._files
        files: dict[str, File] = {}
        room, pending = MAX_BYTES, [""]
        while pending:
            prefix = pending.pop()
            with suppress(OSError), os.scandir(folder.path / prefix) as entries:
                for entry in sorted(entries, key=lambda entry: entry.name):
                    path = prefix + entry.name
                    old = known.get(path) or self._project.visible.get(path)
                    if entry.is_dir(follow_symlinks=False):
                        is_needed = not self._junk.is_folder(path) or any(p.startswith(f"{path}/") for p in known)
                        pending += [f"{path}/"] * is_needed
                    elif entry.is_symlink():
                        files |= {path: File(os.fsencode(os.readlink(entry.path)), LINK)} if old else {}  # noqa: PTH115
                    elif old or not (self._junk.is_file(path) or entry.name.lower() == ".git"):
                        size = len(old.data) if old else 0
                        if (data := folder.read(path, size + min(room, MAX_FILE_BYTES))) is not None:
                            file = File(data, PROGRAM if entry.stat().st_mode & stat.S_IXUSR else FILE)
                            if old or file.text is not None:
                                files[path] = old if old and old == file else file
                                room -= max(0, len(data) - size)
        self._files = files
