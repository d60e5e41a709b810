"""Runs ruff over the changed Python files, with none of the project's own settings."""

import json
import os
import re
import subprocess
from collections.abc import Container, Iterable, Sequence
from contextlib import closing
from dataclasses import field
from functools import cached_property
from typing import Any

from reviewlab.core.change import FileChange
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.paths import suffix
from reviewlab.core.patterns import Pattern
from reviewlab.core.records import record
from reviewlab.core.text import decode, decode_line, find_encoding
from reviewlab.runtime.background import BackgroundRun

SYNTAX_ERROR = "invalid-syntax"
# At the start of a line. A pattern that begins with a plain character is searched for far faster.
NOTEBOOK_SCRIPT = Pattern(r"#(?<![^\n]#) ?((?:Databricks|Fabric) notebook source|%%|In ?\[[ \d]*\]:|jupyter:)")
_TIMEOUT_SECONDS = 20
_NEWEST_PYTHON = "py315"


class _RuffCrash(ReviewlabError):
    """Ruff crashed or hung, perhaps because of a single file."""


@record
class Lint:
    """Ruff's diagnostics for one file, as its JSON gives them. The old version is checked only if the new has some."""

    file: FileChange
    before: list[dict[str, Any]] = field(default_factory=list)
    after: list[dict[str, Any]] = field(default_factory=list)
    failure: str = ""

    @cached_property
    def is_notebook(self) -> bool:
        return ".ipynb#" in self.file.path or bool(NOTEBOOK_SCRIPT.search(self.file.after or ""))


def _is_linted(file: FileChange) -> bool:
    if suffix(file.path) not in ("py", "pyw") or file.kind != "file" or not (file.whole and file.hunks):
        return False
    # A lone CR ends a line for ruff and not for git, so their line numbers would differ.
    return file.after is not None and "\r" not in file.after.replace("\r\n", "")


class RuffRun:
    """Starts ruff at once, so that it runs beside the rules. It must be closed."""

    def __init__(self, files: Iterable[FileChange], codes: Sequence[str]) -> None:
        self._lints = [Lint(file) for file in files if _is_linted(file)]
        self._codes = codes
        self._run = BackgroundRun() if self._lints else None
        try:
            if self._run:
                _start(self._run, [(lint.file.path, lint.file.after) for lint in self._lints], codes)
        except OSError as error:
            self.close()
            for lint in self._lints:
                lint.failure = f"ruff could not be run ({error}). Install reviewlab again."

    def wait(self, unreadable: Container[str] = ()) -> list[Lint]:
        """The diagnostics of all but the `unreadable` files, which may well hang ruff too."""
        files = [lint.file for lint in self._lints if lint.file.path not in unreadable]
        if len(files) < len(self._lints):
            self.close()
            return run_ruff(files, self._codes)
        try:
            for number, diagnostic in _read_diagnostics(self._run) if self._run else ():
                self._lints[number].after.append(diagnostic)
            if flagged := [lint for lint in self._lints if lint.after and lint.file.before]:
                with closing(BackgroundRun()) as run:
                    _start(run, [(lint.file.path, lint.file.before) for lint in flagged], self._codes)
                    for number, diagnostic in _read_diagnostics(run):
                        flagged[number].before.append(diagnostic)
        except (_RuffCrash, OSError) as error:
            self.close()
            # Bisect to find the file that crashes ruff, so that the rest are still checked.
            if half := len(files) // 2:
                return run_ruff(files[:half], self._codes) + run_ruff(files[half:], self._codes)
            self._lints[0].failure = str(error)
        return self._lints

    def close(self) -> None:
        if self._run:
            self._run.close()
            self._run = None


def run_ruff(files: Iterable[FileChange], codes: Sequence[str]) -> list[Lint]:
    with closing(RuffRun(files, codes)) as run:
        return run.wait()


def _start(run: BackgroundRun, texts: Sequence[tuple[str, str | None]], codes: Sequence[str]) -> None:
    from ruff import find_ruff_bin  # type: ignore[import-untyped]

    for number, (path, text) in enumerate(texts):
        # Ruff treats a package's __init__ differently. No other part of a file's name is used as a path.
        copy = run.folder / f"module_{number}.py"
        if path.endswith("__init__.py"):
            (copy := copy.with_suffix("") / "__init__.py").parent.mkdir()
        copy.write_bytes(_mask_magics(_apply_declared_encoding(text or "")).encode(errors="replace"))
    options = ["--isolated", "--no-cache", "--exit-zero", "--ignore-noqa", "--no-respect-gitignore", "--no-fix"]
    options += ["--output-format=json", f"--target-version={_NEWEST_PYTHON}", f"--select={','.join(codes) or 'E902'}"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("RUFF_")}
    run.start([find_ruff_bin(), "check", *options, "."], environment)


def _apply_declared_encoding(text: str) -> str:
    """Applies a file's `coding:` line, which a diff's lines miss: half a Shift JIS character can be a backslash."""
    if text.isascii() or not re.search(r"[\x80-\xff]\\", text):
        return text
    data = b"".join(character.encode("latin-1" if character <= "\xff" else "utf-8", "replace") for character in text)
    return text if find_encoding(data).startswith("utf") else decode(data)


def _mask_magics(text: str) -> str:
    """A notebook kept as a script may hold IPython's `%magic` and `!command` lines."""
    if not NOTEBOOK_SCRIPT.search(text):
        return text
    from reviewlab.analysis.languages.python.ipython import replace_magics

    return replace_magics(text.replace("\r\n", "\n") + "\n")


def _read_diagnostics(run: BackgroundRun) -> list[tuple[int, dict[str, Any]]]:
    """Each diagnostic, with the number of its text."""
    try:
        result = run.wait(_TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise _RuffCrash(f"ruff needed over {_TIMEOUT_SECONDS} s; split it, or list it under `exclude`") from error
    if result.returncode != 0:
        raise _RuffCrash(f"ruff could not read it: {' '.join(decode_line(result.stderr).split())[:200]}")
    return [(int(re.findall(r"module_(\d+)", found["filename"])[-1]), found) for found in json.loads(result.stdout)]
