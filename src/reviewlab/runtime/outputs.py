"""Files that the user names for a command's output. A command replaces only what it wrote itself, and all at once."""

import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from hashlib import file_digest
from pathlib import Path
from typing import BinaryIO, Literal

from reviewlab.core.errors import ReviewlabError
from reviewlab.runtime.atomic import open_atomically, open_replacement
from reviewlab.runtime.cache import DiskCache, digest

Kind = Literal[
    "review", "trace export", "mine history", "cases twins", "cases import aacr", "cases import martian",
    "cases import quixbugs", "cases export", "cases export -t cases", "env train", "env play", "env package",
    "bench --report", "bench score", "bench score --save",
    "cases import swe-bench", "cases export -t swe-bench", "cases tasks", "env eval --predictions",
]  # fmt: skip

_PIECE_BYTES = 1 << 18
_REMEMBERED_BYTES = 16_000_000
_CASE = rb'\{"schema": \d+, "id": '
_BY_ID = rb'\{\}\Z|\{\n {4}"[^"]+": \{(\}|\n {8}"(path|link|[^"]+\.\w+)": ").*\}\Z'
_PLOT = rb"\x89PNG.{8}IHDR%s.{,40}Software\0Matplotlib.{,99}pHYs\0\0\x13\xfe"  # at 130 dots an inch

# An output is known by its contents, so that it is still known after a copy, a checkout or an upgrade.
# These match from a file's start. A report for people must also end as ours do, since one may add notes to it.
_FILES: dict[Kind, tuple[bytes, ...]] = {
    "review": (
        rb"Reviewing .*\nDecision: [^\n]*(\n  [^\n]*)*\n\Z",
        rb"## reviewlab: .*\n---\n\n(- \*\*[^\n]*\n)*\n?\Z",
        rb'\{\s+"schema": \d+,\s+("decision": [^\n]*\s+"reasons"|"reviewers": \{.*"debate_rounds")',
        rb"<!doctype html>.{,999}<title>reviewlab: ",
        rb'\{.{,300}"driver": \{\s+"name": "reviewlab"',
        rb'\{\s+"source": \{\s+"name": "reviewlab[" ]',
        rb'\[\]\n\Z|\[\s+\{\s+"description": [^\n]*\s+"check_name": [^\n]*\s+"fingerprint": "[0-9a-f]{16}"',
        rb'([^\n]*prompt-[0-9a-f]{16}\.md\n)+\Z|\{\s+"schema": \d+,\s+"awaiting": \[',
        rb".*Nothing was sent\. Token counts [^\n]*\n\Z",
    ),
    "trace export": (
        rb'\{"format": \d+, "trace_id": "',
        rb'\{"resourceSpans": \[.*"scope": \{"name": "reviewlab"',
        rb"[-\d]+ [:\d]+ UTC, trace [0-9a-f]{32}\n",
    ),
    "cases export": (_BY_ID, rb'\{\n {4}"entries": \[', rb"PK\x03\x04.{26}(comment_gen|code_refinement)_input\.json"),
    "cases export -t swe-bench": (
        rb"# v[23] git bundle\n(@[^\n]*\n)*[0-9a-f]+ refs/heads/tasks/",
        rb'\[\n {4}\{\n {8}"instance_id": .*\n {8}"reviewlab": [^\n]*\n {4}\}\n\]\Z',
    ),
    "env train": (
        _PLOT % rb"\0\0\x03\x40\0\0\x02\xa4",
        rb"<\?xml.*<!-- Q-learning in the ",
        rb"%PDF.*/MediaBox \[ 0 0 460\.8 374\.4 \].*Matplotlib",
    ),
    "env package": (rb"# Written by `reviewlab env package`",),
    "bench --report": (
        rb"# Benchmark\n\n## [^\n]*\n.*\n\| --- \|.*\n(\| |!\[| *- |## Cases\n)[^\n]*\n\Z",
        rb'\{\s+"schema": \d+,\s+("comparisons": \[|"name": [^\n]*\s+"run": )',
        _PLOT % rb".{8}",
    ),
    "bench score": (rb'\{\s+"schema": \d+,\s+"task": "(comment|refinement|patch)",\s+"(counts|models)"',),
    "bench score --save": (_BY_ID,),
}
# These match every line, so that cases which someone has added are kept.
_LINES: dict[Kind, bytes] = {
    "mine history": _CASE + rb'.*"origin": \{"commit": "\w+", "fixes": ',
    "cases twins": _CASE + rb'.*"basis": "(injected|injected-untested|presumed-clean)", "twin": ',
    "cases tasks": _CASE + rb'"[^"]+-[0-9a-f]{12}", .*"bug_patch": ',
    "cases import aacr": _CASE + rb'"aacr-',
    "cases import martian": _CASE + rb'"martian-',
    "cases import quixbugs": _CASE + rb'"quixbugs-',
    "cases import swe-bench": _CASE + rb'.*"origin": \{"format": "swe-bench"',
    "cases export -t swe-bench": rb'\{"instance_id": .*"reviewlab": "',
    "cases export -t cases": _CASE + rb'"(?!aacr-|martian-).*"repo": .*"basis": "human", .*"split": ',
    "cases export": rb'\{"messages": \[\{"role": "system", "content": "\w+ this hunk of a code change',
    "env eval --predictions": rb'\{"instance_id": "[^"]*", "model_name_or_path": "[^"]*", "model_patch": ',
    "env play": rb'\{"schema": \d+, "environment": "\w+", "version": "[^"]*", "agent": ',
}


def check_output(path: Path, kind: Kind) -> None:
    """Raises unless `path` is new, empty, a stream, or an earlier output of this kind. Ask before the work begins."""
    if is_stream(path):
        return
    check_writable(path)
    if not (path.exists() and path.stat().st_size):
        return
    remedy = "Remove it, or name another file."
    if not _is_output(path, kind):
        raise ReviewlabError(f"{path} is not an earlier output of `reviewlab {kind}`, and would be replaced", remedy)
    if kind in _LINES and _open_hashes().get(digest(str(path.resolve()))) not in (None, _hash(path)):
        raise ReviewlabError(f"{path} was edited after reviewlab wrote it, and would be replaced", remedy)


def remember_output(path: Path) -> None:
    """Records the file's hash, so that `check_output` can refuse to replace it once someone has edited it."""
    if not is_stream(path):
        _open_hashes().put(digest(str(path.resolve())), _hash(path))


def check_writable(path: Path) -> None:
    """Makes the file's folder, and raises unless the file can be written. A long job calls this first."""
    if path.exists() and not path.is_file():
        raise ReviewlabError(f"cannot write to {path}: it is not a regular file", "Name a file, such as cases.jsonl.")
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        what = "it" if path.exists() else "its folder"
        raise ReviewlabError(f"cannot write to {path}: {what} is read-only", "Name a file elsewhere.")


def is_stream(path: Path) -> bool:
    """Whether it is a pipe, a device, or a file that the shell has opened for this process."""
    is_descriptor = re.match(r"/dev/(std(out|err)|fd/)|/proc/self/fd/", str(path))
    return bool(is_descriptor) or (path.exists() and not (path.is_file() or path.is_dir()))


@contextmanager
def open_output(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """A file to stream into, which takes the place of `path` only if the block ends well. Links to it survive."""
    try:
        if is_stream(path):
            with path.open("ab") as file:
                yield file
        else:
            check_writable(path)
            with open_replacement(path.resolve()) if path.exists() else open_atomically(path.resolve(), mode) as file:
                yield file
    except OSError as error:
        error.filename = error.filename or (error.errno and str(path))  # a full disk names no file
        raise


def write_output(path: Path, data: bytes, mode: int = 0o666) -> None:
    with open_output(path, mode) as file:
        file.write(data)


def _open_hashes() -> DiskCache:
    return DiskCache("outputs", _REMEMBERED_BYTES)


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def _is_output(path: Path, kind: Kind) -> bool:
    from reviewlab.runtime.inputs import open_input

    try:
        with open_input(path) as file:
            if kind in _LINES and all(re.match(_LINES[kind], line) or line.isspace() for line in file):
                return True
            file.seek(0)
            ends = file.read(_PIECE_BYTES) + b"".join(deque(iter(partial(file.read, _PIECE_BYTES), b""), 2))
    except ReviewlabError:
        return False
    return any(re.match(pattern, ends, re.DOTALL) for pattern in _FILES.get(kind, ()))
