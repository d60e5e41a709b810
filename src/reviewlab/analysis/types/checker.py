"""Runs ty on a copy of some modules, with none of the project's settings or the user's variables."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from reviewlab.analysis.languages.platform import Version
from reviewlab.analysis.types.stubs import write_stubs
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.patterns import Pattern
from reviewlab.core.project import blob_id
from reviewlab.runtime.background import BackgroundRun
from reviewlab.runtime.cache import DiskCache, digest

OLDEST, NEWEST = (3, 7), (3, 15)  # that ty knows
MAX_SECONDS = 20
UNKNOWN_MODULE = "from typing import Any as _Any\ndef __getattr__(name: str) -> _Any: ...\n"

_CACHE_BYTES = 20_000_000
_STRING = r'b?"(?:[^"\\]|\\.)*"'
_SUPPRESSION = Pattern(r"#[ \t]*(?:ty[ \t]*:[ \t]*ignore|/// script)|@(?:\w+\.)?no_type_check\b")


class CheckerFailure(ReviewlabError):
    """The checker could not start, crashed or hung."""


class Diagnostic(NamedTuple):
    """What ty says of one place. Lines count from 1, and columns count characters from 0."""

    path: str
    code: str
    message: str
    line: int
    column: int
    end_line: int
    end_column: int


class Program(NamedTuple):
    """The `texts` of some modules by path, and the folders to import from. The `ambiguous` packages are unknown."""

    texts: Mapping[str, str]
    roots: Sequence[str]
    ambiguous: Sequence[str]

    def list_loaded(self) -> list[str]:
        return [path for path, text in self.texts.items() if text is not UNKNOWN_MODULE]


class CheckerRun:
    """One run over `paths`, which starts at once unless its result is cached. It must be closed."""

    def __init__(
        self, program: Program, paths: Sequence[str], codes: Collection[str], version: Version, site: Path | None
    ) -> None:
        self._run: BackgroundRun | None = None
        self._cache = DiskCache("types", _CACHE_BYTES)
        settings = _write_settings(program, codes, version)
        files = {path: _drop_suppressions(text).encode(errors="replace") for path, text in program.texts.items()}
        try:
            binary = _find_binary()
            # Installing a package changes the time of its folder.
            installed = [(str(path), path.stat().st_mtime_ns) for path in (binary, site) if path]
            stubs = write_stubs()
            self._key = digest(
                installed, settings, stubs, paths, sorted((path, blob_id(files[path])) for path in files)
            )
            self._rows: Any = self._cache.get(self._key)
            if self._rows is None:
                self._run = BackgroundRun()
                _write_workspace(self._run.folder, files, settings, version, site)
                options = ["--config-file=ty.toml", "--output-format=gitlab", "--exit-zero", "--no-progress"]
                command = [str(binary), "check", *options, *(f"project/{path}" for path in paths)]
                self._run.start(command, _make_environment(self._run.folder))
        except OSError as error:
            self.close()
            raise CheckerFailure(f"ty could not be run ({error.strerror or 'it is not installed'})") from error

    def wait(self) -> list[Diagnostic]:
        if self._run:
            try:
                self._rows = _parse_output(self._run.wait(MAX_SECONDS))
            except subprocess.TimeoutExpired as error:
                raise CheckerFailure(f"ty needed over {MAX_SECONDS} s") from error
            finally:
                self.close()
            self._cache.put(self._key, self._rows)
        return [Diagnostic(*row) for row in self._rows]

    def close(self) -> None:
        if self._run:
            self._run.close()
            self._run = None


def _find_binary() -> Path:
    try:
        from ty import find_ty_bin
    except ImportError as error:
        raise FileNotFoundError from error
    return Path(find_ty_bin())


def _drop_suppressions(text: str) -> str:
    """Disarms what would silence ty or give it settings of the file's own. Every position stays as it is."""
    if not any(word in text for word in ("ignore", "/// script", "no_type_check")):
        return text
    return re.sub(_SUPPRESSION.pattern, lambda found: "#" * len(found[0]), text)


def _write_settings(program: Program, codes: Collection[str], version: Version) -> str:
    roots = [f"project/{root}" for root in program.roots]
    lines = [
        "[environment]",
        f"root = {json.dumps(roots, ensure_ascii=False)}",
        'python = "environment"',
        'python-version = "{}.{}"'.format(*version),
        'python-platform = "all"',
        "[src]",
        "respect-ignore-files = false",
        "[analysis]",
        'return-type-inference = "always"',
        "respect-type-ignore-comments = false",
        f"replace-imports-with-any = {json.dumps([f'{name}.**' for name in program.ambiguous], ensure_ascii=False)}",
        "[rules]",
        'all = "ignore"',
        *(f'{code} = "error"' for code in sorted(codes)),
    ]
    return "\n".join(lines)


def _write_workspace(
    folder: Path, files: Mapping[str, bytes], settings: str, version: Version, site: Path | None
) -> None:
    (folder / "ty.toml").write_bytes(settings.encode(errors="replace"))
    # An environment of our own keeps ty from looking for one. Naming the project's packages in a .pth file leaves
    # their own .pth files unread, which would lead to the working tree.
    packages = "Lib/site-packages" if os.name == "nt" else "lib/python{}.{}/site-packages".format(*version)
    (folder / "environment" / packages).mkdir(parents=True)
    if site:
        (folder / "environment" / packages / "project.pth").write_bytes(os.fsencode(site))
    for name, stub in {} if site else write_stubs().items():
        (folder / "environment" / packages / name).write_text(stub)
    for parent in {path.rpartition("/")[0] for path in files}:
        (folder / "project" / parent).mkdir(parents=True, exist_ok=True)
    for path, data in files.items():
        (folder / "project" / path).write_bytes(data)


def _make_environment(folder: Path) -> dict[str, str]:
    kept = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
    # More threads cost more than they save on a few files, and the rules are running too.
    tuning = {"TY_MAX_PARALLELISM": "1"}
    if sys.platform == "linux":
        tuning["_RJEM_MALLOC_CONF"] = "thp:always"  # huge pages for its allocator, which spare it many page faults
    return kept | dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "APPDATA"), str(folder)) | tuning


def _parse_output(run: subprocess.CompletedProcess[bytes]) -> list[Diagnostic]:
    # Its own words for a crash are not passed on, as they may quote the code.
    failure = CheckerFailure(f"ty crashed (exit code {run.returncode})")
    try:
        diagnostics = [_parse_diagnostic(entry) for entry in json.loads(run.stdout)]
    except (ValueError, LookupError, TypeError) as error:
        raise failure from error
    if run.returncode or any(diagnostic.code in ("panic", "io") for diagnostic in diagnostics):
        raise failure
    return diagnostics


def _parse_diagnostic(entry: dict[str, Any]) -> Diagnostic:
    code, place = entry["check_name"], entry["location"]
    start, end = place["positions"]["begin"], place["positions"]["end"]
    path = place["path"].replace(os.sep, "/").removeprefix("project/")
    message = hide_literals(entry["description"].removeprefix(f"{code}: "))
    return Diagnostic(path, code, message, start["line"], start["column"] - 1, end["line"], end["column"] - 1)


def hide_literals(message: str) -> str:
    """Puts each literal's class in place of its value, which may be a secret. Also drops ty's own notations."""

    def name_classes(found: re.Match[str]) -> str:
        values = found[1].split(", ")
        classes = (
            "bytes" if value == 'b""' else "str" if value == '""' else "int" if value[-1:].isdigit() else value
            for value in values
        )
        return " | ".join(dict.fromkeys("bool" if name in ("True", "False") else name for name in classes))

    message = re.sub(_STRING, lambda found: 'b""' if found[0][0] == "b" else '""', message)
    message = re.sub(r"\bLiteral\[([^][]*)\]", name_classes, message)
    return re.sub(r"\bSelf@\w+", "Self", message).replace("LiteralString", "str").replace("float*", "float")
