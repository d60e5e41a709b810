"""Runs ruff once over both versions of the changed Python files, with none of the project's own settings."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from reviewlab.analysis.languages.ipython import replace_magics
from reviewlab.core.change import FileChange
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.paths import suffix
from reviewlab.core.patterns import Pattern
from reviewlab.core.text import decode, decode_line, find_encoding

SYNTAX_ERROR = "invalid-syntax"
NOTEBOOK_SCRIPT = Pattern(r"(?m)^# ?(Databricks notebook source|Fabric notebook source|%%|In ?\[[ \d]*\]:|jupyter:)")
_TIMEOUT_SECONDS = 20
_NEWEST_PYTHON = "py315"


class _RuffCrash(ReviewlabError):
    """Ruff crashed or hung, perhaps because of a single file."""


@dataclass(eq=False, repr=False)
class Lint:
    """Ruff's diagnostics for one file, as its JSON gives them."""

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


def run_ruff(files: Iterable[FileChange], codes: Sequence[str]) -> list[Lint]:
    lints = [Lint(file) for file in files if _is_linted(file)]
    pending = [lints] if lints else []
    while pending:
        group = pending.pop()
        try:
            _lint(group, codes)
        except _RuffCrash as error:
            # Bisect to find the file that crashes ruff, so that the rest are still checked.
            if len(group) > 1:
                pending += [group[: len(group) // 2], group[len(group) // 2 :]]
            else:
                group[0].failure = str(error)
        except ReviewlabError as error:
            for lint in group:
                lint.failure = str(error)
    return lints


def _lint(lints: Sequence[Lint], codes: Sequence[str]) -> None:
    with tempfile.TemporaryDirectory(prefix="reviewlab-") as scratch:
        for number, lint in enumerate(lints):
            # Ruff treats a package's __init__ differently. No other part of a file's name is used as a path.
            name = "__init__.py" if lint.file.path.endswith("__init__.py") else "module.py"
            for side, text in (("before", lint.file.before), ("after", lint.file.after)):
                if text is not None:
                    (folder := Path(scratch, f"{side}-{number}")).mkdir()
                    source = _mask_magics(_apply_declared_encoding(text))
                    (folder / name).write_bytes(source.encode(errors="replace"))
        for diagnostic in _check(scratch, codes):
            side, _, index = Path(diagnostic["filename"]).parent.name.partition("-")
            getattr(lints[int(index)], side).append(diagnostic)


def _apply_declared_encoding(text: str) -> str:
    """Applies a file's `coding:` line, which a diff's lines miss: half a Shift JIS character can be a backslash."""
    if not re.search(r"[\x80-\xff]\\", text):
        return text
    data = b"".join(character.encode("latin-1" if character <= "\xff" else "utf-8", "replace") for character in text)
    return text if find_encoding(data).startswith("utf") else decode(data)


def _mask_magics(text: str) -> str:
    """A notebook kept as a script may hold IPython's `%magic` and `!command` lines."""
    return replace_magics(text.replace("\r\n", "\n") + "\n") if NOTEBOOK_SCRIPT.search(text) else text


def _check(folder: str, codes: Sequence[str]) -> list[dict[str, Any]]:
    from ruff import find_ruff_bin  # type: ignore[import-untyped]

    options = ["--isolated", "--no-cache", "--exit-zero", "--ignore-noqa", "--no-respect-gitignore", "--no-fix"]
    options += ["--output-format=json", f"--target-version={_NEWEST_PYTHON}", f"--select={','.join(codes) or 'E902'}"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("RUFF_")}
    try:
        command = [find_ruff_bin(), "check", *options, "."]
        run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, timeout=_TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise _RuffCrash(f"ruff needed over {_TIMEOUT_SECONDS} s; split it, or list it under `exclude`") from error
    except OSError as error:
        raise ReviewlabError(f"ruff could not be run ({error})", "Install reviewlab again.") from error
    if run.returncode != 0:
        raise _RuffCrash(f"ruff could not read it: {' '.join(decode_line(run.stderr).split())[:200]}")
    diagnostics: list[dict[str, Any]] = json.loads(run.stdout)
    return diagnostics
