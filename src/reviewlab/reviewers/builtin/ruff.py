"""Runs ruff once over both versions of the changed Python files, with none of the project's own settings."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reviewlab.core.change import FileChange
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.paths import suffix

SYNTAX_ERROR = "invalid-syntax"
_TIMEOUT_SECONDS = 120
_NEWEST_PYTHON = "py314"


class RuffFailed(ReviewlabError):
    pass


@dataclass
class Lint:
    """Ruff's diagnostics for one file, as its JSON gives them."""

    file: FileChange
    before: list[dict[str, Any]] = field(default_factory=list)
    after: list[dict[str, Any]] = field(default_factory=list)


def is_linted(file: FileChange) -> bool:
    return suffix(file.path) in ("py", "pyw") and file.kind == "file" and file.whole and file.after is not None


def run_ruff(files: Iterable[FileChange], codes: Sequence[str]) -> list[Lint]:
    lints = [Lint(file) for file in files if is_linted(file) and file.hunks]
    if not lints:
        return []
    with tempfile.TemporaryDirectory(prefix="reviewlab-") as scratch:
        for number, lint in enumerate(lints):
            # Ruff treats a package's __init__ differently. No other part of a file's name is used as a path.
            name = "__init__.py" if lint.file.path.endswith("__init__.py") else "module.py"
            for side, text in (("before", lint.file.before), ("after", lint.file.after)):
                if text is not None:
                    (folder := Path(scratch, f"{side}-{number}")).mkdir()
                    # A lone CR would end a line for ruff, and not for git.
                    (folder / name).write_bytes(text.replace("\r\n", "\n").replace("\r", " ").encode(errors="replace"))
        for diagnostic in _check(scratch, codes):
            side, _, index = Path(diagnostic["filename"]).parent.name.partition("-")
            getattr(lints[int(index)], side).append(diagnostic)
    return lints


def _check(folder: str, codes: Sequence[str]) -> list[dict[str, Any]]:
    from ruff import find_ruff_bin  # type: ignore[import-untyped]

    options = ["--isolated", "--no-cache", "--exit-zero", "--ignore-noqa", "--no-respect-gitignore", "--no-fix"]
    options += ["--output-format=json", f"--target-version={_NEWEST_PYTHON}", f"--select={','.join(codes) or 'E902'}"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("RUFF_")}
    try:
        command = [find_ruff_bin(), "check", *options, "."]
        run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, timeout=_TIMEOUT_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise RuffFailed(f"ruff could not be run ({error})", "Install reviewlab again.") from error
    if run.returncode != 0:
        raise RuffFailed(f"ruff failed: {run.stderr.decode(errors='replace').strip()[:200]}")
    diagnostics: list[dict[str, Any]] = json.loads(run.stdout)
    return diagnostics
